import json
from contextlib import closing

import pytest

from fixbook import Conversation
from fixbook.__main__ import main
from fixbook.answer.model import Step
from fixbook.curation.choices import CaseChoices
from fixbook.curation.told import Told
from fixbook.curation.unasked import objection, sifted
from fixbook.hosting.connect import open_database
from tests.library import AMBIGUOUS, own_book, write_case, write_toaster

KETTLE = "KettleError: no water in the kettle"


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    write_case(home := tmp_path_factory.mktemp("kitchen"), aliases=["old-kettle"])
    for system in ("windows", "linux"):
        write_toaster(home, system)
    (home / "fixbook.toml").write_text("bundled_cases = false\n", encoding="utf-8")
    return own_book(home)


def why_not(book, text, choices=None, **options):
    conversation = Conversation.begin(book, text)
    return objection(book, conversation, conversation.answer(book), choices or {}, **options)


def test_only_a_sure_case_is_said_unless_a_possible_one_is_wanted(kitchen):
    assert why_not(kitchen, KETTLE) is None
    assert "`possible`" in why_not(kitchen, AMBIGUOUS)
    assert why_not(kitchen, AMBIGUOUS, possible=True) is None


def test_a_generated_step_is_never_said_even_for_an_allowed_case(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE)
    answer = conversation.answer(kitchen)
    steps = [*answer.steps, answer.steps[0].model_copy(update={"basis": "generated"})]
    answer = answer.model_copy(update={"steps": steps})
    assert "language model" in objection(kitchen, conversation, answer, {"kettle-empty": True})


def test_a_maintainer_forbids_a_case_or_all_that_are_not_allowed(kitchen, capsys):
    def after(*words):
        assert main(["--home", str(kitchen.settings.home), "desk", "unasked", *words, "--json"]) == 0
        with closing(open_database(kitchen.settings)) as database:
            choices = CaseChoices(database, kitchen).all()
        assert json.loads(capsys.readouterr().out) == choices
        return why_not(kitchen, KETTLE, choices)

    assert "forbidden for kettle-empty" in after("--forbid", "old-kettle")
    assert after("--forbid", "*", "--allow", "kettle-empty") is None
    assert "forbidden" in after("--reset", "kettle-empty")
    assert after("--reset", "*") is None
    assert main(["--home", str(kitchen.settings.home), "desk", "unasked", "--allow", "ketle"]) == 2


def said(book, text, choices=None, **options):
    """The first step that would be said unasked, or else the objection."""
    conversation = sifted(book, Conversation.begin(book, text), choices or {}, told=text)
    answer = conversation.answer(book)
    return objection(book, conversation, answer, choices or {}, told=text, **options) or conversation.step


def step(text, *commands, kind="setting"):
    return Step(id="a", kind=kind, text=text, commands=list(commands), why="So.", basis="case")


@pytest.mark.parametrize(
    ("tried", "words", "other_words"),
    [
        (step("Add --no-half to the launcher."), "I start it with --no-half", "ValueError: try --no-half"),
        (step("Run this.", "export HSA_OVERRIDE=1"), "HSA_OVERRIDE=11 python main.py", "python main.py"),
        (step("Enlarge the page file, the swap."), "I already enlarged my swap.", "Is my swap too small?"),
        (step("Update it.", kind="update-app"), "This is the latest commit.", "This is an old commit."),
        (step("Run this.", "sudo usermod -aG video"), "$ usermod -aG video", "$ groups"),
        (step("Lower the resolution.", kind="less-memory"), "I run with --lowvram.", "I have 8 GB."),
    ],
)
def test_a_step_that_the_reporter_tells_of_counts_as_tried(tried, words, other_words):
    assert Told(words).has_tried(tried, "")
    assert not Told(other_words).has_tried(tried, "")


@pytest.mark.parametrize(
    ("system", "fits"),
    [("Ubuntu 22.04", True), ("Ubuntu 24.04", False), ("Fedora 41", False), ("Manjaro", False)],
)
def test_a_step_must_fit_the_distribution(system, fits):
    assert Told(f"I am on {system}.").rules_out(step("For Ubuntu 22.04.", "sudo apt install x")) != fits


@pytest.mark.parametrize(
    ("text", "showing", "lacking"),
    [
        ("On a Mac, open Applications.", "my Mac", "my machine"),
        ("Update it, for the RX 9000 and the RX 7600.", "an RX9070 XT", "an RX 6800"),
        ("With a cu118 PyTorch, set this.", "pytorch 2.3+cu118", "pytorch 2.5+cu124"),
    ],
)
def test_the_report_must_show_what_a_step_supposes(text, showing, lacking):
    assert Told(showing).bears_out(step(text), "")
    assert not Told(lacking).bears_out(step(text), "")


def test_bundled_cases_speak_only_where_their_step_fits(book):
    error = "RuntimeError: HIP error: invalid device function"
    machine = f"I use ComfyUI with an RX 6700 XT on Ubuntu.\n{error}"
    assert "HSA_OVERRIDE_GFX_VERSION=10.3.0" in said(book, machine).commands[0]
    assert "supposes" in said(book, error)
    assert isinstance(said(book, error, {"rocm-unsupported-gfx": True}), Step)
    assert "HSA_OVERRIDE" not in str(said(book, f"{machine}\nHSA_OVERRIDE_GFX_VERSION=10.3.0 is set."))
    assert "knows a cure" in said(book, f"{machine}\nWorkaround: build it from source.")
    assert "knows a cure" in said(book, f"Solution to the HIP error\n{machine}")
    assert "past the usual" in said(book, f"{machine}\nI have tried everything.")
    assert "shows none" in said(book, machine.replace("ComfyUI", "hashcat"))
    assert "neither confirmed" in said(book, "ComfyUI:\ntorch.OutOfMemoryError: CUDA out of memory.")


def test_a_generated_step_is_sifted_out(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE)
    made_up = conversation.step.model_copy(update={"basis": "generated", "id": "made-up"})
    conversation = conversation.model_copy(update={"steps": [made_up, *conversation.steps]})
    assert sifted(kitchen, conversation, {}).steps == conversation.steps[1:]


def test_nobody_is_told_to_do_without_what_the_project_may_need(book):
    error = "ImportError: DLL load failed while importing flash_attn_2_cuda"
    assert "flash-attn" in said(book, f"ComfyUI does not start.\n{error}", project="ComfyUI").text
    frame = '  File "C:/ComfyUI/custom_nodes/ComfyUI-Talk/nodes.py", line 3, in <module>'
    assert "may need" in said(book, f"Traceback (most recent call last):\n{frame}\n{error}")
    assert "project" in said(book, f"ComfyUI does not start.\n{error}", project="flash-attn")


def test_a_step_for_one_distribution_waits_until_the_report_names_it():
    install = step("Install it.", "sudo apt install x")
    assert Told("On Debian 12.").bears_out(install, "") and not Told("On Linux.").bears_out(install, "")
    assert Told("On Ubuntu.").rules_out(step("On Arch Linux, use the system's package."))
