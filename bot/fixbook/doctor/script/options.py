"""The options that the script and `fixbook doctor` share."""

from __future__ import annotations

import argparse
import contextlib
import os
import shutil
from pathlib import Path

from fixbook.doctor.probes.files import absolute, exists
from fixbook.doctor.probes.interpreter import python_in
from fixbook.doctor.probes.trial import TORCH_SECONDS
from fixbook.doctor.script.report import REPORT_NAME


def positive_seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= 86400:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds between 0 and 86400")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    target = parser.add_mutually_exclusive_group()
    target.add_argument("folder", nargs="?", metavar="APP_DIR", help="the app's folder (default: this one)")
    target.add_argument("--python", metavar="EXE", help="examine this Python instead of finding the app's")
    parser.add_argument(
        "--training", type=Path, metavar="CONFIG", help="also check a trainer's config and data"
    )
    parser.add_argument("--json", action="store_true", help="print only the report, as JSON")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help=f"where to save it (default: {REPORT_NAME})"
    )
    parser.add_argument(
        "--timeout",
        type=positive_seconds,
        default=TORCH_SECONDS,
        metavar="SECONDS",
        help="how long torch may take to start (default: %(default)g)",
    )


def chosen_targets(arguments: argparse.Namespace) -> tuple[Path, Path | None]:
    """The folder and the Python that the user named. Raises ValueError if either is not there."""
    folder = absolute(arguments.folder or ".")
    if not os.path.isdir(folder):  # noqa: PTH112  (Path.is_dir raises on an unusable name.)
        raise ValueError(f"{arguments.folder} is not a folder")
    if arguments.python is None:
        return folder, None
    named = Path(shutil.which(arguments.python) or arguments.python)
    python = python_in(named) or named
    if not exists(python) or python.is_dir():
        raise ValueError(f"there is no Python at {arguments.python}")
    return folder, absolute(python)
