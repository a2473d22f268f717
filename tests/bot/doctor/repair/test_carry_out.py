import errno
import itertools
import json
import subprocess
import sys
from pathlib import Path

import pytest

from fixbook.doctor.repair.model import RepairRefused
from fixbook_kb.problems import FixbookError
from tests.bot.doctor.installs import addon
from tests.bot.doctor.machines import posix_only, site_of, write
from tests.bot.doctor.repair.bench import contents, git_state, step

KILLED_AT_A_RENAME = """
import os, signal, sys
from pathlib import Path
from fixbook.doctor.repair.carry_out import carry_out
from fixbook.doctor.repair.journal import Journal
from fixbook.doctor.repair.model import RepairPlan
from fixbook.doctor.repair.site import find_site
from fixbook_kb.apps.library import bundled_apps
app, home = map(Path, sys.argv[1:])
def watch(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("kiln-2.0.dist-info/RECORD"):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
carry_out("a-step", RepairPlan.model_validate_json(input()), find_site(app, bundled_apps()), Journal(home, app))
"""


class Killed(BaseException):
    """Nothing catches it, so the files stay as a kill would leave them."""


def failing_at(number, failure, monkeypatch):
    count, rename = itertools.count(), Path.rename

    def failing(path, target):
        if next(count) == number:
            raise failure
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", failing)


@pytest.fixture
def update(bench):
    """Its files and their state, and an update of four renames."""
    pack = bench.clone("Pottery", {"__init__.py": "old", "part/old.py": "old"})
    bench.publish("Pottery", {"__init__.py": "new", "part/old.py": None, "other/new.py": "new"})
    return (lambda: (contents(pack), git_state(pack))), bench.plan(step("update-addon", "Pottery"))


@pytest.mark.parametrize("number", range(4))
def test_a_repair_that_stops_at_any_rename_is_undone(bench, update, number, monkeypatch):
    state, changes = update
    before = state()
    failing_at(number, Killed(), monkeypatch)
    with pytest.raises(Killed):
        bench.apply(changes)
    with pytest.raises(RepairRefused, match="--undo first"):
        bench.apply(changes)
    bench.undo()
    assert state() == before


@pytest.mark.parametrize("number", range(4))
def test_an_undo_that_stops_at_any_rename_can_be_repeated(bench, update, number, monkeypatch):
    state, changes = update
    before = state()
    bench.apply(changes)
    failing_at(number, Killed(), monkeypatch)
    with pytest.raises(Killed):
        bench.undo()
    bench.undo()
    assert state() == before


@posix_only
def test_a_kill_among_a_packages_files_is_undone(bench):
    bench.install("kiln", "1.0")
    bench.offer("kiln", "2.0")
    before, changes = contents(bench.app), bench.plan(step(install=["kiln>=2"]))
    command = [sys.executable, "-c", KILLED_AT_A_RENAME, bench.app, bench.folder / "home"]
    assert subprocess.run(command, input=changes.model_dump_json(), text=True).returncode == -9
    assert bench.version("kiln") != "1.0"
    bench.undo()
    assert contents(bench.app) == before


def test_a_disk_that_fills_halfway_leaves_things_as_they_were(bench, update, monkeypatch):
    state, changes = update
    before = state()
    failing_at(3, OSError(errno.ENOSPC, "No space left on device", "new.py"), monkeypatch)
    with pytest.raises(FixbookError, match=r"(?s)No space left.*as it was before"):
        bench.apply(changes)
    assert (state(), bench.undo()) == (before, None)


def test_without_a_journal_nothing_is_changed(bench, update):
    state, changes = update
    before = state()
    (bench.journal.folder / "partial").mkdir(parents=True)
    with pytest.raises(OSError):
        bench.apply(changes)
    assert state() == before


def test_undo_keeps_what_came_later_and_refuses_to_lose_a_later_edit(bench, update):
    bench.apply(update[1])
    pack = bench.app / "custom_nodes/Pottery"
    write(pack / "other/mine.txt", "mine")
    write(pack / "__init__.py", "my edit")
    with pytest.raises(RepairRefused, match=r"__init__.py was changed after the repair"):
        bench.undo()
    write(pack / "__init__.py", "new")
    bench.undo()
    assert contents(pack / "other") == {"mine.txt": b"mine"}


def test_undo_refuses_when_the_old_files_were_deleted_or_their_place_is_taken(bench):
    bench.install("kiln", "1.0")
    bench.repair(step(remove=["kiln"]))
    bench.install("kiln", "2.0")
    with pytest.raises(RepairRefused, match="made after the repair"):
        bench.undo()
    (bench.app / "venv/.fixbook").rename(bench.folder / "bin")
    with pytest.raises(RepairRefused, match="is gone"):
        bench.undo()
    assert (site_of(bench.app) / "kiln-2.0.dist-info").is_dir()


def test_two_repairs_of_one_app_do_not_run_together(bench):
    addon(bench.app, "Pottery")
    with bench.journal.locked(), pytest.raises(FixbookError, match="another fixbook fix"):
        bench.repair(step("disable-addon", "Pottery"))


def test_a_journal_of_format_1_is_undone(bench):
    moved = addon(bench.app, "Pottery.disabled")
    move = {"source": str(moved.with_name("Pottery")), "target": str(moved)}
    entry = {
        "format": 1,
        "app": str(bench.app),
        "time": "2026-12-25 10:00:00+00:00",
        "step": "disable-addon:pottery",
    }
    entry |= {"summary": ["Move it"], "stores": [], "aside": [move], "placed": [], "made": [], "switch": None}
    write(bench.journal.folder / "000001.json", json.dumps(entry))
    assert bench.undo().summary == ["Move it"]
    assert moved.with_name("Pottery").is_dir()


@pytest.mark.parametrize(
    ("text", "reason"),
    [('{"format": 2}', "newer fixbook"), ('{"format": 1', "damaged"), ("[]", "damaged"), ("", "damaged")],
)
def test_a_journal_that_cannot_be_read_is_named_and_kept(bench, text, reason):
    write(path := bench.journal.folder / "000001.json", text)
    with pytest.raises(FixbookError, match=reason):
        bench.undo()
    assert path.read_text() == text
