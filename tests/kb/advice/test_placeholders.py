"""Commands in the user's shell, with their interpreter and versions, and nothing else of theirs."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.advice.commands import fit_commands
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.placeholders import KNOWN_PLACEHOLDERS, Filler, placeholders
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.environment.model import Environment, Gpu
from fixbook_kb.environment.questions import with_replies
from tests.support import ROOT


def filler(environment, captures):
    return Filler(Machine(environment, bundled_apps()), captures)


def fit_text(text, environment, captures):
    return filler(environment, captures).text(text)


def fitted(command, captures=None, **fields):
    found = fit_commands([command], filler(Environment(**fields), captures or {}), trusted=True)
    return found.lines[0] if found else None


@pytest.mark.parametrize(
    ("fields", "python"),
    [
        ({}, "python"),
        ({"os": "windows", "app": "comfyui"}, "python"),
        ({"os": "windows", "app": "onetrainer"}, r".\venv\Scripts\python.exe"),
        ({"os": "linux", "app": "forge"}, "venv/bin/python"),
        ({"interpreter": r"python_embeded\python.exe"}, r".\python_embeded\python.exe -s"),
        ({"interpreter": r"D:\My AI\venv\Scripts\python.exe"}, r'"D:\My AI\venv\Scripts\python.exe"'),
        ({"interpreter": r"D:\My AI\python.exe", "shell": "powershell"}, r'& "D:\My AI\python.exe"'),
        ({"interpreter": r"C:\Users\<user>\ai\python.exe"}, r'"%USERPROFILE%\ai\python.exe"'),
        ({"interpreter": r"~\ai\python.exe", "shell": "powershell"}, r'& "$env:USERPROFILE\ai\python.exe"'),
        ({"interpreter": r"D:\Users\<user>\ai\.venv\Scripts\python.exe"}, r".\.venv\Scripts\python.exe"),
        ({"interpreter": "/home/<user>/ai/venv/bin/python"}, "~/ai/venv/bin/python"),
        ({"interpreter": "/Users/<user>/my ai/bin/python3"}, '"$HOME/my ai/bin/python3"'),
        ({"interpreter": r"\\server\share\python.exe"}, "python"),
        ({"interpreter": "/opt/$(reboot)/python"}, "python"),
        ({"interpreter": "-c/python"}, "python"),
        ({"interpreter": "/bin/rm"}, "python"),
    ],
)
def test_python_becomes_the_apps_own(fields, python):
    assert fitted("python -m pip check", **fields) == f"{python} -m pip check"


@pytest.mark.skipif(sys.platform == "win32", reason="runs a POSIX shell")
def test_a_real_shell_runs_the_fitted_command(tmp_path):
    program = tmp_path / "my ai (2)" / "bin" / "python"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\nprintf "%s|" "$@"')
    program.chmod(0o755)
    command = fitted("pip install numpy<2", os="linux", interpreter="/home/<user>/my ai (2)/bin/python")
    done = subprocess.run(
        ["/bin/sh", "-c", command], env={"HOME": str(tmp_path)}, capture_output=True, text=True
    )
    assert done.stdout == "-m|pip|install|numpy<2|"


@pytest.mark.parametrize(
    ("command", "fields", "expected"),
    [
        ("export A=1", {"os": "linux"}, "export A=1"),
        ('export A="b c"', {"os": "windows"}, "set A=b c"),
        ("export A=1", {"os": "windows", "shell": "powershell"}, '$env:A="1"'),
        ("unset A", {"os": "windows"}, "set A="),
        (
            "python -m pip install 'numpy<2' a>=1 b==2",
            {"os": "windows"},
            'python -m pip install "numpy<2" "a>=1" b==2',
        ),
        ("echo ${HOME}", {}, "echo ${HOME}"),
    ],
)
def test_commands_are_in_the_shells_syntax(command, fields, expected):
    assert fitted(command, **fields) == expected


@pytest.mark.parametrize(
    ("facts", "text", "expected"),
    [
        ({"packages.torch": "2.7.1+cu128"}, "{torch} {torchvision} {torchaudio} {xformers} {triton_windows}", "2.7.1 0.22.1 2.7.1 0.0.31.post1 3.3"),
        ({"packages.torch": "2.7.1+rocm6.3"}, "{torch_index}", "https://download.pytorch.org/whl/rocm6.3"),
        ({"packages.torch": "2.8.0.dev20250101+cu128"}, "{torchvision|?} {torch_index|?}", "? ?"),
        ({"gpu.name": "RTX 5090"}, "{gpu_torch_index}", "https://download.pytorch.org/whl/cu128"),
        ({"gpu.name": "GTX 1080", "driver": "471.11"}, "{gpu_torch_index}", "https://download.pytorch.org/whl/cu118"),
        ({"gpu.name": "RX 6600"}, "{gfx} {gfx_override}", "gfx1032 10.3.0"),
        ({"gpu.name": "RTX 3060", "gpu.count": 1}, "{gpu_index} of {gpu_count}", "0 of 1"),
        ({"os": "linux", "app": "sdnext"}, "Use {python|the app's Python}.", "Use venv/bin/python."),
        ({}, "Use {python|the app's Python}.", "Use the app's Python."),
    ],
)  # fmt: skip
def test_placeholders_take_the_machines_values(facts, text, expected):
    assert fit_text(text, with_replies(Environment(), facts), {}) == expected


def test_commands_come_all_or_none():
    unknown = filler(Environment(), {})
    assert fit_commands(["a {xformers}", "b"], unknown) is None
    assert fit_commands(["a {xformers|latest}", "b"], unknown).lines == ["a latest", "b"]


@pytest.mark.parametrize(
    ("module", "package"),
    [("cv2", "opencv-python"), ("PIL.Image", "pillow"), ("google.protobuf.x", "protobuf"), ("open_clip", "open-clip-torch"), ("huggingface_hub", "huggingface-hub")],
)  # fmt: skip
def test_a_listed_module_names_its_package(module, package):
    assert fitted("python -m pip install {package}", {"module": module}).endswith(f" {package}")


@pytest.mark.parametrize("command", ["python -m pip install {package}", "python -m pip install {module}"])
@pytest.mark.parametrize("module", ["evil_thing", "google", "torch", "library"])
def test_a_name_from_a_log_is_never_installed_on_trust(command, module):
    assert fitted(command, {"module": module, "package": module}) is None


@pytest.mark.parametrize("captured", ["--index-url", "a b", "a;b", "../x", "$(x)", "%PATH%", "a\n", ""])
def test_a_capture_that_is_not_plain_is_unknown(captured):
    assert fit_text("{file|the file}", Environment(), {"file": captured}) == "the file"


def test_the_guide_names_every_placeholder_that_lint_accepts():
    guide = (ROOT / "docs" / "writing-cases.md").read_text(encoding="utf-8")
    assert all(re.search(rf"`{name}`", guide) for name in KNOWN_PLACEHOLDERS)
    assert placeholders("{torch} {file|} ${HOME}") == [("torch", False), ("file", True)]


HOSTILE = st.lists(
    st.sampled_from([*"$`\"';&|<>%^!\n*? -/\\", "a", "2.5.1", "+cu118", "gfx1030", "C:", "python"])
).map("".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(HOSTILE)
def test_nothing_that_a_shell_interprets_gets_into_a_command(text):
    fields = {
        "interpreter": f"/{text}/python",
        "packages": {"torch": text},
        "gpus": [Gpu(arch=text)],
        "os": "linux",
    }
    for name in (*sorted(KNOWN_PLACEHOLDERS), "file"):
        command = fitted(f"python x {{{name}|y}}", {"file": text, "module": text, "gfx": text}, **fields)
        assert not re.search(r"[$`';&|<>%^!\n*?\\]| -", re.sub(r'"[\w /.+:-]*"', "", command))
