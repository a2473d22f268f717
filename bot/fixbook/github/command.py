"""`fixbook github`."""

import argparse
import asyncio
import os
import sys
from functools import partial
from pathlib import Path

from fixbook.github.action import reply_to_event
from fixbook.github.backtest import Trial, backtest
from fixbook.github.rules import RULES_FILE, Rules, read_rules
from fixbook_kb.problems import BadInput


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    reply = actions.add_parser("reply", help="answer one event, as the Action does")
    reply.add_argument("--event", type=Path, metavar="FILE", help="its JSON; by default, GITHUB_EVENT_PATH")
    reply.add_argument("--event-name", metavar="NAME", help="such as issues; by default, GITHUB_EVENT_NAME")
    reply.add_argument("--dry-run", action="store_true", help="print the comment, and post nothing")

    past = actions.add_parser("backtest", help="show what it would have said on past issues")
    past.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="OWNER/REPO on GitHub, or an export file or folder; by default, all imported threads",
    )
    past.add_argument("--imported", action="store_true", help="take OWNER/REPO from the imported threads")
    past.add_argument("--limit", type=_positive, metavar="N", help="only the newest N")
    past.add_argument("--rules", type=Path, metavar="FILE", help=f"try the settings of this {RULES_FILE}")
    past.add_argument("--attachments", action="store_true", help="download attached files too")
    output = past.add_mutually_exclusive_group()
    output.add_argument("--comments", action="store_true", help="print each comment in full")
    output.add_argument("--json", action="store_true", help="print a line of JSON for every thread")


def run(arguments: argparse.Namespace) -> int:
    {"reply": _reply, "backtest": _backtest}[arguments.action](arguments)
    return 0


def _reply(arguments: argparse.Namespace) -> None:
    path = arguments.event or os.environ.get("GITHUB_EVENT_PATH")
    name = arguments.event_name or os.environ.get("GITHUB_EVENT_NAME")
    if not path or not name:
        raise BadInput("outside a workflow, give --event FILE and --event-name NAME")
    reply_to_event(arguments.settings, name=name, path=Path(path), dry_run=arguments.dry_run)


def _backtest(arguments: argparse.Namespace) -> None:
    trials = backtest(
        arguments.settings,
        arguments.source,
        imported=arguments.imported,
        rules=read_rules(arguments.rules) if arguments.rules else Rules(),
        limit=arguments.limit,
        with_attachments=arguments.attachments,
        show=partial(_show, as_json=arguments.json, in_full=arguments.comments),
    )
    print(asyncio.run(trials), file=sys.stderr if arguments.json else sys.stdout)


def _show(trial: Trial, *, as_json: bool, in_full: bool) -> None:
    if as_json:
        print(trial.to_json())
    elif trial.saying:
        lines = [trial.thread.url] if trial.thread.url else []
        if triage := trial.saying.triage:
            lines.append(
                f"triage: {triage}" + f", with the label {trial.saying.label}" * bool(trial.saying.label)
            )
        for match in trial.answer.matches if trial.saying.cases else []:
            lines += [f"{trial.answer.verdict}: {match.id}", *(f"  {line}" for line in match.evidence)]
        print(f"{trial.thread.name}  {trial.title}", *lines, sep="\n  ", end="\n\n", flush=True)
        if in_full:
            print(trial.comment, end="\n\n")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return int(text)
