"""A token, or a GitHub App with a token for each installation."""

import asyncio
import time

import aiohttp

from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Unavailable
from fixbook.settings.github import GitHubSettings
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput

_TOKEN_SECONDS = 55 * 60  # An installation's token lasts an hour.


class Token:
    def __init__(self, token: str) -> None:
        self._token = token.strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise BadInput("github.token holds a character that no token has")

    async def authorization(self) -> str:
        return f"Bearer {self._token}"

    def renew(self) -> bool:
        return False


class App:
    def __init__(self, app_id: str, key: str) -> None:
        self._app_id = app_id
        self._key = key
        try:
            self._sign()
        except Exception:  # PyJWT and cryptography each have their own, and may quote the key.
            raise BadInput("the GitHub App's private key is not an RSA key in PEM form") from None

    async def authorization(self) -> str:
        return f"Bearer {await asyncio.to_thread(self._sign)}"

    def renew(self) -> bool:
        return False

    def _sign(self) -> str:
        from gidgethub.apps import get_jwt

        return get_jwt(app_id=self._app_id, private_key=self._key)


class Installation:
    def __init__(self, app: Client, number: int) -> None:
        self.app = app
        self._number = number
        self._token = ""
        self._expires = 0.0
        self._lock = asyncio.Lock()

    async def authorization(self) -> str:
        async with self._lock:
            if time.time() >= self._expires:
                grant = await self.app.send("POST", f"/app/installations/{self._number}/access_tokens")
                if not isinstance(grant, dict) or not grant.get("token"):
                    raise Unavailable("GitHub sent no token for the App's installation")
                self._token, self._expires = grant["token"], time.time() + _TOKEN_SECONDS
            return f"Bearer {self._token}"

    def renew(self) -> bool:
        self._expires = 0.0
        return True


class Clients:
    """The client for each repository. They are kept, as each holds a token and a rate limit."""

    def __init__(
        self, session: aiohttp.ClientSession, settings: GitHubSettings, *, patient: bool = False
    ) -> None:
        self._session = session
        self._api_url = settings.api_url
        self._patient = patient
        token, app = read_credentials(settings)
        self._plain = Client(session, settings.api_url, token, patient=patient)
        self._app = Client(session, settings.api_url, app) if app else None
        self._installations: dict[int, Client] = {}

    async def for_repository(self, repo: str, installation: int | None = None) -> Client:
        if not self._app or (installation is None and self._plain.credentials):
            return self._plain
        if installation is None:
            installation = int((await self._app.get(f"/repos/{repo}/installation"))["id"])
        if installation not in self._installations:
            self._installations[installation] = Client(
                self._session, self._api_url, Installation(self._app, installation), patient=self._patient
            )
        return self._installations[installation]


def read_credentials(settings: GitHubSettings) -> tuple[Token | None, App | None]:
    token = Token(settings.token.get_secret_value()) if settings.token else None
    key = _private_key(settings)
    if bool(key) != bool(settings.app_id):
        raise BadInput("a GitHub App needs both github.app_id and github.private_key or private_key_file")
    return token, App(settings.app_id, key) if settings.app_id and key else None


def _private_key(settings: GitHubSettings) -> str | None:
    if settings.private_key:
        # Many hosts allow no line break in a variable.
        return settings.private_key.get_secret_value().replace("\\n", "\n")
    if not (path := settings.private_key_file):
        return None
    try:
        return decode(path.expanduser().read_bytes())
    except OSError as failure:
        raise BadInput(f"github.private_key_file: cannot read {path}: {failure.strerror}") from None
