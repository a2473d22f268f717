"""Unasked replies that wait for a maintainer. The front end that made one delivers it. Each method blocks."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from fixbook.curation.activity import DAY, code_of
from fixbook.hosting.database import Database, Transaction
from fixbook_kb.problems import BadInput
from fixbook_kb.record import Record

_STEPS = [
    [
        # A reply that has ended keeps its row, without text, so that its place is not answered again.
        """CREATE TABLE held_replies (
            id TEXT PRIMARY KEY, front_end TEXT NOT NULL, scope TEXT NOT NULL, person TEXT, reply TEXT,
            edited TEXT, state TEXT NOT NULL, note TEXT NOT NULL, revision INTEGER NOT NULL,
            created BIGINT NOT NULL, due DOUBLE PRECISION NOT NULL, attempts INTEGER NOT NULL)""",
        "CREATE INDEX held_replies_by_state ON held_replies (state, due)",
    ]
]
WAIT_DAYS = 7
_REMEMBER_DAYS = 365
_COLUMNS = "id, reply, edited, state, note, revision, created, attempts"
_ERASE = "reply = NULL, edited = NULL, person = NULL"

# `lapsed`: it expired, no longer fits, or could not be delivered. Only then may its place get another.
HeldState = Literal["waiting", "approved", "sent", "dropped", "lapsed"]


class ProposedReply(Record):
    """All of it is redacted, and holds strangers' words."""

    format: Literal[1] = 1
    front_end: str
    scope: str  # The repository or the Discord server.
    place: str  # Names the thread within the front end, which has one reply at most.
    title: str
    url: str | None = None
    cases: list[str] = []
    text: str  # As it would be posted, in the front end's markup.
    longest: int  # What the front end can post of an edited text.
    delivery: dict[str, Any] = {}  # Whatever else the front end needs to post it.


@dataclass(frozen=True)
class HeldReply:
    id: str
    reply: ProposedReply | None  # None once it has ended.
    edited: str | None
    state: HeldState
    note: str  # Why it lapsed.
    revision: int
    created: int
    attempts: int  # Above 1, an earlier process may have posted it before dying.

    @property
    def text(self) -> str:
        return self.edited or (self.reply.text if self.reply else "")


class ReplyChanged(BadInput):
    """Somebody else, or a newer report, came first. Nothing was changed."""


def held_id(front_end: str, place: str) -> str:
    return code_of(f"{front_end} {place}")[:12]


