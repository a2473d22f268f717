import pytest

from fixbook.curation.drafts import DraftNotReady, Drafts, UnknownDraft
from fixbook_kb.problems import BadInput, LimitExceeded
from tests.kiln import PORT_ERROR, PROBE_ERROR, THREADS
from tests.library import own_book, write_case


@pytest.fixture
def kiln(tmp_path):
    return own_book(tmp_path)


@pytest.fixture
def drafts(kiln):
    return Drafts(kiln)


def test_a_draft_answers_nobody_until_it_is_accepted(kiln, drafts):
    [draft_id] = drafts.add_thread(THREADS[0])
    assert kiln.ask(PROBE_ERROR).verdict == "none"
    assert drafts.accept(draft_id) == draft_id
    answer = kiln.ask(PROBE_ERROR.replace("2", "7"))
    assert (answer.verdict, answer.matches[0].fixes[0].outcome) == ("match", "confirmed")
    assert drafts.list() == []


def test_a_draft_from_an_error_needs_its_fix_written(drafts):
    draft_id = drafts.add_error(PORT_ERROR)
    with pytest.raises(DraftNotReady, match=r"fixes\[0\]\.text"):
        drafts.accept(draft_id)
    text = drafts.read(draft_id).replace('text = ""', 'text = "Join the dialout group."')
    drafts.save(draft_id, text.replace(draft_id, "serial-port-denied"))
    assert drafts.accept(draft_id) == "serial-port-denied"


def test_drafting_again_keeps_the_edits_even_broken_ones(drafts):
    [draft_id] = drafts.add_thread(THREADS[0])
    drafts.save(draft_id, "title = 'half")
    assert drafts.add_thread(THREADS[0]) == [draft_id]
    assert drafts.read(draft_id) == "title = 'half"
    assert [draft.id for draft in drafts.list()] == [draft_id]
    assert drafts.problems(draft_id)


def test_accepting_never_replaces_a_case(kiln, drafts):
    existing = write_case(kiln.settings.home)
    before = existing.read_bytes()
    [draft_id] = drafts.add_thread(THREADS[0])
    drafts.save(draft_id, drafts.read(draft_id).replace(draft_id, existing.stem))
    with pytest.raises(DraftNotReady, match="already a case"):
        drafts.accept(draft_id)
    assert existing.read_bytes() == before


def test_an_id_inside_the_draft_is_never_a_path(drafts):
    [draft_id] = drafts.add_thread(THREADS[0])
    drafts.save(draft_id, drafts.read(draft_id).replace(draft_id, "../outside"))
    with pytest.raises(DraftNotReady, match="id"):
        drafts.accept(draft_id)


@pytest.mark.parametrize("draft_id", ["../cases/kettle-empty", "a\\b", "", "nul", "x\n", "no-such-draft"])
def test_an_id_is_never_a_path(kiln, drafts, draft_id):
    write_case(kiln.settings.home)
    for action in (drafts.read, drafts.reject, drafts.accept, lambda name: drafts.save(name, "")):
        with pytest.raises(UnknownDraft):
            action(draft_id)


def test_bad_text_is_refused(drafts):
    with pytest.raises(BadInput):
        drafts.add_error(" \n")
    with pytest.raises(LimitExceeded):
        drafts.save(drafts.add_error(PORT_ERROR), "#" * 300_000)
