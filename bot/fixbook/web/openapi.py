"""The API's bodies, and the OpenAPI document that is made from them."""

from functools import cache
from importlib.metadata import version
from typing import Any, Literal

from pydantic import Field, StrictBool
from pydantic.json_schema import models_json_schema

from fixbook.answer.model import Answer, Match
from fixbook.answer.request import Request
from fixbook_kb.limits import MAX_FILES, MAX_REPORT_BYTES
from fixbook_kb.record import Record

Json = dict[str, Any]


class CaseSummary(Record):
    id: str
    title: str


class CaseList(Record):
    cases: list[CaseSummary]


class Feedback(Record):
    case: str = Field(description="The `id` of a match.")
    fix: str = Field(description="The `id` of one of its fixes.")
    worked: StrictBool


class Health(Record):
    status: Literal["ok", "degraded"]
    notices: list[str]


class Problem(Record):
    problem: str = Field(description="One line that is fit to show to a user.")


_PROBLEMS = {
    400: "The request cannot be used.",
    404: "There is no such case or fix.",
    408: "The upload stalled.",
    413: f"Past a limit, such as a report's {MAX_REPORT_BYTES >> 20} MB or {MAX_FILES} files.",
    429: "Too many requests from this address. See `Retry-After`.",
    503: "The server is busy, or its database is away. See `Retry-After`.",
}
_FORM = {
    "type": "object",
    "properties": {
        "text": {"type": "string"},
        "files": {
            "type": "array",
            "maxItems": MAX_FILES,
            "items": {"type": "string", "contentMediaType": "application/octet-stream"},
            "description": "Logs, screenshots, diagnostic reports, workflows, configs or archives.",
        },
        "env": {"type": "string", "description": "The text of a diagnostic report."},
        "facts": {"type": "string", "description": "Replies to questions, as a JSON object."},
        "ruled_out": {
            "type": "string",
            "description": "The ids of steps that did not help, as a JSON array.",
        },
        "as_of": {"type": "string", "format": "date-time"},
    },
}


@cache
def openapi_document() -> Json:
    _, schemas = models_json_schema(
        [
            *((model, "validation") for model in (Request, Feedback)),
            *((model, "serialization") for model in (Answer, CaseList, Health, Problem)),
        ],
        ref_template="#/components/schemas/{model}",
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "fixbook",
            "summary": "Paste an error, get the fix that worked.",
            "version": version("fixbook"),
        },
        "paths": _paths(),
        "components": {"schemas": schemas["$defs"]},
    }


def _paths() -> Json:
    ask = _operation(
        "ask",
        "Answer a report with suspects, and steps in the order to try them.",
        Answer,
        problems=(400, 408, 413, 429, 503),
    )
    ask["requestBody"] = {
        "required": True,
        "content": _content(Request) | {"multipart/form-data": {"schema": _FORM}},
    }
    search = _operation("searchCases", "Search the cases, or list them all.", CaseList, problems=(429,))
    search["parameters"] = [{"name": "q", "in": "query", "schema": {"type": "string"}}]
    show = _operation("showCase", "A case as it reads for any machine.", Match, problems=(404, 429))
    show["parameters"] = [{"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}]
    vote = _operation("feedback", "Say whether a fix worked.", None, problems=(400, 404, 413, 429, 503))
    vote["requestBody"] = {"required": True, "content": _content(Feedback)}
    return {
        "/v1/ask": {"post": ask},
        "/v1/cases": {"get": search},
        "/v1/cases/{id}": {"get": show},
        "/v1/feedback": {"post": vote},
        "/healthz": {"get": _operation("health", "Whether the server answers.", Health, problems=())},
    }


def _operation(id: str, summary: str, result: type[Record] | None, *, problems: tuple[int, ...]) -> Json:
    done = {"200": {"description": "Done.", "content": _content(result)}} if result else None
    failed = {str(code): {"description": _PROBLEMS[code], "content": _content(Problem)} for code in problems}
    responses = (done or {"204": {"description": "Done."}}) | failed
    return {"operationId": id, "summary": summary, "responses": responses}


def _content(model: type[Record]) -> Json:
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}}
