"""fixbook's webhook on loopback, in this process or as `fixbook serve`, and the cases that it knows."""

import asyncio
import hashlib
import hmac
import html
import json
import os
import re
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import ExitStack
from urllib.parse import urlencode

from aiohttp import web
from markdown_it import MarkdownIt

from fixbook.github.queue import queue_depth
from fixbook.github.webhook import install_webhook
from fixbook.service import Service
from tests.library import SOURCE, write_case, write_toaster
from tests.support import free_port

SECRET = "It's a Secret to Everybody"
KNOWN = "KettleError: no water in the kettle"
OTHER = "GrinderError: the burrs are jammed by a stone"
UNKNOWN = "ZeppelinError: the rudder cable snapped at frame 12"
TITLE = "The kettle is empty"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def write_library(home):
    write_case(
        home,
        fixes=[
            {"text": "Fill it.", "outcome": "confirmed", "commands": ["tap --open"], "sources": [SOURCE]},
            {"text": "Use a pan.", "outcome": "suggested"},
            {"text": "Shaking it.", "outcome": "failed", "sources": [SOURCE]},
        ],
    )
    write_case(
        home,
        "grinder-jammed",
        title="The grinder is jammed",
        cause="A stone came with the beans.",
        messages=[OTHER],
        symptoms=["The grinder hums and nothing comes out"],
        example=OTHER,
        signatures=[{"pattern": "burrs are jammed"}],
    )
    for system in ("windows", "linux"):
        write_toaster(home, system)


def until(condition, *, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def as_read(comment):
    """Its words as a browser shows them."""
    words = html.unescape(re.sub(r"<[^>]*>", "", MarkdownIt().render(comment)))
    return " ".join(words.replace("\u200b", "").split())


def request(method, url, body=None, headers=None):
    """The status and the text."""
    try:
        with _DIRECT.open(
            urllib.request.Request(url, body, headers or {}, method=method), timeout=60
        ) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as failure:
        with failure:
            return failure.code, failure.read().decode()


def sign(body, secret=SECRET):
    return "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()


class Loop:
    """Servers run in a thread, so that a test can wait for a process that talks to them."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(120)

    def serve(self, app, stack):
        async def start():
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
            await runner.setup()
            stack.callback(lambda: self.run(runner.cleanup()))
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            return f"http://127.0.0.1:{runner.addresses[0][1]}"

        return self.run(start())

    def close(self):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class _Webhook:
    url = ""

    def post(self, body, headers):
        status, text = request("POST", f"{self.url}/github/webhook", body, headers)
        return status, json.loads(text)

    def send(self, event, *, as_form=False):
        name, payload = event
        body = (urlencode({"payload": json.dumps(payload)}) if as_form else json.dumps(payload)).encode()
        kind = "application/x-www-form-urlencoded" if as_form else "application/json"
        return self.post(
            body, {"X-GitHub-Event": name, "X-Hub-Signature-256": sign(body), "Content-Type": kind}
        )

    def handle(self, *events, **options):
        """Deliver each event, and wait until its work is done. Gives the last response."""
        for event in events:
            status, response = self.send(event, **options)
            assert status in (200, 202), response
            self.settle()
        return response

    def settle(self):
        until(lambda: not self.waiting())


class Bot(_Webhook):
    def __init__(self, loop, settings, book):
        with ExitStack() as stack:
            self.service = Service(settings, book=book)
            stack.callback(self.service.close)
            install_webhook(app := web.Application(), self.service)
            self.url = loop.serve(app, stack)
            self.stop = stack.pop_all().close

    def waiting(self):
        return queue_depth(self.service.database)


class Process(_Webhook):
    def __init__(self, home, *, port=None, **variables):
        port = port or free_port()
        self.url, self._log = f"http://127.0.0.1:{port}", home.parent / f"serve-{port}.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "fixbook", "--home", home, "serve", "--port", str(port)],
                env=os.environ | variables,
                stderr=log,
            )

    def ready(self):
        until(lambda: "listening" in self.log or self._process.poll() is not None, seconds=300)
        assert self._process.poll() is None, self.log
        return self

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def waiting(self):
        return "fixbook_webhook_queue 0.0" not in request("GET", f"{self.url}/metrics")[1]

    def kill(self):
        self._process.kill()
        self._process.wait()
