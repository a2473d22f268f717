"""`fixbook draft`."""

import argparse
import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fixbook.book import Fixbook
from fixbook.cli.progress import progress_bar
from fixbook.cli.thread_files import SkipLog
from fixbook.curation.drafts import AlreadyACase, Drafts
from fixbook_index.threads.layout import store_path
from fixbook_index.threads.repeats import draft_repeat, repeated_faults
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.drafting import Draft, draft_thread
from fixbook_kb.threads.files import read_threads

_DEFAULT_LIMIT = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "threads",
        nargs="*",
        type=Path,
        metavar="THREADS",
        help="a file or folder of threads; by default, the most repeated imported faults without a case",
    )
    parser.add_argument(
        "--json", action="store_true", help="print a line of JSON for each thread, and save nothing"
    )
    parser.add_argument("--repo", metavar="NAME", help="the source of files that name none")
    parser.add_argument(
        "--limit",
        type=int,
        default=_DEFAULT_LIMIT,
        metavar="N",
        help="how many faults of the imported threads",
    )
    review = parser.add_mutually_exclusive_group()
    review.add_argument("--list", action="store_true", help="list the drafts that wait for review")
    review.add_argument("--show", metavar="ID", help="print a draft")
    review.add_argument(
        "--try", dest="trial", nargs=2, metavar=("ID", "LOG"), help="answer a log as if it were live"
    )
    review.add_argument("--accept", metavar="ID", help="lint a draft and make it a live case")
    review.add_argument("--reject", metavar="ID", help="drop a draft, and don't propose it again")


def run(arguments: argparse.Namespace) -> int:
    book = Fixbook(arguments.settings, progress=progress_bar)
    drafts = Drafts(book)
    reviews = arguments.list or any(
        given is not None for given in (arguments.show, arguments.trial, arguments.accept, arguments.reject)
    )
    if reviews and arguments.threads:
        raise BadInput("give either THREADS, or one of --list, --show, --try, --accept and --reject")
    if arguments.limit < 1:
        raise BadInput("--limit takes a number from 1 up")
    if reviews:
        _review(book, drafts, arguments)
    elif arguments.threads:
        _from_files(drafts, arguments)
    else:
        _from_imported(book, drafts, arguments)
    return 0


def _from_files(drafts: Drafts, arguments: argparse.Namespace) -> None:
    skipped, seen = SkipLog(), 0
    for thread in read_threads(arguments.threads, repo=arguments.repo, skipped=skipped.add):
        seen += 1
        found = draft_thread(thread)
        if arguments.json:
            print(_json_line(thread.repo, thread.number, found))
            continue
        for draft in found:
            try:
                _print_row(
                    drafts.add(draft), len(draft.fixes), len(draft.confirmed), draft.error or draft.title
                )
            except AlreadyACase as known:
                print(f"{thread.name}: {known}", file=sys.stderr)
    skipped.report(threads_found=seen)
    if not arguments.json:
        _say_what_next(drafts)


def _from_imported(book: Fixbook, drafts: Drafts, arguments: argparse.Namespace) -> None:
    if not store_path(book.settings.home).exists():
        raise BadInput("no threads are imported; name a file of threads, or run `fixbook import` first")
    with ThreadStore(book.settings.home) as store:
        found = list(islice(_without_a_case(book, drafts, store), arguments.limit))
    for threads, draft in found:
        if arguments.json:
            print(_json_line(*threads[0], [draft], threads=len(threads)))
        else:
            times = f"{len(threads)} thread{'s' * (len(threads) > 1)}"
            _print_row(drafts.add(draft), len(draft.fixes), len(draft.confirmed), f"{times}: {draft.error}")
    if not found:
        print("No imported thread has an error that lacks a case.", file=sys.stderr)
    elif not arguments.json:
        _say_what_next(drafts)


def _without_a_case(
    book: Fixbook, drafts: Drafts, store: ThreadStore
) -> Iterator[tuple[tuple[tuple[str, int], ...], Draft]]:
    for repeat in repeated_faults(store, progress=progress_bar):
        draft = draft_repeat(store, repeat)
        if not draft or drafts.was_reviewed(draft):
            continue
        # The whole post, since a case may need more than the error line to be sure.
        if book.ask(f"{draft.title}\n{draft.report}", similar=0).verdict != "match":
            yield repeat.threads, draft


def _review(book: Fixbook, drafts: Drafts, arguments: argparse.Namespace) -> None:
    if arguments.list:
        _list(drafts, as_json=arguments.json)
    elif arguments.show is not None:
        print(drafts.read(arguments.show), end="")
    elif arguments.trial:
        _try(book, drafts, *arguments.trial, as_json=arguments.json)
    elif arguments.accept is not None:
        print(f"{drafts.accept(arguments.accept)} is now a live case.")
    else:
        drafts.reject(arguments.reject)
        print(f"{arguments.reject} is rejected.")


def _list(drafts: Drafts, *, as_json: bool) -> None:
    waiting = drafts.list()
    if as_json:
        print(json.dumps([vars(draft) for draft in waiting]))
        return
    for draft in waiting:
        _print_row(draft.id, draft.fixes, draft.confirmed, draft.error or draft.title)
    if not waiting:
        print("No drafts are waiting.", file=sys.stderr)


def _try(book: Fixbook, drafts: Drafts, draft_id: str, log: str, *, as_json: bool) -> None:
    from fixbook.cli.render import print_answer
    from fixbook.cli.sources import read_sources

    with drafts.as_case(draft_id) as file:
        answer = book.try_case(file, read_sources([log]))
    if as_json:
        print(answer.to_json())
    else:
        print_answer(answer)


def _json_line(repo: str, number: int, drafts: list[Draft], **more: int) -> str:
    listed = [
        {"id": draft.id, "title": draft.title, "error": draft.error, "fixes": list(map(vars, draft.fixes))}
        for draft in drafts
    ]
    return json.dumps({"repo": repo, "number": number, **more, "drafts": listed})


def _print_row(draft_id: str, fixes: int, confirmed: int, about: str) -> None:
    state = "confirmed fix" if confirmed else "no confirmed fix" if fixes else "no fix yet"
    print(f"{draft_id}  ({state})\n    {about[:140]}")


def _say_what_next(drafts: Drafts) -> None:
    print(f"Edit the drafts in {drafts.folder}, then run `fixbook draft --accept ID`.", file=sys.stderr)
