"""When fixbook speaks, and how surely, on small libraries."""

import pytest

from fixbook import BadInput, Evidence
from tests.library import SOURCE, ids, own_book, write_case

EMPTY = "KettleError: no water in the kettle"
TRACEBACK = 'Traceback (most recent call last):\n  File "tea.py", line 3, in <module>\n'


@pytest.fixture
def lookalikes(tmp_path):
    for vendor in ("amd", "nvidia"):
        signature = {"pattern": "no water in the kettle", "needs": [f"gpu.vendor == {vendor}"]}
        write_case(tmp_path, f"kettle-{vendor}", signatures=[signature])
    return own_book(tmp_path)


def test_a_signature_on_the_root_error_is_sure(tmp_path):
    write_case(tmp_path)
    answer = own_book(tmp_path).ask(f"starting\n{TRACEBACK}{EMPTY}\n")
    assert (answer.verdict, ids(answer)) == ("match", ["kettle-empty"])
    assert (answer.error.text, answer.error.line) == (EMPTY, 4)
    assert answer.matches[0].evidence == [f"found: {EMPTY}"]


def test_likeness_alone_is_never_sure(tmp_path):
    write_case(tmp_path)
    answer = own_book(tmp_path).ask("The kettle clicks off at once and the tea is never made")
    assert (answer.verdict, ids(answer)) == ("possible", ["kettle-empty"])


def test_a_weak_signature_is_never_sure(tmp_path):
    write_case(tmp_path, signatures=[{"pattern": "no water in the kettle", "weak": True}])
    assert own_book(tmp_path).ask(EMPTY).verdict == "possible"


@pytest.mark.parametrize(
    ("veto", "report"),
    [
        ({"unless": ["descaling"]}, f"descaling started\n{EMPTY}"),
        ({"unless_line": ["spare"]}, f"{EMPTY} (spare)"),
        ({"also": ["boiling"]}, EMPTY),
    ],
)
def test_a_cancelled_signature_is_not_sure(tmp_path, veto, report):
    write_case(tmp_path, signatures=[{"pattern": "no water in the kettle", **veto}])
    assert own_book(tmp_path).ask(report).verdict != "match"


def test_a_remark_beside_an_unexplained_error_is_not_sure(tmp_path):
    write_case(tmp_path)
    answer = own_book(tmp_path).ask(f"WARNING: no water in the kettle\n{TRACEBACK}KeyError: 'biscuit'")
    assert answer.verdict != "match"


def test_harmless_noise_wins_only_when_nothing_failed(tmp_path):
    write_case(tmp_path)
    noise = "UserWarning: the whistle is missing"
    write_case(
        tmp_path,
        "no-whistle",
        harmless=True,
        messages=[noise],
        signatures=[{"pattern": "whistle is missing"}],
    )
    book = own_book(tmp_path)
    assert ids(book.ask(noise))[0] == "no-whistle"
    assert ids(book.ask(f"{noise}\n{TRACEBACK}{EMPTY}")) == ["kettle-empty"]


def test_a_specific_case_beats_a_general_one(tmp_path):
    write_case(tmp_path)
    write_case(tmp_path, "any-kettle", general=True, signatures=[{"pattern": r"KettleError: .*"}])
    answer = own_book(tmp_path).ask(EMPTY)
    assert (answer.verdict, ids(answer)) == ("match", ["kettle-empty"])


def test_two_separate_faults_are_both_named(tmp_path):
    write_case(tmp_path)
    cold = "OvenError: the oven is cold"
    write_case(
        tmp_path, "oven-cold", title="Cold oven", messages=[cold], signatures=[{"pattern": "oven is cold"}]
    )
    answer = own_book(tmp_path).ask(f"{TRACEBACK}{EMPTY}\nbaking\n{TRACEBACK}{cold}")
    assert (answer.verdict, sorted(ids(answer))) == ("match", ["kettle-empty", "oven-cold"])


def test_two_cases_that_claim_one_line_are_only_possible(tmp_path):
    write_case(tmp_path, "kettle-one")
    write_case(tmp_path, "kettle-two")
    answer = own_book(tmp_path).ask(EMPTY)
    assert (answer.verdict, sorted(ids(answer))) == ("possible", ["kettle-one", "kettle-two"])


