"""What fixbook would have said when past issues were opened. Nothing is posted."""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from fixbook.answer.model import Answer
from fixbook.github.attachments import Attachments
from fixbook.github.posts import REPOSITORY, Post, Topic
from fixbook.github.reports import read_topic_report
from fixbook.github.rules import Rules
from fixbook.github.saying import Saying
from fixbook.github.speaker import Speaker
from fixbook.hosting.github.auth import Clients
from fixbook.hosting.github.network import open_session
from fixbook.hosting.github.records import as_thread, report_skipped
from fixbook.service import Service
from fixbook.settings import Settings
from fixbook_index.threads.layout import store_path
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.files import read_threads
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.readers import is_pull_request
from fixbook_kb.threads.safety import safe_title

_PROGRESS_EVERY = 200


@dataclass(frozen=True)
class Trial:
    thread: Thread
    answer: Answer
    saying: Saying | None
    silence: str  # Why no step would have been given.

    @property
    def comment(self) -> str | None:
        return self.saying.text if self.saying else None

    @property
    def title(self) -> str:
        return safe_title(redact(self.thread.title))

    def to_json(self) -> str:
        place = self.thread.model_dump(include={"repo", "number", "url"})
        said = {
            "comment": self.comment,
            "triage": self.saying and self.saying.triage,
            "label": (self.saying and self.saying.label) or None,
            "silence": self.silence or None,
        }
        return json.dumps({**place, "title": self.title, **said, "answer": self.answer.to_dict()})


async def backtest(
    settings: Settings,
    source: str | None,
    *,
    imported: bool,
    rules: Rules,
    limit: int | None,
    with_attachments: bool,
    show: Callable[[Trial], None],
) -> str:
    """Show each trial as it is made, and give the totals."""
    verdicts, comments = Counter[str](), Counter[str | None]()
    async with open_session() as session:
        threads = await _threads(session, settings, source, imported=imported, limit=limit)
        attachments = Attachments(session, settings.github.attachment_hosts if with_attachments else [])
        service = await Service.open(settings)
        try:
            for notice in service.book.notices:
                print(notice, file=sys.stderr)
            choices = rules.choices(service.choices.all(), service.book)
            for done, thread in enumerate(threads, 1):
                trial = await _try(service, attachments, thread, rules, choices)
                verdicts[trial.answer.verdict] += 1
                comments.update([trial.saying.triage] if trial.saying else [])
                show(trial)
                if done % _PROGRESS_EVERY == 0:
                    print(f"Read {done:,} of {len(threads):,} threads...", file=sys.stderr, flush=True)
        finally:
            service.close()
    counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in ("match", "possible", "none"))
    total = comments.total()
    share = f"{total:,} of {len(threads):,} threads ({total / len(threads):.1%})"
    triage = f" Of those, {comments['addon']:,} point to an add-on and {comments['log']:,} ask for the log."
    return f"fixbook would have commented on {share}: {counts}." + triage * (total > comments[None])


async def _try(
    service: Service, attachments: Attachments, thread: Thread, rules: Rules, choices: Mapping[str, bool]
) -> Trial:
    opening = Post(author=thread.author, is_bot=str(thread.author).endswith("[bot]"), body=thread.body)
    topic = Topic(
        title=thread.title, opening=opening, labels=list(thread.labels), created_at=thread.created_at
    )
    reading = await read_topic_report(
        service, attachments, topic, rules, repo=thread.repo, number=thread.number
    )
    is_off = thread.kind == "discussion" and not rules.discussions
    if reason := rules.passes_over(topic) or (is_off and "discussions are switched off"):
        return Trial(thread, reading.answer, None, reason)
    speaker = Speaker(service.book, rules, choices, thread.repo, reading.told)
    return Trial(thread, reading.answer, *speaker.opening(reading.conversation))


async def _threads(
    session: aiohttp.ClientSession,
    settings: Settings,
    source: str | None,
    *,
    imported: bool,
    limit: int | None,
) -> list[Thread]:
    """The newest first."""
    if imported or source is None:
        threads = _from_import(settings, source)
    elif Path(source).exists():
        threads = _openings(read_threads([Path(source)], skipped=report_skipped))
    elif re.fullmatch(REPOSITORY, source) and not re.search(r"\.(jsonl?|ndjson|gz|txt|md)$", source):
        threads = await _from_api(session, settings, source, limit)
    else:
        raise BadInput(f"{source} is neither a file nor OWNER/REPO")
    if not threads:
        raise BadInput("no thread was found; name an export or OWNER/REPO, or run `fixbook import` first")
    threads.sort(key=lambda each: (each.created_at.timestamp() if each.created_at else 0, each.number))
    return threads[::-1][:limit]


def _openings(threads: Iterable[Thread]) -> list[Thread]:
    return [thread.model_copy(update={"comments": ()}) for thread in threads]


def _from_import(settings: Settings, repo: str | None) -> list[Thread]:
    if not store_path(settings.home).exists():
        return []
    with ThreadStore(settings.home) as store:
        return _openings(each for each in store if not repo or each.repo.casefold() == repo.casefold())


async def _from_api(
    session: aiohttp.ClientSession, settings: Settings, repo: str, limit: int | None
) -> list[Thread]:
    print(f"Listing the issues of {repo}...", file=sys.stderr, flush=True)
    client = await Clients(session, settings.github, patient=True).for_repository(repo)
    threads = []
    async for record in client.records(f"/repos/{repo}/issues", state="all"):
        if not is_pull_request(record) and (thread := as_thread(record, repo)):
            threads.append(thread)
            if len(threads) == limit:
                break
    return threads
