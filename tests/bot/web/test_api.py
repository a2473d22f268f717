import asyncio
import gzip
import io
import json
import re

import pytest

from fixbook.answer.model import Answer
from tests import chat
from tests.bot.web.servers import KNOWN, LOG, UNKNOWN, multipart, serving, site_of
from tests.library import AMBIGUOUS
from tests.support import run_fixbook


async def test_each_line_gets_what_the_batch_command_gives(client, tmp_path):
    lines = [
        json.dumps({"text": LOG, "id": "ignored"}),
        json.dumps({"text": AMBIGUOUS}),
        json.dumps({"text": AMBIGUOUS, "facts": {"os": "linux"}, "as_of": "2020-01-01T00:00:00"}),
        json.dumps({"text": UNKNOWN, "env": "OS: Ubuntu 22.04.3 LTS (x86_64)\nPyTorch version: 2.3.1+cu121"}),
        json.dumps({"text": f"Чайник пуст\n{KNOWN}"}, ensure_ascii=False),
        json.dumps({"text": f"{KNOWN} \ud83d\0"}),
        json.dumps({"text": KNOWN, "facts": {"colour": "red"}}),
        '{"text": ""}',
        '{"text": 3}',
        "[]",
        "nonsense",
    ]
    batch = await asyncio.to_thread(
        run_fixbook, "ask", "--batch", "-", home=tmp_path, stdin="\n".join(lines), FIXBOOK_BUNDLED_CASES="0"
    )
    expected = [json.loads(line) for line in batch.stdout.splitlines()]
    assert [each.get("verdict") for each in expected[:4]] == ["match", "possible", "match", "none"]
    for line, wanted in zip(lines, expected, strict=True):
        response = await client.post("/v1/ask", data=line.encode())
        assert await response.json() == wanted
        assert response.status == (400 if "problem" in wanted else 200)


async def test_steps_are_ruled_out_in_json_and_in_a_form(client):
    first = (await (await client.post("/v1/ask", json={"text": KNOWN})).json())["steps"][0]["id"]
    form = multipart(text=KNOWN, ruled_out=json.dumps([first]))
    for body in ({"json": {"text": KNOWN, "ruled_out": [first]}}, {"data": form}):
        answer = await (await client.post("/v1/ask", **body)).json()
        assert first not in [step["id"] for step in answer["steps"]]
    refused = await client.post("/v1/ask", data=multipart(text=KNOWN, ruled_out=first))
    assert (refused.status, (await refused.json())["problem"][:10]) == (400, "ruled_out:")
    schema = (await (await client.get("/openapi.json")).json())["components"]["schemas"]["Request"]
    assert schema["properties"]["ruled_out"]["anyOf"][0]["maxItems"] == 200


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_a_body_as_powershell_saves_it_is_read(client, encoding):
    response = await client.post("/v1/ask", data=json.dumps({"text": KNOWN}).encode(encoding))
    assert (await response.json())["verdict"] == "match"


async def test_files_come_as_multipart_with_replies(client):
    packed = gzip.compress(f"starting\r\n{AMBIGUOUS}\r\n".encode("utf-16"))
    response = await client.post("/v1/ask", data=multipart(("app.log.gz", packed), facts='{"os": "windows"}'))
    answer = await response.json()
    assert answer["matches"][0]["id"] == "toaster-on-windows"
    assert answer["error"] == {"text": AMBIGUOUS, "file": "app.log", "line": 2}


async def test_a_report_of_the_full_size_is_answered_and_a_byte_more_is_not(client):
    log = ("step done, loss 0.25\n" * (1 << 21) + KNOWN)[-(32 << 20) :]
    response = await client.post("/v1/ask", data=io.BytesIO(json.dumps({"text": log}).encode()))
    assert (await response.json())["verdict"] == "match"
    response = await client.post("/v1/ask", data=multipart(("big.log", io.BytesIO(log.encode()))))
    assert (await response.json())["verdict"] == "match"
    response = await client.post("/v1/ask", data=io.BytesIO(json.dumps({"text": log + "!"}).encode()))
    assert response.status == 413
    assert "32 MB" in (await response.json())["problem"]
    assert site_of(client).uploads.used == 0


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"", {}),
        (b"\x00\x01\x02\xff" * 50, {}),
        (b"[" * 100_000, {}),
        (b"no parts", {"Content-Type": "multipart/form-data; boundary=x"}),
        (b"no boundary", {"Content-Type": "multipart/form-data"}),
        (
            b'--x\r\nContent-Disposition: form-data; name="text"\r\n\r\ncut',
            {"Content-Type": "multipart/form-data; boundary=x"},
        ),
    ],
    ids=["empty", "binary", "deep", "no parts", "no boundary", "cut off"],
)
async def test_a_damaged_body_gets_a_problem(client, body, headers):
    response = await client.post("/v1/ask", data=body, headers=headers)
    assert (response.status, list(await response.json())) == (400, ["problem"])


