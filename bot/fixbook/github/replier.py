"""Bringing one issue or discussion up to date. Doing it twice changes nothing, so a retry is always safe."""

import asyncio
from dataclasses import dataclass, replace

import aiohttp

from fixbook.answer.model import Answer
from fixbook.answer.outline.steps import BY_A_MODEL
from fixbook.curation.approvals import HeldReply
from fixbook.github.attachments import Attachments
from fixbook.github.events import Ignored, Job
from fixbook.github.holding import FRONT_END, HeldComment
from fixbook.github.ledger import Entry, Ledger
from fixbook.github.marker import marker_of
from fixbook.github.markup import WITHDRAWAL
from fixbook.github.outbox import Outbox
from fixbook.github.people import Maintainers, own_comments, own_login
from fixbook.github.posts import Place, Topic
from fixbook.github.reports import AnsweredPost, read_topic_report
from fixbook.github.rules import RULES_FILE, Rules, fetch_rules
from fixbook.github.saying import Saying
from fixbook.github.speaker import Speaker
from fixbook.github.turns import Turns
from fixbook.github.venues import conversation_at
from fixbook.github.visit import Gate, ThreadVisit
from fixbook.github.votes import Votes
from fixbook.hosting.github.auth import Clients
from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Refused, Unavailable
from fixbook.service import Service

_ATTACHMENT_RETRIES = 3
_DELIVERY_SECONDS = 120.0


async def _no_gate() -> None:
    pass


def _was_just_asked(visit: ThreadVisit) -> bool:
    """A workflow run remembers no command, so it must also be the latest that anybody wrote."""
    latest = [post.id for post in visit.topic.comments if not marker_of(post.body)][-1:]
    return visit.command not in (None, visit.entry.command) and latest == [visit.command]


@dataclass(frozen=True)
class Handled:
    summary: str  # Free of users' text, so it may be logged.
    answer: Answer | None = None
    text: str | None = None


