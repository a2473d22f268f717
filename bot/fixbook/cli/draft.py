"""`fixbook draft`."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from fixbook.book import Fixbook
from fixbook.cli.progress import progress_bar
from fixbook.cli.thread_files import SkipLog
from fixbook.curation.amendments import case_answering
from fixbook.curation.drafter import Drafter
from fixbook.curation.drafts import Drafts
from fixbook_index.threads.layout import store_path
from fixbook_index.threads.repeats import repeated_faults, threads_of
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.drafting import Draft, DraftFix, draft_redacted_thread, source_of
from fixbook_kb.threads.files import read_threads
from fixbook_kb.threads.merging import merge_by_fault
from fixbook_kb.threads.model import OPENING_POST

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
    parser.add_argument("--no-llm", action="store_true", help="send nothing to the language model")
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
        return 0
    drafter = Drafter(None if arguments.no_llm else book.settings.llm)
    if arguments.threads:
        _from_files(drafts, drafter, arguments)
    else:
        _from_imported(book, drafts, drafter, arguments)
    if drafter.notice:
        print(drafter.notice, file=sys.stderr)
    return 0


def _from_files(drafts: Drafts, drafter: Drafter, arguments: argparse.Namespace) -> None:
    skipped, seen, found = SkipLog(), 0, []
    for thread in read_threads(arguments.threads, repo=arguments.repo, skipped=skipped.add):
        seen += 1
        if arguments.json:
            print(_json_line(thread.repo, thread.number, drafter.drafts_of(thread)))
        else:
            found += drafter.drafts_of(thread)
    skipped.report(threads_found=seen)
    if not arguments.json:
        proposed = [_propose(drafts, draft, len(draft.sources)) for draft in merge_by_fault(found)]
        _say_what_next(drafts, proposed=any(proposed))


def _from_imported(book: Fixbook, drafts: Drafts, drafter: Drafter, arguments: argparse.Namespace) -> None:
    if not store_path(book.settings.home).exists():
        raise BadInput("no threads are imported; name a file of threads, or run `fixbook import` first")
    left = arguments.limit
    with ThreadStore(book.settings.home) as store:
        for thread, count, draft in _repeats(drafts, drafter, store):
            if not arguments.json:
                left -= _propose(drafts, draft, count)
            elif not case_answering(book, draft):
                print(_json_line(*thread, [draft], threads=count))
                left -= 1
            if not left:
                break
    if not arguments.json:
        _say_what_next(drafts, proposed=left < arguments.limit)


def _repeats(
    drafts: Drafts, drafter: Drafter, store: ThreadStore
) -> Iterator[tuple[tuple[str, int], int, Draft]]:
    """Each fault's best thread, the number of its threads, and its draft."""
    for repeat in repeated_faults(store, progress=progress_bar):
        threads = threads_of(store, repeat)
        if not threads or drafts.was_rejected(draft_redacted_thread(threads[0])[0]):
            continue
        found = merge_by_fault(drafter.drafts_of(thread)[0] for thread in threads)
        for draft in (draft for draft in found if not drafts.was_rejected(draft)):
            best = next(each for each in threads if source_of(each, OPENING_POST) == draft.sources[0])
            yield (best.repo, best.number), len(repeat.threads if len(found) == 1 else draft.sources), draft


def _propose(drafts: Drafts, draft: Draft, threads: int) -> bool:
    if draft_id := drafts.propose(draft):
        about = f"{threads} thread{'s' * (threads > 1)}: {draft.error or draft.title}"
        _print_row(draft_id, len(draft.fixes), len(draft.confirmed), about)
    return bool(draft_id)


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
        {
            "id": draft.id,
            "title": draft.title,
            "cause": draft.cause,
            "error": draft.error,
            "fixes": list(map(_as_json, draft.fixes)),
        }
        for draft in drafts
    ]
    return json.dumps({"repo": repo, "number": number, **more, "drafts": listed})


def _as_json(fix: DraftFix) -> dict[str, object]:
    return {
        "text": fix.text,
        "kind": fix.step.kind,
        "outcome": fix.outcome,
        "quote": fix.quote,
        "comment": fix.comment,
        "source": fix.sources[0],
        "commands": fix.commands,
    }


def _print_row(draft_id: str, fixes: int, confirmed: int, about: str) -> None:
    state = "confirmed fix" if confirmed else "no confirmed fix" if fixes else "no fix yet"
    print(f"{draft_id}  ({state})\n    {about[:140]}")


def _say_what_next(drafts: Drafts, *, proposed: bool) -> None:
    advice = f"Edit the drafts in {drafts.folder}, then run `fixbook draft --accept ID`."
    print(advice if proposed else "No thread adds anything to the cases.", file=sys.stderr)
