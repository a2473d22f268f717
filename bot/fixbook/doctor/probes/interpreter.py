"""Finding the app's Python, and running a program in it. Such a program must suit any version."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Mapping

from fixbook.doctor.probes.app import identify_app
from fixbook.doctor.probes.files import OS, Facts, absolute, children, exists, home_folder, json_in, words
from fixbook.doctor.probes.processes import Completed, probe
from fixbook.doctor.probes.variables import ENVIRONMENT_VARIABLES

ENVIRONMENTS = words("""
    venv .venv python_embeded ../python_embeded system/python ../system/python conda_env env python
    installer_files/env
""")


def python_in(environment: Path) -> Path | None:
    names = ("Scripts/python.exe", "python.exe") if OS == "windows" else ("bin/python", "bin/python3")
    return next((environment / name for name in names if exists(environment / name)), None)


def find_python(folder: Path, variables: Mapping[str, str]) -> Path | None:
    chosen = [variables[name].strip('"') for name in ENVIRONMENT_VARIABLES if variables.get(name)]
    places = [folder / name for name in (*chosen, *ENVIRONMENTS)]
    places += [path.parent for path in children(folder, "*/pyvenv.cfg")]
    if exists(folder / "pyvenv.cfg") or exists(folder / "conda-meta"):
        places.append(folder)
    found = [absolute(python) for python in map(python_in, places) if python]
    # Beside an abandoned environment, the one with torch is the app's.
    with_torch = [python for python in found if any(exists(site / "torch") for site in site_folders(python))]
    return next(iter(found if chosen else with_torch + found), None)


def environment_of(python: Path) -> Path:
    return python.parent.parent if python.parent.name.lower() in ("bin", "scripts") else python.parent


def site_folders(python: Path) -> list[Path]:
    root = environment_of(python)
    return [*children(root, "Lib/site-packages"), *children(root, "lib/python*/site-packages")]


def shown_path(python: Path, folder: Path | None) -> str:
    """As a command can name it without the user's name: from the app's folder, or from home."""
    bases = [(folder, "")] if folder and identify_app(folder)[0] else []
    if folder and bases and environment_of(python).name == "python_embeded":
        bases.append((folder.parent, "../"))
    if len(home_folder().parts) > 2:
        bases.append((home_folder(), "%USERPROFILE%/" if OS == "windows" else "~/"))
    for base, prefix in bases:
        if base in python.parents:
            return prefix + python.relative_to(base).as_posix()
    return str(python)


PRELUDE = """
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import json, os
def tell(**facts):
    os.write(1, ("\\nfixbook:" + json.dumps(facts) + "\\n").encode())
"""
PYTHON_PROBE = """
tell(version="%d.%d.%d" % sys.version_info[:3], bits=64 if sys.maxsize > 2 ** 32 else 32, path=sys.path)
import platform
tell(markers=dict(
    os_name=os.name, sys_platform=sys.platform, python_version="%d.%d" % sys.version_info[:2],
    python_full_version="%d.%d.%d" % sys.version_info[:3], implementation_name=sys.implementation.name,
    platform_system=platform.system(), platform_machine=platform.machine(),
    platform_python_implementation=platform.python_implementation()))
"""


def ask_python(
    python: Path, program: str, seconds: float, variables: Mapping[str, str], *arguments: str
) -> tuple[Facts, Completed]:
    root = environment_of(python)
    if exists(root / "conda-meta") and OS == "windows":  # What activating it would do.
        variables = {**variables, "PATH": f"{root};{root / 'Library/bin'};{variables.get('PATH', '')}"}
    flags = ["-B", "-s"] if root.name == "python_embeded" else ["-B"]
    outcome = probe([str(python), *flags, "-c", PRELUDE + program, *arguments], seconds, variables)
    facts: Facts = {}
    for line in re.findall(r"(?m)^fixbook:(.*)", outcome.output):
        facts.update(json_in(line))
    return facts, outcome
