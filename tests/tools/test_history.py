"""From a real repository and real wheels, through the script, to verdicts."""

import os
import subprocess
import zipfile

import pytest

from fixbook_kb.history import History, Scene, missing_name
from tools.history.__main__ import main

PROJECTS = """
[studio]
title = "Studio"
app = true
version_file = "version.py"

[tagged]
app = true
tags = true

[clay-kit]
skim = ["clay.models.*"]
served_since = { "clay.modern" = "1.1" }
served_until = { "clay.legacy" = "1.1" }

[glaze]
"""
OLD_APP = {
    "studio/other.py": "class Kiln:\n    door = 1\n",
    "studio/core.py": "def load(path): ...\ndef tidy(): ...\ndef mix(a): ...\ndef wait(a, b): ...\n"
    "class Kiln:\n    def __init__(self):\n        self.door = 1\n    def fire(self, x): ...\n    def cool(self): ...\n",
}
NEW_APP = {
    "studio/core.py": "def load(path, *, strict=False): ...\ndef mix(a, b): ...\ndef wait(a): ...\n"
    "class Oven:\n    def cool(self): ...\n"
    "class Kiln(Oven):\n    def __init__(self):\n        if True:\n            self.lid = 1\n    def fire(self, x, mask=None): ...\n",
    "studio/chores.py": "def tidy(): ...\n",
}
LAZY = "raise SystemExit('this was run')\n_import_structure = {{'tools': [{}]}}\nfrom .models import *\n"
SHARED = "class Pot:\n    {} = 1\n"
WHEELS = {
    "clay_kit-1.0.3": {"clay/__init__.py": LAZY.format("'Old'"), "clay/tools.py": SHARED.format("size")},
    "clay_kit-1.1.0": {"clay/__init__.py": "not read: a later patch stands for this series"},
    "clay_kit-1.1.2": {
        "clay/__init__.py": LAZY.format("'New', 'Brief'"),
        "clay/tools.py": SHARED.format("volume"),
        "clay/models/__init__.py": "from .vase import *",
        "clay/models/vase.py": "class Vase: ...\n__all__ = ['Vase']",
        "clay/_fast.cpython-310-darwin.so": "",
    },
    "clay_kit-1.4.0": {"clay/__init__.py": LAZY.format("'New'"), "clay/tools.py": SHARED.format("volume")},
    "glaze-1.0": {"glaze.py": SHARED.format("volume")},
    "glaze-1.1": {"glaze.py": SHARED.format("shine")},
}


def commit(repository, day, files, tag=None):
    for name, text in files.items():
        (repository / name).parent.mkdir(exist_ok=True)
        (repository / name).write_text(text)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", day], *([["tag", tag]] if tag else [])):
        subprocess.run(
            [*git, *command], check=True, env=os.environ | {"GIT_COMMITTER_DATE": f"{day}T12:00:00Z"}
        )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    for name in ("app", "wheels"):
        (folder / name).mkdir()
    commit(folder / "app", "2024-01-01", OLD_APP | {"studio/early.py": "FIRST = 1"})
    commit(folder / "app", "2024-03-01", {"studio/early.py": "SECOND = 1"})
    commit(folder / "app", "2024-05-01", {"version.py": '__version__ = "0.1.0"'}, "v3.0")
    commit(folder / "app", "2024-05-02", {"version.py": '__version__ = "0.1.1"'})
    commit(folder / "app", "2024-06-01", NEW_APP | {"version.py": '__version__ = "0.2.0"'}, "v3.1")
    commit(folder / "app", "2024-07-01", {"version.py": '__version__ = "0.2.1"', "studio/bad.py": "def ("})
    for name, files in WHEELS.items():
        with zipfile.ZipFile(folder / "wheels" / f"{name}-py3-none-any.whl", "w") as wheel:
            described = "Metadata-Version: 2.1\nName: {}\nVersion: {}\n".format(*name.split("-"))
            about = {
                f"{name}.dist-info/METADATA": described,
                f"{name}.dist-info/WHEEL": "Wheel-Version: 1.0\n",
            }
            for path, text in (files | about).items():
                wheel.writestr(path, text)
    (folder / "projects.toml").write_text(PROJECTS)
    apps = [f"studio={folder / 'app'}", f"tagged={folder / 'app'}@v3.1"]
    main([*apps, "clay-kit", "glaze", f"--wheels={folder}/wheels", *places(folder, folder / "tables")])
    return folder


def places(folder, out):
    return [f"--projects={folder}/projects.toml", f"--out={out}"]


