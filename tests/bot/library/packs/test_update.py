"""Building, installing and removing a pack, and what it does to answers."""

import asyncio
import errno
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from fixbook import Fixbook, Settings
from fixbook.library import age
from fixbook.library.packs.archive import unzipped
from fixbook.library.packs.installed import install_pack, pack_folder
from fixbook.library.shelf import Shelf
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.cases.library import BUNDLED, case_files, load_library
from fixbook_kb.history.table import Heading, NameEntry, Release, write_table
from tests.bot.library.packs.making import EMPTY, NEW, NEWER, OLD, case_file, pack_bytes, profile_file
from tests.bot.web.servers import UNKNOWN, serving
from tests.library import ids, own_book, write_case

FIRST = pack_bytes(case_file())
SECOND = pack_bytes(case_file(title="The kettle is dry"), version=NEWER)


def title(home):
    return own_book(home).ask(EMPTY).matches[0].title


def table_file(folder, project="comfyui"):
    """`kettle.boil` came in 2.0.0."""
    releases = (Release("1.0.0", None, None), Release("2.0.0", None, "2.0.0"))
    masks = {NameEntry("", "read", "kettle"): 0b11, NameEntry("boil", "def", "kettle"): 0b10}
    write_table(
        path := folder / f"{project}.names.gz", Heading(project, project, False, ("kettle",), releases), masks
    )
    return {f"history/{path.name}": path.read_bytes()}


def test_a_folder_becomes_a_pack_that_another_home_installs_and_removes(fixbook, home, tmp_path):
    source, output = tmp_path / "source", tmp_path / "kitchen.zip"
    write_case(source / "deep", conditions=["app == kitchen"])
    for name, data in (profile_file() | table_file(tmp_path, "kettle")).items():
        (source / name).parent.mkdir()
        (source / name).write_bytes(data)
    built = fixbook("pack", "kitchen", source, "--output", output)
    assert "1 case, 1 profile, 1 history table" in built.out, built.err
    assert fixbook("update", output, "--sha256", built.out.split()[-1]).out.startswith("Installed kitchen 20")
    assert ids(own_book(home).ask(EMPTY)) == ["kettle-empty"]
    assert "kettle-empty" in fixbook("cases", "list").out
    assert "installed already" in fixbook("update", output).out
    assert fixbook("update", "--remove").out == "The pack was removed.\n"
    assert ids(own_book(home).ask(EMPTY)) == []
    assert fixbook("update", "--remove").out == "No pack is installed.\n"


def test_building_tries_the_examples(fixbook, tmp_path):
    write_case(tmp_path / "source", near_miss=EMPTY)
    done = fixbook("pack", "kitchen", tmp_path / "source", "--output", tmp_path / "kitchen.zip")
    assert done.status == 2 and "\n  cases/kettle-empty.toml: near_miss" in done.err.replace("\\", "/")
    assert not (tmp_path / "kitchen.zip").exists()


def test_only_a_later_version_of_the_same_pack_replaces_it(update, home):
    assert [update(data).status for data in (FIRST, SECOND)] == [0, 0]
    for other in (FIRST, pack_bytes(case_file(), name="other", version=NEWER)):
        assert "update --remove" in update(other).err
    assert title(home) == "The kettle is dry"


def test_the_users_own_case_stays_above_the_packs(update, home):
    write_case(home, title="Mine")
    assert update(FIRST).status == 0 and title(home) == "Mine"


def test_a_packs_profile_words_the_step(update, home):
    way = {"action": "update-app", "text": "Ring the kitchen's bell twice."}
    fix = {"id": "update", "do": "update-app", "outcome": "suggested"}
    done = update(pack_bytes(profile_file(ways=[way]) | case_file(format=2, fixes=[fix])))
    assert done.status == 0, done.err
    assert way["text"] in own_book(home).ask(EMPTY, facts={"app": "kitchen"}).steps[0].text


def test_a_packs_history_decides_which_side_is_behind(book, home, tmp_path):
    shutil.copytree(book.settings.home / "index", home / "index")
    report = """Traceback (most recent call last):
  File "/opt/ComfyUI/custom_nodes/ComfyUI-Tea/nodes.py", line 1, in <module>
ImportError: cannot import name 'boil' from 'kettle' (/opt/venv/lib/python3.12/site-packages/kettle/__init__.py)"""
    assert "2.0.0" not in book.ask(report).to_json()
    install_pack(home, unzipped(pack_bytes(table_file(tmp_path, "kettle"))))
    assert "2.0.0" in Fixbook(Settings(home=home)).ask(report).steps[0].text


