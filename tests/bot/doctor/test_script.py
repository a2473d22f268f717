"""The whole script against real venvs."""

import importlib.metadata
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fixbook.doctor import handouts
from fixbook.doctor.script.report import REPORT_NAME, START, as_block
from fixbook_kb.environment.readers.doctor import read_doctor
from tests.bot.doctor.machines import (
    CRASHING,
    NO_KERNEL,
    add_tool,
    eventually,
    gpu_torch,
    is_running,
    linux_only,
    make_app,
    posix_only,
    python_of,
    report_on,
    run_script,
    site_of,
    write,
)
from tests.support import missing


def environment_of(app, *arguments, **options):
    return read_doctor(as_block(report_on(app, *arguments, **options)))


def test_a_healthy_torch(tmp_path):
    if not importlib.util.find_spec("torch"):
        missing("PyTorch")
    done = run_script("--python", sys.executable, "--timeout", 240, "--json", cwd=tmp_path)
    environment = read_doctor(done.stdout)
    assert environment.packages["torch"].startswith(importlib.metadata.version("torch"))
    assert environment.torch_status in ("no-gpu", "computed") or sys.platform == "darwin"
    assert environment.python == sys.version.split()[0]


def test_a_venv_without_torch(tmp_path):
    app = make_app(tmp_path / "app")
    write(site_of(app) / "huggingface_hub-0.26.0.dist-info/METADATA", "Version: 0.26.0\n")
    write(site_of(app) / "acme_private-1.0.dist-info/METADATA", "Version: 1.0\n")
    environment = environment_of(app)
    assert (environment.app, environment.torch_status) == ("comfyui", "absent")
    assert environment.packages == {"huggingface-hub": "0.26.0"}
    assert app / environment.interpreter == python_of(app)


def test_a_torch_that_crashes_still_gives_its_version(tmp_path):
    environment = environment_of(make_app(tmp_path / "app", torch=CRASHING))
    assert (environment.torch_status, environment.packages["torch"]) == ("crashed", "2.5.1+cu124")
    assert (environment.torch_build, environment.torch_cuda) == ("cuda", "12.4")
    assert ("exit status" if sys.platform == "win32" else "SIGSEGV") in environment.torch_error


def test_a_torch_that_lacks_a_module_is_broken_and_not_absent(tmp_path):
    environment = environment_of(make_app(tmp_path / "app", torch="import torch._C"))
    assert (environment.torch_status, environment.torch_error) == (
        "broken",
        "ModuleNotFoundError: No module named 'torch._C'",
    )


@linux_only
def test_a_torch_that_hangs_is_ended_with_all_its_children(tmp_path):
    pids = tmp_path / "pids"
    torch = f"""
import os, signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
children = [subprocess.Popen(["sleep", "600"], start_new_session=apart).pid for apart in (False, True)]
with open({str(pids)!r}, "w") as file: print(os.getpid(), *children, file=file)
time.sleep(600)
"""
    report = report_on(make_app(tmp_path / "app", torch=torch), "--timeout", 3)
    assert (report["torch"]["status"], report["torch"]["step"]) == ("hung", "import")
    assert eventually(lambda: not any(map(is_running, pids.read_text().split())))


def test_a_card_that_torch_sees_and_cannot_use(tmp_path):
    torch = gpu_torch("NVIDIA GeForce RTX 5080", major=12, result=NO_KERNEL)
    report = report_on(make_app(tmp_path / "app", torch=torch))
    assert report["torch"]["devices"] == [
        {"name": "NVIDIA GeForce RTX 5080", "vram_mb": 16384, "arch": "sm_120"}
    ]
    assert (report["torch"]["status"], report["torch"]["archs"]) == (
        "cannot-compute",
        ["sm_50", "sm_86", "sm_90"],
    )
    assert report["torch"]["error"].endswith("no kernel image is available for execution on the device")


@pytest.mark.parametrize(
    ("torch", "build", "backend", "status", "arch"),
    [
        (gpu_torch("AMD Radeon RX 6800 [ZLUDA]"), {}, "zluda", "computed", None),
        (gpu_torch("Radeon RX 7900 XTX"), {"cuda": None, "hip": "6.2.4-abc"}, "rocm", "computed", "gfx1100"),
        (
            gpu_torch("Radeon RX 7900 XTX", result="return 0.0"),
            {"hip": "6.2"},
            "rocm",
            "cannot-compute",
            "gfx1100",
        ),
    ],
    ids=["zluda", "rocm", "wrong-sum"],
)
def test_amd_cards_are_told_from_nvidias(tmp_path, torch, build, backend, status, arch):
    environment = environment_of(make_app(tmp_path / "app", torch=torch, **build))
    assert (environment.backend, environment.torch_status) == (backend, status)
    assert [gpu.arch for gpu in environment.gpus if gpu.vendor == "amd"] == [arch]


@linux_only
def test_the_machines_card_is_reported_when_torch_is_not_there(tmp_path):
    body = "echo 'name, memory.total [MiB], driver_version, compute_cap'; echo 'NVIDIA GeForce GTX 1060, 6144 MiB, 560.94, 6.1'"
    environment = environment_of(
        make_app(tmp_path / "app"), PATH=add_tool(tmp_path / "bin", "nvidia-smi", body)
    )
    assert (environment.gpus[0].arch, environment.gpus[0].index, environment.driver) == ("sm_61", 0, "560.94")


