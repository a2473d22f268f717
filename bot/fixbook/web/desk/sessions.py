"""Sessions at the desk. One is a signed cookie, and only those that were ended early are stored."""

import hashlib
import hmac
import secrets
import time

from fixbook.hosting.database import Database
from fixbook_kb.problems import BadInput

SESSION_SECONDS = 12 * 3600
_SHORTEST_TOKEN = 16
_STEPS = [["CREATE TABLE desk_sign_outs (session TEXT PRIMARY KEY, expires BIGINT NOT NULL)"]]


class Sessions:
    def __init__(self, token: str, database: Database) -> None:
        if len(token) < _SHORTEST_TOKEN:
            raise BadInput(f"server.desk_token needs at least {_SHORTEST_TOKEN} characters")
        database.migrate("desk", _STEPS)
        self._token = token
        self._database = database

    def is_token(self, text: str) -> bool:
        return _same(text, self._token)

    def start(self) -> str:
        """A cookie's value."""
        claim = f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(16)}"
        return f"{claim}.{self._sign('session', claim)}"

    def is_valid(self, session: str) -> bool:
        """Blocks."""
        claim, _, signature = session.rpartition(".")
        if not _same(signature, self._sign("session", claim)) or int(claim.partition(".")[0]) <= time.time():
            return False
        with self._database.reading() as transaction:
            rows = transaction.execute(
                "SELECT 1 FROM desk_sign_outs WHERE session = ?", [self._name(session)]
            )
            return rows.fetchone() is None

    def end(self, session: str) -> None:
        """On every replica. Blocks."""
        now = int(time.time())
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM desk_sign_outs WHERE expires < ?", [now])
            transaction.execute(
                "INSERT INTO desk_sign_outs VALUES (?, ?) ON CONFLICT DO NOTHING",
                [self._name(session), now + SESSION_SECONDS],
            )

    def form_key(self, session: str) -> str:
        """What the session's forms carry, so that no other site can send them."""
        return self._sign("form", session)

    def is_form_key(self, session: str, text: str) -> bool:
        return _same(text, self.form_key(session))

    def _name(self, session: str) -> str:
        return self._sign("name", session)

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.new(_bytes(self._token), _bytes(f"{purpose}:{text}"), "sha256").hexdigest()


def _same(one: str, other: str) -> bool:
    # Of digests, so that the time does not tell the length either.
    return hmac.compare_digest(hashlib.sha256(_bytes(one)).digest(), hashlib.sha256(_bytes(other)).digest())


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
