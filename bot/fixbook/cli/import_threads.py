"""`fixbook import`."""

import argparse
import re
import sys
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from fixbook.cli.progress import progress_bar
from fixbook.cli.thread_files import SkipLog
from fixbook.settings import Settings
from fixbook_index.encoders import Encoder, ModelUnavailable, load_encoder
from fixbook_index.threads.build import build_index
from fixbook_index.threads.layout import store_path
from fixbook_index.threads.store import Changes, ThreadStore
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.files import read_threads, thread_files
from fixbook_kb.threads.model import ThreadFilter

_BATCH = 200


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="a transcript, a JSON export, or a folder of them"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--github", type=_repository, metavar="OWNER/REPO", help="fetch issues and discussions"
    )
    action.add_argument(
        "--discord", type=_forum, metavar="FORUM", help="fetch a Discord forum's posts, by its id or link"
    )
    action.add_argument("--remove", metavar="SOURCE[#NUMBER]", help="remove a source, or one of its threads")
    action.add_argument("--list", action="store_true", help="list the imported sources")
    parser.add_argument(
        "--repo", metavar="NAME", help="the source of files that name none; by default, their folder"
    )
    parser.add_argument(
        "--label",
        action="append",
        default=[],
        metavar="NAME",
        help="only threads with this label; repeatable",
    )
    parser.add_argument(
        "--state", choices=["open", "closed", "all"], default="all", help="only threads in this state"
    )
    parser.add_argument(
        "--since", type=_time, metavar="DATE", help="only threads changed since, as 2025-01-31"
    )


def run(arguments: argparse.Namespace) -> int:
    if bool(arguments.paths) == any((arguments.github, arguments.discord, arguments.remove, arguments.list)):
        raise BadInput("give either PATH, --github OWNER/REPO, --discord FORUM, --remove or --list")
    settings = arguments.settings
    if arguments.list:
        return _list(settings)
    if arguments.remove:
        return _remove(settings, arguments.remove)
    files, encoder = thread_files(arguments.paths), _encoder(settings)
    with ThreadStore(settings.home) as store:
        if not len(store):
            # With an index in place, even an empty one, answers do not wait for this import.
            build_index(store, encoder)
        if arguments.paths:
            summary = _from_files(store, files, arguments)
        else:
            summary = (_from_github if arguments.github else _from_discord)(store, arguments)
        embedded = build_index(store, encoder, progress=progress_bar)
        print(
            f"{summary} Embedded {_count(embedded, 'text')}. The index holds {_count(len(store), 'thread')}."
        )
    return 0


def _from_files(store: ThreadStore, files: list[Path], arguments: argparse.Namespace) -> str:
    wanted = ThreadFilter(labels=arguments.label, state=arguments.state, since=arguments.since)
    changes, seen, skipped = Changes(), 0, SkipLog()
    threads = read_threads(files, repo=arguments.repo, skipped=skipped.add)
    with progress_bar("Storing threads", None) as advance:
        while batch := list(islice(threads, _BATCH)):
            changes += store.upsert(filter(wanted.admits, batch))
            seen += len(batch)
            advance(len(batch))
    skipped.report(threads_found=seen)
    counts = {"filtered out": seen - changes.changed - changes.unchanged, "skipped as bad": skipped.total}
    extra = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    return f"{changes.added:,} new, {changes.updated:,} changed, {changes.unchanged:,} unchanged{extra}."


def _from_github(store: ThreadStore, arguments: argparse.Namespace) -> str:
    from fixbook.github.api.fetch import fetch_threads

    fetched = fetch_threads(
        arguments.github,
        store,
        arguments.settings,
        labels=arguments.label,
        state=arguments.state,
        since=arguments.since,
        progress=progress_bar,
    )
    return f"Fetched {_count(fetched, 'thread')}."


def _from_discord(store: ThreadStore, arguments: argparse.Namespace) -> str:
    from fixbook.discord.history import fetch_forum

    wanted = ThreadFilter(labels=arguments.label, state=arguments.state, since=arguments.since)
    done = fetch_forum(arguments.discord, store, arguments.settings, wanted=wanted, progress=progress_bar)
    if done.is_closed:
        print(
            "This forum is hidden from @everyone, yet its posts' titles now show in anybody's answers. "
            f"To take them out: fixbook import --remove {done.source}",
            file=sys.stderr,
        )
    gone = f", and removed {done.removed:,} that were deleted or forgotten" if done.removed else ""
    return f"Fetched {_count(done.fetched, 'post')}{gone}."


def _list(settings: Settings) -> int:
    sources = _sources(settings)
    for repo, count in sources.items():
        print(f"{repo}  {_count(count, 'thread')}")
    if not sources:
        print("No threads are imported.", file=sys.stderr)
    return 0


def _remove(settings: Settings, name: str) -> int:
    thread = re.fullmatch(r"(.+)#(\d{1,18})", name)
    removed = 0
    if store_path(settings.home).exists():
        with ThreadStore(settings.home) as store:
            removed = store.remove(thread[1], int(thread[2])) if thread else store.remove(name)
            # Even if nothing went: an earlier removal may have been killed before this step.
            build_index(store, _encoder(settings), progress=progress_bar)
    if not removed:
        raise BadInput(f"{name} is not imported; `fixbook import --list` shows the sources")
    print(f"Removed {_count(removed, 'thread')}.")
    return 0


def _sources(settings: Settings) -> dict[str, int]:
    if not store_path(settings.home).exists():
        return {}
    with ThreadStore(settings.home) as store:
        return store.sources()


def _encoder(settings: Settings) -> Encoder | None:
    try:
        return load_encoder(settings.model)
    except ModelUnavailable as problem:
        print(f"Threads will be found by their words alone: {problem}.", file=sys.stderr)
        return None


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _repository(text: str) -> str:
    found = re.fullmatch(r"(?:https?://[^/]+/)?([\w-]+/(?!\.+$)[\w.-]+?)(?:\.git|/issues|/)?", text, re.ASCII)
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not OWNER/REPO")
    return found[1]


def _forum(text: str) -> int:
    found = re.fullmatch(r"(?:https://[\w.]+/channels/\d+/|discord/)?([1-9]\d{0,18})/?", text, re.ASCII)
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a forum's id or link: right-click it, Copy Link")
    return int(found[1])


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2025-01-31") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