@pytest.mark.parametrize("field", ["facts", "as_of"])
async def test_a_bad_form_field_is_named(client, field):
    response = await client.post("/v1/ask", data=multipart(text=KNOWN, **{field: "soon"}))
    assert response.status == 400
    assert (await response.json())["problem"].startswith(f"{field}:")


async def test_wrong_addresses_and_methods_get_json_too(client):
    missing, wrong = await client.get("/v1/nothing"), await client.get("/v1/ask")
    assert (missing.status, wrong.status, wrong.headers["Allow"]) == (404, 405, "POST")
    assert list(await missing.json()) == list(await wrong.json()) == ["problem"]


async def test_cases_are_listed_searched_and_looked_up(client):
    async def found(**query):
        return [case["id"] for case in (await (await client.get("/v1/cases", params=query)).json())["cases"]]

    assert len(await found()) == 3
    assert await found(q="kettle") == ["kettle-empty"]
    assert await found(q='" OR * (') == []
    assert (await found(q="toast jumps out"))[0].startswith("toaster")
    assert (await (await client.get("/v1/cases/kettle-dry")).json())["id"] == "kettle-empty"
    assert (await client.get("/v1/cases/nothing")).status == 404


async def test_votes_count_once_an_address_and_never_confirm_a_fix(tmp_path, database_url):
    async with serving(
        tmp_path, database_url=database_url, server={"trusted_proxies": ["127.0.0.1"]}
    ) as client:
        service = site_of(client).service

        async def fixes():
            service.upkeep()
            return (await (await client.get("/v1/cases/kettle-empty")).json())["fixes"]

        before = await fixes()
        vote = {"case": "kettle-empty", "fix": before[1]["id"], "worked": True}
        for voter in (1, 1, 2, 3, 4):
            sent = await client.post(
                "/v1/feedback", json=vote, headers={"X-Forwarded-For": f"192.0.2.{voter}"}
            )
            assert sent.status == 204
        assert [(each.worked, each.failed) for each in service.activity.votes()] == [(4, 0)]
        assert await fixes() == before
        assert (await client.post("/v1/feedback", json=vote | {"fix": "made-up"})).status == 404
        assert (await client.post("/v1/feedback", json=vote | {"worked": "maybe"})).status == 400


async def test_the_openapi_document_covers_the_api_and_its_references_resolve(client):
    document = await (await client.get("/openapi.json")).json()
    served = {route.canonical for route in client.app.router.resources() if route.canonical.startswith("/v1")}
    assert set(document["paths"]) == served | {"/healthz"}
    schemas = document["components"]["schemas"]
    assert set(re.findall(r'#/components/schemas/([^"]+)', json.dumps(document))) == set(schemas)
    answer = await (await client.post("/v1/ask", json={"text": KNOWN})).json()
    assert set(schemas[Answer.__name__]["properties"]) == set(answer)


async def test_metrics_count_by_route_and_never_by_address(client):
    await client.post("/v1/ask", json={"text": KNOWN})
    await client.get("/cases/some-private-words")
    metrics = await (await client.get("/metrics")).text()
    assert 'fixbook_answers_total{verdict="match"} 1.0' in metrics
    assert 'fixbook_requests_total{route="/cases/{id}",status="404"} 1.0' in metrics
    assert "fixbook_cases 3.0" in metrics
    assert "private" not in metrics


async def test_a_language_models_step_comes_with_its_basis_and_can_be_ruled_out(tmp_path, fake_chat):
    fake_chat.reply = chat.reply_of(chat.SETTING)
    async with serving(tmp_path, llm=fake_chat.settings()) as client:
        [step] = (await (await client.post("/v1/ask", json={"text": chat.UNKNOWN_FAULT})).json())["steps"]
        again = await client.post("/v1/ask", json={"text": chat.UNKNOWN_FAULT, "ruled_out": [step["id"]]})
        assert (step["basis"], (await again.json())["steps"]) == ("generated", [])
