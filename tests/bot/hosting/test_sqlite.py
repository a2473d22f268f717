import json
import sqlite3
from contextlib import closing

import pytest

from fixbook import Settings
from fixbook.__main__ import main
from fixbook.cli.activity import local_votes
from fixbook.curation.activity import Activity
from fixbook.hosting.connect import open_database
from fixbook.hosting.database import StoreUnavailable
from tests.library import write_case

KNOWN = "KettleError: no water in the kettle"


def test_a_store_that_another_program_holds_still_gives_its_votes_and_is_not_waited_for(
    tmp_path, capsys, monkeypatch
):
    write_case(tmp_path)
    settings = Settings(home=tmp_path)
    with closing(open_database(settings)) as database:
        for person in "abc":
            Activity(database).vote(answer=person, person=person, case="kettle-empty", fix="f", worked=True)
    votes, waits, connect = local_votes(settings), [], sqlite3.connect

    def note_the_wait(path, **options):
        waits.append(options.get("timeout", 0))
        return connect(path, **options)

    with closing(connect(tmp_path / "state.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr(sqlite3, "connect", note_the_wait)
        monkeypatch.setenv("FIXBOOK_BUNDLED_CASES", "false")
        assert main(["--home", str(tmp_path), "ask", "--json", KNOWN]) == 0
        assert json.loads(capsys.readouterr().out)["verdict"] == "match" and 0 < sum(waits) <= 1
        assert local_votes(settings) == votes != {}
        with (
            closing(open_database(settings, optional=True)) as database,
            pytest.raises(StoreUnavailable, match="close the program that holds it"),
        ):
            Activity(database).forget("a")
