"""The figures on real trackers must not slip."""

import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from benchmarks.recall import confirmed_fixes, fixbook, recall_at_10
from fixbook_index.threads.layout import index_root, store_path
from tests.support import ROOT, shared


def forget_what_other_code_read(home):
    """A home is kept between runs, so that each tracker is embedded once."""
    folders = ("kb/fixbook_kb/logs", "kb/fixbook_kb/threads", "index/fixbook_index/threads")
    sources = sorted(path for folder in folders for path in (ROOT / folder).glob("*.py"))
    mark = home / f"read-by-{zlib.crc32(b''.join(path.read_bytes() for path in sources))}"
    if not mark.exists() and store_path(home).exists():
        shutil.rmtree(index_root(home), ignore_errors=True)
        with closing(sqlite3.connect(store_path(home))) as database, database:
            database.execute("DELETE FROM derived WHERE kind LIKE 'notes-%'")
    for old in home.glob("read-by-*"):
        old.unlink()
    mark.touch()


@pytest.mark.parametrize(("name", "least"), [("rocm", 32), ("hadoop", 58)])
def test_duplicates_find_their_originals(request, tmp_path, name, least):
    tracker = shared(f"trackers/{name}")
    cache = getattr(request.config, "cache", None)
    home = cache.mkdir(f"tracker-{name}") if cache else tmp_path
    forget_what_other_code_read(home)
    fixbook(home, "import", tracker / "issues.jsonl.gz")
    assert recall_at_10(tracker, home)[0] >= least


def test_confirmed_fixes_are_labelled_ones(tmp_path):
    right, called, labelled = confirmed_fixes(shared("trackers/rocm"), tmp_path)
    assert right >= 0.75 * called
    assert right >= 0.55 * labelled
