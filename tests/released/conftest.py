import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from fixbook import load_settings

RECORDED = Path(__file__).with_name("home")
_DAY = 86400
_TIMES = ("created", "received", "due", "changed", "started")


@pytest.fixture(scope="session")
def seen():
    """What the release showed its users, or left with Discord and GitHub."""
    return json.loads((RECORDED / "seen.json").read_text(encoding="utf-8"))


@pytest.fixture
def files(tmp_path):
    """The released home without its state, and without the indexes, which are caches."""
    home = shutil.copytree(RECORDED, tmp_path / "home")
    with closing(sqlite3.connect(home / "threads.sqlite3")) as database:
        database.executescript((home / "threads.sql").read_text(encoding="utf-8"))
    return home


@pytest.fixture
def settings(files, database_url):
    """The whole released home, as if it had only just been written."""
    if database_url:
        import psycopg

        connection, mark = psycopg.connect(database_url), "%s"
    else:
        connection, mark = sqlite3.connect(files / "state.sqlite"), "?"
    state = json.loads((files / "state.json").read_text(encoding="utf-8"))
    then = int(time.time())
    shifts = dict.fromkeys(_TIMES, then - state["recorded"])
    shifts["day"] = then // _DAY - state["recorded"] // _DAY
    with closing(connection):
        for statement in state["schema"]:
            connection.execute(statement)
        for table, rows in state["rows"].items():
            for row in rows:
                values = [value + shifts[name] if name in shifts else value for name, value in row.items()]
                connection.execute(f"INSERT INTO {table} VALUES ({', '.join([mark] * len(row))})", values)
        connection.commit()
    return load_settings(config=files / "fixbook.toml", home=files, database_url=database_url)
