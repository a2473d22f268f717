"""`fixbook fix`: carry out the first step that fixbook can do itself, or take it back."""

import argparse
import json
import os
import sys
from pathlib import Path

from fixbook.book import Fixbook
from fixbook.cli import fix_screen
from fixbook.cli.activity import local_votes
from fixbook.cli.progress import progress_bar
from fixbook.cli.sources import read_sources
from fixbook.doctor.probes.app import identify_app
from fixbook.doctor.repair.carry_out import refuse_if_unfinished, undo
from fixbook.doctor.repair.journal import Journal
from fixbook.doctor.repair.model import RepairRefused
from fixbook.doctor.repair.outcome import RepairOutcome
from fixbook.doctor.repair.run import Brought, RepairRun
from fixbook.doctor.repair.site import find_site
from fixbook.doctor.script.options import chosen_targets
from fixbook.doctor.script.status import status_line
from fixbook_kb.logs.documents import TrainerConfig
from fixbook_kb.logs.model import Report
from fixbook_kb.problems import BadInput, FixbookError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="APP_DIR", help="the app's folder (default: the current one)"
    )
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a log, a workflow, a trainer's config, - for standard input, or the error in quotes "
        "(default: the app's own log)",
    )
    parser.add_argument("--dry-run", action="store_true", help="only show what would change")
    parser.add_argument("--yes", action="store_true", help="do it without asking")
    parser.add_argument("--undo", action="store_true", help="take the latest repair back")
    parser.add_argument(
        "--skip", action="append", default=[], metavar="STEP", help="the id of a step that is not to be done"
    )
    parser.add_argument("--replace-torch", action="store_true", help="allow a step to replace PyTorch")
    parser.add_argument("--python", metavar="EXE", help="the app's Python, if it is not in the app's folder")
    parser.add_argument("--json", action="store_true", help="print the outcome as JSON")


def run(arguments: argparse.Namespace) -> int:
    if arguments.folder and os.path.isfile(arguments.folder):  # noqa: PTH113
        arguments.folder, arguments.sources = None, [arguments.folder, *arguments.sources]
    try:
        folder, python = chosen_targets(arguments)
    except ValueError as error:
        raise BadInput(str(error)) from error
    app, code = identify_app(folder)
    journal = Journal(arguments.settings.home, code)
    if arguments.undo and arguments.sources:
        raise BadInput("--undo takes no SOURCE")
    if not arguments.undo and not app and not journal.latest():
        named = arguments.folder or folder
        raise BadInput(f"{named} holds no app that fixbook knows; name the folder that you start it in")
    try:
        outcome = _undo(arguments, journal) if arguments.undo else _fix(arguments, folder, python, journal)
    except BadInput:
        raise
    except FixbookError as problem:
        if arguments.json:
            _print_json(
                RepairOutcome(
                    status="refused" if isinstance(problem, RepairRefused) else "failed", reason=str(problem)
                )
            )
        raise
    if arguments.json:
        _print_json(outcome)
    if outcome.status in ("refused", "failed"):
        raise FixbookError(f"nothing was changed: {outcome.reason}")
    if outcome.status == "planned" and not arguments.dry_run and not _can_ask(arguments):
        raise BadInput("nothing was changed: with no terminal to ask at, add --yes")
    return 0


def _undo(arguments: argparse.Namespace, journal: Journal) -> RepairOutcome:
    page = journal.latest()
    entry = (page and page.read()) if arguments.dry_run else undo(journal)
    status = "nothing" if not entry else "planned" if arguments.dry_run else "undone"
    outcome = RepairOutcome.model_validate({"status": status, "undone": entry.summary if entry else []})
    if not arguments.json:
        fix_screen.print_undone(outcome, has_more=journal.latest() is not None)
    return outcome


def _fix(arguments: argparse.Namespace, folder: Path, python: Path | None, journal: Journal) -> RepairOutcome:
    refuse_if_unfinished(journal)
    brought = _brought(arguments.sources)
    book = Fixbook(arguments.settings, progress=progress_bar)
    book.votes = local_votes(book.settings)
    site = find_site(folder, book.apps, python)
    with status_line() as progress:
        repairing = RepairRun(book, site, journal, progress, arguments.skip, arguments.replace_torch)
        look = repairing.begin(brought)
        screen = fix_screen.FixScreen(look.answer, site, sys.stderr if arguments.json else sys.stdout)
        is_shown = not arguments.json or _can_ask(arguments)
        for outcome in repairing.offers(look):
            progress("")
            if is_shown:
                screen.offer(outcome)
            if not outcome.step or not outcome.changes or arguments.dry_run:
                break
            if arguments.yes or (_can_ask(arguments) and _confirm("Do this now?")):
                outcome = repairing.repair(look, outcome, outcome.step, outcome.changes)
                progress("")
                break
            if not _can_ask(arguments) or not _confirm("Nothing was changed. See the next step?"):
                break
    if not arguments.json:
        screen.close(outcome, skipped=arguments.skip)
    return outcome


def _brought(sources: list[str]) -> Brought | None:
    if not sources:
        return None
    report = read_sources(sources)
    # os.path, because pathlib raises on a "name" that is too long.
    are_files = all(os.path.isfile(source) for source in sources)  # noqa: PTH113
    written = max(Path(source).stat().st_mtime for source in sources) if are_files else None
    return Brought(report, written, _config_among(sources, report))


def _config_among(sources: list[str], report: Report) -> Path | None:
    """One that the doctor can read."""
    names = {
        part.name
        for part in report.parts
        for each in part.documents
        if isinstance(each, TrainerConfig) and not (part.text or each.broken_line or each.backslashes)
    }
    paths = (Path(source) for source in sources if os.path.isfile(source))  # noqa: PTH113
    return next((path for path in paths if path.name in names), None)


def _can_ask(arguments: argparse.Namespace) -> bool:
    return sys.stdin.isatty() and not arguments.yes and not arguments.dry_run


def _confirm(question: str) -> bool:
    while True:
        print(
            f"\n{question} Type y for yes, or just press Enter for no: ", end="", file=sys.stderr, flush=True
        )
        # Any other word is asked about again: "yeah" taken for no would lead on to a worse step.
        if (typed := sys.stdin.readline().strip().lower()) in ("y", "yes", "", "n", "no"):
            return typed.startswith("y")


def _print_json(outcome: RepairOutcome) -> None:
    values = outcome.model_dump(by_alias=True)
    print(json.dumps(values, default=str, indent=2 if sys.stdout.isatty() else None))
