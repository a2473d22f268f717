"""Conversations between turns, for every front end. Each method blocks."""

import secrets
import time
from collections.abc import Callable

from pydantic import ValidationError

from fixbook.conversation.core import Conversation
from fixbook.hosting.database import Database
from fixbook_kb.problems import BadInput

_STEPS = [
    [
        # A deleted conversation keeps its row, without data, so that nothing slow can add it again.
        """CREATE TABLE conversations (
            id TEXT PRIMARY KEY, data TEXT, revision INTEGER NOT NULL, expires BIGINT NOT NULL)""",
        "CREATE INDEX conversations_by_time ON conversations (expires)",
    ]
]
_DELETED_SECONDS = 86400


class ConversationGone(BadInput):
    def __init__(self) -> None:
        super().__init__("This conversation has expired or was deleted. Please ask again.")


def new_id() -> str:
    """One that nobody can guess."""
    return secrets.token_hex(16)


class ConversationStore:
    def __init__(self, database: Database) -> None:
        database.migrate("conversations", _STEPS)
        self._database = database

    def add(self, id: str, conversation: Conversation, *, seconds: float) -> bool:
        """Keep it for this long, which no turn prolongs. False if the id is taken, or was deleted."""
        with self._database.transaction() as transaction:
            added = transaction.execute(
                "INSERT INTO conversations VALUES (?, ?, 0, ?) ON CONFLICT DO NOTHING",
                [id, conversation.model_dump_json(), int(time.time() + seconds)],
            )
            return added.rowcount > 0

    def get(self, id: str) -> Conversation:
        return self._read(id)[0]

    def change(
        self, id: str, change: Callable[[Conversation], Conversation]
    ) -> tuple[Conversation, Conversation]:
        """The conversation before and after. If another turn is saved meanwhile, `change` runs again."""
        while True:
            before, revision = self._read(id)
            after = change(before)
            with self._database.transaction() as transaction:
                saved = transaction.execute(
                    "UPDATE conversations SET data = ?, revision = ? WHERE id = ? AND revision = ?",
                    [after.model_dump_json(), revision + 1, id, revision],
                )
                if saved.rowcount:
                    return before, after

    def delete(self, *ids: str) -> None:
        with self._database.transaction() as transaction:
            for id in ids:
                transaction.execute(
                    """INSERT INTO conversations VALUES (?, NULL, -1, ?) ON CONFLICT (id)
                    DO UPDATE SET data = NULL, revision = -1, expires = excluded.expires""",
                    [id, int(time.time()) + _DELETED_SECONDS],
                )

    def expire(self) -> None:
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM conversations WHERE expires <= ?", [int(time.time())])

    def _read(self, id: str) -> tuple[Conversation, int]:
        with self._database.transaction() as transaction:
            row = transaction.execute(
                "SELECT data, revision FROM conversations WHERE id = ? AND expires > ? AND data IS NOT NULL",
                [id, int(time.time())],
            ).fetchone()
        if not row:
            raise ConversationGone
        try:
            return Conversation.model_validate_json(row[0]), row[1]
        except ValidationError:
            raise BadInput("This conversation was kept by a newer fixbook. Please ask again.") from None
