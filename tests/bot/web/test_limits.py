import asyncio
import io
import json
import threading

import pytest

from fixbook import BadInput
from fixbook.web.clients import Proxies
from tests.bot.web.servers import KNOWN, multipart, serving, site_of

LARGE = json.dumps({"text": "step done\n" * 100_000 + KNOWN}).encode()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_hundreds_of_requests_from_one_address_pass(client):
    burst = await asyncio.gather(*(client.post("/v1/ask", json={"text": KNOWN}) for _ in range(100)))
    more = [await client.get("/doctor") for _ in range(600)]
    assert {response.status for response in burst + more} == {200}


async def test_past_the_rate_comes_429_but_not_for_the_health_check(tmp_path):
    async with serving(tmp_path, server={"requests_per_minute": 2}) as client:
        # No proxy is trusted, so the header changes nothing.
        sent = [await client.get("/v1/cases", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(3)]
        assert [response.status for response in sent] == [200, 200, 429]
        assert "2 requests a minute" in (await sent[2].json())["problem"]
        assert 0 < int(sent[2].headers["Retry-After"]) <= 60
        assert (await client.get("/healthz")).status == 200


@pytest.mark.parametrize(
    ("peer", "forwarded", "expected"),
    [
        ("192.0.2.1", ["198.51.100.7"], "192.0.2.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("10.0.0.1", ["203.0.113.9, 198.51.100.7"], "198.51.100.7"),
        ("10.0.0.1", ["198.51.100.7", "10.0.0.2"], "198.51.100.7"),
        ("::ffff:10.0.0.1", ["198.51.100.7:4711"], "198.51.100.7"),
        ("10.0.0.1", ["[2001:db8::5]:4711"], "2001:db8::/64"),
        ("10.0.0.1", ["198.51.100.7, unknown"], "10.0.0.1"),
    ],
)
def test_the_client_is_the_nearest_hop_that_is_no_proxy(peer, forwarded, expected):
    assert Proxies(["10.0.0.0/8"]).client(peer, forwarded) == expected


def test_a_proxy_that_is_no_address_is_refused():
    with pytest.raises(BadInput, match="trusted_proxies"):
        Proxies(["nginx"])


async def test_eleven_files_are_refused(client):
    response = await client.post("/v1/ask", data=multipart(*[("a.log", b"text")] * 11))
    assert response.status == 413
    assert "10 files" in (await response.json())["problem"]


async def test_a_body_that_is_declared_too_large_is_refused_before_it_is_sent(client):
    reader, writer = await asyncio.open_connection(client.host, client.port)
    writer.write(b"POST /v1/ask HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000000\r\n\r\n")
    assert b" 413 " in await reader.readline()
    writer.close()


async def test_a_body_of_no_declared_length_is_counted(client):
    async def endless():
        for _ in range(100):
            yield b" " * 1000

    assert (await client.post("/v1/feedback", data=endless())).status == 413


async def test_large_reports_wait_or_are_refused_while_small_ones_pass(tmp_path):
    async with serving(tmp_path, server={"upload_memory_mb": 1}) as client:
        service, release = site_of(client).service, threading.Event()
        try:
            held = asyncio.create_task(service.lanes.run(release.wait, characters=len(LARGE)))
            large = asyncio.ensure_future(client.post("/v1/ask", data=io.BytesIO(LARGE)))
            await until(lambda: service.lanes.waiting == 2)
            one_too_many = await client.post("/v1/ask", data=io.BytesIO(LARGE))
            assert (one_too_many.status, one_too_many.headers["Retry-After"]) == (503, "10")
            assert (await client.post("/v1/ask", json={"text": KNOWN})).status == 200
            assert not large.done()
        finally:
            release.set()
        await held
        assert (await large).status == 200


async def test_a_full_queue_is_503(tmp_path):
    async with serving(tmp_path, queue_length=1) as client:
        service, release = site_of(client).service, threading.Event()
        held = asyncio.create_task(service.lanes.run(release.wait, characters=0))
        try:
            response = await client.post("/v1/ask", json={"text": KNOWN})
        finally:
            release.set()
        await held
        assert response.status == 503
        assert "busy" in (await response.json())["problem"]
