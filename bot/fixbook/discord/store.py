"""The bot's tables. Every method blocks, except those that read the moderators' choices."""

import time
from typing import Any, Literal

from fixbook.answer.evidence import Evidence
from fixbook.curation.activity import DAY
from fixbook.discord.exchange import Channel, Exchange
from fixbook.hosting.database import Database

_STEPS = [
    [
        """CREATE TABLE discord_conversations (
            id TEXT PRIMARY KEY, asker TEXT NOT NULL, author TEXT NOT NULL, server BIGINT,
            channel BIGINT NOT NULL, private INTEGER NOT NULL, evidence TEXT NOT NULL,
            created DOUBLE PRECISION NOT NULL)""",
        "CREATE INDEX discord_conversations_by_author ON discord_conversations (author, channel)",
        "CREATE INDEX discord_conversations_by_time ON discord_conversations (created)",
        "CREATE TABLE discord_posts (id BIGINT PRIMARY KEY, created DOUBLE PRECISION NOT NULL)",
        """CREATE TABLE discord_choices (
            server BIGINT, kind TEXT, name TEXT, PRIMARY KEY (server, kind, name))""",
    ]
]
_COLUMNS = "id, asker, author, server, channel, private, evidence"

# A server's channels for automatic replies, and the cases that it has turned off.
Choice = Literal["channel", "case-off"]


class Store:
    def __init__(self, database: Database, *, keep_days: int) -> None:
        database.migrate("discord", _STEPS)
        self._database = database
        self._keep_seconds = keep_days * DAY
        self._choices: dict[tuple[int | None, str], list[str]] = {}
        self.upkeep()

    def add(self, conversation: Exchange) -> None:
        place = conversation.place
        self._change(
            f"INSERT INTO discord_conversations ({_COLUMNS}, created) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(conversation.id, conversation.asker, conversation.author, place.server, place.channel),
            *(int(conversation.private), conversation.evidence.model_dump_json(), time.time()),
        )

    def update(self, conversation: Exchange) -> None:
        """One that was deleted meanwhile stays deleted."""
        evidence = conversation.evidence.model_dump_json()
        self._change("UPDATE discord_conversations SET evidence = ? WHERE id = ?", evidence, conversation.id)

    def get(self, conversation_id: str) -> Exchange | None:
        return self._newest("id = ?", conversation_id, seconds=self._keep_seconds)

    def latest(self, author: str, channel: int, *, seconds: float) -> Exchange | None:
        return self._newest("author = ? AND channel = ?", author, channel, seconds=seconds)

    def delete(self, conversation_id: str) -> None:
        self._change("DELETE FROM discord_conversations WHERE id = ?", conversation_id)

    def forget(self, person: str) -> int:
        return self._change("DELETE FROM discord_conversations WHERE asker = ? OR author = ?", person, person)

    def is_answered(self, post: int) -> bool:
        return bool(self._rows("SELECT 1 FROM discord_posts WHERE id = ?", post))

    def claim(self, post: int) -> bool:
        """True for the first caller only."""
        return (
            self._change("INSERT INTO discord_posts VALUES (?, ?) ON CONFLICT DO NOTHING", post, time.time())
            > 0
        )

    def release(self, post: int) -> None:
        self._change("DELETE FROM discord_posts WHERE id = ?", post)

    def chosen(self, server: int | None, kind: Choice) -> list[str]:
        """From memory, as every message in every server asks."""
        return self._choices.get((server, kind), [])

    def choose(self, server: int, kind: Choice, name: str, *, chosen: bool) -> None:
        adding = "INSERT INTO discord_choices VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        dropping = "DELETE FROM discord_choices WHERE server = ? AND kind = ? AND name = ?"
        self._change(adding if chosen else dropping, server, kind, name)
        self._read_choices()

    def leave(self, server: int) -> None:
        for table in ("discord_choices", "discord_conversations"):
            self._change(f"DELETE FROM {table} WHERE server = ?", server)
        self._read_choices()

    def upkeep(self) -> None:
        for table in ("discord_conversations", "discord_posts"):
            self._change(f"DELETE FROM {table} WHERE created < ?", time.time() - self._keep_seconds)
        self._read_choices()

    def _read_choices(self) -> None:
        choices: dict[tuple[int | None, str], list[str]] = {}
        for server, kind, name in self._rows("SELECT server, kind, name FROM discord_choices ORDER BY name"):
            choices.setdefault((server, kind), []).append(name)
        self._choices = choices

    def _newest(self, where: str, *values: object, seconds: float) -> Exchange | None:
        rows = self._rows(
            f"""SELECT {_COLUMNS} FROM discord_conversations WHERE {where} AND created >= ?
            ORDER BY created DESC LIMIT 1""",
            *values,
            time.time() - seconds,
        )
        if not rows:
            return None
        id, asker, author, server, channel, private, stored = rows[0]
        try:
            evidence = Evidence.model_validate_json(stored)
        except ValueError:
            return None  # Another version of fixbook wrote it, so it counts as expired.
        return Exchange(id, asker, author, Channel(server, channel), bool(private), evidence)

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self._database.transaction() as transaction:
            return transaction.execute(sql, values).fetchall()

    def _change(self, sql: str, *values: object) -> int:
        with self._database.transaction() as transaction:
            return transaction.execute(sql, values).rowcount
