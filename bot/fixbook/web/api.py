"""The JSON API, the health check and the metrics."""

import asyncio
import json
from collections.abc import Sequence

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ValidationError

from fixbook.answer.evidence import Evidence
from fixbook.answer.model import Answer
from fixbook.answer.request import Request, parse_request
from fixbook.book import Fixbook
from fixbook.web.bodies import MAX_JSON_BYTES, Form
from fixbook.web.openapi import CaseList, CaseSummary, Feedback, Health, openapi_document
from fixbook.web.search import search_cases
from fixbook.web.site import SITE
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.problems import BadInput
from fixbook_kb.record import Record, describe_invalid

_MAX_FEEDBACK_BYTES = 4096
_JSON_FIELDS = {
    "facts": 'a JSON object such as {"gpu.vendor": "amd"}',
    "ruled_out": "a JSON array of the ids of steps",
}

routes = web.RouteTableDef()


@routes.post("/v1/ask")
async def ask(request: web.Request) -> web.Response:
    site = request.app[SITE]
    with site.uploads.body_of(request) as body:
        if body.is_multipart:
            form = await body.form()
            answered = await site.service.lanes.run(
                lambda: _answer(site.book, _from_form(form), form.files),
                characters=sum(map(len, form.fields.values())),
                files=form.files,
            )
        else:
            # Whatever the Content-Type, as `curl -d` calls its JSON a form.
            data = await body.read(MAX_JSON_BYTES)
            answered = await site.service.lanes.run(
                lambda: _answer(site.book, parse_request(_text(data))), characters=len(data)
            )
    answer = await site.service.generate_once(*answered)
    await site.record(answer, front_end="api")
    return _json(answer)


def _answer(
    book: Fixbook, asked: Request, files: Sequence[tuple[str, bytes]] = ()
) -> tuple[Evidence, Answer, list[str]]:
    report = collect(text=asked.text, files=files)
    evidence = book.refine(book.examine(report, as_of=asked.as_of), env=asked.env, facts=asked.facts)
    ruled_out = asked.ruled_out or []
    return evidence, book.answer(evidence, ruled_out=ruled_out), ruled_out


def _from_form(form: Form) -> Request:
    values: dict[str, object] = {"text": ""} | {
        name: _text(data) for name, data in form.fields.items() if data
    }
    for name, expected in _JSON_FIELDS.items():
        try:
            if name in values:
                values[name] = json.loads(str(values[name]))
        except (ValueError, RecursionError):
            raise BadInput(f"{name}: expected {expected}") from None
    try:
        return Request.model_validate(values)
    except ValidationError as invalid:
        raise BadInput(describe_invalid(invalid)) from None


def _text(data: bytes) -> str:
    return data.decode() if data.isascii() and b"\0" not in data else decode(data)


@routes.get("/v1/cases")
async def list_cases(request: web.Request) -> web.Response:
    cases = await asyncio.to_thread(search_cases, request.app[SITE].book, request.query.get("q", ""))
    return _json(CaseList(cases=[CaseSummary(id=case.id, title=case.title) for case in cases]))


@routes.get("/v1/cases/{id}")
async def show_case(request: web.Request) -> web.Response:
    site = request.app[SITE]
    return _json(await asyncio.to_thread(site.book.show, await site.case(request.match_info["id"])))


@routes.post("/v1/feedback")
async def feedback(request: web.Request) -> web.Response:
    site = request.app[SITE]
    with site.uploads.body_of(request) as body:
        data = await body.read(_MAX_FEEDBACK_BYTES)
    try:
        vote = Feedback.model_validate_json(data)
    except ValidationError as invalid:
        raise BadInput(describe_invalid(invalid)) from None
    await site.vote(request, case=vote.case, fix=vote.fix, worked=vote.worked)
    return web.Response(status=204)


@routes.get("/openapi.json")
async def openapi(request: web.Request) -> web.Response:
    return web.json_response(await asyncio.to_thread(openapi_document))


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    notices = request.app[SITE].book.notices
    return _json(Health(status="degraded" if notices else "ok", notices=notices))


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    text = await asyncio.to_thread(generate_latest, request.app[SITE].metrics.registry)
    return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})


def _json(record: Record) -> web.Response:
    return web.json_response(text=record.model_dump_json(by_alias=True))
