"""Run fixbook or its tests from a fresh checkout, with nothing but Python 3.11 to 3.14.

    python dev.py ask examples/addon.log     any fixbook command
    python dev.py test [PYTEST ARGUMENTS]    the tests

The first run makes `.venv` beside this file and installs into it. Nothing else on the machine is changed,
apart from fixbook's own data and its model.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def succeeds(*command: object) -> bool:
    return subprocess.call([str(word) for word in command], cwd=ROOT, stdout=sys.stderr) == 0


def install(*, extra: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes() + bytes(ROOT)
    stamp = VENV / f"installed-{extra}{hashlib.sha256(wanted).hexdigest()[:12]}"
    if stamp.exists() and PYTHON.exists():
        return
    print("Installing fixbook into .venv. This takes a minute or two, once.", file=sys.stderr, flush=True)
    if not PYTHON.exists() and not succeeds(sys.executable, "-m", "venv", VENV):
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit("Could not make .venv. On Debian and Ubuntu, install the package python3-venv.")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]" if extra else "."]
    # The pinned versions have no build for every platform and Python, and an older build beats compiling.
    pinned = ["--constraint", "constraints.txt", "--only-binary=:all:"]
    if not succeeds(*pip, *pinned) and not succeeds(*pip, "--prefer-binary"):
        sys.exit("The installation failed. pip's reason is above.")
    stamp.touch()


def main(words: list[str]) -> int:
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit("fixbook needs Python 3.11, 3.12, 3.13 or 3.14: its libraries have no build for others.")
    if not words:
        sys.exit(__doc__)
    if words[0] == "test":
        install(extra="test")
        return subprocess.call(
            [PYTHON, "-m", "pytest", "--numprocesses=auto", "--dist=loadfile", *words[1:]], cwd=ROOT
        )
    install(extra="")
    return subprocess.call([PYTHON, "-m", "fixbook", *words])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
