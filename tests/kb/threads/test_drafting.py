import tomllib

import pytest

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.cases.lint import lint_case
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.patterns import compile_pattern
from fixbook_kb.threads.casefile import case_text
from fixbook_kb.threads.drafting import draft_thread
from fixbook_kb.threads.files import read_threads
from fixbook_kb.threads.model import Comment, Thread
from fixbook_kb.threads.safety import safe_title, without_links
from fixbook_kb.threads.signature import propose_signature
from tests.support import shared

ERROR = "RuntimeError: the kiln controller refused the firing schedule"
ADVICE = ("bo", "Try setting the ramp rate to 100 in the schedule editor.")


def thread(*posts, body=f"I get this when I start a firing:\n{ERROR}"):
    comments = [
        post if isinstance(post, Comment) else Comment(author=post[0], body=post[1]) for post in posts
    ]
    return Thread(
        repo="acme/kiln", number=1, title="Firing stops", body=body, author="ann", comments=comments
    )


def outcomes(*posts):
    return [(fix.comment, fix.outcome) for fix in draft_thread(thread(*posts))[0].fixes]


@pytest.mark.parametrize(
    "reply",
    [
        "worked",
        "That fixed it!",
        "Thanks, it runs fine now.",
        "The error is gone.",
        "Yes it solve my issue!",
        "Looks like it's working. Thanks.",
        "Worked (btw I tried rebooting the kiln too, and it hung).",
        "Thanks, it does work, what is the reason for this?",
        "I don't get the error anymore.",
    ],
)
def test_a_bare_success_points_at_the_advice(reply):
    assert outcomes(ADVICE, ("cy", "Which kiln is it?"), ("ann", reply)) == [(0, "confirmed")]


@pytest.mark.parametrize(
    "reply",
    [
        "Thanks, I will try it tomorrow.",
        "Thanks! I hope that fixes it.",
        "Has that worked for anybody?",
        "> That worked for me, thanks\n\nWhere is the editor?",
        "~~That fixed it.~~",
        "```\nProblem solved, it works now\n```",
        "It worked fine before the update. Thanks.",
    ],
)
def test_words_that_only_sound_like_success(reply):
    assert outcomes(ADVICE, ("ann", reply)) == [(0, "suggested")]


@pytest.mark.parametrize("reply", ["That didn't work.", "Still the same error.", "No, it is not fixed."])
def test_advice_tried_in_vain(reply):
    assert outcomes(ADVICE, ("ann", reply)) == [(0, "failed")]


@pytest.mark.parametrize("later", ["I spoke too soon.", "The error came back today.", f"Today:\n{ERROR}"])
def test_a_success_that_is_taken_back(later):
    assert outcomes(ADVICE, ("ann", "That worked!"), ("ann", later)) == [(0, "failed")]


def test_staff_saying_fixed_confirms_nothing():
    staff = Comment(author="bo", body="This is fixed in 2.1, and it works for me.", staff=True)
    assert outcomes(staff) == [(0, "suggested")]


def test_a_success_without_a_step_is_no_fix():
    assert outcomes(("ann", "The problem is solved, thanks.")) == []


def test_the_reporter_finds_their_own_fix():
    own = ("ann", "That didn't help. I solved it by replacing the thermocouple.")
    assert outcomes(ADVICE, own)[0] == (1, "confirmed")


def test_advice_gets_no_credit_for_what_the_reporter_solved_alone():
    own = ("ann", "I have solved the problem, so I close this.")
    assert outcomes(ADVICE, ("cy", "Which kiln is it?"), own) == [(0, "suggested")]


def test_a_reply_means_the_advice_of_the_person_that_it_names():
    other = ("cy", "You could reinstall the driver.")
    assert outcomes(ADVICE, other, ("ann", "@bo that worked")) == [(0, "confirmed"), (1, "suggested")]


def test_a_second_sufferer_can_confirm():
    assert outcomes(ADVICE, ("cy", "I had the same problem, and this worked for me."))[0] == (0, "confirmed")


