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
    ],
    [
        # From here on `evidence` is empty. An older row's moves to `conversations` when it is next used.
        """CREATE TABLE discord_notes (
            post BIGINT, kind TEXT, created DOUBLE PRECISION NOT NULL, PRIMARY KEY (post, kind))""",
        "INSERT INTO discord_notes SELECT id, 'answered', created FROM discord_posts",
        "DROP TABLE discord_posts",
        """CREATE TABLE discord_solutions (
            post BIGINT PRIMARY KEY, server BIGINT NOT NULL, message BIGINT NOT NULL)""",
        "CREATE TABLE discord_forgotten (person TEXT PRIMARY KEY, until DOUBLE PRECISION NOT NULL)",
    ],
]
_COLUMNS = "id, asker, author, server, channel, private"

# A server's channels for automatic replies, and the cases that it has turned off.
Choice = Literal["channel", "case-off"]
# What happens once in a post: a reply unasked, and its error or its title going on the unanswered list.
PostNote = Literal["answered", "error-listed", "title-listed"]


class Store:
    def __init__(self, database: Database, *, keep_days: int) -> None:
        database.migrate("discord", _STEPS)
        self._database = database
        self.keep_seconds = keep_days * DAY
        self._choices: dict[tuple[int | None, str], list[str]] = {}
        self._read_choices()

    def add(self, exchange: Exchange) -> None:
        self._change(
            "INSERT INTO discord_conversations VALUES (?, ?, ?, ?, ?, ?, '', ?)",
            *(exchange.id, exchange.asker, exchange.author, exchange.place.server, exchange.place.channel),
            *(int(exchange.private), time.time()),
        )

    def get(self, conversation_id: str) -> Exchange | None:
        return self._newest("id = ?", conversation_id, seconds=self.keep_seconds)

    def latest(self, author: str, channel: int, *, seconds: float) -> Exchange | None:
        return self._newest("author = ? AND channel = ?", author, channel, seconds=seconds)

    def first_release(self, conversation_id: str) -> tuple[Evidence, float] | None:
        """The evidence that version 1 kept in place of a conversation, and the seconds that it has left."""
        rows = self._rows(
            "SELECT evidence, created FROM discord_conversations WHERE id = ? AND evidence != ''",
            conversation_id,
        )
        try:
            found = [
                (Evidence.model_validate_json(text), then + self.keep_seconds - time.time())
                for text, then in rows
            ]
        except ValueError:
            return None  # It is damaged, so it counts as expired.
        return found[0] if found else None

    def drop_evidence(self, conversation_id: str) -> None:
        self._change("UPDATE discord_conversations SET evidence = '' WHERE id = ?", conversation_id)

    def of_person(self, person: str) -> list[str]:
        return self._ids("asker = ? OR author = ?", person, person)

    def of_server(self, server: int) -> list[str]:
        return self._ids("server = ?", server)

    def expired(self) -> list[str]:
        return self._ids("created < ?", time.time() - self.keep_seconds)

    def delete(self, *ids: str) -> None:
        with self._database.transaction() as transaction:
            for id in ids:
                transaction.execute("DELETE FROM discord_conversations WHERE id = ?", [id])

    def is_noted(self, post: int, kind: PostNote) -> bool:
        return bool(self._rows("SELECT 1 FROM discord_notes WHERE post = ? AND kind = ?", post, kind))

    def note(self, post: int, kind: PostNote) -> bool:
        """True for the first caller only."""
        adding = "INSERT INTO discord_notes VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        return self._change(adding, post, kind, time.time()) > 0

    def unnote(self, post: int, kind: PostNote) -> None:
        self._change("DELETE FROM discord_notes WHERE post = ? AND kind = ?", post, kind)

    def solve(self, post: int, *, server: int, message: int) -> None:
        self._change(
            "INSERT INTO discord_solutions VALUES (?, ?, ?) "
            "ON CONFLICT (post) DO UPDATE SET message = excluded.message",
            *(post, server, message),
        )

    def solution(self, post: int) -> int | None:
        rows = self._rows("SELECT message FROM discord_solutions WHERE post = ?", post)
        return rows[0][0] if rows else None

    def forget(self, person: str, *, until: float) -> None:
        self._change(
            "INSERT INTO discord_forgotten VALUES (?, ?) "
            "ON CONFLICT (person) DO UPDATE SET until = excluded.until",
            *(person, until),
        )

    def forgotten(self) -> dict[str, float]:
        """For each person, the time before which nothing of theirs is to be imported."""
        return dict(self._rows("SELECT person, until FROM discord_forgotten"))

    def chosen(self, server: int | None, kind: Choice) -> list[str]:
        """From memory, as every message in every server asks."""
        return self._choices.get((server, kind), [])

    def choose(self, server: int, kind: Choice, name: str, *, chosen: bool) -> None:
        adding = "INSERT INTO discord_choices VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        dropping = "DELETE FROM discord_choices WHERE server = ? AND kind = ? AND name = ?"
        self._change(adding if chosen else dropping, server, kind, name)
        self._read_choices()

    def leave(self, server: int) -> None:
        for table in ("discord_choices", "discord_solutions"):
            self._change(f"DELETE FROM {table} WHERE server = ?", server)
        self._read_choices()

    def upkeep(self) -> None:
        self._change("DELETE FROM discord_notes WHERE created < ?", time.time() - self.keep_seconds)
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
        id, asker, author, server, channel, private = rows[0]
        return Exchange(id, asker, author, Channel(server, channel), bool(private))

    def _ids(self, where: str, *values: object) -> list[str]:
        return [id for (id,) in self._rows(f"SELECT id FROM discord_conversations WHERE {where}", *values)]

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self._database.transaction() as transaction:
            return transaction.execute(sql, values).fetchall()

    def _change(self, sql: str, *values: object) -> int:
        with self._database.transaction() as transaction:
            return transaction.execute(sql, values).rowcount
