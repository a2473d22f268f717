"""What a draft makes of people's words: steps, commands, titles and causes."""

import re
import tomllib

import pytest

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.cases.lint import lint_case
from fixbook_kb.cases.model import Case
from fixbook_kb.threads.casefile import case_text
from fixbook_kb.threads.drafting import draft_thread
from fixbook_kb.threads.merging import merge_by_fault
from fixbook_kb.threads.model import Comment, Resolution, Thread
from fixbook_kb.threads.readers import thread_from_github
from fixbook_kb.threads.review import review_problems
from fixbook_kb.threads.safety import LINK_REMOVED, without_links
from fixbook_kb.threads.signature import propose_signature
from fixbook_kb.threads.wording import instruction_in
from tests.kiln import issue

ERROR = "AttributeError: 'NoneType' object has no attribute 'glaze'"
THANKS = ("ann", "That worked, thanks!")


def drafted(*posts, addon="ComfyUI-Pottery", number=1, title="It crashes", **more):
    frame = f'  File "C:\\ComfyUI\\custom_nodes\\{addon}\\nodes.py", line 3, in fire'
    thread = Thread(
        repo=f"acme/{addon}",
        number=number,
        title=title,
        body=f"Traceback (most recent call last):\n{frame}\n{ERROR}",
        author="ann",
        url=f"https://github.com/acme/{addon}/issues/{number}",
        comments=[Comment(author=who, body=text) for who, text in posts],
        **more,
    )
    return draft_thread(thread)[0]


def cure(advice):
    return drafted(("bo", advice), THANKS).confirmed[0].step


@pytest.mark.parametrize(
    ("said", "step"),
    [
        ("Hi @ann, you need to set the mode to fast.", "Set the mode to fast."),
        ("I solved it by removing my old VAE and restarting.", "Remove your old VAE and restart."),
        ("Disabling the preview fixed the problem for me :)", "Disable the preview."),
        ("After I switched it into the first slot, it seems to work.", "Switch it into the first slot."),
        ("Have you tried lowering the batch size?", "Lower the batch size."),
        ("It works now with `--fast`.", "Use `--fast`."),
        ("This is fixed in Kiln 2.1.", "Update to Kiln 2.1 or later."),
        ("It still crashes with Kiln 2.1.", None),
        ("When I run the workflow it stops.", None),
        ("Update: nothing new.", None),
        ("Can you please test with the latest Kiln 6.1.0?", "Update to Kiln 6.1.0 or later."),
        ("Could you try clay 1.2?", "Use clay 1.2."),
        ("Could you try setting 0.5 as the weight?", "Set 0.5 as the weight."),
        ("A simple upgrade to 18.04 seems to have worked for me.", "Upgrade to 18.04."),
        ("Can you try again?", None),
        ("You need the SDXL VAE here.", "Use the SDXL VAE here."),
        ("The width must be divisible by 64.", "Make sure that the width is divisible by 64."),
        ("This needs to be fixed upstream.", None),
    ],
)
def test_words_become_an_instruction(said, step):
    assert instruction_in(said) == step


@pytest.mark.parametrize(
    ("advice", "commands"),
    [
        ("Try this:\n```bat\ncd python_embeded\n.\\python.exe -s -m pip install clay==1.2\n```", ["python -m pip install clay==1.2"]),
        ("Please run `pip3 install -U clay` in the venv.", ["python -m pip install -U clay"]),
        ("Just pip install clay and restart.", ["python -m pip install clay"]),
        ("You need to downgrade transformers to 4.46.3", ["python -m pip install transformers==4.46.3"]),
        ("Use:\n```\n$ sudo apt install a \\\n   b\n$ pip list\n$ cp ${HOME}/x{1,2} /opt\n```", ["sudo apt install a b", "cp ${HOME}/x{1,2} /opt"]),
        ("Try:\n```\npip uninstall clay\npip install https://files.example/clay.whl\n```", []),
    ],
)  # fmt: skip
def test_commands_come_whole_or_not_at_all(advice, commands):
    draft = drafted(("bo", advice), THANKS)
    assert tomllib.loads(case_text(draft))["fixes"][0].get("commands", []) == commands
    assert (LINK_REMOVED in draft.fixes[0].text) == (not commands)