def test_a_bystanders_other_fault_gets_its_own_draft():
    first, second = draft_thread(
        thread(
            ADVICE,
            ("cy", "I also have problems:\nPermissionError: cannot open serial port for writing"),
            ("bo", "@cy please add yourself to the dialout group:\n```\nsudo usermod -aG dialout cy\n```"),
            ("cy", "That worked, thanks."),
        )
    )
    assert (first.error, first.confirmed) == (ERROR, ())
    assert second.error.startswith("PermissionError")
    assert [(fix.comment, fix.commands) for fix in second.confirmed] == [
        (2, ("sudo usermod -aG dialout cy",))
    ]


def test_an_accepted_answer_is_confirmed():
    assert outcomes(ADVICE, Comment(author="cy", body="The lid is open.", accepted=True))[0] == (
        1,
        "confirmed",
    )


def test_a_draft_repeats_no_download_link_and_no_secret():
    token = "hf_" + "aB3dE6gH9" * 4
    advice = f"Please install [this](https://files.example/fix.zip) with {token}:\npip install https://files.example/x.whl"
    [draft] = draft_thread(thread(("mal", advice), ("ann", "That worked!")))
    text = case_text(draft)
    assert "Install this" in text and "files.example" not in text and token not in text


@pytest.mark.parametrize(
    "link",
    [
        "https://files.example/a.zip",
        "www.files.example",
        "files.example/a.zip",
        "hxxps://files[.]example/a",
        "ht\u200btps://files.example/a",
        "https://download.pytorch.org.files.example/a",
    ],
)
def test_links_in_any_spelling_are_removed(link):
    assert safe_title(f"Get {link} now") == "Get [link removed] now"


def test_file_names_and_vendor_indexes_are_not_links():
    text = (
        "torch.cuda in lib/libamdhip64.so.6, setup.py and 6.2/6.3 from https://download.pytorch.org/whl/cu124"
    )
    assert without_links(text) == text


def test_a_complete_draft_is_a_valid_case_with_the_machine_beside_it():
    body = f"I use Windows 11 and Python 3.11.4.\n{ERROR} {{id}}"
    [draft] = draft_thread(thread(ADVICE, ("ann", "That worked!"), body=body))
    text = case_text(draft)
    case = Case.model_validate(tomllib.loads(text))
    assert list(lint_case(case, file_stem=draft.id, ids=[], link_hosts=[], apps=bundled_apps())) == []
    assert '"os == windows"' in text and case.conditions == []


@pytest.mark.parametrize(
    ("seen", "same", "other"),
    [
        ("OSError: Could not load 'C:\\a b\\x.dll' at 0x7ffd12345678", "Could not load 'D:\\c\\x.dll' at 0x1", "Could not load 'C:\\a b\\y.dll' at 0x1"),
        ("MemoryError: Tried to allocate 20.00 MiB on device 0", "Tried to allocate 3 MiB on device 1", "Tried to free it"),
        ("ModuleNotFoundError: No module named 'yaml'", "No module named yaml", "No module named 'yamlfix'"),
        ("Error: the process ended with exit code 137", "the process ended with exit code 137", "the process ended with exit code 1"),
    ],
)  # fmt: skip
def test_a_signature_drops_only_what_varies_between_machines(seen, same, other):
    pattern = compile_pattern(propose_signature(seen).pattern)
    assert [bool(pattern.search(line.encode())) for line in (seen, same, other)] == [True, True, False]


def test_a_very_short_error_never_gives_a_sure_answer():
    assert propose_signature("Segmentation fault").weak


def sample(name):
    [found] = read_threads([shared(f"threads/{name}.txt")], skipped=print)
    return draft_thread(found)


def test_real_thread_with_two_faults():
    first, second = sample("zluda-named-symbol")
    assert "named symbol not found" in first.error and "SDP" in first.confirmed[0].text
    assert "nvrtc64_112_0.dll" in second.error


def test_real_thread_whose_title_blames_the_wrong_thing():
    confirmed, failed = sample("zluda-torch-too-new")[0].fixes
    assert confirmed.outcome == "confirmed" and "Roll back" in confirmed.text
    assert failed.outcome == "failed" and "integrated GPU" in failed.text


def test_real_thread_with_a_false_dawn():
    [draft] = sample("invalid-device-ordinal")
    assert {fix.outcome for fix in draft.fixes if "CUDA_VISIBLE_DEVICES" in fix.text} == {"failed"}


def test_real_thread_that_nobody_solves():
    [draft] = sample("block-swap-ddp")
    assert "DistributedDataParallel" in draft.error and draft.fixes and not draft.confirmed
