"""Where a comment goes: to the thread, to the desk, or in a dry run nowhere."""

import asyncio
from dataclasses import dataclass

from fixbook.github.holding import FRONT_END, held_place, proposal
from fixbook.github.marker import marker_of
from fixbook.github.posts import Post
from fixbook.github.rules import Rules
from fixbook.github.saying import Saying
from fixbook.github.visit import ThreadVisit
from fixbook.github.votes import Votes
from fixbook.service import Service


@dataclass(frozen=True)
class Outbox:
    service: Service
    votes: Votes | None  # None in a workflow run, which has no desk either.
    visit: ThreadVisit
    rules: Rules

    @property
    def is_dry(self) -> bool:
        return self.rules.dry_run or self.service.settings.github.dry_run

    async def say(self, saying: Saying) -> str:
        """Gives what became of it."""
        visit = self.visit
        if self.is_dry:
            return f"dry run: would comment ({', '.join(saying.cases) or 'no case'})"
        if not self.rules.approval or visit.command:
            return await self.post(saying)
        if not self.votes:
            return "comment not posted: it needs approval, which a maintainer gives with /fixbook"
        reply = proposal(visit.place, visit.topic, saying, api_url=self.service.settings.github.api_url)
        held = await asyncio.to_thread(self.service.approvals.hold, reply)
        return f"comment held for approval as {held.id}: {held.state}"

    async def post(self, saying: Saying, *, edited: str | None = None) -> str:
        visit = self.visit
        comment: str | None
        if saying.turn:
            summary, comment = "reply posted", await visit.respond(saying, edited=edited)
        else:
            summary, comment = await visit.publish(saying, edited=edited), visit.entry.comment
            await visit.remember(command=visit.command)
            await self.lapse("fixbook has replied there meanwhile")
        if self.votes and comment:
            await asyncio.to_thread(self.votes.watch, visit.place, comment, saying)
        return summary

    async def lapse(self, note: str, *, turn: str | None = None) -> None:
        place = held_place(self.visit.place, turn)
        await asyncio.to_thread(self.service.approvals.lapse, FRONT_END, place, note)

    async def take_label_back(self, comment: Post) -> None:
        """If this comment asked for the log, the label that went with it has served."""
        marker = marker_of(comment.body)
        if marker and marker.triage == "log" and not self.is_dry:
            await self.visit.label(self.rules.label_for("log"), on=False)
