"""What of a fix a program may act on."""

import pytest

from fixbook_kb.advice.recipe import Recipe
from tests.kb.advice.test_fit import advice, case_with

COMFY = {"app": "comfyui", "os": "linux"}
CAPTURES = {"module": "cv2", "wanted": "9.9", "below": "4.12", "switch": "listen"}


def recipe(fix, **fields):
    fix = (
        fix
        if isinstance(fix, dict)
        else {"kind": "change-package-version", "text": "Do it.", "commands": fix}
    )
    [found] = advice(case_with(fix, **fields), COMFY, captures=CAPTURES)
    return found.recipe


def test_pip_commands_become_names_and_switches_within_the_apps_pins():
    commands = ["python -m pip uninstall -y b a", 'python -m pip install -U --no-deps "numpy<2"']
    assert recipe(commands) == Recipe(
        remove=["a", "b"], install=["numpy<2,>=1.25.0"], upgrade=True, alone=True
    )


def test_a_version_from_the_history_is_taken_and_one_from_the_log_is_not():
    assert recipe(["python -m pip install glaze<{below}"]).install == ["glaze<4.12"]
    assert recipe(["python -m pip install glaze=={wanted}"]) is None
    assert (
        recipe(["python -m pip install glaze<{below}"], signatures=[{"pattern": r"under (?P<below>\S+)"}])
        is None
    )
    assert recipe({"do": "roll-back-app", "version": "{wanted}"}) is None


@pytest.mark.parametrize(
    "command",
    [
        "python -m pip install https://example.com/glaze.whl",
        "python -m pip install glaze --index-url https://example.com/simple",
        "python -m pip install -r other.txt",
        "python setup.py install",
    ],
)
def test_an_address_a_file_or_another_program_is_for_a_person(command):
    assert recipe([command]) is None


def test_a_step_that_only_supposes_the_machine_has_none():
    assert recipe({"do": "update-app"}) == Recipe(action="update-app")
    assert recipe({"do": "update-app", "conditions": ["gpu.vendor == amd"]}) is None
