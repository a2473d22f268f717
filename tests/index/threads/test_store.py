import sqlite3

import pytest

from fixbook_index.threads.layout import store_path
from fixbook_index.threads.store import Changes, ThreadStore
from fixbook_kb.problems import FixbookError
from fixbook_kb.threads.readers import thread_from_github
from tests.kiln import THREADS, issue


@pytest.fixture
def store(tmp_path):
    with ThreadStore(tmp_path) as store:
        store.upsert(THREADS)
        yield store


def test_a_second_import_knows_what_changed(store):
    revision = store.revision()
    assert store.upsert(THREADS) == Changes(unchanged=4)
    assert store.revision() == revision
    edited = THREADS[0].model_copy(update={"state": "open"})
    assert store.upsert([edited, thread_from_github(issue(5, "New", ""))]) == Changes(added=1, updated=1)
    assert store.revision() != revision
    assert next(iter(store)) == edited


def test_an_old_export_does_not_replace_a_newer_thread(store):
    for title, year in (("New", 2026), ("Old", 2025)):
        store.upsert([thread_from_github(issue(5, title, "", updated_at=f"{year}-06-01T00:00:00Z"))])
    assert store.get("acme/kiln", 5).title == "New"


def test_secrets_never_reach_the_disk(store):
    token = "hf_" + "aB3dE6gH9" * 4
    store.upsert([thread_from_github(issue(5, token, "C:\\Users\\annsmith\\kiln", ("bo", f"Use {token}")))])
    stored = store_path(store.home).read_bytes()
    assert token.encode() not in stored and b"annsmith" not in stored


def test_removing_a_thread_and_then_its_source(store):
    store.set_cursor("acme/kiln", "issues", "page 2")
    assert store.remove("ACME/Kiln", 3) == 1
    assert (store.sources(), store.cursor("acme/kiln", "issues")) == ({"acme/kiln": 3}, "page 2")
    assert store.remove("acme/kiln") == 3
    assert (store.sources(), store.cursor("acme/kiln", "issues")) == ({}, None)


def test_a_newer_format_is_refused(tmp_path):
    database = sqlite3.connect(store_path(tmp_path))
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(FixbookError, match="newer fixbook"):
        ThreadStore(tmp_path)


def test_a_damaged_store_is_named_and_left_alone(tmp_path):
    store_path(tmp_path).write_bytes(b"garbage" * 1000)
    with pytest.raises(FixbookError, match="damaged"):
        ThreadStore(tmp_path)
    assert store_path(tmp_path).read_bytes() == b"garbage" * 1000