def test_lookalikes_lead_to_one_question(lookalikes):
    answer = lookalikes.ask(EMPTY)
    assert (answer.verdict, answer.question.fact) == ("possible", "gpu.vendor")


@pytest.mark.parametrize("vendor", ["amd", "nvidia"])
def test_the_reply_settles_it_even_from_stored_evidence(lookalikes, vendor):
    stored = Evidence.model_validate_json(lookalikes.examine(EMPTY).model_dump_json())
    answer = lookalikes.answer(lookalikes.refine(stored, facts={"gpu.vendor": vendor}))
    assert (answer.verdict, ids(answer), answer.question) == ("match", [f"kettle-{vendor}"], None)


def test_a_wrong_fact_is_named(lookalikes):
    with pytest.raises(BadInput, match=r"gpu.vendor"):
        lookalikes.ask(EMPTY, facts={"gpu.vendor": "voodoo"})


def test_a_printed_contradiction_rules_out_and_a_spoken_one_only_lowers(tmp_path):
    write_case(tmp_path, conditions=["gpu.vendor == amd"])
    book = own_book(tmp_path)
    assert ids(book.ask(f"Device: cuda:0 NVIDIA GeForce RTX 3060 : cudaMallocAsync\n{EMPTY}")) == []
    spoken = book.ask(f"I have an RTX 3060 and this is what I get\n{EMPTY}")
    assert (spoken.verdict, ids(spoken)) == ("possible", ["kettle-empty"])


def test_a_case_can_be_left_out(tmp_path):
    write_case(tmp_path)
    assert own_book(tmp_path).ask(EMPTY, without=["kettle-empty"]).verdict == "none"


def test_fixes_are_fitted_and_ordered(tmp_path):
    fixes = [
        {"text": "Shake it.", "outcome": "failed", "sources": [SOURCE]},
        {"text": "Look at {part|the kettle}.", "outcome": "suggested"},
        {"text": "Bypass the fuse.", "outcome": "confirmed", "warning": "Fire.", "sources": [SOURCE]},
        {"text": "Fill it.", "outcome": "confirmed", "sources": [SOURCE]},
        {"text": "For OneTrainer.", "outcome": "confirmed", "conditions": ["app == onetrainer"]},
    ]
    write_case(tmp_path, fixes=fixes, signatures=[{"pattern": r"no water in the kettle (?P<part>\w+)"}])
    answer = own_book(tmp_path).ask(f"{EMPTY} tank2", facts={"app": "comfyui"})
    assert [fix.text for fix in answer.matches[0].fixes] == [
        "Fill it.",
        "Look at tank2.",
        "Bypass the fuse.",
        "Shake it.",
    ]


def test_votes_reorder_only_within_an_outcome(tmp_path):
    fixes = [
        {"text": text, "outcome": outcome}
        for text, outcome in [("A", "confirmed"), ("B", "suggested"), ("C", "suggested")]
    ]
    write_case(tmp_path, fixes=fixes)
    book = own_book(tmp_path)
    book.votes = {book.ask(EMPTY).matches[0].fixes[2].id: 50}
    assert [(fix.text, fix.outcome) for fix in book.ask(EMPTY).matches[0].fixes] == [
        ("A", "confirmed"),
        ("C", "suggested"),
        ("B", "suggested"),
    ]


def test_a_story_about_another_program_is_not_sure(tmp_path):
    write_case(tmp_path, topic="tea|coffee")
    book, error = own_book(tmp_path), "KettleError: no water in the kettle"
    assert book.ask(error).verdict == "match"
    assert book.ask(f"I wanted to make some tea this morning, and got this:\n{error}").verdict == "match"
    assert book.ask(f"I wanted to start my old boiler, and got this:\n{error}").verdict == "possible"


def test_a_weak_signature_on_a_lone_error_is_still_shown(tmp_path):
    write_case(tmp_path, messages=[], signatures=[{"pattern": "E42", "weak": True}])
    assert ids(own_book(tmp_path).ask("RuntimeError: E42")) == ["kettle-empty"]
