from concurrent.futures import ThreadPoolExecutor

import pytest

from fixbook.curation.draft_files import revision_of
from fixbook.curation.drafts import AlreadyACase, DraftChanged, DraftNotReady, Drafts, UnknownDraft
from fixbook_kb.cases.template import case_template
from fixbook_kb.problems import BadInput, LimitExceeded
from fixbook_kb.threads.readers import thread_from_github
from tests.kiln import PORT_ERROR, PROBE_ERROR, THREADS, finished, issue
from tests.library import own_book, write_case


@pytest.fixture
def kiln(tmp_path):
    return own_book(tmp_path)


@pytest.fixture
def drafts(kiln):
    return Drafts(kiln)


def test_a_draft_answers_nobody_until_it_is_accepted(kiln, drafts):
    [draft_id] = drafts.add_thread(THREADS[0])
    drafts.save(draft_id, finished(drafts.read(draft_id)))
    assert kiln.ask(PROBE_ERROR).verdict == "none"
    assert drafts.accept(draft_id) == draft_id
    answer = kiln.ask(PROBE_ERROR.replace("2", "7"))
    assert (answer.verdict, answer.matches[0].fixes[0].outcome) == ("match", "confirmed")
    assert drafts.list() == []


def test_a_draft_from_an_error_needs_its_fix_written(drafts):
    draft_id = drafts.add_error(PORT_ERROR)
    with pytest.raises(DraftNotReady, match=r"fixes\[0\]: a fix needs `text`"):
        drafts.accept(draft_id)
    text = finished(drafts.read(draft_id))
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


@pytest.fixture
def ready(drafts):
    draft_id = drafts.add_error(PORT_ERROR)
    drafts.save(draft_id, finished(drafts.read(draft_id)))
    return draft_id


def stored(home):
    return {path: path.read_bytes() for name in ("cases", "drafts") for path in (home / name).rglob("*.toml")}


def test_a_broken_file_is_named_and_accepting_changes_nothing(kiln, drafts, ready):
    broken = write_case(kiln.settings.home).with_name("broken.toml")
    broken.write_text("id = ")
    before = stored(kiln.settings.home)
    assert str(broken) in drafts.library_problem()
    with pytest.raises(DraftNotReady, match=r"broken\.toml"):
        drafts.accept(ready)
    assert stored(kiln.settings.home) == before
    broken.unlink()
    assert drafts.accept(ready) == ready


def test_a_file_that_breaks_during_an_accept_undoes_it(kiln, drafts, ready, monkeypatch):
    before, refresh = stored(kiln.settings.home), kiln.refresh
    broken = kiln.settings.home / "cases" / "broken.toml"
    monkeypatch.setattr(kiln, "refresh", lambda: (broken.write_text("id = "), refresh()))
    with pytest.raises(BadInput, match=r"broken\.toml"):
        drafts.accept(ready)
    broken.unlink()
    assert stored(kiln.settings.home) == before


def test_the_second_of_two_editors_is_told(drafts, ready):
    opened = drafts.read(ready)
    drafts.save(ready, opened + "# first\n", revision=revision_of(opened))
    with pytest.raises(DraftChanged) as changed:
        drafts.save(ready, opened + "# second\n", revision=revision_of(opened))
    assert changed.value.text == drafts.read(ready) == opened + "# first\n"


@pytest.mark.parametrize("action", ["accept", "reject"])
def test_a_double_click_does_it_once(drafts, ready, action):
    opened = drafts.read(ready)

    def click(_):
        drafts.save(ready, (opened + "# note\n").replace("\n", "\r\n"), revision=revision_of(opened))
        return getattr(drafts, action)(ready)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(click, range(2))) == [ready if action == "accept" else None] * 2
    with pytest.raises(UnknownDraft):
        drafts.save(ready, opened + "# too late\n")


def test_a_rejected_draft_cannot_be_accepted(drafts, ready):
    drafts.reject(ready)
    with pytest.raises(UnknownDraft):
        drafts.accept(ready)


def test_an_alias_replaces_the_case_of_that_name(kiln, drafts, ready):
    text = drafts.read(ready).replace(f'id = "{ready}"', f'id = "port-denied"\naliases = ["{ready}"]')
    drafts.accept(ready)
    other = drafts.add_error(PROBE_ERROR)
    drafts.save(other, text)
    assert drafts.accept(other) == "port-denied"
    assert (kiln.case_ids(), kiln.ask(PORT_ERROR).verdict, kiln.lint()) == (["port-denied"], "match", [])
    assert len(list((drafts.folder / "replaced").iterdir())) == 1


def test_a_rejected_draft_is_reopened_with_its_notes(drafts, ready):
    drafts.save(ready, text := drafts.read(ready) + "# first notes\n")
    drafts.reject(ready)
    assert drafts.list() == []
    assert drafts.read(drafts.add_error(PORT_ERROR)) == text