@pytest.mark.parametrize(("version", "is_on_top"), [(NEW, True), (OLD, False)])
def test_a_pack_older_than_the_bundled_library_only_adds_to_it(home, tmp_path, version, is_on_top):
    files = (
        case_file() | case_file("cuda-out-of-memory") | table_file(tmp_path) | table_file(tmp_path, "kettle")
    )
    install_pack(home, unzipped(pack_bytes(files | profile_file() | profile_file("sdnext"), version=version)))
    shelf = Shelf(Settings(home=home))
    titles = {case.id: case.title for case in load_library(shelf.case_layers(), shelf.apps)}
    assert "kettle-empty" in titles and shelf.apps.get("kitchen") and "kettle" in shelf.history.tables
    assert (titles["cuda-out-of-memory"] == "The kettle is empty") is is_on_top
    assert (shelf.apps.get("sdnext").name == "Kitchen") is is_on_top
    assert (shelf.history.tables["comfyui"].heading.modules == ("kettle",)) is is_on_top


async def test_a_running_server_follows_a_pack_and_its_removal(fixbook, update, home):
    zeppelin = case_file("zeppelin", messages=[UNKNOWN], example=UNKNOWN, signatures=[{"pattern": "rudder"}])

    async def until_verdict(verdict):
        async with asyncio.timeout(60):
            while (await (await client.post("/v1/ask", json={"text": UNKNOWN})).json())["verdict"] != verdict:
                await asyncio.sleep(0.1)

    async with serving(home) as client:
        assert update(pack_bytes(zeppelin)).status == 0
        await until_verdict("match")
        fixbook("update", "--remove")
        await until_verdict("none")


def test_a_full_disk_leaves_the_previous_pack(update, home, monkeypatch):
    update(FIRST)
    write_bytes = Path.write_bytes

    def fill_up(path, data):
        if path.name == "kettle-empty.toml":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert "No space left" in update(SECOND).err
    assert title(home) == "The kettle is empty" and len(list(home.glob("pack/build-*"))) == 1


def test_a_kill_just_before_the_switch_leaves_the_previous_pack(update, home, tmp_path):
    update(FIRST)
    (path := tmp_path / "second.zip").write_bytes(SECOND)
    program = "import os, pathlib, sys; pathlib.Path.replace = lambda *_: os._exit(9)\n"
    program += "from fixbook.__main__ import main; main(sys.argv[1:])"
    assert subprocess.run([sys.executable, "-c", program, "--home", home, "update", path]).returncode == 9
    assert title(home) == "The kettle is empty"
    assert update(SECOND).status == 0 and title(home) == "The kettle is dry"
    assert len(list(home.glob("pack/build-*"))) == 2


def test_a_pack_damaged_on_disk_is_left_out_until_it_is_installed_again(update, home):
    update(FIRST)
    (pack_folder(home) / "cases/kettle-empty.toml").write_text("id = ")
    book = own_book(home)
    assert ids(book.ask(EMPTY)) == [] and "fixbook update" in book.notices[0]
    assert update(FIRST).out.startswith("Installed") and title(home) == "The kettle is empty"


async def test_the_configured_address_is_fetched_and_its_secret_never_shown(fixbook, home, monkeypatch):
    async def serve(request):
        if target := {"/moved": "/pack", "/ftp": f"ftp://{request.host}/pack"}.get(request.path):
            raise web.HTTPFound(target)
        if request.path == "/endless":
            await (response := web.StreamResponse()).prepare(request)
            while True:
                await response.write(bytes(2**20))
        return web.Response(body=FIRST, status=200 if request.path == "/pack" else 404)

    async def update_from(path):
        monkeypatch.setenv("FIXBOOK_PACK_URL", str(server.make_url(f"{path}?token=hush")))
        done = await asyncio.to_thread(fixbook, "update")
        assert "hush" not in done.out + done.err
        return done

    (app := web.Application()).router.add_get("/{name}", serve)
    async with TestServer(app, host="127.0.0.1") as server:
        for path, reason in (("/absent", "404"), ("/ftp", "not https"), ("/endless", "limit of 32 MB")):
            assert reason in (await update_from(path)).err
        assert (await update_from("/moved")).status == 0
    assert title(home) == "The kettle is empty"


def test_there_is_no_default_address_and_a_file_is_no_address(fixbook, tmp_path):
    assert "no default" in fixbook("update").err
    assert "must be like https://" in fixbook("update", (tmp_path / "kitchen.zip").as_uri()).err
    assert "cannot read the pack" in fixbook("update", tmp_path / "absent.zip").err


def test_an_answer_says_when_the_library_is_more_than_six_months_old(book, update, home, monkeypatch):
    def notices(book, days):
        monkeypatch.setattr(age, "today", lambda: age.BUNDLED_DATE + timedelta(days))
        return book.ask(EMPTY).notices

    assert notices(book, 183) == []
    assert "184 days ago" in notices(book, 184)[0] and not book.notices
    assert notices(Fixbook(book.settings.model_copy(update={"stale_after_days": 0})), 184) == []
    assert notices(own_book(home), 184) == []
    update(pack_bytes(case_file(), version=OLD))
    assert "2025-01-01" in notices(own_book(home), 0)[0]
    update(FIRST)
    assert notices(own_book(home), 0) == []


def test_the_bundled_librarys_date_keeps_up_with_its_files():
    checked = [each.checked for each in (*load_library([case_files(BUNDLED)]), *bundled_apps())]
    assert max(checked) <= age.BUNDLED_DATE
