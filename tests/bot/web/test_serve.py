"""The command itself, as a process."""

import asyncio
import json
import logging
import os
import socket
import sys

import aiohttp
import pytest

from fixbook.web.logs import JsonFormatter
from tests.support import run_fixbook


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
async def test_it_serves_the_bundled_cases_logs_no_users_text_and_stops_cleanly(home):
    server = await asyncio.create_subprocess_exec(
        sys.executable,
        "-m",
        "fixbook",
        "--home",
        home,
        "serve",
        "--port",
        "0",
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        url = json.loads(await asyncio.wait_for(server.stderr.readline(), 300))["url"]
        assert url.startswith("http://127.0.0.1:")
        async with aiohttp.ClientSession(url) as client:
            assert await (await client.get("/healthz")).json() == {"status": "ok", "notices": []}
            text = "torch.OutOfMemoryError: CUDA out of memory. marzipan"
            answer = await (await client.post("/v1/ask", json={"text": text})).json()
            assert answer["matches"][0]["id"] == "cuda-out-of-memory"
            await client.get("/cases?q=marzipan")
            await client.get("/marzipan")
            assert "webhook is off" in (await (await client.post("/github/webhook")).json())["problem"]
            assert "fixbook_webhook_queue 0.0" in await (await client.get("/metrics")).text()

            large = json.dumps({"text": "step done\n" * 2_000_000 + text})
            in_work = asyncio.ensure_future(client.post("/v1/ask", data=aiohttp.StringPayload(large)))
            while not in_work.done() and "waiting 1.0" not in await (await client.get("/metrics")).text():
                await asyncio.sleep(0.01)
            server.terminate()
            assert (await (await in_work).json())["verdict"] == "match"
        logs = (await server.stderr.read()).decode()
        assert await server.wait() == 0
    finally:
        if server.returncode is None:
            server.kill()
    lines = [json.loads(line) for line in logs.splitlines()]
    assert [line.get("route") for line in lines[:3]] == ["/v1/ask", "/cases", "unknown"]
    assert lines[-1]["message"] == "stopped"
    assert "marzipan" not in logs


def test_a_port_that_is_taken_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_fixbook(
            "serve", "--port", taken.getsockname()[1], home=tmp_path, FIXBOOK_BUNDLED_CASES="0"
        )
    assert done.returncode == 1
    assert done.stderr.startswith("fixbook: cannot listen on 127.0.0.1")


def test_a_port_out_of_range_is_bad_input(tmp_path):
    assert run_fixbook("serve", "--port", "70000", home=tmp_path).returncode == 2


def test_an_exceptions_message_stays_out_of_the_log():
    with pytest.raises(ValueError, match="marzipan") as raised:
        int("marzipan")
    record = logging.LogRecord(
        "fixbook", logging.ERROR, "", 0, "failed", (), (ValueError, raised.value, None)
    )
    line = JsonFormatter().format(record)
    assert json.loads(line)["exception"] == "ValueError"
    assert "test_serve.py" in line
    assert "marzipan" not in line
