"""`fixbook cases edit`, `withdraw`, `restore` and `history`."""

import argparse
import json
import sys
from typing import TYPE_CHECKING

from fixbook.book import Fixbook
from fixbook.cli.page import Screen
from fixbook.cli.sources import read_file_or_stdin
from fixbook.curation.history import CaseVersion, difference
from fixbook.curation.live import LiveCases

if TYPE_CHECKING:
    from fixbook.cli.replies import Actions


def configure(actions: "Actions") -> None:
    edit = actions.add_parser("edit", help="print a live case's file, or lint and publish a new text for it")
    withdraw = actions.add_parser("withdraw", help="turn a case off")
    restore = actions.add_parser("restore", help="turn it on again, or go back to an earlier version")
    history = actions.add_parser("history", help="list a case's versions, with what changed")
    for action in (edit, withdraw, restore, history):
        action.add_argument("id", metavar="ID", help="the case's id")
    edit.add_argument("file", nargs="?", metavar="FILE", help="the new text, or - for stdin")
    restore.add_argument(
        "version", nargs="?", type=int, metavar="N", help="a version; 0 is the one that came with fixbook"
    )
    history.add_argument("--json", action="store_true", help="print it as JSON")


def run(book: Fixbook, arguments: argparse.Namespace) -> int:
    cases, id = LiveCases(book), arguments.id
    if arguments.action == "history":
        _print_history(cases.history(id), as_json=arguments.json)
        return 0
    if arguments.action == "edit" and not arguments.file:
        sys.stdout.write(cases.get(id).text)
        return 0
    if arguments.action == "edit":
        cases.publish(id, read_file_or_stdin(arguments.file))
    elif arguments.action == "withdraw":
        cases.withdraw(id)
    else:
        cases.restore(id, arguments.version)
    kept = cases.get(id)
    print(f"{kept.id} is {'withdrawn' if kept.is_withdrawn else 'live'}.")
    return 0


def _print_history(versions: list[CaseVersion], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps([version.model_dump(mode="json", exclude={"format"}) for version in versions]))
        return
    page = Screen(sys.stdout)
    for before, version in zip([*versions[:1], *versions], versions, strict=False):
        page.line(f"{version.number}  {version.time:%Y-%m-%d %H:%M}  {version.event}", "bold")
        for line in difference(before.text, version.text):
            page.line(line, indent=4)
    if not versions:
        print("It has not been edited, withdrawn or restored.", file=sys.stderr)
