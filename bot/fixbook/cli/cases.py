"""`fixbook cases`."""

import argparse
import difflib
import json
import sys
from pathlib import Path

from pydantic import ValidationError

from fixbook.book import Fixbook
from fixbook.cli import live_cases
from fixbook.cli.progress import progress_bar
from fixbook.cli.render import print_case
from fixbook_kb.cases.library import Disabled, load_library
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.template import case_template
from fixbook_kb.problems import BadInput


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    listing = actions.add_parser("list", help="list the cases")
    listing.add_argument("--json", action="store_true", help="print them whole, as JSON")
    show = actions.add_parser("show", help="show one case")
    show.add_argument("id", metavar="ID", help="the case's id, or an old one")
    show.add_argument("--json", action="store_true", help="print it as JSON")
    new = actions.add_parser("new", help="write a case file to fill in")
    new.add_argument("id", nargs="?", default="my-case", metavar="ID", help="lower-case words and hyphens")
    lint = actions.add_parser("lint", help="check the schema, ids, link hosts and examples")
    lint.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="files or folders; by default, all cases"
    )
    live_cases.configure(actions)


def run(arguments: argparse.Namespace) -> int:
    book = Fixbook(arguments.settings, progress=progress_bar)
    actions = {"list": _list, "show": _show, "new": _new, "lint": _lint}
    return actions.get(arguments.action, live_cases.run)(book, arguments)


def _library(book: Fixbook) -> list[Case]:
    # From the files, so that looking at cases needs neither the model nor the index.
    return load_library(book.case_layers(), book.apps)


def _list(book: Fixbook, arguments: argparse.Namespace) -> int:
    cases = _library(book)
    if arguments.json:
        print(json.dumps([case.model_dump(mode="json") for case in cases], ensure_ascii=False))
        return 0
    width = max((len(case.id) for case in cases), default=0)
    for case in cases:
        print(f"{case.id:{width}}  {case.title}")
    return 0


def _show(book: Fixbook, arguments: argparse.Namespace) -> int:
    library = _library(book)
    cases = {alias: case for case in library for alias in case.aliases} | {case.id: case for case in library}
    if not (case := cases.get(arguments.id)):
        close = difflib.get_close_matches(arguments.id, cases, n=3)
        hint = f"did you mean {' or '.join(close)}?" if close else "`fixbook cases list` shows them all"
        raise BadInput(f"there is no case {arguments.id}; {hint}")
    if arguments.json:
        print(case.model_dump_json())
    else:
        print_case(book.show(case))
    return 0


def _new(book: Fixbook, arguments: argparse.Namespace) -> int:
    try:
        Disabled(id=arguments.id)
    except ValidationError:
        raise BadInput("an id is at most 64 lower-case letters, digits and hyphens, like my-case") from None
    path = book.settings.home / "cases" / f"{arguments.id}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(case_template(arguments.id))
    except FileExistsError:
        raise BadInput(f"{path} exists already") from None
    print(path)
    print("It goes live when no TODO is left in it. Check it with `fixbook cases lint`.", file=sys.stderr)
    return 0


def _lint(book: Fixbook, arguments: argparse.Namespace) -> int:
    if problems := book.lint(*arguments.paths):
        print(*problems, sep="\n", file=sys.stderr)
        raise BadInput(f"{len(problems)} problem{'s' * (len(problems) > 1)} in the cases")
    print("The cases are fine.")
    return 0
