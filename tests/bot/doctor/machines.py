"""Real venvs, stand-ins for a torch that needs a GPU, and tools that print recorded output."""

import json
import os
import subprocess
import sys
import time
import venv
from pathlib import Path

import pytest

from fixbook.doctor.handouts import SCRIPT_NAME, doctor_script
from fixbook.doctor.probes.files import read
from fixbook.doctor.probes.interpreter import python_in, site_folders

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals or shell scripts")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's tools")

CLI_ARGS = """
parser.add_argument("--lowvram", action="store_true")
parser.add_argument("--preview-method", type=str)
parser.add_argument("--port", type=int, default=None)
"""
CRASHING = "import faulthandler; faulthandler._sigsegv()"
GPU_TORCH = """
from types import SimpleNamespace as Bag
from . import version
__version__ = version.__version__
class Tensor:
    def __matmul__(self, other): return self
    def __add__(self, other): return self
    def sum(self): return self
    def item(self): {result}
def ones(*shape, device): return Tensor()
card = Bag(name={name!r}, major={major}, minor=0, total_memory=16 << 30, gcnArchName="gfx1100:xnack-")
cuda = Bag(is_available=lambda: True, device_count=lambda: 1, get_device_properties=lambda index: card,
           get_arch_list=lambda: ["sm_50", "sm_86", "sm_90"])
"""
NO_KERNEL = (
    "raise RuntimeError('CUDA error: no kernel image is available for execution on the device\\nMore')"
)


def gpu_torch(name, *, major=8, result="return 576.0"):
    return GPU_TORCH.format(name=name, major=major, result=result)


def make_app(folder, *, torch=None, version="2.5.1+cu124", cuda="12.4", hip=None, place="venv"):
    """A ComfyUI folder with a venv, and in it a torch, without metadata, whose code is `torch`."""
    write(folder / "main.py", "")
    write(folder / "comfy/cli_args.py", CLI_ARGS)
    venv.create(folder / place, symlinks=os.name != "nt")
    if torch is not None:
        package = site_of(folder, place) / "torch"
        write(package / "__init__.py", torch)
        write(
            package / "version.py", f"__version__ = {version!r}\ncuda: str = {cuda!r}\nhip: str = {hip!r}\n"
        )
    return folder


def python_of(app, place="venv"):
    return python_in(app / place)


def site_of(app, place="venv"):
    return site_folders(python_of(app, place))[0]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def add_tool(folder, name, body):
    """Put a shell script in `folder`, and return a PATH that starts there."""
    write(folder / name, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def run_script(*arguments, cwd, python=sys.executable, **variables):
    """Run a copy of the script where fixbook cannot be imported."""
    script = write(Path(cwd, SCRIPT_NAME), doctor_script())
    return subprocess.run(
        [python, "-I", "-S", script, *map(str, arguments)],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **variables},
        timeout=300,
    )


def report_on(app, *arguments, **options):
    done = run_script(app, "--json", *arguments, cwd=app.parent, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_running(pid):
    stat = read(Path(f"/proc/{pid}/stat"))
    return bool(stat) and stat.rpartition(") ")[2][0] != "Z"


def cards(gpus, *keys):
    return [tuple(gpu.get(key) for key in keys) for gpu in gpus]
