"""Signing in to the desk. Nothing is stored, so a session holds on every replica that has the token."""

import hashlib
import hmac
import secrets
import time

from fixbook_kb.problems import BadInput

SESSION_SECONDS = 12 * 3600
_SHORTEST_TOKEN = 16


class Sessions:
    def __init__(self, token: str) -> None:
        if len(token) < _SHORTEST_TOKEN:
            raise BadInput(f"server.desk_token needs at least {_SHORTEST_TOKEN} characters")
        self._token = token

    def is_token(self, text: str) -> bool:
        return _same(text, self._token)

    def start(self) -> str:
        """A cookie's value."""
        claim = f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(16)}"
        return f"{claim}.{self._sign('session', claim)}"

    def is_valid(self, session: str) -> bool:
        claim, _, signature = session.rpartition(".")
        return _same(signature, self._sign("session", claim)) and int(claim.partition(".")[0]) > time.time()

    def form_key(self, session: str) -> str:
        """What the session's forms carry, so that no other site can send them."""
        return self._sign("form", session)

    def is_form_key(self, session: str, text: str) -> bool:
        return _same(text, self.form_key(session))

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.new(_bytes(self._token), _bytes(f"{purpose}:{text}"), "sha256").hexdigest()


def _same(one: str, other: str) -> bool:
    # Of digests, so that the time does not tell the length either.
    return hmac.compare_digest(hashlib.sha256(_bytes(one)).digest(), hashlib.sha256(_bytes(other)).digest())


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
