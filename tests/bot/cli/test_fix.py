import io
import json
import os
import sys

import pytest

from fixbook.__main__ import main
from tests.bot.doctor.installs import addon
from tests.bot.doctor.machines import write
from tests.bot.doctor.repair.bench import Bench, contents
from tests.support import run_fixbook

FAILED_IMPORT = """Traceback (most recent call last):
  File "/home/a/ComfyUI/nodes.py", line 2012, in load_custom_node
  File "/home/a/ComfyUI/custom_nodes/Pottery/__init__.py", line 1, in <module>
{error}

Cannot import /home/a/ComfyUI/custom_nodes/Pottery module for custom nodes: {message}
"""
LACKS_KILN = "ModuleNotFoundError: No module named 'kiln'"
TOO_OLD = "ImportError: cannot import name 'lcm' from 'comfy.samplers' (/home/a/ComfyUI/comfy/samplers.py)"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch)
    bench.install("torch", "2.9.0")
    return bench


@pytest.fixture
def fix(bench, home, capsys, monkeypatch):
    def run(*words, typed=None):
        monkeypatch.setattr(sys, "stdin", stdin := io.StringIO(typed))
        stdin.isatty = lambda: typed is not None
        status = main(["--home", str(home), "fix", str(bench.app), *map(str, words)])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in words else out + err

    return run


def log_of(bench, error, name="error.log"):
    write(path := bench.folder / name, FAILED_IMPORT.format(error=error, message=error.partition(": ")[2]))
    os.utime(path, (1e9, 1e9))
    return path


def test_missing_requirements_are_shown_installed_checked_and_taken_back(bench, fix):
    addon(bench.app, "Pottery", "kiln")
    bench.offer("kiln", "1.0")
    log, before = log_of(bench, LACKS_KILN), contents(bench.app)
    status, said = fix(log)
    assert (status, contents(bench.app)) == (2, before)
    assert "Install kiln 1.0" in said and "add --yes" in said

    status, outcome = fix(log, "--yes", "--json")
    assert (status, outcome["status"], outcome["fault"]) == (0, "done", "gone")
    assert outcome["changes"]["packages"]["changes"] == [{"name": "kiln", "before": None, "after": "1.0"}]
    assert bench.version("kiln") == "1.0"
    assert fix(LACKS_KILN, "--yes", "--json")[1]["status"] != "done"

    assert "would be taken back" in fix("--undo", "--dry-run")[1]
    assert fix("--undo", "--json")[1]["undone"] == ["Install kiln 1.0"]
    assert contents(bench.app) == before
    assert fix("--undo") == (0, "There is no repair of this app to undo.\n")


def test_after_an_update_only_a_start_can_tell_and_the_old_log_leads_no_further_unless_skipped(bench, fix):
    pack = bench.clone("Pottery", {"__init__.py": "old"})
    bench.publish("Pottery", {"__init__.py": "new"})
    log = log_of(bench, TOO_OLD)
    assert fix(log, "--dry-run", "--yes")[0] == 0
    assert fix(log, typed="\n\n")[0] == 0
    assert (pack / "__init__.py").read_text() == "old"
    status, said = fix(log, typed="y\n")
    assert (status, (pack / "__init__.py").read_text()) == (0, "new")
    assert "Only starting ComfyUI can tell" in said and "the next step is" in said
    assert "older than the last repair" in fix(log, "--yes")[1] and pack.is_dir()
    outcome = fix(log, "--dry-run", "--json", "--skip", "update-addon:pottery")[1]
    assert outcome["step"]["kind"] != "update-addon"


def test_local_edits_stop_it_and_no_later_step_is_done_instead(bench, fix):
    pack = bench.clone("Pottery", {"__init__.py": "old"})
    bench.publish("Pottery", {"__init__.py": "new"})
    write(pack / "__init__.py", "mine")
    before = contents(bench.app)
    status, outcome = fix(log_of(bench, TOO_OLD), "--yes", "--json")
    assert (status, outcome["status"], contents(bench.app)) == (1, "refused", before)
    assert "__init__.py" in outcome["reason"]


def test_a_package_that_only_the_log_names_is_not_installed(bench, fix):
    addon(bench.app, "Pottery")
    bench.offer("kiln", "1.0")
    fix(log_of(bench, f"{LACKS_KILN}. Run: pip install kiln"), "--yes")
    assert bench.version("kiln") is None


def test_without_a_log_it_goes_by_the_examination(bench, fix):
    addon(bench.app, "Pottery-main/Pottery-main")
    outcome = fix("--yes", "--json")[1]
    assert (outcome["step"]["target"], outcome["fault"]) == ("Pottery-main", "gone")


def test_a_folder_without_an_app_is_refused(tmp_path, capsys):
    assert main(["--home", str(tmp_path), "fix", str(tmp_path), "--yes"]) == 2
    assert "holds no app" in capsys.readouterr().err


def test_a_word_that_is_neither_yes_nor_no_is_asked_about_again(bench, fix):
    addon(bench.app, "Pottery-main/Pottery-main")
    said = fix(typed="yeah\ny\n")[1]
    assert (said.count("Do this now?"), "See the next step?" in said, "Done." in said) == (2, False, True)


def test_in_the_apps_folder_it_need_not_be_named(bench, home, capsys, monkeypatch):
    addon(bench.app, "Pottery", "kiln")
    bench.offer("kiln", "1.0")
    monkeypatch.chdir(bench.app)
    assert main(["--home", str(home), "fix", str(log_of(bench, LACKS_KILN)), "--dry-run"]) == 0
    assert "Install kiln 1.0" in capsys.readouterr().out
    assert main(["--home", str(home), "fix", "--undo"]) == 0


def test_the_doctor_says_that_fix_can_repair_what_it_found(bench, capsys):
    examine = ["doctor", str(bench.app), "--output", str(bench.folder / "report.txt")]
    main(examine)
    assert "fixbook fix" not in capsys.readouterr().out
    addon(bench.app, "Pottery-main/Pottery-main")
    main(examine)
    assert f'fixbook fix "{bench.app}"' in capsys.readouterr().out


def test_a_failed_run_leaves_its_log_and_the_command_that_repairs_from_it(bench, fix, home):
    addon(bench.app, "Pottery", "kiln")
    bench.offer("kiln", "1.0")
    token = "hf_" + "aB3dE6gH9k" * 3 + "mN2p"
    output = f"token={token}\n{log_of(bench, LACKS_KILN).read_text()}"
    write(script := bench.app / "start.py", f"print({output!r})\nraise SystemExit(1)")
    said = run_fixbook("run", "--", sys.executable, script, home=home).stderr
    saved = home / "last-run.txt"
    assert f'fixbook fix "{bench.app}" "{saved}"' in said and token not in saved.read_text()
    assert fix(saved, "--yes", "--json")[1]["fault"] == "gone"