class Replier:
    def __init__(self, service: Service, session: aiohttp.ClientSession, *, is_server: bool) -> None:
        """Only a server has votes and a desk."""
        settings = service.settings.github
        self._service = service
        self._clients = Clients(session, settings)
        self._attachments = Attachments(session, settings.attachment_hosts)
        self._logins: dict[Client, str] = {}
        self.ledger = Ledger(service.database)
        self.votes = Votes(service, self._clients) if is_server else None

    async def reply(
        self, job: Job, *, failures: int, before_write: Gate = _no_gate, rules: Rules | None = None
    ) -> Handled:
        """`failures` counts the earlier attempts.

        Raises `Ignored`, `TryLater`, `Refused`, or `BadInput` for the repository's own rules.
        """
        place, book = job.place, self._service.book
        client = await self._clients.for_repository(place.repo, place.installation)
        rules = rules or await fetch_rules(client, place.repo)
        visit = await self._visit(place, job.topic, client, rules, before_write)
        outbox = Outbox(self._service, self.votes, visit, rules)
        await self._check(outbox, job)
        dialogue, is_new = visit.dialogue, visit.entry == Entry()
        is_one_report = bool(visit.command) or not rules.turns
        reading = await read_topic_report(
            self._service,
            self._attachments,
            visit.topic,
            rules,
            repo=place.repo,
            number=place.number,
            follow_ups=dialogue.follow_ups + (dialogue.later if is_one_report else []),
        )
        may_retry = failures < _ATTACHMENT_RETRIES
        if reading.answer.verdict != "match" and not reading.is_whole and may_retry:
            raise Unavailable("an attachment could not be downloaded")
        await visit.remember(seen=visit.topic.updated_at)
        if is_new:
            await self._service.record(reading.answer, front_end=FRONT_END, scope=place.repo)
        choices = rules.choices(await asyncio.to_thread(self._service.choices.all), book)
        speaker = Speaker(book, rules, choices, place.repo, reading.told, votes=bool(self.votes))
        responses = [] if is_one_report else dialogue.responses
        handled = await self._open(outbox, speaker, reading, responses[0].step if responses else None)
        if visit.login:
            self._logins[client] = visit.login
        if not responses or not speaker.offers(reading.conversation, responses[0].step):
            return handled
        turns = Turns(self._service, self._attachments, speaker, outbox)
        summary, text = await turns.go_on(reading.conversation, dialogue, may_retry=may_retry)
        return Handled(f"{handled.summary}; {summary}", reading.answer, text)

    async def deliver_approved(self, *, before_write: Gate) -> str | None:
        """Post one reply that a maintainer has approved, and say what became of it. None if none is due."""
        approvals = self._service.approvals
        held = await asyncio.to_thread(approvals.claim, FRONT_END, seconds=_DELIVERY_SECONDS)
        if not held or not held.reply:
            return None
        comment, failure = HeldComment.model_validate(held.reply.delivery), None
        try:
            await self._deliver(held, comment, before_write)
        except (Ignored, Refused) as reason:
            failure = str(reason)
        await asyncio.to_thread(approvals.finish, held.id, failure=failure)
        return f"{comment.place}: approved comment {f'not posted: {failure}' if failure else 'posted'}"

    async def _deliver(self, held: HeldReply, comment: HeldComment, before_write: Gate) -> None:
        place, saying = comment.place, comment.saying
        client = await self._clients.for_repository(place.repo, place.installation)
        rules = await fetch_rules(client, place.repo)
        visit = await self._visit(place, comment.topic, client, rules, before_write)
        outbox = Outbox(self._service, self.votes, visit, rules)
        if visit.topic.is_closed or outbox.is_dry:
            raise Ignored("it is closed" if visit.topic.is_closed else "this is a dry run")
        if saying.turn and (not visit.own or await visit.maintainers.have_replied()):
            raise Ignored("a maintainer has joined" if visit.own else "somebody deleted the first reply")
        if not saying.turn and visit.entry.comment and held.attempts == 1:
            raise Ignored("fixbook has replied there meanwhile")
        if saying.step_text not in held.text:
            saying = saying.model_copy(update={"step": None, "fix": None})
            await visit.remember(is_rewritten=True)
        await outbox.post(saying, edited=held.edited)

    async def _visit(
        self, place: Place, seen: Topic, client: Client, rules: Rules, gate: Gate
    ) -> ThreadVisit:
        if not rules.enabled or (place.kind == "discussion" and not rules.discussions):
            raise Ignored(f"{RULES_FILE} switches replies off")
        entry = await asyncio.to_thread(self.ledger.get, place) or Entry()
        venue = conversation_at(client, place)
        topic = await venue.read(seen)
        if topic.is_locked:
            raise Ignored("it is locked")
        login = await self._login(client) if any(marker_of(post.body) for post in topic.comments) else None
        own = own_comments(topic, login=login, comment=entry.comment, attempt=entry.attempt)
        if own:
            entry = entry.model_copy(update={"comment": own[0].id})
        return ThreadVisit(
            place, venue, topic, Maintainers(client, place.repo, topic), self.ledger, entry, own, gate
        )

    async def _check(self, outbox: Outbox, job: Job) -> None:
        visit, rules = outbox.visit, outbox.rules
        topic, entry = visit.topic, visit.entry
        if entry.seen and topic.updated_at and topic.updated_at < entry.seen:
            raise Ignored("a later change has been answered")
        visit.command = await visit.maintainers.last_command()
        if job.only_commands and not visit.command:
            raise Ignored("only a maintainer can ask with /fixbook")
        if not visit.command and not entry.comment:
            reason = rules.passes_over(topic) or (topic.is_closed and "it is closed")
            if reason := reason or (await visit.maintainers.have_replied() and "a maintainer has replied"):
                await outbox.lapse(reason)
                raise Ignored(reason)

    async def _login(self, client: Client) -> str | None:
        if client not in self._logins and (login := await own_login(client)):
            self._logins[client] = login
        return self._logins.get(client)

    async def _open(
        self, outbox: Outbox, speaker: Speaker, reading: AnsweredPost, step: str | None
    ) -> Handled:
        """The first reply. `step` is the one in it that the reporter has responded to."""
        visit, rules, handled = outbox.visit, outbox.rules, Handled("", reading.answer)
        conversation = reading.conversation
        if _was_just_asked(visit):
            conversation = await self._service.generate(conversation)
        elif visit.own and BY_A_MODEL in visit.own[0].body and reading.answer.verdict != "match":
            return replace(handled, summary="comment kept: only /fixbook asks the language model again")
        saying, silence = await asyncio.to_thread(
            speaker.opening, conversation, asked=bool(visit.command), step=step
        )
        if not saying and not visit.entry.comment:
            await outbox.lapse(silence)
            return replace(handled, summary=f"no comment: {silence}")
        if visit.own and reading.answer.verdict != "match" and not reading.is_whole:
            return replace(handled, summary="comment kept: part of the report could not be read just now")
        if visit.own and silence and speaker.still_stands(visit.own[0].body, reading.answer):
            return replace(handled, summary=f"comment kept, though {silence}")
        if visit.entry.comment and rules.approval and not visit.command:
            return replace(handled, summary="comment kept as it was approved")
        handled = replace(handled, text=saying.text if saying else None)
        if not saying and outbox.is_dry:
            return replace(handled, summary="dry run: would withdraw")
        if visit.own and not visit.command and not (saying and saying.triage == "log"):
            await outbox.take_label_back(visit.own[0])
        return replace(handled, summary=await outbox.say(saying or Saying(text=WITHDRAWAL)))