def test_the_launcher_chooses_the_venv_and_its_variables_reach_torch(tmp_path):
    app = make_app(
        tmp_path / "app", torch="import os; raise OSError(os.environ['HIP_VISIBLE_DEVICES'])", place="other"
    )
    make_app(app, torch="")
    write(app / "webui-user.bat", "set VENV_DIR=other\nset HIP_VISIBLE_DEVICES=1\n")
    write(app / "webui-user.sh", 'venv_dir="other"\nexport HIP_VISIBLE_DEVICES=1\n')
    report = report_on(app, MY_OWN_VARIABLE="private")
    assert (report["torch"]["error"], report["set_by_launcher"]) == ("OSError: 1", ["HIP_VISIBLE_DEVICES"])
    assert "MY_OWN_VARIABLE" not in report["env"]


def test_portable_comfyui_has_its_python_beside_it(tmp_path):
    app = make_app(tmp_path / "ComfyUI", place="../python_embeded")
    assert report_on(app)["python"]["interpreter"].startswith("../python_embeded/")


@posix_only
def test_a_venv_whose_python_was_uninstalled(tmp_path):
    app = make_app(tmp_path / "app", torch="")
    python = python_of(app)
    python.unlink()
    python.symlink_to(tmp_path / "gone")
    report = report_on(app)
    assert "cannot start" in report["python"]["problem"]
    assert report["packages"] == {"torch": "2.5.1+cu124"}


def test_it_writes_one_file_and_says_to_attach_it(tmp_path):
    app = make_app(tmp_path / "app", torch="import torch.version; raise OSError('/home/jane/x')")
    write(app / "json.py", "raise SystemExit('the app must not shadow the standard library')")
    before = set(app.rglob("*"))
    done = run_script(cwd=app)
    assert set(app.rglob("*")) - before == {app / "fixbook_doctor.py", app / REPORT_NAME}
    assert f"{REPORT_NAME}\nAttach that file" in done.stdout
    assert read_doctor((app / REPORT_NAME).read_text()).torch_error == "OSError: /home/<user>/x"


@posix_only
def test_a_launchers_log_is_saved_with_the_report(tmp_path):
    app = make_app(tmp_path / "app")
    launcher = write(app / "start.sh", "echo at /home/jane/x; echo Error: no >&2; kill -SEGV $$")
    done = run_script("--launcher", launcher, cwd=tmp_path)
    saved = (tmp_path / REPORT_NAME).read_text()
    assert "at /home/jane/x" in done.stdout
    assert saved.startswith(
        "at /home/<user>/x\nError: no\nCommand 'start.sh' died with <Signals.SIGSEGV: 11>.\n"
    )
    assert read_doctor(saved).app == "comfyui"


@pytest.mark.parametrize("arguments", [["nowhere"], ["--python", "nowhere"], ["--launcher", "nowhere"]])
def test_a_path_that_is_not_there(tmp_path, arguments):
    done = run_script(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "nowhere" in done.stderr


def test_on_the_oldest_python(tmp_path):
    candidates = [*Path.home().glob(".pyenv/versions/3.8.*/bin/python"), shutil.which("python3.8")]
    if not candidates[0]:
        missing("Python 3.8")
    app = make_app(tmp_path / "app", torch=gpu_torch("NVIDIA A40"))
    assert report_on(app, python=candidates[0])["torch"]["status"] == "computed"
    done = run_script("--python", candidates[0], cwd=tmp_path, python=candidates[0])
    assert "Python 3.8." in done.stdout


def test_the_handouts_are_not_taken_for_reports():
    bat = handouts.doctor_bat()
    assert bat.count(b"\n") == bat.count(b"\r\n")
    assert bat.decode().replace("\r\n", "\n").endswith(handouts.doctor_script())
    assert read_doctor(bat.decode()) is None


@pytest.mark.parametrize("dropped", [False, True], ids=["double-click", "launcher-dropped"])
def test_the_bat_in_a_folder_with_an_awkward_name(tmp_path, dropped):
    windows_python = sys.executable if sys.platform == "win32" else os.environ.get("WINE_PYTHON")
    if not windows_python:
        pytest.skip("needs Windows, or Wine and a python.exe in WINE_PYTHON")
    wine = [] if sys.platform == "win32" else ["wine"]
    app = tmp_path / "My Apps (x86) & co!"
    app.mkdir()
    subprocess.run(
        [*wine, windows_python, "-m", "venv", "--without-pip", "venv"],
        cwd=app,
        check=True,
        capture_output=True,
    )
    write(
        app / "venv/Lib/site-packages/torch/__init__.py",
        "import ctypes; ctypes.windll.kernel32.ExitProcess(0xC0000005)",
    )
    (app / "my run.bat").write_bytes(b"@echo off\r\necho C:\\Users\\Jane Doe\\x\r\npause\r\nexit /b 7\r\n")
    (app / handouts.BAT_NAME).write_bytes(handouts.doctor_bat())
    command = [*wine, "cmd", "/c", handouts.BAT_NAME, *(["my run.bat"] if dropped else [])]
    done = subprocess.run(command, cwd=app, input=b"\n", capture_output=True, timeout=300)
    saved = (app / REPORT_NAME).read_text(encoding="utf-8")
    assert b"Attach that file" in done.stdout
    assert saved.startswith("C:\\Users\\<user>\\x\n" if dropped else START)
    assert ("exit status 7." in saved) == dropped
    assert read_doctor(saved).torch_error == "returned non-zero exit status 3221225477"
