"""The index follows cases and model, and mends itself."""

import errno
import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from fixbook import BrokenCase, Fixbook, Settings
from fixbook_index.encoders import hub
from fixbook_index.folders import current_folder
from tests.library import ids, own_book, write_case
from tests.support import free_port, run_fixbook

EMPTY = "KettleError: no water in the kettle"
OWN = {"FIXBOOK_BUNDLED_CASES": "false"}


def live_folder(home):
    return current_folder(home / "index" / "cases")


def test_an_unchanged_library_is_not_indexed_again(tmp_path):
    path = write_case(tmp_path)
    own_book(tmp_path).refresh()
    first = live_folder(tmp_path)
    path.touch()
    own_book(tmp_path).refresh()
    assert live_folder(tmp_path) == first


def test_a_change_embeds_only_the_new_text(tmp_path):
    totals = []

    @contextmanager
    def progress(description, total):
        totals.append(total)
        yield lambda steps: None

    write_case(tmp_path)
    book = Fixbook(Settings(home=tmp_path, bundled_cases=False), progress=progress)
    book.refresh()
    write_case(tmp_path, title="The kettle is dry")
    book.refresh()
    assert totals == [3, 1]
    assert book.ask(EMPTY).matches[0].title == "The kettle is dry"


def test_a_running_book_keeps_its_cases_while_a_file_is_broken(tmp_path):
    path = write_case(tmp_path)
    book = own_book(tmp_path)
    book.refresh()
    path.write_text("id = ")
    while not (answer := book.ask(EMPTY)).notices:
        time.sleep(0.1)
    assert ids(answer) == ["kettle-empty"]
    with pytest.raises(BrokenCase, match=r"kettle-empty.toml"):
        own_book(tmp_path).ask(EMPTY)


@pytest.mark.parametrize(
    "name", ["vectors.faiss", "words.sqlite", "catalog.json", "cases.jsonl", "manifest.json", "../CURRENT"]
)
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"\xff" * len(data)])
def test_a_damaged_index_is_rebuilt(tmp_path, name, damage):
    write_case(tmp_path)
    own_book(tmp_path).refresh()
    path = live_folder(tmp_path) / name
    path.write_bytes(damage(path.read_bytes()))
    answer = own_book(tmp_path).ask(EMPTY)
    assert (ids(answer), answer.notices) == (["kettle-empty"], [])


def test_a_home_that_cannot_be_written_still_answers(tmp_path):
    write_case(tmp_path)
    (tmp_path / "index").write_text("a file where the folder should be")
    answer = own_book(tmp_path).ask(EMPTY)
    assert ids(answer) == ["kettle-empty"]
    assert "FIXBOOK_HOME" in answer.notices[0]


def test_a_full_disk_leaves_the_old_index_and_says_so(tmp_path, monkeypatch):
    write_case(tmp_path)
    own_book(tmp_path).refresh()
    old = live_folder(tmp_path)
    write_case(tmp_path, title="The kettle is dry")

    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    answer = own_book(tmp_path).ask(EMPTY)
    assert answer.matches[0].title == "The kettle is dry"
    assert "No space left" in answer.notices[0]
    assert list(old.parent.glob("build-*")) == [old] == [live_folder(tmp_path)]


def test_the_notice_of_a_full_disk_goes_once_an_index_is_saved(tmp_path, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_case(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        (book := own_book(tmp_path)).refresh()
    assert "No space left" in book.notices[0]
    write_case(tmp_path, title="The kettle is dry")
    book.refresh()
    assert book.notices == []


def test_a_kill_in_mid_build_leaves_the_old_index_live(tmp_path):
    write_case(tmp_path)
    own_book(tmp_path).refresh()
    old = live_folder(tmp_path)
    builder = """
import os, pathlib, sys
from fixbook_index.folders import build_lock, new_folder
root = pathlib.Path(sys.argv[1])
with build_lock(root), new_folder(root) as folder:
    (folder / "catalog.json").write_text("{")
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", builder, old.parent]).returncode == 9
    assert live_folder(tmp_path) == old
    write_case(tmp_path, title="The kettle is dry")
    assert own_book(tmp_path).ask(EMPTY).matches[0].title == "The kettle is dry"
    assert set(old.parent.glob("build-*")) == {old, live_folder(tmp_path)}


def test_first_runs_at_once_build_one_index(tmp_path):
    from concurrent.futures import ThreadPoolExecutor

    write_case(tmp_path)
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: run_fixbook("ask", "--json", EMPTY, home=tmp_path, **OWN), range(3)))
    assert [json.loads(run.stdout)["verdict"] for run in runs] == ["match"] * 3
    assert len(list(live_folder(tmp_path).parent.glob("build-*"))) == 1


@pytest.fixture
def no_hub(tmp_path):
    return {"HF_HUB_CACHE": str(tmp_path / "cache"), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", **OWN}


def test_without_model_or_network_signatures_answer_until_the_model_comes(tmp_path, no_hub):
    write_case(tmp_path)
    degraded = json.loads(run_fixbook("ask", "--json", EMPTY, home=tmp_path, **no_hub).stdout)
    assert degraded["verdict"] == "match"
    assert "model is not on this machine" in degraded["notices"][0]
    assert run_fixbook("setup", home=tmp_path, **no_hub).returncode == 1
    assert own_book(tmp_path).ask(EMPTY).notices == []
    assert (live_folder(tmp_path) / "vectors.faiss").exists()


def test_a_damaged_model_is_named_when_it_cannot_be_fetched_again(tmp_path, no_hub):
    write_case(tmp_path)
    snapshot = hub.model_file(hub.TOKENIZER).parent
    copy = tmp_path / "cache" / snapshot.relative_to(snapshot.parents[2])
    shutil.copytree(snapshot, copy)
    (copy / hub.TOKENIZER).write_text("{}")
    offline = json.loads(run_fixbook("ask", "--json", EMPTY, home=tmp_path, **no_hub).stdout)
    assert offline["verdict"] == "match"
    assert "model is damaged" in offline["notices"][0]


def test_with_the_model_cached_nothing_touches_the_network_or_pytorch(tmp_path, book):
    write_case(tmp_path)
    program = """
import sys
calls = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and calls.append(event))
import fixbook
answer = fixbook.Fixbook(fixbook.Settings(home=sys.argv[1], bundled_cases=False)).ask(sys.argv[2])
print(answer.verdict, answer.notices, calls, {"torch", "discord", "aiohttp", "huggingface_hub"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", program, tmp_path, EMPTY], text=True)
    assert output.strip() == "match [] [] set()"


@pytest.mark.parametrize("indexed", [True, False])
def test_a_runtime_that_does_not_load_is_named_and_signatures_answer(tmp_path, indexed):
    write_case(tmp_path, signatures=[{"pattern": "no water", "weak": True}])
    if indexed:
        own_book(tmp_path).refresh()
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    done = run_fixbook("ask", "--json", EMPTY, home=tmp_path, PYTHONPATH=str(tmp_path), **OWN)
    answer = json.loads(done.stdout)
    assert [match["id"] for match in answer["matches"]] == ["kettle-empty"]
    assert "DLL load failed" in answer["notices"][0]
