"""`fixbook desk replies` and `fixbook desk unasked`."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from fixbook.book import Fixbook
from fixbook.cli.page import Screen
from fixbook.cli.progress import progress_bar
from fixbook.cli.sources import read_file_or_stdin
from fixbook.curation.approvals import Approvals, HeldReply
from fixbook.curation.choices import CaseChoices
from fixbook.hosting.database import Database
from fixbook_kb.problems import BadInput

if TYPE_CHECKING:
    Actions = argparse._SubParsersAction[argparse.ArgumentParser]

_DONE = {
    "waiting": "Saved. It still waits.",
    "approved": "Approved. The server or the bot that made it posts it.",
    "sent": "It is posted already.",
    "dropped": "Dropped.",
}


def configure(actions: "Actions") -> None:
    replies = actions.add_parser("replies", help="unasked replies that wait to be sent, edited or dropped")
    replies.add_argument("id", nargs="?", metavar="ID", help="one of them; alone, this prints its text")
    replies.add_argument("--edit", metavar="FILE", help="replace its text with this file's, or - for stdin")
    decision = replies.add_mutually_exclusive_group()
    decision.add_argument("--send", action="store_true", help="have it posted")
    decision.add_argument("--drop", action="store_true", help="never post it")
    replies.add_argument("--revision", type=int, metavar="N", help="refuse if it has changed since this one")
    unasked = actions.add_parser("unasked", help="allow or forbid unasked replies, case by case")
    for flag, meaning in {
        "--allow": "say these whenever they are sure and have a step that was not tried",
        "--forbid": "never say these unasked; '*' is every case that is not allowed",
        "--reset": "leave these to fixbook again",
    }.items():
        unasked.add_argument(flag, nargs="+", action="extend", default=[], metavar="CASE", help=meaning)
    for action in (replies, unasked):
        action.add_argument("--json", action="store_true", help="print it as JSON")


def run(database: Database, arguments: argparse.Namespace) -> None:
    (_replies if arguments.action == "replies" else _unasked)(database, arguments)


def _replies(database: Database, arguments: argparse.Namespace) -> None:
    approvals, id = Approvals(database), arguments.id
    is_change = arguments.send or arguments.drop or arguments.edit
    if not id:
        if is_change:
            raise BadInput("name the reply's ID, from `fixbook desk replies`")
        _list(approvals.waiting(), as_json=arguments.json)
        return
    text = read_file_or_stdin(arguments.edit) if arguments.edit else None
    if arguments.drop:
        held = approvals.drop(id)
    elif arguments.send:
        held = approvals.send(id, text=text, revision=arguments.revision)
    elif text is not None:
        held = approvals.edit(id, text, revision=arguments.revision)
    else:
        held = approvals.get(id)
    if arguments.json:
        print(json.dumps(_as_json(held)))
    elif is_change:
        print(_DONE[held.state])
    else:
        Screen(sys.stdout).line(held.text or f"This reply has ended ({held.state}). {held.note}".strip())


def _list(waiting: list[HeldReply], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps([_as_json(held) for held in waiting]))
        return
    page = Screen(sys.stdout)
    for held in waiting:
        if reply := held.reply:
            page.line(f"{held.id}  {held.state}, revision {held.revision}  {reply.title}")
            page.line("  ".join([reply.url or reply.place, *reply.cases]), "dim", indent=14)
    advice = "Read one with `fixbook desk replies ID`, then add --send, --edit FILE or --drop."
    print(advice if waiting else "No reply is waiting.", file=sys.stderr)


def _as_json(held: HeldReply) -> dict[str, Any]:
    about = held.reply.model_dump(exclude={"format", "delivery"}) if held.reply else {}
    return about | {key: getattr(held, key) for key in ("id", "state", "note", "revision", "created", "text")}


def _unasked(database: Database, arguments: argparse.Namespace) -> None:
    choices = CaseChoices(database, Fixbook(arguments.settings, progress=progress_bar))
    for ids, allowed in ((arguments.reset, None), (arguments.allow, True), (arguments.forbid, False)):
        for id in ids:
            choices.choose(id, allowed)
    chosen = choices.all()
    if arguments.json:
        print(json.dumps(chosen))
        return
    for id, is_allowed in chosen.items():
        print(f"{'allowed  ' if is_allowed else 'forbidden'}  {id}")
    if not chosen:
        print("No case is allowed or forbidden: fixbook decides for each report.", file=sys.stderr)
