"""pip commands keep to the app's pins, and cannot replace torch or NumPy."""

import os
import subprocess
import sys

import pytest

from fixbook_kb.advice.commands import AgainstPins, fit_commands
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.pip import against_pins, parse_pip
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.questions import with_replies
from tests.wheels import write_wheel


def fitted(command, environment=None, **facts):
    environment = with_replies(
        environment or Environment(), {k.replace("_", "."): v for k, v in facts.items()}
    )
    return fit_commands([command], Filler(Machine(environment, bundled_apps()), {}))


@pytest.mark.parametrize(
    ("wanted", "pin", "clashes"),
    [("<5", "==5.5.4", True), ("<5", ">=4.50.3", False), ("<5", ">=5", True), (">4", "<4.1", False), ("==1.26.*", ">=1.26.2,<2", False), ("==1.26.4", ">=2.2", True), ("", "==1", False)],
)  # fmt: skip
def test_a_version_is_against_a_pin_only_if_none_fits_both(wanted, pin, clashes):
    assert bool(against_pins(parse_pip(f'pip install "a_b{wanted}"'), {"a-b": pin})) is clashes


def test_an_upgrade_stops_at_the_apps_pin():
    pin = bundled_apps().of("forge").pins["huggingface-hub"]
    assert fitted("pip install -U huggingface_hub", app="forge").lines[0].endswith(f"huggingface_hub{pin}")


def test_a_version_that_the_app_forbids_is_refused_and_an_unknown_app_is_warned():
    with pytest.raises(AgainstPins):
        fitted('pip install "numpy<2"', app="onetrainer")
    assert "OneTrainer" in fitted('pip install "numpy<2"').warnings[0]


@pytest.mark.parametrize(
    ("facts", "ending"),
    [
        ({"app": "comfyui", "gpu_name": "RTX 4070"}, "torchaudio --index-url https://download.pytorch.org/whl/cu130"),
        ({"app": "comfyui", "gpu_name": "RTX 4070", "driver": "560.94"}, "/cu126"),
        ({"app": "comfyui", "gpu_name": "GTX 1080"}, "/cu126"),
        ({"app": "comfyui", "gpu_name": "RTX 5080", "driver": "572.16"}, "/cu128"),
        ({"app": "forge", "gpu_name": "RTX 3060"}, "torch==2.3.1 torchvision==0.18.1 torchaudio==2.3.1 --index-url https://download.pytorch.org/whl/cu121"),
        ({"app": "forge", "gpu_name": "RTX 5080"}, "torch torchvision torchaudio --index-url https://download.pytorch.org/whl/cu128"),
        ({"gpu_name": "RTX 4070", "driver": "591.44"}, "/cu130"),
        ({"gpu_name": "RTX 4070"}, "/cu128"),
    ],
)  # fmt: skip
def test_torch_suits_the_card_the_driver_and_the_app(facts, ending):
    assert fitted("pip install {gpu_torch}", **facts).lines[-1].endswith(ending)


def test_cuda_13_names_its_driver_where_that_is_unknown():
    assert "580" in fitted("pip install {gpu_torch}", app="comfyui", gpu_name="RTX 4070").warnings[0]


@pytest.mark.skipif(sys.platform == "win32", reason="runs a POSIX shell")
def test_real_pip_leaves_torch_and_numpy_alone(tmp_path):
    wheels, python = tmp_path / "wheels", tmp_path / "venv" / "bin" / "python"
    had = {"torch": "2.1.2+cu118", "numpy": "1.26.4"}
    for name, version in [*had.items(), ("torch", "2.9.0"), ("numpy", "2.3.0")]:
        write_wheel(wheels, name, version)
    for name in ("timm", "kornia", "bitsandbytes"):
        write_wheel(wheels, name, "1.0", "torch", "numpy")
        write_wheel(wheels, name, "2.0", "torch>=2.4", "numpy>=2")
    (tmp_path / "requirements.txt").write_text("kornia\n")
    variables = {**os.environ, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PYTHONPATH": ""}

    def run(line):
        return subprocess.run(
            line, shell=True, cwd=tmp_path, env=variables, check=True, capture_output=True, text=True
        ).stdout

    run(f"{sys.executable} -m venv venv && {python} -m pip install torch==2.1.2 numpy==1.26.4")
    assert "torch-2.9.0" in run(f"{python} -m pip install --dry-run timm"), "the danger is real"
    unknown = Environment(os="linux", interpreter="venv/bin/python")
    known = unknown.model_copy(update={"packages": had, "origins": {"packages": "doctor"}})
    for command, environment in [
        ("timm", known),
        ("-r requirements.txt", unknown),
        ("bitsandbytes", unknown),
    ]:
        for line in fitted(f"pip install {command}", environment).lines:
            run(line)
    installed = set(run(f"{python} -m pip list --format=freeze").split())
    assert installed >= {
        "torch==2.1.2+cu118",
        "numpy==1.26.4",
        "timm==1.0",
        "kornia==1.0",
        "bitsandbytes==2.0",
    }
