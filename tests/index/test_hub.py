"""The model's download, from a stand-in for the hub on loopback."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fixbook_index.encoders import hub
from fixbook_index.encoders.base import ModelUnavailable
from fixbook_index.encoders.default import DefaultEncoder
from tests.support import free_port

FETCH = """
from fixbook_index.encoders import hub
try:
    print(hub.model_file(hub.TOKENIZER).name)
except hub.ModelUnavailable as problem:
    print(problem, problem.advice)
"""


def fetch(cache, port, **variables):
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    own = {"HF_HUB_CACHE": str(cache), "HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_OFFLINE": "0"}
    command = [sys.executable, "-c", FETCH]
    return subprocess.run(
        command, env=kept | own | variables, capture_output=True, text=True, check=True
    ).stdout


def test_a_rate_limit_is_waited_out_and_the_users_token_stays_at_home(tmp_path):
    content, tokens = hub.model_file(hub.TOKENIZER).read_bytes(), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            tokens.append(self.headers["authorization"])
            self.send_response(429 if len(tokens) <= 2 else 200)
            headers = {
                "retry-after": 1,
                "x-repo-commit": hub.REVISION,
                "etag": '"a"',
                "content-length": len(content),
            }
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        printed = fetch(tmp_path, server.server_port, HF_TOKEN="made-up")
        server.shutdown()
    assert printed.strip() == hub.TOKENIZER
    assert set(tokens) == {None}


@pytest.mark.parametrize(("scheme", "told"), [("socks5", "refused"), ("socks", "with socks5://")])
def test_a_socks_proxy_is_tried_or_its_spelling_corrected(tmp_path, scheme, told):
    assert told in fetch(tmp_path, free_port(), ALL_PROXY=f"{scheme}://127.0.0.1:{free_port()}")


def test_a_missing_dll_points_to_the_runtime(monkeypatch):
    def fail(*_):
        raise ImportError("DLL load failed while importing onnxruntime_pybind11_state")

    monkeypatch.setattr("fixbook_index.encoders.onnx.OnnxModel", fail)
    with pytest.raises(ModelUnavailable) as problem:
        DefaultEncoder().start()
    assert "Visual C++" in problem.value.advice