class Approvals:
    def __init__(self, database: Database) -> None:
        database.migrate("approvals", _STEPS)
        self._database = database

    def hold(self, reply: ProposedReply, *, person: str | None = None) -> HeldReply:
        """While it waits, a newer reply takes its place, though not that of a maintainer's edit."""
        id, data = held_id(reply.front_end, reply.place), reply.model_dump_json()
        with self._database.transaction() as transaction:
            transaction.execute(
                """INSERT INTO held_replies VALUES (?, ?, ?, ?, ?, NULL, 'waiting', '', 1, ?, 0, 0)
                ON CONFLICT (id) DO UPDATE SET reply = excluded.reply, person = excluded.person, note = '',
                state = 'waiting', revision = held_replies.revision + 1, created = excluded.created,
                attempts = 0 WHERE held_replies.state = 'lapsed'
                OR (held_replies.state = 'waiting' AND held_replies.reply <> excluded.reply)""",
                [id, reply.front_end, reply.scope, person and code_of(person), data, int(time.time())],
            )
            return _read(transaction, id)

    def waiting(self) -> list[HeldReply]:
        """Those that wait for a maintainer or for their delivery, the oldest first."""
        with self._database.reading() as transaction:
            rows = transaction.execute(
                f"""SELECT {_COLUMNS} FROM held_replies
                WHERE state IN ('waiting', 'approved') AND created > ? ORDER BY created, id""",
                [_oldest()],
            )
            return [_held(row) for row in rows.fetchall()]

    def get(self, id: str) -> HeldReply:
        with self._database.reading() as transaction:
            return _read(transaction, id)

    def edit(self, id: str, text: str, *, revision: int | None = None) -> HeldReply:
        """`revision` is the one that the maintainer read. Raises `ReplyChanged` if there is a newer."""
        return self._decide(id, "waiting", revision, text)

    def send(self, id: str, *, text: str | None = None, revision: int | None = None) -> HeldReply:
        """Approve it, with an edit if there is one. Doing so again changes nothing."""
        return self._decide(id, "approved", revision, text)

    def drop(self, id: str) -> HeldReply:
        return self._decide(id, "dropped", None, None)

    def lapse(self, front_end: str, place: str, note: str) -> None:
        """The reply that waits for this place, if there is one, is no longer wanted."""
        self._end("id = ? AND state = 'waiting'", [held_id(front_end, place)], "lapsed", note)

    def claim(self, front_end: str, *, seconds: float = 120) -> HeldReply | None:
        """An approved reply to deliver. Nobody else gets it, unless `seconds` pass without `finish`."""
        now = time.time()
        with self._database.transaction() as transaction:
            row = transaction.execute(
                f"""SELECT id FROM held_replies WHERE state = 'approved' AND front_end = ? AND due <= ?
                ORDER BY due LIMIT 1 {self._database.skip_locked}""",
                [front_end, now],
            ).fetchone()
            if not row:
                return None
            transaction.execute(
                "UPDATE held_replies SET due = ?, attempts = attempts + 1 WHERE id = ?",
                [now + seconds, row[0]],
            )
            return _read(transaction, row[0])

    def finish(self, id: str, *, failure: str | None = None) -> None:
        """It was posted, or `failure` says why it never can be."""
        self._end("id = ? AND state = 'approved'", [id], "lapsed" if failure else "sent", failure or "")

    def forget(self, person: str) -> int:
        return self._end("person = ?", [code_of(person)], "dropped", "")

    def leave(self, front_end: str, scope: str) -> None:
        with self._database.transaction() as transaction:
            transaction.execute(
                "DELETE FROM held_replies WHERE front_end = ? AND scope = ?", [front_end, scope]
            )

    def expire(self) -> None:
        note = f"it waited for {WAIT_DAYS} days"
        self._end("reply IS NOT NULL AND created <= ?", [_oldest()], "lapsed", note)
        with self._database.transaction() as transaction:
            transaction.execute(
                "DELETE FROM held_replies WHERE created < ?", [int(time.time()) - _REMEMBER_DAYS * DAY]
            )

    def _decide(self, id: str, state: HeldState, revision: int | None, text: str | None) -> HeldReply:
        held = self.get(id)
        text = held.text if text is None else text.replace("\r\n", "\n").strip()
        if held.state == "waiting" and held.reply and held.created > _oldest():
            if revision not in (None, held.revision):
                raise ReplyChanged("This reply has changed since you opened it. Read it again.")
            edited = None if text.strip() == held.reply.text.strip() else text
            if edited is not None and not 0 < len(edited) <= held.reply.longest:
                raise BadInput(f"A reply has from 1 to {held.reply.longest:,} characters.")
            change = _ERASE if state == "dropped" else "edited = ?"
            with self._database.transaction() as transaction:
                changed = transaction.execute(
                    f"""UPDATE held_replies SET {change}, state = ?, revision = revision + 1
                    WHERE id = ? AND state = 'waiting' AND revision = ?""",
                    [*([] if state == "dropped" else [edited]), state, id, held.revision],
                ).rowcount
                held = _read(transaction, id)
            if changed:
                return held
        if held.state == "waiting" and held.created > _oldest():
            raise ReplyChanged("This reply has changed since you opened it. Read it again.")
        is_repeat = held.state == state != "waiting" and (state == "dropped" or text == held.text)
        if is_repeat or (state, held.state) == ("approved", "sent"):
            return held
        if held.state in ("waiting", "lapsed"):
            raise ReplyChanged(f"This reply has lapsed: {held.note or 'it waited too long'}.")
        raise ReplyChanged(f"This reply was {held.state} already.")

    def _end(self, where: str, values: list[object], state: HeldState, note: str) -> int:
        with self._database.transaction() as transaction:
            return transaction.execute(
                f"UPDATE held_replies SET {_ERASE}, state = ?, note = ? WHERE {where}", [state, note, *values]
            ).rowcount


def _read(transaction: Transaction, id: str) -> HeldReply:
    row = transaction.execute(f"SELECT {_COLUMNS} FROM held_replies WHERE id = ?", [id]).fetchone()
    if not row:
        raise BadInput(f"No reply has the id {id[:70]!r}. List them again.")
    return _held(row)


def _held(row: Any) -> HeldReply:
    return HeldReply(row[0], row[1] and ProposedReply.model_validate_json(row[1]), *row[2:])


def _oldest() -> int:
    return int(time.time()) - WAIT_DAYS * DAY
