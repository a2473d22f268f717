"""`fixbook desk`."""

import argparse
import json
import sys
from contextlib import closing
from dataclasses import asdict

from fixbook.book import Fixbook
from fixbook.cli import replies
from fixbook.cli.page import Screen
from fixbook.cli.progress import progress_bar
from fixbook.curation.activity import Activity
from fixbook.curation.desk import DEFAULT_DAYS, DEFAULT_ERRORS, Cures, Desk
from fixbook.hosting.connect import open_database
from fixbook_kb.problems import BadInput

_COLUMNS = ("questions", "match", "possible", "none", "worked", "failed")
_BAR_WIDTH = 30


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    unanswered = actions.add_parser("unanswered", help="errors without a sure answer, the commonest first")
    unanswered.add_argument("--limit", type=int, default=DEFAULT_ERRORS, metavar="N", help="how many")
    unanswered.add_argument("--draft", metavar="ID", help="start a draft from one of them")
    cases = actions.add_parser("cases", help="fixes that keep failing, and cases unchecked for a year")
    activity = actions.add_parser("activity", help="questions, answers and votes by day")
    activity.add_argument("--days", type=int, default=DEFAULT_DAYS, metavar="N", help="how many")
    endings = actions.add_parser("endings", help="how conversations ended, and which steps cured")
    steps = actions.add_parser("steps", help="the steps that fail most")
    for action in (unanswered, cases, activity, endings, steps):
        action.add_argument("--json", action="store_true", help="print it as JSON")
    replies.configure(actions)


def run(arguments: argparse.Namespace) -> int:
    with closing(open_database(arguments.settings)) as database:
        if arguments.action in ("replies", "unasked"):
            replies.run(database, arguments)
            return 0
        if arguments.action == "endings":
            _endings(Activity(database), arguments)
            return 0
        desk = Desk(Fixbook(arguments.settings, progress=progress_bar), Activity(database))
        actions = {"unanswered": _unanswered, "cases": _cases, "activity": _activity, "steps": _steps}
        actions[arguments.action](desk, arguments)
    return 0


def _unanswered(desk: Desk, arguments: argparse.Namespace) -> None:
    if arguments.draft is not None:
        _start_draft(desk, arguments)
        return
    if arguments.limit < 1:
        raise BadInput("--limit takes a number from 1 up")
    errors = desk.unanswered(arguments.limit)
    if arguments.json:
        _print_json([asdict(entry) for entry in errors])
        return
    page = Screen(sys.stdout)
    for entry in errors:
        page.paragraph(" ".join(entry.error.split()), bullet=f"{entry.count:5}x  ")
        state = (
            f"has a case now: {entry.case}" if entry.case else entry.id + " (has a draft)" * entry.has_draft
        )
        page.line(state + f", in {len(entry.others) + 1} wordings" * bool(entry.others), "dim", indent=8)
        if entry.nearest:
            page.line(f"it may be {entry.nearest}", "dim", indent=8)
    advice = "To write a case, run `fixbook desk unanswered --draft ID`."
    print(advice if errors else "There are no unanswered errors.", file=sys.stderr)


def _start_draft(desk: Desk, arguments: argparse.Namespace) -> None:
    id = desk.start_draft(arguments.draft)
    if arguments.json:
        _print_json({"id": id, "path": desk.drafts.path(id)})
    else:
        print(desk.drafts.path(id))
        print(f"Edit it, then run `fixbook draft --accept {id}`.", file=sys.stderr)


def _cases(desk: Desk, arguments: argparse.Namespace) -> None:
    failing, stale = desk.failing_fixes(), desk.stale_cases()
    if arguments.json:
        _print_json({"failing": [asdict(fix) for fix in failing], "stale": [asdict(case) for case in stale]})
        return
    page = Screen(sys.stdout)
    page.line(f"Fixes that keep failing: {len(failing)}", "bold")
    for fix in failing:
        page.line(f"{fix.case}: failed {fix.failed}, worked {fix.worked}", indent=2)
        page.paragraph(fix.text, "dim", indent=4)
    page.heading(f"Not checked for a year: {len(stale)}")
    for case in stale:
        page.line(f"{case.checked}  {case.case}", indent=2)


def _steps(desk: Desk, arguments: argparse.Namespace) -> None:
    steps = desk.failing_steps()
    if arguments.json:
        _print_json([asdict(step) for step in steps])
        return
    page = Screen(sys.stdout)
    for step in steps:
        page.paragraph(step.text, bullet=f"{step.failed:5}x  ")
        page.line(f"worked for {step.worked}" + f", in {step.case}" * bool(step.case), "dim", indent=8)
    if not steps:
        print("Nobody has said that a step failed.", file=sys.stderr)


def _activity(desk: Desk, arguments: argparse.Namespace) -> None:
    days = desk.days(arguments.days)
    if arguments.json:
        _print_json([asdict(day) | {"questions": day.questions} for day in days])
        return
    most = max(day.questions for day in days) or 1
    print("day (UTC) " + "".join(f"{name:>10}" for name in _COLUMNS))
    for day in days:
        numbers = "".join(f"{getattr(day, name):10}" for name in _COLUMNS)
        print(f"{day.date}{numbers}  {'#' * round(_BAR_WIDTH * day.questions / most)}".rstrip())


def _endings(activity: Activity, arguments: argparse.Namespace) -> None:
    endings = activity.endings()
    if arguments.json:
        _print_json([asdict(each) for each in endings])
        return
    page = Screen(sys.stdout)
    for each in endings:
        how = f"cured by {each.step or 'none of the steps'}" if each.cured else "handed over to people"
        page.line(f"{each.conversations:5}x  {how}" + (f" ({each.case})" if each.case else ""))
    if (cures := Cures.of(endings)).ended:
        page.line(f"Cured: {cures.cured} of the {cures.ended} that ended, {cures.cured / cures.ended:.0%}")
    else:
        print("No conversation has ended yet.", file=sys.stderr)


def _print_json(value: object) -> None:
    print(json.dumps(value, default=str))
