"""A page's conversation and the report that began it, kept for a while under an id that nobody can guess."""

import time
from typing import Literal

from pydantic import ValidationError

from fixbook.answer.evidence import Evidence
from fixbook.answer.outline.model import Press
from fixbook.conversation.core import Conversation
from fixbook.conversation.store import ConversationGone
from fixbook.conversation.turn import Turn
from fixbook.service import Service
from fixbook.web.problems import NotFound
from fixbook.web.shown_lines import ShownLine
from fixbook_kb.record import Record

_STEPS = [
    [
        "CREATE TABLE web_answers (id TEXT PRIMARY KEY, created BIGINT NOT NULL, data TEXT NOT NULL)",
        "CREATE INDEX web_answers_by_time ON web_answers (created)",
    ]
]


class SavedAnswer(Record):
    """It is never changed: the turns go to the conversation of the same id."""

    format: Literal[1] = 1
    evidence: Evidence
    lines: list[ShownLine] = []
    votes: dict[str, bool] = {}  # By fix id. Only pages from before there were conversations have any.


class SavedAnswers:
    """Each method blocks."""

    def __init__(self, service: Service) -> None:
        service.database.migrate("web", _STEPS)
        self._database = service.database
        self._conversations = service.conversations
        self._book = service.book
        self.hours = service.settings.server.keep_answers_hours

    def add(self, id: str, saved: SavedAnswer) -> bool:
        """False if the id is taken."""
        with self._database.transaction() as transaction:
            added = transaction.execute(
                "INSERT INTO web_answers VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                [id, int(time.time()), saved.model_dump_json()],
            )
            return added.rowcount > 0

    def open(self, id: str, begun: Conversation | None = None) -> tuple[SavedAnswer, Conversation]:
        """A page that has no conversation yet gets `begun`, or else one that is begun now."""
        with self._database.transaction() as transaction:
            row = transaction.execute(
                "SELECT data, created FROM web_answers WHERE id = ? AND created >= ?", [id, self._oldest()]
            ).fetchone()
        try:
            saved = SavedAnswer.model_validate_json(row[0] if row else "")
            return saved, self._conversation(id, saved, begun, seconds=row[1] - self._oldest())
        except (ValidationError, ConversationGone):  # Also one that another version of fixbook wrote.
            raise NotFound(f"This answer is gone: answers are kept for {self.hours} hours.") from None

    def _conversation(
        self, id: str, saved: SavedAnswer, begun: Conversation | None, *, seconds: int
    ) -> Conversation:
        try:
            return self._conversations.get(id)
        except ConversationGone:
            begun = begun or Conversation.begin(self._book, saved.evidence)
        # A cure closes the conversation, so it comes last.
        for fix, worked in sorted(saved.votes.items(), key=lambda vote: vote[1]):
            if turn := self.vote_as_turn(begun, fix, worked=worked):
                begun = begun.take(self._book, turn)
        return begun if self._conversations.add(id, begun, seconds=seconds) else self._conversations.get(id)

    def vote_as_turn(self, conversation: Conversation, fix: str, *, worked: bool) -> Turn | None:
        fixes = (each for match in conversation.answer(self._book).matches for each in match.to_try)
        step = next((each.step for each in fixes if each.id == fix), None)
        press: Press = "worked" if worked else "failed"
        return Turn(button=press, step=step) if step else None

    def delete(self, id: str) -> None:
        with self._database.transaction() as transaction:
            deleted = transaction.execute("DELETE FROM web_answers WHERE id = ?", [id]).rowcount
        if deleted:  # Else it may be another front end's.
            self._conversations.delete(id)

    def expire(self) -> None:
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM web_answers WHERE created < ?", [self._oldest()])

    def _oldest(self) -> int:
        return int(time.time()) - self.hours * 3600
