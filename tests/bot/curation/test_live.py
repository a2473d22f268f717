"""Editing, withdrawing and restoring live cases."""

import json

import pytest

from fixbook import BadInput, Fixbook, Settings
from fixbook.__main__ import main
from fixbook.curation.draft_files import revision_of
from fixbook.curation.live import CaseChanged, CaseNotReady, LiveCases, UnknownCase
from tests.library import ids, own_book, write_case

KETTLE, ID = "KettleError: no water in the kettle", "kettle-empty"


@pytest.fixture
def kettle(tmp_path):
    write_case(tmp_path, aliases=["kettle-dry"])
    return own_book(tmp_path)


@pytest.fixture
def stocked(tmp_path, monkeypatch):
    """The kettle case comes with fixbook."""
    monkeypatch.setattr("fixbook.library.sources.BUNDLED", write_case(tmp_path / "stock").parent)
    return Fixbook(Settings(home=tmp_path / "home"))


def step(book):
    return book.ask(KETTLE).steps[0].text


def edit(cases, old, new):
    cases.publish(ID, cases.get(ID).text.replace(old, new))


def test_each_change_answers_at_once_is_made_once_and_can_be_taken_back(kettle):
    cases = LiveCases(kettle)
    first = cases.get("kettle-dry").text
    for _ in range(2):
        cases.publish(
            ID, first.replace("Fill it.", "Fill it up.").replace("\n", "\r\n"), revision=revision_of(first)
        )
    assert step(kettle) == "Fill it up."
    for _ in range(2):
        cases.withdraw(ID)
    assert ids(kettle.ask(KETTLE)) == [] and [each.is_withdrawn for each in cases.own()] == [True]
    for _ in range(2):
        cases.restore(ID)
    assert step(kettle) == "Fill it up."
    cases.restore(ID, 1)
    assert cases.get(ID).text == first and step(kettle) == "Fill it."
    assert [each.event for each in cases.history(ID)] == [
        "found",
        "edited",
        "withdrawn",
        "restored",
        "restored",
    ]


def test_a_case_that_came_with_fixbook_leaves_no_copy_once_it_is_restored(stocked):
    cases = LiveCases(stocked)
    cases.withdraw(ID)
    assert ids(stocked.ask(KETTLE)) == [] and cases.get(ID).title == "The kettle is empty"
    cases.restore(ID)
    assert cases.own() == []
    edit(cases, "Fill it.", "Fill it up.")
    assert step(stocked) == "Fill it up." and "Fill it." in cases.get(ID).original
    cases.restore(ID, 0)
    assert cases.own() == [] and step(stocked) == "Fill it."


def test_an_edit_by_hand_is_not_overwritten_unseen_and_joins_the_history(kettle, tmp_path):
    cases = LiveCases(kettle)
    edit(cases, "Fill it.", "Fill it up.")
    opened = cases.get(ID).text
    by_hand = write_case(tmp_path, title="The kettle is dry").read_text()
    with pytest.raises(CaseChanged) as refusal:
        cases.publish(ID, f"# mine\n{opened}", revision=revision_of(opened))
    assert refusal.value.text == by_hand
    with pytest.raises(CaseChanged):
        cases.restore(ID, 1, revision=revision_of(opened))
    cases.restore(ID, 1)
    assert cases.history(ID)[-2].text == by_hand


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('id = "kettle-empty"', 'id = "kettle-new"', "id: it stays"),
        ('"kettle-dry"', '"urn-cold"', "aliases: urn-cold"),
        ("title =", "title", "not valid TOML"),
        ("title =", "disabled = true\ntitle =", "withdraw it"),
        ("Fill it.", "TODO: the step", "still to be written"),
        ('pattern = "no water', 'pattern = "no milk', "no signature finds it"),
    ],
)
def test_a_bad_edit_changes_nothing(kettle, tmp_path, old, new, problem):
    write_case(tmp_path, "urn-cold", title="The urn", signatures=[], messages=[])
    cases = LiveCases(kettle)
    before = cases.get(ID)
    with pytest.raises(CaseNotReady, match=problem):
        edit(cases, old, new)
    assert cases.get(ID) == before and cases.history(ID) == []


def test_a_broken_file_is_named_stops_other_changes_and_can_be_mended(kettle, tmp_path):
    cases = LiveCases(kettle)
    good = cases.get(ID).text
    (tmp_path / "cases" / "broken.toml").write_text("id = ")
    with pytest.raises(BadInput, match=r"broken\.toml"):
        cases.withdraw(ID)
    assert not cases.get(ID).is_withdrawn
    (tmp_path / "cases" / "broken.toml").unlink()
    cases.get(ID).own.write_text(good.replace("title =", "title"))
    cases.publish(ID, good)
    assert step(kettle) == "Fill it."


def test_what_cannot_be_changed_says_why(tmp_path):
    folder = write_case(tmp_path / "git").parent
    cases = LiveCases(own_book(tmp_path, case_folders=[folder]))
    with pytest.raises(BadInput, match="Change it there"):
        cases.withdraw(ID)
    with pytest.raises(UnknownCase):
        cases.history("../git")
    write_case(tmp_path, "urn-cold")
    with pytest.raises(BadInput, match="no version 0"):
        cases.restore("urn-cold", 0)


def test_a_history_from_a_newer_release_is_refused_and_left_alone(kettle, tmp_path):
    cases = LiveCases(kettle)
    cases.withdraw(ID)
    file = tmp_path / "case-history" / ID / "2.json"
    file.write_text(newer := file.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(BadInput, match="newer fixbook"):
        cases.restore(ID)
    assert file.read_text() == newer and cases.get(ID).is_withdrawn


def test_the_terminal_does_the_same(kettle, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("FIXBOOK_HOME", str(tmp_path))
    monkeypatch.setenv("FIXBOOK_BUNDLED_CASES", "0")

    def cases(*words):
        assert main(["cases", *words]) == 0
        return capsys.readouterr().out

    # As PowerShell saves what is redirected.
    (tmp_path / "new.toml").write_text(
        cases("edit", ID).replace("Fill it.", "Fill it up."), "utf-16", newline="\r\n"
    )
    assert "is live" in cases("edit", ID, str(tmp_path / "new.toml"))
    assert "is withdrawn" in cases("withdraw", ID) and cases("list") == ""
    assert "is live" in cases("restore", ID) and "Fill it up." in cases("show", ID)
    assert "+disabled = true" in cases("history", ID)
    assert len(json.loads(cases("history", ID, "--json"))) == 4
