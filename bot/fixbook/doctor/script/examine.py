"""All the probes, made into one report."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Mapping

from fixbook.doctor.probes.accelerate import accelerate_file, parse_accelerate
from fixbook.doctor.probes.app import app_facts, identify_app
from fixbook.doctor.probes.cards import hardware
from fixbook.doctor.probes.files import OS, Facts, absolute, read
from fixbook.doctor.probes.flags import launcher_arguments
from fixbook.doctor.probes.install import Packages, install_facts, shortened
from fixbook.doctor.probes.interpreter import (
    PYTHON_PROBE,
    ask_python,
    environment_of,
    find_python,
    shown_path,
    site_folders,
)
from fixbook.doctor.probes.launcher import launchers, parse_launcher
from fixbook.doctor.probes.packages import installed_packages
from fixbook.doctor.probes.processes import TOOL_SECONDS, Tools
from fixbook.doctor.probes.survey import Announce, Survey
from fixbook.doctor.probes.system import system
from fixbook.doctor.probes.training import training_problems
from fixbook.doctor.probes.trial import TORCH_SECONDS, torch_build, try_torch
from fixbook.doctor.probes.variables import VARIABLES
from fixbook.doctor.script.privacy import tidy
from fixbook.doctor.script.report import FORMAT


def inspect_python(
    python: Path, seconds: float, variables: Mapping[str, str], *, trial: bool
) -> tuple[Facts, Facts, Facts, Packages]:
    """Facts about the interpreter, its packages and its torch, and where its packages are."""
    facts, outcome = ask_python(python, PYTHON_PROBE, min(max(seconds, 5), TOOL_SECONDS), variables)
    folders = [Path(entry) for entry in facts.pop("path", [])] or site_folders(python)
    packages, torch = installed_packages(folders), torch_build(folders)
    places = Packages(folders, facts.pop("markers", {}))
    if not facts:
        return {"problem": outcome.problem}, packages, torch, places
    if trial:
        torch.update(try_torch(python, seconds, variables, directml="torch-directml" in packages))
    if "version" in torch:
        packages["torch"] = torch.pop("version")
    return facts, packages, torch, places


def examine(
    folder: Path,
    *,
    python: Path | None = None,
    fallback: Path | None = None,
    launcher: Path | None = None,
    variables: Mapping[str, str] | None = None,
    seconds: float = TORCH_SECONDS,
    from_here: bool = False,
    config: Path | None = None,
    trial: bool = True,
    progress: Announce | None = None,
) -> Facts:
    """Probe the machine and the app in `folder`.

    `fallback` is examined if the app has no Python. With `from_here`, the Python's path suits a command
    typed in the current folder, and not only one typed in the app's. Without `trial`, torch is not started.
    `config` is a trainer's; one that cannot be read raises ValueError.
    """
    folder = absolute(folder)
    if python and not identify_app(folder)[0] and identify_app(environment_of(python).parent)[0]:
        folder = environment_of(python).parent
    app, code = identify_app(folder)
    survey = Survey(code, progress)
    training = training_problems(absolute(config), code, survey) if config else []
    launcher = launcher or next(iter(launchers(folder)), None)
    from_launcher = parse_launcher(read(launcher)) if launcher else {}
    variables = {**os.environ, **from_launcher, **(variables or {})}
    if OS == "windows":  # `set NAME=` removes the variable.
        variables = {name: value for name, value in variables.items() if value}
    python = python or find_python(folder, variables) or find_python(code, variables)
    used = absolute(python or fallback or sys.executable)
    survey.progress("Python and PyTorch")
    interpreter, packages, torch, places = inspect_python(used, seconds, variables, trial=trial)
    tools = Tools(min(max(seconds, 5), TOOL_SECONDS))
    shown = shown_path(used, None if from_here and folder != absolute(".") else folder)
    arguments = launcher_arguments(read(launcher) if launcher else "", variables.get("COMMANDLINE_ARGS", ""))
    # Another Python's packages say nothing about the app, and those of one that does not start may be unseen.
    is_its_own = (python or (app and "torch" in packages)) and "problem" not in interpreter
    install = install_facts(app, code, places if is_its_own else None, arguments, survey, tools)
    hashes = install.pop("models", None)  # They look like keys, and the redactor must not see them.
    survey.progress("Graphics cards")
    report = {
        "fixbook_doctor": FORMAT,
        "system": system(folder, tools),
        **hardware(code, torch, variables, tools),
        "app": {**(app_facts(app, code) if app else {}), "launcher": launcher and launcher.name},
        "python": {**interpreter, "interpreter": shown, "guessed": python is None},
        "torch": torch,
        "packages": packages,
        "env": {name: variables[name] for name in VARIABLES if name in variables},
        "set_by_launcher": [name for name in from_launcher if name in VARIABLES and name in variables],
        "accelerate": parse_accelerate(read(accelerate_file(folder, variables))),
        "problems": tools.problems,
        "install": shortened({**install, "training": training, "skipped": survey.skipped}),
    }
    return {**tidy(report), **({"models": hashes} if hashes else {})}