@pytest.mark.parametrize(
    ("advice", "kind", "do", "target"),
    [
        ("You probably have an old version of comfy.", "update-app", "update-app", None),
        ("I just pushed a fix.", "update-addon", "update-addon", "ComfyUI-Pottery"),
        ("Please update the nodes and try again.", "update-addon", "update-addon", "ComfyUI-Pottery"),
        ("Try disabling ComfyUI-Wheel.", "disable-addon", "disable-addon", "ComfyUI-Wheel"),
        ("Run `pip install -r requirements.txt`", "install-requirements", "install-addon-requirements", "ComfyUI-Pottery"),
        ("It was ComfyUI-Wheel that broke it. Just remove it.", "disable-addon", "disable-addon", "ComfyUI-Wheel"),
        ("Please run `git pull` in the ComfyUI folder.", "update-app", "update-app", None),
        ("Just delete the directory and reinstall", "install-addon", "reinstall-addon", "ComfyUI-Pottery"),
        ("Try installing ComfyUI Impact Pack.", "install-addon", "install-addon", "ComfyUI-Impact-Pack"),
        ("You need to add --lowvram", "setting", "add-flag", "--lowvram"),
        ("You should use the 2.1 VAE here.", "model-file", None, None),
        ("You can change line 3 of nodes.py to return early.", "edit-code", None, None),
    ],
)  # fmt: skip
def test_a_fix_has_its_kind_and_the_profiles_action(advice, kind, do, target):
    step = cure(advice)
    assert (step.kind, step.do, step.target) == (kind, do, target)


@pytest.mark.parametrize(
    "advice",
    [
        "Update ComfyUI.",
        "Try `pip install clay`",
        "The problem is that ComfyUI starts in the wrong folder. You need to use run_gpu.bat instead.",
    ],
)
def test_a_solved_thread_gives_a_case_that_needs_no_editing(advice):
    case = Case.model_validate(tomllib.loads(case_text(drafted(("bo", advice), THANKS))))
    assert [*lint_case(case, file_stem=case.id, ids=[], link_hosts=[], apps=bundled_apps())] == []
    assert [*review_problems(case)] == []
    assert case.title.startswith("ComfyUI-Pottery stops with") and case.signatures[0].also


def test_a_bare_verb_in_the_reply_means_what_was_advised():
    draft = drafted(("bo", "you need to update comfyui"), ("ann", "Thanks! Updating solved the problem."))
    assert [fix.step.do for fix in draft.confirmed] == ["update-app"]


def test_a_stated_cause_and_a_plain_title_are_kept():
    advice = ("bo", "This happens because the glaze input is empty, so connect an image. Try connecting one.")
    draft = drafted(advice, THANKS, title="[Bug]: Firing stops when no picture is loaded")
    assert draft.title == "Firing stops when no picture is loaded"
    assert draft.cause.startswith("The glaze input is empty")


def test_a_closing_change_is_suggested_until_somebody_confirms_it():
    merged = Resolution(kind="pull-request", url="https://github.com/acme/ComfyUI-Pottery/pull/2")
    [silent] = drafted(resolution=merged).fixes
    assert (silent.step.do, silent.outcome, silent.sources) == ("update-addon", "suggested", (merged.url,))
    [thanked] = drafted(("ann", "Fix confirmed."), resolution=merged).fixes
    assert (thanked.outcome, thanked.quote) == (
        "confirmed",
        "Fix confirmed.",
    ) and merged.url in thanked.sources


def test_a_solved_tag_lets_vague_words_count():
    posts = ("bo", "Try lowering the heat."), ("ann", "fine, thanks")
    assert not drafted(*posts).confirmed
    assert drafted(*posts, resolution=Resolution(kind="solved")).confirmed
    assert drafted(*posts, title="[SOLVED] It crashes").confirmed


def test_success_in_other_languages():
    assert drafted(("bo", "pip install clay"), ("ann", "解决了，谢谢")).confirmed
    assert not drafted(("bo", "pip install clay"), ("ann", "没解决了吗？")).confirmed


def test_threads_merge_only_where_the_fault_is_one():
    unsolved, other = drafted(number=1), drafted(addon="ComfyUI-Wheel")
    solved = [drafted(("bo", "Update ComfyUI."), THANKS, number=number) for number in (2, 3)]
    pottery, wheel = merge_by_fault([unsolved, other, *solved])
    assert (len(pottery.sources), [len(fix.sources) for fix in pottery.confirmed]) == (3, [2])
    assert wheel.sources == other.sources


@pytest.mark.parametrize(
    ("path", "stays"),
    [("/releases/tag/v2", True), ("#install", True), ("/files/1/fix.zip", False), ("-evil", False),
     ("/releases/../../../mal/x", False), ("/blob/0a1b2c3/x.py", False)],
)  # fmt: skip
def test_only_what_the_projects_keepers_publish_stays_linked(path, stays):
    link = f"https://github.com/acme/kiln{path}"
    assert without_links(link, "acme/kiln") == (link if stays else LINK_REMOVED)