@pytest.fixture(scope="module")
def judge(folder):
    history = History([folder / "tables"])
    return lambda message, app="studio", **scene: history.judge(missing_name(message), Scene(app, **scene))


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        ("No module named 'studio.chores'", "too-old"),
        ("No module named 'studio.nothing'", "unheard-of"),
        ("No module named 'studio.core'", "present"),
        ("module 'studio.core' has no attribute 'tidy'", "gone"),
        ("'Kiln' object has no attribute 'lid'", "too-old"),
        ("'Kiln' object has no attribute 'door'", "gone"),
        ("'Kiln' object has no attribute 'cool'", "present"),
        ("load() got an unexpected keyword argument 'strict'", "too-old"),
        ("Kiln.fire() got an unexpected keyword argument 'mask'", "too-old"),
        ("fire() got an unexpected keyword argument 'mask'", "too-old"),
        ("mix() missing 1 required positional argument: 'b'", "gone"),
        ("mix() takes 1 positional argument but 2 were given", "too-old"),
        ("wait() missing 1 required positional argument: 'b'", "too-old"),
        ("wait() takes 1 positional argument but 2 were given", "gone"),
        ("cannot import name 'New' from 'clay'", "too-old"),
        ("cannot import name 'Old' from 'clay'", "gone"),
        ("cannot import name 'Vase' from 'clay'", "gone"),
        ("module 'clay' has no attribute 'legacy'", "gone"),
        ("module 'clay' has no attribute 'modern'", "too-old"),
        ("No module named 'clay._fast'", "gone"),
    ],
)
def test_each_kind_of_name_is_followed(judge, message, verdict):
    assert judge(message).verdict == verdict


@pytest.mark.parametrize(
    "message",
    [
        "No module named 'clay'",
        "cannot import name 'Urn' from 'clay.models.vase'",
        "cannot import name 'x' from 'studio.bad'",
        "'NoneType' object has no attribute 'door'",
        "'Pot' object has no attribute 'volume'",
    ],
)
def test_nothing_is_said_of_what_is_not_known_or_is_ambiguous(judge, message):
    assert judge(message) is None


def test_the_frames_choose_between_namesakes(judge):
    assert judge("'Pot' object has no attribute 'volume'", involved=("clay",)).project == "clay-kit"


def test_the_sentence_gives_both_versions(judge):
    skew = judge("No module named 'studio.chores'", installed={"studio": "0.1.0"})
    assert skew.sentence == "`studio.chores` came in Studio 0.2.0, and you have 0.1.0."
    assert skew.at_least == "0.2.0"


@pytest.mark.parametrize("installed", ["0.9.0", "2025-01-01"])
def test_a_name_that_a_newer_version_lacks_was_removed_after_the_table(judge, installed):
    skew = judge("module 'studio.core' has no attribute 'load'", installed={"studio": installed})
    assert (skew.verdict, skew.below) == ("gone", None)
    assert "still had `studio.core.load` at 0.2.1" in skew.sentence


def test_a_move_is_followed(judge):
    skew = judge("cannot import name 'tidy' from 'studio.core'", app="tagged")
    assert (skew.project, skew.below, skew.moved_to) == ("tagged", "3.1", "studio.chores")


@pytest.mark.parametrize(
    ("installed", "verdict"),
    [("0.9", "too-old"), ("1.0.3", "too-old"), ("1.1.2", "present"), ("1.4.0", "gone"), ("2.0", "gone")],
)
def test_the_installed_version_tells_the_side_of_a_name_that_came_and_went(judge, installed, verdict):
    assert (
        judge("cannot import name 'Brief' from 'clay'", installed={"clay-kit": installed}).verdict == verdict
    )


@pytest.mark.parametrize(
    ("installed", "verdict"),
    [("0.1.0", "present"), ("0.1.1", "gone"), ("2024-02-01", "present"), ("2024-08-01", "gone")],
)
def test_an_app_may_be_anywhere_up_to_its_next_release(judge, installed, verdict):
    assert judge("'Kiln' object has no attribute 'door'", installed={"studio": installed}).verdict == verdict


def test_no_version_is_claimed_for_a_change_between_samples(judge):
    brief = judge("cannot import name 'Brief' from 'clay'")
    assert (brief.sentence, brief.below) == (
        "`clay.Brief` was removed from clay-kit between 1.1.2 and 1.4.0.",
        "1.2",
    )
    assert (
        "between 2024-01-01 and 2024-03-01"
        in judge("module 'studio.early' has no attribute 'FIRST'").sentence
    )


@pytest.mark.parametrize("function", ["fire", "Kiln.fire", "patch.<locals>.faster"])
def test_the_apps_own_call_is_refused_by_an_old_copy(judge, function):
    message = f"{function}() got an unexpected keyword argument 'mask'"
    skew = judge(message, caller="studio", line="self.fire(x, mask=mask)")
    assert (skew.verdict, skew.below) == ("stale-copy", "0.2.0")


def test_a_decorator_is_not_the_caller(judge):
    message = "load() got an unexpected keyword argument 'strict'"
    assert judge(message, caller="studio", line="return fn(*args, **kwargs)").verdict == "too-old"


def test_a_nodes_inputs_are_not_the_apps_keywords(judge):
    message = "Node.run() got an unexpected keyword argument 'mask'"
    assert judge(message, caller="studio", line="result = f(**inputs)") is None


def test_pip_brings_the_last_wheel_of_each_series(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder / "wheels"))
    main(["clay-kit", "--download", f"--wheels={tmp_path}", *places(folder, tmp_path)])
    assert sorted(path.name.split("-")[1] for path in tmp_path.glob("*.whl")) == ["1.0.3", "1.1.2", "1.4.0"]
    assert (tmp_path / "clay-kit.names.gz").read_bytes() == (folder / "tables/clay-kit.names.gz").read_bytes()
