"""The bundled profiles, on every edition and system."""

import re
from typing import get_args

import pytest

from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.advice.ways import instruction
from fixbook_kb.apps.library import bundled_apps, faults_of
from fixbook_kb.apps.lint import MAX_WAY_LENGTH, lint_profile
from fixbook_kb.apps.model import WayAction
from fixbook_kb.environment.model import Environment, Os

APPS = bundled_apps()
IDS = [app.id for app in APPS]
GIVEN = {"flag": "--some-flag", "variable": "SOME_NAME", "value": "1"}
FOREIGN = {"windows": r"\.sh\b|\bexport ", "linux": r"\.bat\b|\.exe\b|Explorer", "macos": r"\.bat\b|\.exe\b"}


def told(action, **facts):
    machine = Machine(Environment(**facts), APPS)
    return instruction(action, Filler(machine, {"addon": "Some-Pack"}, GIVEN))


@pytest.mark.parametrize("id", [None, *IDS])
def test_a_profile_passes_the_checks_that_an_operators_must(id):
    assert [*faults_of(APPS.of(id), set(IDS)), *lint_profile(APPS.of(id))] == []


def test_all_fourteen_say_what_they_were_written_from():
    assert len(IDS) == 14
    assert all(
        re.fullmatch(r"[0-9a-f]{40}", app.commit) and app.tracker and app.files.markers for app in APPS
    )


@pytest.mark.parametrize("id", [None, *IDS])
def test_every_action_has_words_that_suit_each_edition_and_system(id):
    profile = APPS.of(id)
    others = [app.name for app in APPS if app.id not in (id, profile.runs)]
    for edition in (None, *profile.editions):
        for system in (edition and edition.systems) or (None, *get_args(Os)):
            for action in get_args(WayAction):
                way = told(action, app=id, edition=edition and edition.id, os=system)
                whole, where = "\n".join([way.text, *way.commands]), (action, edition and edition.id, system)
                assert len(way.text) <= MAX_WAY_LENGTH and "{" not in whole, where
                assert not re.search(FOREIGN.get(system, r"\.bat\b|\.sh\b"), whole), where
                assert not any(name in whole for name in others), where


def test_commands_run_the_editions_own_python():
    assert (
        told("install-addon-requirements", app="comfyui", edition="portable")
        .commands[-1]
        .startswith(r".\python_embeded\python.exe -s -m pip install")
    )
    assert told("install-requirements", app="forge", edition="git", os="linux").commands == [
        "venv/bin/python -m pip install -r requirements_versions.txt"
    ]


def test_a_script_is_started_as_the_system_spells_it():
    assert told("update-app", app="sdnext", os="windows").commands == [r".\webui.bat --upgrade"]
    assert told("update-app", app="sdnext", os="linux").commands == ["./webui.sh --upgrade"]


def test_a_host_updates_the_app_but_does_not_take_its_training_options():
    hosted = {"app": "kohya_ss", "edition": "stability-matrix", "os": "windows"}
    assert "Stability Matrix" in told("update-app", **hosted).text
    assert "Additional parameters" in told("add-flag", **hosted).text


def test_forge_lacks_the_flags_that_it_ignores():
    ignored = {"--medvram", "--no-half", "--no-half-vae", "--opt-sdp-attention"}
    assert ignored <= set(APPS.of("a1111").flags) and ignored.isdisjoint(APPS.of("forge").flags)


def test_swarmui_has_the_flags_of_its_backend_but_no_purpose_for_its_port():
    assert "--disable-cuda-malloc" in APPS.of("swarmui").flags
    assert "port" not in APPS.of("swarmui").flag_for
