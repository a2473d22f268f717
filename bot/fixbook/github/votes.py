"""Thumbs on a reply are votes on its step. GitHub sends no event for them, so they are polled."""

import asyncio
import json
import time
from typing import Literal

from fixbook.curation.activity import DAY
from fixbook.github.posts import Place
from fixbook.github.saying import Saying
from fixbook.github.venues import conversation_at
from fixbook.hosting.github.auth import Clients
from fixbook.hosting.github.problems import Refused
from fixbook.service import Service
from fixbook_kb.record import Record

_POLL_DAYS = 30


class _Poll(Record):
    format: Literal[1] = 1
    place: Place
    comment: str
    case: str | None
    fix: str | None
    is_turn: bool = False

    @property
    def key(self) -> str:
        return f"{self.place.key} {self.comment}" if self.is_turn else self.place.key


class Votes:
    def __init__(self, service: Service, clients: Clients) -> None:
        self._database = service.database
        self._activity = service.activity
        self._seconds = service.settings.github.vote_poll_seconds
        self._clients = clients

    def watch(self, place: Place, comment: str, saying: Saying) -> None:
        """New thumbs on this comment are now about this step. Those already counted stay as they are."""
        if saying.turn and not saying.fix:
            return
        poll = _Poll(
            place=place, comment=comment, case=saying.case, fix=saying.fix, is_turn=bool(saying.turn)
        )
        now = time.time()
        with self._database.transaction() as transaction:
            transaction.execute(
                """INSERT INTO github_polls VALUES (?, ?, '{}', ?, ?)
                ON CONFLICT (place) DO UPDATE SET poll = excluded.poll""",
                [poll.key, poll.model_dump_json(), int(now), now + self._seconds],
            )

    async def poll(self) -> None:
        """Read the thumbs of every comment that is due."""
        while due := await asyncio.to_thread(self._claim):
            poll, known = due
            try:
                client = await self._clients.for_repository(poll.place.repo, poll.place.installation)
                thumbs = await conversation_at(client, poll.place).thumbs(poll.comment)
            except Refused:
                await asyncio.to_thread(self._forget, poll)
            else:
                await asyncio.to_thread(self._count, poll, known, thumbs)

    def _claim(self) -> tuple[_Poll, dict[str, bool]] | None:
        now = time.time()
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM github_polls WHERE started < ?", [now - _POLL_DAYS * DAY])
            row = transaction.execute(
                f"""SELECT place, poll, thumbs, started FROM github_polls
                WHERE due <= ? ORDER BY due LIMIT 1 {self._database.skip_locked}""",
                [now],
            ).fetchone()
            if not row:
                return None
            key, poll, thumbs, started = row
            due = now + max(self._seconds, (now - started) / 4)
            transaction.execute("UPDATE github_polls SET due = ? WHERE place = ?", [due, key])
        return _Poll.model_validate_json(poll), json.loads(thumbs)

    def _count(self, poll: _Poll, known: dict[str, bool], thumbs: dict[str, bool]) -> None:
        answer = f"github:{poll.key}"
        for user in known.keys() - thumbs.keys():
            self._activity.withdraw_vote(answer=answer, person=f"github:{user}")
        for user, worked in thumbs.items() - known.items():
            if poll.fix:
                self._activity.vote(
                    answer=answer, person=f"github:{user}", case=poll.case or "", fix=poll.fix, worked=worked
                )
        with self._database.transaction() as transaction:
            transaction.execute(
                "UPDATE github_polls SET thumbs = ? WHERE place = ?", [json.dumps(thumbs), poll.key]
            )

    def _forget(self, poll: _Poll) -> None:
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM github_polls WHERE place = ?", [poll.key])
