"""One look at a thread, and the writes to it. Doing any of them twice changes nothing."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from fixbook.github.dialogue import Dialogue, dialogue_in
from fixbook.github.events import Ignored
from fixbook.github.ledger import Entry, Ledger
from fixbook.github.marker import digest_of, marked, marker_of, with_aside
from fixbook.github.markup import WITHDRAWAL
from fixbook.github.people import Maintainers, own_comments
from fixbook.github.posts import Place, Post, Topic
from fixbook.github.saying import Saying
from fixbook.github.venues import Venue
from fixbook.hosting.github.problems import Refused

_log = logging.getLogger(__name__)
Gate = Callable[[], Awaitable[None]]  # Raises if the write must not happen now.


@dataclass
class ThreadVisit:
    place: Place
    venue: Venue
    topic: Topic
    maintainers: Maintainers
    ledger: Ledger
    entry: Entry
    own: list[Post]  # fixbook's first reply, and its twins.
    before_write: Gate
    command: str | None = None
    login: str | None = None  # fixbook's, once a comment has shown it.

    @property
    def dialogue(self) -> Dialogue:
        return dialogue_in(self.topic, self.own[0] if self.own else None)

    async def publish(self, saying: Saying, *, edited: str | None = None) -> str:
        """Post the first reply, or bring it up to date."""
        await self.delete(self.own[1:])
        if not self.entry.comment:
            return await self._add(saying, edited)
        marker = marker_of(self.own[0].body) if self.own else None
        if marker and marker.digest == digest_of(saying.text):
            return "comment unchanged"
        await self.before_write()
        try:
            body = marked(saying, attempt=self.entry.attempt or "0", edited=edited)
            await self.venue.update(self.entry.comment, body)
        except Refused as refusal:
            if refusal.status != 404:
                raise
            if self.command in (None, self.entry.command):
                raise Ignored("somebody deleted the reply") from None
            return await self._add(saying, edited)
        await self.label(saying.label, on=True)
        return "comment withdrawn" if saying.text == WITHDRAWAL else "comment updated"

    async def respond(self, saying: Saying, *, edited: str | None = None) -> str:
        """Post the reply to a turn, unless it is there. Gives its id."""
        turn = saying.turn or ""
        if not (posts := self.dialogue.replies.get(turn, [])):
            await self.label(saying.label, on=True)
            await self.before_write()
            body = marked(saying, attempt="0", edited=edited)
            posts = [await self.venue.add(self.topic, body, under=saying.under)]
            with suppress(Refused):
                posts = dialogue_in(await self._read_again(), self.own[0]).replies.get(turn, posts)
        await self.remember(turns=list(dict.fromkeys([*self.entry.turns, turn])))
        await self.delete(posts[1:])
        return posts[0].id

    async def add_aside(self, post: Post, aside: str) -> None:
        """An edit, so that nobody is notified."""
        if (body := with_aside(post.body, aside)) != post.body:
            await self.before_write()
            await self.venue.update(post.id, body)

    async def label(self, name: str, *, on: bool) -> None:
        if name and on != (name.casefold() in map(str.casefold, self.topic.labels)):
            await self.before_write()
            try:
                await self.venue.label(self.topic, name, on=on)
            except Refused as refusal:
                _log.warning("%s: the label %r was not changed: %s", self.place, name, refusal)

    async def delete(self, twins: list[Post]) -> None:
        for twin in twins:
            await self.before_write()
            with suppress(Refused):
                await self.venue.delete(twin.id)

    async def remember(self, **changes: object) -> None:
        self.entry = self.entry.model_copy(update=changes)
        await asyncio.to_thread(self.ledger.put, self.place, self.entry)

    async def _add(self, saying: Saying, edited: str | None) -> str:
        is_retry = self.entry.attempt and not self.entry.comment
        attempt = str(self.entry.attempt) if is_retry else secrets.token_hex(8)
        await self.remember(attempt=attempt, comment=None)
        # The label goes first: once the comment is there, a retry has nothing left to do.
        await self.label(saying.label, on=True)
        await self.before_write()
        post = await self.venue.add(self.topic, marked(saying, attempt=attempt, edited=edited))
        await self.remember(comment=post.id)
        if post.author:
            self.login = post.author
            with suppress(Refused):
                await self._merge_twins(post.author, saying, edited)
        return "comment posted"

    async def _merge_twins(self, login: str, saying: Saying, edited: str | None) -> None:
        """GitHub can list a comment late, and two workflow runs can race. Everybody keeps the earliest."""
        self.own = own_comments(await self._read_again(), login=login, comment=None, attempt=None)
        if len(self.own) > 1:
            await self.remember(comment=self.own[0].id)
            await self.publish(saying, edited=edited)

    async def _read_again(self) -> Topic:
        return await self.venue.read(self.topic.model_copy(update={"comments": []}))
