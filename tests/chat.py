"""A stand-in for an OpenAI-compatible endpoint, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fixbook.settings.llm import LlmSettings

UNKNOWN_FAULT = r"""Traceback (most recent call last):
  File "C:\Users\marta\ComfyUI\execution.py", line 327, in execute
  File "C:\Users\marta\ComfyUI\custom_nodes\ComfyUI-Loom\weave.py", line 88, in weave
RuntimeError: the shuttle left the warp"""
SETTING = {
    "kind": "setting",
    "target": "tile_size",
    "text": "Lower tile_size to 256.",
    "why": "The tiles are too wide.",
}


def reply_of(*steps):
    return {"language": "English", "steps": list(steps)}


class FakeChat(ThreadingHTTPServer):
    """Answers with `reply`: an object, the message's content as a string, or the whole body as bytes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = {}
        self.statuses = []  # For the next requests; then 200.
        self.requests = []
        self.may_answer = threading.Event()  # Clear it for a model that hangs.
        self.may_answer.set()

    def settings(self, **more):
        return LlmSettings(**{"url": self.url, "model": "fake", **more})

    @property
    def data(self):
        """What the model was last told."""
        return json.loads(self.requests[-1]["body"]["messages"][-1]["content"])

    def handle_error(self, request, client_address):
        """Clients that give up are what some tests are about."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": dict(self.headers), "body": body})
        self.server.may_answer.wait()
        reply = self.server.reply
        if not isinstance(reply, bytes):
            content = reply if isinstance(reply, str) else json.dumps(reply)
            reply = json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}).encode()
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def fake_chat():
    with FakeChat() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()
