"""`POST /github/webhook`: verify, store, acknowledge. The workers do the rest."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from fnmatch import fnmatchcase
from urllib.parse import parse_qs

from aiohttp import web
from gidgethub import ValidationFailure, sansio

from fixbook.github.events import Ignored, job_for
from fixbook.github.queue import Queue
from fixbook.github.replier import Replier
from fixbook.github.workers import Workers
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.github.auth import read_credentials
from fixbook.hosting.github.network import open_session
from fixbook.service import Service
from fixbook_kb.problems import BadInput

_log = logging.getLogger(__name__)
PATH = "/github/webhook"
_LARGEST_PAYLOAD = 25 * 1024 * 1024  # GitHub sends none larger.


def install_webhook(app: web.Application, service: Service) -> None:
    """Add the route, and workers that run as long as the app does."""
    settings = service.settings.github
    has_credentials = any(read_credentials(settings))
    if not settings.webhook_secret:
        if has_credentials:
            raise BadInput(
                "GitHub credentials are set without FIXBOOK_GITHUB_WEBHOOK_SECRET, so anybody could have "
                "fixbook post. Set the secret, or give the credentials to `fixbook import` alone."
            )
        app.router.add_post(PATH, _off)
        return
    webhook = _Webhook(service, settings.webhook_secret.get_secret_value())
    app.router.add_post(PATH, webhook.receive)
    if has_credentials:
        app.cleanup_ctx.append(webhook.work)
    else:
        _log.warning("the GitHub webhook cannot reply: set FIXBOOK_GITHUB_TOKEN, or an App's id and key")


async def _off(request: web.Request) -> web.Response:
    return _problem(404, "The GitHub webhook is off: FIXBOOK_GITHUB_WEBHOOK_SECRET is not set.")


class _Webhook:
    def __init__(self, service: Service, secret: str) -> None:
        self._service = service
        self._settings = service.settings.github
        self._secret = secret
        self._queue = Queue(service.database, lease_seconds=self._settings.lease_seconds)
        self._workers: Workers | None = None

    async def work(self, app: web.Application) -> AsyncIterator[None]:
        async with open_session() as session:
            replier = Replier(self._service, session, is_server=True)
            self._workers = Workers(self._queue, replier, self._settings)
            yield
            await self._workers.stop()

    async def receive(self, request: web.Request) -> web.Response:
        signature = request.headers.get("X-Hub-Signature-256", "")
        if not (signature.isascii() and signature.startswith("sha256=")):
            return _problem(401, "The delivery is not signed. Give the webhook its secret on GitHub.")
        body = await request.clone(client_max_size=_LARGEST_PAYLOAD).read()
        try:
            await asyncio.to_thread(self._accept, request.headers.get("X-GitHub-Event", ""), body, signature)
        except ValidationFailure:
            return _problem(401, "The signature does not fit the secret.")
        except Ignored as reason:
            _log.debug("a delivery was ignored: %s", reason)
            return web.json_response({"status": "ignored", "reason": str(reason)})
        except BadInput as problem:
            return _problem(400, str(problem))
        except StoreUnavailable as problem:
            _log.error("a delivery was not stored; redeliver it from GitHub: %s", problem)
            return _problem(503, "The delivery could not be stored. Please redeliver it.")
        if self._workers:
            self._workers.wake()
        return web.json_response({"status": "queued"}, status=202)

    def _accept(self, event: str, body: bytes, signature: str) -> None:
        sansio.validate_event(body, signature=signature, secret=self._secret)
        job = job_for(event, _payload(body))
        served = self._settings.repositories or ["*"]
        if not any(fnmatchcase(job.place.repo.lower(), pattern.lower()) for pattern in served):
            raise Ignored("the repository is not in github.repositories")
        if not self._workers:
            raise Ignored("the server has no GitHub credentials to reply with")
        self._queue.add(job)


def _payload(body: bytes) -> object:
    try:
        return json.loads(parse_qs(body.decode())["payload"][0] if body.startswith(b"payload=") else body)
    except (ValueError, KeyError, RecursionError):
        raise BadInput("the body is neither JSON nor a form with a `payload`") from None


def _problem(status: int, message: str) -> web.Response:
    return web.json_response({"problem": message}, status=status)
