"""No answer waits for the whole library to be embedded."""

import pytest

from fixbook_index.cases import index
from fixbook_index.encoders.default import DefaultEncoder
from tests.library import ids, own_book, write_case

THINGS = ["anvil", "bellows", "chisel", "drill", "easel", "funnel", "grinder", "hammer", "iron", "zeppelin"]
REWORDED = "ZeppelinError: the zeppelin has gone missing"


@pytest.fixture
def embedded(tmp_path, monkeypatch):
    """Ten cases of three texts each, at two cases a portion."""
    for thing in THINGS:
        error = f"{thing.title()}Error: the {thing} is missing"
        found = {"messages": [error], "example": error, "signatures": [{"pattern": f"{thing} is missing"}]}
        write_case(tmp_path, thing, title=f"No {thing}", symptoms=[f"I lost my {thing}"], **found)
    texts, encode = [], DefaultEncoder.encode
    monkeypatch.setattr(index, "PORTION", 6)
    monkeypatch.setattr(DefaultEncoder, "encode", lambda self, some: texts.extend(some) or encode(self, some))
    return texts


def test_a_known_error_is_answered_with_nothing_embedded(tmp_path, embedded):
    answer = own_book(tmp_path).ask("DrillError: the drill is missing")
    assert (ids(answer), answer.notices, embedded) == (["drill"], [], [])


def test_the_cases_nearest_to_a_report_are_embedded_first_and_the_answer_says_so(tmp_path, embedded):
    evidence = own_book(tmp_path).examine(REWORDED)
    nearest = max(evidence.candidates, key=lambda each: each.likeness.get("error_cosine", 0))
    assert nearest.id == "zeppelin" and "fixbook setup" in evidence.notices[0]
    assert "I lost my zeppelin" in embedded and len(embedded) == 6 + 1


def test_each_answer_adds_a_portion_until_the_index_is_the_one_that_setup_makes(tmp_path, embedded):
    answers = [own_book(tmp_path).ask(REWORDED) for _ in range(5)]
    assert [bool(answer.notices) for answer in answers] == [True] * 4 + [False]
    assert len(embedded) == 30 + 5
    by_portions = own_book(tmp_path).index.files
    (tmp_path / "index").rename(tmp_path / "old")
    (book := own_book(tmp_path)).refresh()
    assert book.index.files == by_portions


def test_a_book_that_was_refreshed_finishes_the_index_and_keeps_it_whole(tmp_path, embedded):
    (book := own_book(tmp_path)).ask(REWORDED)
    book.refresh()
    assert book.ask(REWORDED).notices == [] and len(embedded) == 30 + 2


def test_a_sure_answer_does_not_speak_of_the_unfinished_index(tmp_path, embedded):
    write_case(tmp_path, "kettle", signatures=[{"pattern": "kettle is dry", "needs": ["os == linux"]}])
    book = own_book(tmp_path)
    evidence = book.examine("KettleError: the kettle is dry")
    assert book.answer(evidence).notices
    sure = book.answer(book.refine(evidence, facts={"os": "linux"}))
    assert (sure.verdict, sure.notices) == ("match", [])
