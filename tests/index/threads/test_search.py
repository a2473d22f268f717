import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pytest

from fixbook_index.encoders import load_encoder
from fixbook_index.folders import current_folder
from fixbook_index.threads import build, neighbours
from fixbook_index.threads.build import build_index
from fixbook_index.threads.layout import index_root, store_path
from fixbook_index.threads.search import ThreadIndex
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.threads.faults import read_text
from fixbook_kb.threads.readers import thread_from_github
from tests.kiln import PORT_ERROR, PROBE_ERROR, THREADS, issue


class Counting:
    """The real model under a stamp of the test's choosing. It can be interrupted."""

    def __init__(self, model, *, stamp="one", stops_after=None):
        self.model, self.stamp, self.dimension = model, stamp, model.dimension
        self.texts, self.stops_after = 0, stops_after

    def encode(self, texts):
        if self.texts == self.stops_after:
            raise KeyboardInterrupt
        self.texts += len(texts)
        return self.model.encode(texts)


@pytest.fixture(scope="module")
def model():
    return load_encoder()


@pytest.fixture
def encoder(model):
    return Counting(model)


@pytest.fixture
def store(tmp_path, encoder):
    with ThreadStore(tmp_path) as store:
        store.upsert(THREADS)
        build_index(store, encoder)
        yield store


def similar(index, text, **options):
    return index.similar(text, read_text(text), **options)


def numbers(store, encoder, text, **options):
    return [hit.number for hit in similar(ThreadIndex.open(store.home, encoder), text, **options)]