PULL = {"url": "https://github.com/acme/kiln/pull/2"}


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"closedByPullRequestsReferences": [PULL]}, PULL["url"]),
        ({"closedByPullRequestsReferences": [PULL | {"state": "CLOSED"}]}, None),
        ({"closedByPullRequestsReferences": [PULL], "stateReason": "NOT_PLANNED"}, None),
        ({"closedByPullRequestsReferences": [PULL], "state": "open"}, None),
        ({"timeline": [{"event": "closed", "commit_id": "0a1b2c3d"}]}, "https://github.com/acme/kiln/commit/0a1b2c3d"),
        ({"timeline": [{"event": "closed", "commit_id": None}], "timelineItems": {"nodes": [7]}}, None),
    ],
)  # fmt: skip
def test_an_export_may_name_the_closing_change(fields, url):
    resolution = thread_from_github(issue(1, "It stops", ERROR, **fields)).resolution
    assert (resolution and resolution.url) == url


def test_the_command_that_failed_is_not_offered_as_the_fix():
    said = "Removing the `--hot` parameter fixed it:\n```\npython main.py --hot\n```"
    step = drafted(("ann", said)).confirmed[0].step
    assert (step.text, step.commands) == ("Remove the `--hot` parameter.", ())


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("```\nError correction support:        0\nOpening the kiln failed.\n```", "Opening the kiln failed."),
        ("See [this](https://kiln.example/a), I run it and get `No module named clay`.", "No module named clay"),
        ("ValueError: we found `glaze` where my config wants **kwargs", "ValueError: we found `glaze` where my config wants **kwargs"),
    ],
)  # fmt: skip
def test_a_signature_is_made_of_a_printed_line(body, error):
    assert draft_thread(Thread(repo="acme/kiln", number=1, title="Help", body=body))[0].error == error


@pytest.mark.parametrize(
    ("advice", "cause"),
    [
        ("New transformers version caused this issue. Try lowering the heat.", "It is caused by new transformers version."),
        ("You can set `KILN_HOME` to `/opt/kiln`.", "ComfyUI-Pottery does not find files that it needs, because KILN_HOME does not name their folder."),
        ("You need to add --lowvram", "It happens when the program is started without `--lowvram`."),
        ("Could you try clay 1.2?", "It goes away with clay 1.2, so the installed version is at fault."),
        ("Try disabling the preview.", "It happens while the preview is on."),
        ("Try disabling the preview, and then enable it again.", None),
        ("Try `rm -r ~/.kiln/cache`", "Stale or damaged files in a cache are used again."),
        ("Try firing again tomorrow with a smaller pot.", None),
        ("The problem is that we would need more time. Try renaming the second file.", None),
    ],
)  # fmt: skip
def test_a_cause_is_stated_or_follows_from_the_cure_or_is_left_open(advice, cause):
    assert drafted(("bo", advice), THANKS).cause == cause


@pytest.mark.parametrize(("advice", "is_told"), [("Update ComfyUI.", True), ("I just pushed a fix.", False)])
def test_the_history_of_a_name_is_told_only_where_it_agrees_with_the_cure(advice, is_told):
    posts = [Comment(author=who, body=text) for who, text in (("bo", advice), THANKS)]
    body = "ModuleNotFoundError: No module named 'node_helpers'"
    thread = Thread(
        repo="acme/ComfyUI-Pottery", number=1, title="Help", body=body, author="ann", comments=posts
    )
    assert ("`node_helpers` came" in draft_thread(thread)[0].cause) == is_told


@pytest.mark.parametrize(
    ("advice", "text"),
    [
        ("You need to uninstall kiln-pro. And you need to uninstall it because it is old.", "Uninstall kiln-pro."),
        ("Try lowering the heat. Please run it and share the output.", "Lower the heat."),
        ("Try `sudo apt purge kiln-firmware`", "Remove the system package kiln-firmware."),
        ("You need to install einops.", "Install the Python package einops."),
        ("This is fixed in v1.6.1.", "Update ComfyUI-Pottery."),
    ],
)  # fmt: skip
def test_a_step_says_one_thing_and_keeps_the_speakers_words_beside_it(advice, text):
    draft = drafted(("bo", advice), THANKS)
    assert draft.confirmed[0].text == text
    assert f'# Made from: "{advice[:20]}' in case_text(draft)


@pytest.mark.parametrize(
    ("seen", "elsewhere"),
    [
        ("t.c:14:10: error: use of undeclared identifier 'pot'", "a.cpp:1:2: error: use of undeclared identifier 'pot'"),
        ("Memory access fault by GPU node-1 (Agent handle: 0x2308090) on address (nil).", "Memory access fault by GPU node-1 (Agent handle: 0x75d8c)"),
        ("pid:15 tid:0x76d2 Failed to get segment id", "pid:9 tid:0x11 Failed to get segment id"),
    ],
)  # fmt: skip
def test_a_signature_leaves_out_where_the_line_was_printed(seen, elsewhere):
    assert re.search(propose_signature(seen).pattern, elsewhere)
