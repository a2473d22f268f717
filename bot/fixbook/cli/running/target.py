"""Which app and which Python a command used."""

import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from fixbook.doctor.probes.accelerate import parse_accelerate
from fixbook.doctor.probes.app import identify_app
from fixbook.doctor.probes.configs import CONFIG_SUFFIXES, read_config
from fixbook.doctor.probes.files import Facts, absolute, exists, read
from fixbook.doctor.probes.interpreter import python_in
from fixbook.doctor.script.privacy import tidy

_PYTHON = r"(?i)pythonw?[\d.]*t?(\.exe)?"
_LAUNCHER_SUFFIXES = (".bat", ".cmd", ".ps1", ".sh")


class Target(NamedTuple):
    folder: Path
    python: Path | None
    launcher: Path | None
    variables: dict[str, str]


def target_of(command: Sequence[str], log: str) -> Target:
    words, variables = list(command), {}
    if Path(words[0]).name == "env":
        while len(words) > 2 and re.match(r"\w+=", words[1]):
            name, _, value = words.pop(1).partition("=")
            variables[name] = value
        words.pop(0)
    scripts = [Path(word) for word in words[:4] if word.lower().endswith((".py", *_LAUNCHER_SUFFIXES))]
    script = next(filter(exists, scripts), None)
    launcher = script if script and script.suffix.lower() in _LAUNCHER_SUFFIXES else None
    folder = Path()
    if script and (launcher or not identify_app(folder)[0]):
        folder = script.parent
    python = (words and _python_behind(words[0])) or _python_in_traceback(log)
    return Target(folder, python, launcher, variables)


def accelerate_settings(command: Sequence[str], saved: Facts) -> Facts:
    """The config that `accelerate launch` used: a file or flags on its command line replace the saved one."""
    # What follows the script's name belongs to the script.
    own = takewhile(lambda word: not word.endswith(".py"), command)
    words = [part for word in own for part in word.split("=", 1)]
    if "launch" not in words:
        return saved
    flags = {flag[2:].replace("-", "_"): value for flag, value in pairwise(words) if flag.startswith("--")}
    if "config_file" in flags:
        saved = parse_accelerate(read(Path(flags["config_file"])))
    given = parse_accelerate("\n".join(f"{name}: {value}" for name, value in flags.items()))
    return {**tidy(saved), **tidy(given)}


def trainer_config(command: Sequence[str]) -> Path | None:
    """The first config that the command hands to its script."""
    words = dropwhile(lambda word: not word.endswith(".py"), command)
    for path in (Path(word.rpartition("=")[2]) for word in words):
        if path.suffix.lower() in CONFIG_SUFFIXES:
            with suppress(ValueError):  # The trainer's own error says what is wrong with such a file.
                read_config(path)
                return path
    return None


def _python_behind(program: str) -> Path | None:
    """The program itself, or the Python that runs it, as with `accelerate` or `torchrun`."""
    found = shutil.which(program)
    if found is None:
        return None
    path = absolute(found)
    if re.fullmatch(_PYTHON, path.name):
        return path
    if path.parent.name.lower() == "scripts" and path.suffix.lower() == ".exe":
        return python_in(path.parent.parent)
    # pip writes the second form where the path is long or has a space.
    first_lines = r"""\A#!(?:/bin/sh\n'''exec' ["']?(.+?)["']? "\$0"|(?:\S*/env +)?(\S+))"""
    shebang = re.match(first_lines, read(path)[:1000])
    named = shebang and (shebang[1] or shebang[2])
    interpreter = named and re.fullmatch(_PYTHON, Path(named).name) and shutil.which(named)
    return absolute(interpreter) if interpreter else None


def _python_in_traceback(log: str) -> Path | None:
    """A shell script does not say which Python it starts, but the paths in a traceback do."""
    frame = r'(?i)File "([^"\n]{1,300}?)[\\/]lib[\\/](?:python[\d.]+t?[\\/])?site-packages[\\/]'
    folders = re.findall(frame, log)
    return python_in(absolute(folders[-1])) if folders else None
