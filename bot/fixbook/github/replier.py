"""Bringing one issue or discussion up to date. Doing it twice changes nothing, so a retry is always safe."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

import aiohttp

from fixbook.answer.model import Answer
from fixbook.github.api.auth import Clients
from fixbook.github.api.client import Client
from fixbook.github.api.problems import Refused, Unavailable
from fixbook.github.attachments import Attachments
from fixbook.github.events import Ignored, Job
from fixbook.github.ledger import Entry, Ledger
from fixbook.github.marker import digest_of, marked, marker_of
from fixbook.github.people import Maintainers, own_comments, own_login
from fixbook.github.posts import Place, Post, Topic
from fixbook.github.reports import read_topic_report
from fixbook.github.rules import RULES_FILE, Rules, fetch_rules
from fixbook.github.venues import Venue, conversation_at
from fixbook.github.votes import Votes
from fixbook.github.wording import comment_for, withdrawal
from fixbook.service import Service

Gate = Callable[[], Awaitable[None]]  # Raises if the write must not happen now.
_ATTACHMENT_RETRIES = 3


async def _no_gate() -> None:
    pass


@dataclass(frozen=True)
class Handled:
    summary: str  # Free of users' text, so it may be logged.
    answer: Answer | None = None
    text: str | None = None


@dataclass
class _Visit:
    place: Place
    client: Client
    conversation: Venue
    topic: Topic
    entry: Entry
    own: list[Post]
    command: str | None
    before_write: Gate


class Replier:
    def __init__(self, service: Service, session: aiohttp.ClientSession, *, with_votes: bool) -> None:
        settings = service.settings.github
        self._service = service
        self._clients = Clients(session, settings)
        self._attachments = Attachments(session, settings.attachment_hosts)
        self._logins: dict[Client, str] = {}
        self.ledger = Ledger(service.database)
        self.votes = Votes(service, self._clients) if with_votes else None

    async def reply(
        self, job: Job, *, failures: int, before_write: Gate = _no_gate, rules: Rules | None = None
    ) -> Handled:
        """`failures` counts the earlier attempts.

        Raises `Ignored`, `TryLater`, `Refused`, or `BadInput` for the repository's own rules.
        """
        place = job.place
        client = await self._clients.for_repository(place.repo, place.installation)
        rules = rules or await fetch_rules(client, place.repo)
        if not rules.enabled or (place.kind == "discussion" and not rules.discussions):
            raise Ignored(f"{RULES_FILE} switches replies off")
        known = await asyncio.to_thread(self.ledger.get, place)
        visit = await self._visit(job, client, known or Entry(), rules, before_write)

        reading = await read_topic_report(
            self._service, self._attachments, visit.topic, rules, name=str(place)
        )
        answer = reading.answer
        if answer.verdict != "match" and not reading.is_whole and failures < _ATTACHMENT_RETRIES:
            raise Unavailable("an attachment could not be downloaded")
        await self._remember(visit, seen=visit.topic.updated_at)
        if not known:
            await self._service.record(answer, front_end="github", scope=place.repo)
        text = comment_for(answer, rules, asked=bool(visit.command), votes=bool(self.votes))
        if text is None and not visit.entry.comment:
            return Handled(f"no comment: the verdict is `{answer.verdict}`", answer)
        if visit.own and answer.verdict != "match" and not reading.is_whole:
            return Handled("comment kept: part of the report could not be read just now", answer)
        if rules.dry_run or self._service.settings.github.dry_run:
            cases = ", ".join(match.id for match in answer.matches) or "no case"
            return Handled(f"dry run: would {f'comment ({cases})' if text else 'withdraw'}", answer, text)

        summary = await self._publish(visit, text or withdrawal(answer), is_withdrawal=text is None)
        await self._remember(visit, command=visit.command)
        if self.votes and visit.entry.comment:
            shows_case = text and (answer.verdict == "match" or rules.possible or visit.command)
            await asyncio.to_thread(
                self.votes.watch, place, visit.entry.comment, answer if shows_case else None
            )
        return Handled(summary, answer, text)

    async def _visit(
        self, job: Job, client: Client, entry: Entry, rules: Rules, before_write: Gate
    ) -> _Visit:
        conversation = conversation_at(client, job.place)
        topic = await conversation.read(job.topic)
        if topic.is_locked:
            raise Ignored("it is locked")
        if entry.seen and topic.updated_at and topic.updated_at < entry.seen:
            raise Ignored("a later change has been answered")
        login = await self._login(client) if any(marker_of(post.body) for post in topic.comments) else None
        own = own_comments(topic, login=login, comment=entry.comment, attempt=entry.attempt)
        if own:
            entry = entry.model_copy(update={"comment": own[0].id})
        maintainers = Maintainers(client, job.place.repo, topic)
        command = await maintainers.last_command()
        if job.only_commands and not command:
            raise Ignored("only a maintainer can ask with /fixbook")
        if not command and not entry.comment:
            if reason := rules.passes_over(topic) or (topic.is_closed and "it is closed"):
                raise Ignored(reason)
            if await maintainers.have_replied():
                raise Ignored("a maintainer has replied")
        return _Visit(job.place, client, conversation, topic, entry, own, command, before_write)

    async def _login(self, client: Client) -> str | None:
        if client not in self._logins and (login := await own_login(client)):
            self._logins[client] = login
        return self._logins.get(client)

    async def _publish(self, visit: _Visit, text: str, *, is_withdrawal: bool) -> str:
        for twin in visit.own[1:]:
            await visit.before_write()
            with suppress(Refused):
                await visit.conversation.delete(twin.id)
        if not visit.entry.comment:
            return await self._add(visit, text)
        marker = marker_of(visit.own[0].body) if visit.own else None
        if marker and marker.digest == digest_of(text):
            return "comment unchanged"
        await visit.before_write()
        try:
            await visit.conversation.update(
                visit.entry.comment, marked(text, attempt=visit.entry.attempt or "0")
            )
        except Refused as refusal:
            if refusal.status != 404:
                raise
            if visit.command in (None, visit.entry.command):
                raise Ignored("somebody deleted the reply") from None
            return await self._add(visit, text)
        return "comment withdrawn" if is_withdrawal else "comment updated"

    async def _add(self, visit: _Visit, text: str) -> str:
        is_retry = visit.entry.attempt and not visit.entry.comment
        attempt = str(visit.entry.attempt) if is_retry else secrets.token_hex(8)
        await self._remember(visit, attempt=attempt, comment=None)
        await visit.before_write()
        post = await visit.conversation.add(visit.topic, marked(text, attempt=attempt))
        await self._remember(visit, comment=post.id)
        if post.author:
            self._logins[visit.client] = post.author
            with suppress(Refused):
                await self._merge_twins(visit, post.author, text)
        return "comment posted"

    async def _merge_twins(self, visit: _Visit, login: str, text: str) -> None:
        """GitHub can list a comment late, and two workflow runs can race. Everybody keeps the earliest."""
        topic = await visit.conversation.read(visit.topic.model_copy(update={"comments": []}))
        visit.own = own_comments(topic, login=login, comment=None, attempt=None)
        if len(visit.own) > 1:
            await self._remember(visit, comment=visit.own[0].id)
            await self._publish(visit, text, is_withdrawal=False)

    async def _remember(self, visit: _Visit, **changes: object) -> None:
        visit.entry = visit.entry.model_copy(update=changes)
        await asyncio.to_thread(self.ledger.put, visit.place, visit.entry)