def test_with_nothing_imported_nothing_heavy_is_loaded(tmp_path):
    code = (
        "import sys, pathlib; from fixbook_index.threads.search import ThreadIndex;"
        "print(ThreadIndex.open(pathlib.Path(sys.argv[1]), None), {'numpy', 'faiss', 'sqlite3'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).strip() == "None set()"
    assert not list(tmp_path.iterdir())


def test_a_hit_links_to_the_confirmed_comment(store, encoder):
    hits = {hit.number: hit for hit in similar(ThreadIndex.open(store.home, encoder), PROBE_ERROR)}
    assert {number: hit.fix_url for number, hit in hits.items()} == {
        1: "https://github.com/acme/kiln/issues/1#issuecomment-0",
        4: None,
    }
    assert hits[1].state == "closed"


def test_weak_threads_are_shown_only_when_a_number_is_asked_for(store, encoder):
    assert numbers(store, encoder, "My bread does not rise") == []
    assert len(numbers(store, encoder, "My bread does not rise", limit=3)) == 3


def test_other_words_for_the_same_thing(store, encoder):
    assert numbers(store, encoder, "Night mode please, my eyes hurt", limit=1) == [3]


def test_an_error_at_the_end_of_a_long_log(store, encoder):
    log = "".join(f"12:00:{n % 60:02} INFO polling step {n}\n" for n in range(3000)) + PORT_ERROR
    assert numbers(store, encoder, log) == [2]


def test_only_strictly_older_threads_are_searched(store, encoder):
    assert sorted(numbers(store, encoder, PROBE_ERROR, limit=9, as_of=datetime(2025, 1, 3, tzinfo=UTC))) == [
        1,
        2,
    ]
    assert numbers(store, encoder, PROBE_ERROR, limit=9, as_of=datetime(2025, 1, 1)) == []


def test_a_lively_thread_comes_first_but_not_for_comments_still_to_come(store, encoder):
    revived = issue(5, "Lid alarm", "It rings.") | {"comments": [{"created_at": "2025-09-01T00:00:00Z"}]}
    store.upsert(map(thread_from_github, [revived, issue(20, "Lid alarm", "It rings.")]))
    build_index(store, encoder)
    assert numbers(store, encoder, "Lid alarm", limit=2) == [5, 20]
    assert numbers(store, encoder, "Lid alarm", limit=2, as_of=datetime(2025, 2, 1)) == [20, 5]


def test_a_title_shows_no_download_link(store, encoder):
    store.upsert([thread_from_github(issue(5, "Lid alarm fix at https://files.example/fix.zip", ""))])
    build_index(store, encoder)
    [hit] = similar(ThreadIndex.open(store.home, encoder), "Lid alarm fix", limit=1)
    assert hit.title == "Lid alarm fix at [link removed]"


def test_only_what_changed_is_embedded(store, encoder):
    assert build_index(store, encoder) == 0
    store.upsert(
        [THREADS[1].model_copy(update={"state": "closed"}), THREADS[2].model_copy(update={"body": "?"})]
    )
    assert build_index(store, encoder) == 1


def test_an_interrupted_import_leaves_the_old_index_and_resumes(store, model, encoder, monkeypatch):
    monkeypatch.setattr(build, "_BATCH", 2)
    old = ThreadIndex.open(store.home, encoder)
    store.upsert(thread_from_github(issue(n, f"Lid alarm {n}", "It rings.")) for n in (5, 6, 7))
    with pytest.raises(KeyboardInterrupt):
        build_index(store, Counting(model, stops_after=4))
    assert old.is_current() and len(numbers(store, encoder, "Lid", limit=9)) == 4
    assert build_index(store, encoder) == 2
    assert not old.is_current() and len(numbers(store, encoder, "Lid", limit=9)) == 7


def test_a_change_of_model_is_followed(store, model):
    other = Counting(model, stamp="two")
    ThreadIndex.open(store.home, other)
    ThreadIndex.open(store.home, other)
    assert other.texts == 2 * len(THREADS)


def test_without_a_model_words_still_find_threads(tmp_path):
    with ThreadStore(tmp_path) as store:
        store.upsert(THREADS)
        build_index(store, None)
    assert numbers(store, None, "dark theme for the editor") == [3]


@pytest.mark.parametrize("damage", ["emptied", "overwritten", "deleted"])
@pytest.mark.parametrize("name", ["manifest.json", "passages.npy"])
def test_a_damaged_index_is_rebuilt_from_the_store(store, encoder, name, damage):
    folder = current_folder(index_root(store.home))
    size = (folder / name).stat().st_size
    (folder / name).unlink()
    if damage != "deleted":
        (folder / name).write_bytes(b"\xff" * size if damage == "overwritten" else b"")
    assert numbers(store, encoder, PORT_ERROR) == [2]
    assert current_folder(index_root(store.home)) != folder


def test_a_copy_of_the_index_works_without_the_store(store, encoder, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(index_root(store.home), index_root(copy), copy_function=shutil.copyfile)
    assert [hit.number for hit in similar(ThreadIndex.open(copy, encoder), PORT_ERROR)] == [2]


def test_an_index_of_an_earlier_reading_is_built_again_where_the_store_is(store, encoder, tmp_path):
    old, embedded = current_folder(index_root(store.home)), encoder.texts
    manifest = json.loads((old / "manifest.json").read_text())
    del manifest["reading"]
    (old / "manifest.json").write_text(json.dumps(manifest))
    shutil.copytree(index_root(store.home), index_root(copy := tmp_path / "copy"))
    ThreadIndex.open(store.home, encoder)
    assert current_folder(index_root(store.home)) != old and encoder.texts == embedded
    assert [hit.number for hit in similar(ThreadIndex.open(copy, encoder), PORT_ERROR)] == [2]


def test_a_removed_thread_leaves_no_trace(store, encoder):
    store.remove("acme/kiln", 3)
    build_index(store, encoder)
    assert sorted(numbers(store, encoder, "Dark theme", limit=9)) == [1, 2, 4]
    assert b"too bright" not in store_path(store.home).read_bytes()
    store.remove("acme/kiln")
    build_index(store, encoder)
    assert ThreadIndex.open(store.home, encoder) is None


def test_searches_side_by_side_agree(store, encoder):
    index = ThreadIndex.open(store.home, encoder)
    texts = [PORT_ERROR, PROBE_ERROR] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: similar(index, text), texts)) == [similar(index, t) for t in texts]


def test_a_large_index_is_clustered_and_still_keeps_to_older_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 100)
    vectors = np.random.default_rng(0).standard_normal((7000, 16), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    neighbours.write_neighbours(tmp_path, vectors)
    assert [path.name for path in tmp_path.iterdir()] == ["clusters.faiss"]
    index = neighbours.Neighbours(tmp_path, vectors)
    assert index.nearest(vectors[6500], 5, among_first=7000)[0] == 6500
    assert index.nearest(vectors[6500], 5, among_first=500).max() < 500