def test_one_fault_has_one_draft_and_then_one_case(drafts):
    cat, beach = (f"ValueError: cannot read caption of {name}" for name in ("cat.png", "holiday_beach.jpg"))
    draft_id = drafts.add_error(cat)
    assert drafts.add_error(beach) == draft_id and "cat" not in draft_id.split("-")
    drafts.save(draft_id, finished(drafts.read(draft_id)).replace(draft_id, "caption-unreadable"))
    drafts.accept(draft_id)
    with pytest.raises(AlreadyACase, match="caption-unreadable"):
        drafts.add_error(beach)


def test_a_template_is_not_live_and_its_left_overs_are_not_accepted(kiln, drafts, ready):
    home, template = kiln.settings.home, case_template("my-case")
    file = write_case(home).with_name("my-case.toml")
    file.write_text(template)
    kiln.refresh()
    assert kiln.case_ids() == ["kettle-empty"]
    half = template.replace("TODO: ", "").replace('symptoms = ["', 'symptoms = ["TODO: ')
    file.write_text(half)
    kiln.refresh()
    assert (kiln.case("my-case").symptoms, kiln.case("my-case").messages) == (
        ["the fault, in plain words"],
        [],
    )
    drafts.save(ready, half.replace("my-case", "other-case"))
    assert {"symptoms: still to be written", "messages: still to be written"} <= {*drafts.problems(ready)}


def test_rubbish_is_not_accepted(drafts):
    typed = drafts.add_error("asdf qwer zxcv")
    drafts.save(typed, drafts.read(typed).replace('text = ""', 'text = "x"'))
    fields = {problem.split(":")[0] for problem in drafts.problems(typed)}
    assert fields >= {"title", "cause", "sources", "fixes[0].text"}
    replies = ("bo", "Try turning it off and on lol"), ("ann", "Thanks, that worked!")
    thread = thread_from_github(issue(1, "help pls", "BlenderError: the jug is not seated", *replies))
    [unedited] = drafts.add_thread(thread)
    assert drafts.problems(unedited) == ["cause: still to be written"]
    assert "help pls" not in drafts.read(unedited)


def test_a_draft_must_answer_its_own_example(drafts, ready):
    drafts.save(ready, drafts.read(ready).replace(f'example = "{PORT_ERROR}"', 'example = "The lid is open"'))
    with pytest.raises(DraftNotReady, match="example: "):
        drafts.accept(ready)


def solved(number, error, advice):
    return thread_from_github(
        issue(number, "It stops", error, ("bo", advice), ("ann", "That worked, thanks!"))
    )


def test_a_second_thread_joins_the_waiting_draft_and_keeps_its_edits(drafts, ready):
    drafts.save(ready, drafts.read(ready).replace("Splice", "Mend") + "# my note\n")
    thread = solved(7, PORT_ERROR, "You need to unplug the other reader.")
    assert drafts.add_thread(thread) == [ready]
    text = drafts.read(ready)
    assert all(words in text for words in ("# my note", "Mend the cable", "Unplug the other", thread.url))
    drafts.save(ready, text := text.replace("Unplug the other", "Detach the other"))
    assert (drafts.add_thread(thread), drafts.read(ready), drafts.problems(ready)) == ([ready], text, [])


def test_a_thread_about_a_known_fault_proposes_additions_to_its_case(kiln, drafts):
    write_case(kiln.settings.home)
    error = "KettleError: no water in the kettle"
    threads = [solved(7, error, "Try opening the tap first."), solved(8, error, "Try opening the tap first.")]
    assert [drafts.add_thread(thread) for thread in threads] == [["kettle-empty-additions"]] * 2
    assert len(kiln.case("kettle-empty").fixes) == 1
    assert drafts.accept("kettle-empty-additions") == "kettle-empty"
    case = kiln.case("kettle-empty")
    assert [(fix.text, len(fix.sources)) for fix in case.fixes] == [
        ("Fill it.", 1),
        ("Open the tap first.", 2),
    ]
    assert case.sources[1:] == [thread.url for thread in threads]
    assert drafts.add_thread(threads[0]) == []


def test_additions_never_undo_a_later_change_to_the_case(kiln, drafts):
    write_case(kiln.settings.home)
    thread = solved(7, "KettleError: no water in the kettle", "Try opening the tap first.")
    [draft_id] = drafts.add_thread(thread)
    write_case(kiln.settings.home, cause="Somebody drank it all.")
    with pytest.raises(DraftNotReady, match="has changed since"):
        drafts.accept(draft_id)
    drafts.accept(*drafts.add_thread(thread))
    assert (kiln.case("kettle-empty").cause, len(kiln.case("kettle-empty").fixes)) == (
        "Somebody drank it all.",
        2,
    )
