from contextlib import closing

import pytest

from fixbook import Answer, Environment, ErrorLine, Settings
from fixbook.curation.activity import _STEPS, DAY, Activity, FixVotes
from fixbook.curation.unanswered import group_errors
from fixbook.hosting.connect import STATE_FILE, open_database
from fixbook.hosting.database import StoreUnavailable


@pytest.fixture
def database(tmp_path, database_url):
    with closing(open_database(Settings(home=tmp_path, database_url=database_url))) as database:
        yield database


def answer(error, verdict="none"):
    return Answer(verdict=verdict, error=ErrorLine(text=error), environment=Environment())


def test_unanswered_errors_are_counted_by_scope(database):
    activity = Activity(database)
    for error, scope in [("100% 'odd'?", "a"), ("other", "a"), ("100% 'odd'?", "b")]:
        activity.record(answer(error), front_end="web", scope=scope)
    activity.record(answer("known", "match"), front_end="web")
    assert activity.unanswered() == [("100% 'odd'?", 2), ("other", 1)]
    assert activity.unanswered(scope="b") == [("100% 'odd'?", 1)]
    assert [(day.match, day.none) for day in activity.days(2)] == [(0, 0), (1, 3)]


def test_a_person_has_one_vote_and_few_votes_move_nothing(database):
    activity = Activity(database)
    for person, worked in [("a", False), ("a", True), ("b", True)]:
        activity.vote(answer="1", person=person, case="case", fix="fix", worked=worked)
    assert (activity.votes(), activity.net_votes()) == ([FixVotes("case", "fix", 2, 0)], {})
    activity.vote(answer="1", person="c", case="case", fix="fix", worked=True)
    assert activity.net_votes() == {"fix": 3}


def test_forgetting_and_expiry_delete_only_what_they_should(database):
    activity = Activity(database)
    for person in ("a", "b"):
        activity.record(answer(person), front_end="discord", person=person)
        activity.vote(answer="1", person=person, case="case", fix=person, worked=True)
    assert activity.forget("a") == 2
    with database.transaction() as transaction:
        transaction.execute("UPDATE unanswered SET created = created - ?", [2 * DAY])
    activity.expire(errors_days=3, votes_days=1)
    assert activity.unanswered() == [("b", 1)]
    activity.expire(errors_days=1, votes_days=1)
    assert (activity.unanswered(), [each.fix for each in activity.votes()]) == ([], ["b"])


def test_migrations_keep_rows_and_refuse_a_newer_version(database):
    steps = [
        ["CREATE TABLE pots (name TEXT)", "INSERT INTO pots VALUES ('tea')"],
        ["ALTER TABLE pots ADD size INTEGER"],
    ]
    for known in (steps[:1], steps, steps):
        database.migrate("pots", known)
    with database.transaction() as transaction:
        assert transaction.execute("SELECT * FROM pots").fetchall() == [("tea", None)]
    with pytest.raises(StoreUnavailable, match="newer fixbook"):
        database.migrate("pots", steps[:1])


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    (tmp_path / STATE_FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(StoreUnavailable, match=STATE_FILE):
        Activity(open_database(Settings(home=tmp_path)))
    assert (tmp_path / STATE_FILE).read_bytes() == b"not a database" * 100


def test_errors_are_grouped_by_likeness(book):
    errors = [
        ("KeyError: 'biscuit'", 3),
        (r"OSError: the pot C:\a\pot.bin has 3 cracks", 2),
        ("OSError: the pot /b/pot.bin has 12 cracks", 1),
        ("OSError: the pot /b/pot.bin has 12 cracks in it", 1),
    ]
    assert [(group.error, group.count) for group in group_errors(errors, book.encoder)] == [
        (errors[1][0], 4),
        errors[0],
    ]


def test_votes_of_the_first_version_become_one_per_person_and_fix(database):
    database.migrate("activity", _STEPS[:1])
    rows = [("1", "a", "x", 0, 10), ("2", "a", "x", 1, 20), ("3", "a", "y", 0, 5), ("1", "b", "x", 0, 10)]
    with database.transaction() as transaction:
        for row in rows:
            transaction.execute("INSERT INTO votes VALUES (?, ?, 'case', ?, ?, ?)", row)
    assert Activity(database).votes() == [FixVotes("case", "x", 1, 1), FixVotes("case", "y", 0, 1)]
