"""fixbook doctor: write down the facts about this computer that explain an error.

    python fixbook_doctor.py [APP_FOLDER]

It writes one small report file, changes nothing else and sends nothing. User names and keys are left out.
It is one file for Python 3.8 or later, and needs nothing but the standard library.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from pathlib import Path
from typing import Mapping

from fixbook.doctor.probes.app import identify_app
from fixbook.doctor.probes.configs import CONFIG_SUFFIXES
from fixbook.doctor.probes.files import OS, absolute, exists
from fixbook.doctor.probes.launcher import launchers
from fixbook.doctor.script.examine import examine
from fixbook.doctor.script.options import add_arguments, chosen_targets
from fixbook.doctor.script.recording import record_launcher
from fixbook.doctor.script.report import (
    about_log,
    as_block,
    as_json,
    save,
    summary,
    to_look_at,
    where_it_is,
    with_log,
)
from fixbook.doctor.script.status import status_line


def dropped_path(variables: Mapping[str, str]) -> tuple[Path | None, bool]:
    """What was dropped on the .bat, and whether cmd has cut it at an `&`."""
    dropped = variables.get("DOCTOR_DROPPED")
    if not dropped:
        return None, False
    whole = variables.get("DOCTOR_LINE", "").rpartition(variables["DOCTOR_BAT"])[2].strip('" ')
    if whole != dropped and "&" in whole and exists(Path(whole)):
        return Path(whole), True
    return Path(dropped), False


def offer_launcher(folder: Path) -> Path | None:
    found = launchers(folder)
    if not found or not sys.stdin.isatty():
        return None
    print(f"To record your error as well, I can start {found[0].name} after the check.")
    with contextlib.suppress(EOFError):
        if input("Type y and press Enter to start it, or just press Enter not to: ").lower().startswith("y"):
            return found[0]
    return None


def diagnose(arguments: argparse.Namespace, home: Path) -> None:
    launcher = arguments.launcher and absolute(arguments.launcher)
    if launcher:
        runnable = OS != "windows" or launcher.suffix.lower() in (".bat", ".cmd", ".exe")
        if not (launcher.is_file() and runnable):
            raise ValueError(f"{launcher} is not a launcher. Use the file that starts the app")
        arguments.folder = arguments.folder or launcher.parent
    folder, python = chosen_targets(arguments)
    print("Checking this computer. That can take a minute.", file=sys.stderr, flush=True)
    with status_line() as progress:
        report = examine(
            folder,
            python=python,
            launcher=launcher,
            seconds=arguments.timeout,
            config=arguments.training,
            progress=progress,
        )
    if arguments.json:
        print(as_json(report))
        if arguments.output:
            save(as_block(report), arguments.output, home)
        return
    path = save(with_log(report, identify_app(folder)[1]), arguments.output, home)
    print("\n".join([*summary(report), *to_look_at(report), *([] if launcher else about_log(report))]))
    if launcher:
        print(f"\nStarting {launcher.name}. Make the error happen, then close the app or press Ctrl+C here.")
        print(f"Everything is saved as it comes, in {path}\n", flush=True)
        record_launcher(launcher, as_block(report), path)
    print("\n" + where_it_is(path))


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    parser = argparse.ArgumentParser(prog="fixbook_doctor.py", description="Write a report on this computer.")
    add_arguments(parser)
    parser.add_argument("--launcher", metavar="FILE", help="also run this launcher, and save its output")
    parser.add_argument("--from-bat", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    home, cut, status = Path(), False, 0
    try:
        if arguments.from_bat:
            home = Path(os.environ["DOCTOR_BAT"]).parent
            dropped, cut = dropped_path(os.environ)
            if dropped and dropped.suffix.lower() in CONFIG_SUFFIXES:
                arguments.folder, arguments.training = home, dropped
            elif dropped and not dropped.is_dir():
                arguments.launcher = dropped
            else:
                arguments.folder = dropped or home
                arguments.launcher = offer_launcher(arguments.folder)
        diagnose(arguments, home)
    except (OSError, ValueError) as error:
        print(f"The doctor could not finish: {error}.", file=sys.stderr)
        status = 1 if isinstance(error, OSError) else 2
    except KeyboardInterrupt:
        status = 130
    return 3 if cut else status  # The .bat acts on 3.


if __name__ == "__main__":
    sys.exit(main())
