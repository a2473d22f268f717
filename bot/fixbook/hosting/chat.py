"""One question to an OpenAI-compatible endpoint. aiohttp is slow to load, so import this only to ask."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

import aiohttp
from yarl import URL

from fixbook.hosting.proxy import http_proxy
from fixbook.settings.llm import LlmSettings
from fixbook_kb.problems import BadInput, FixbookError

MAX_REPLY_BYTES = 256 * 1024
_CAUSES = {
    401: "it wants another FIXBOOK_LLM_KEY",
    403: "it wants another FIXBOOK_LLM_KEY",
    404: "check FIXBOOK_LLM_URL and FIXBOOK_LLM_MODEL",
    429: "its rate limit is reached",
}


class ChatFailed(FixbookError):
    """The message is one sentence. It holds neither the address nor any of the endpoint's words."""


async def chat(
    settings: LlmSettings,
    *,
    instructions: str,
    data: object,
    schema: Mapping[str, Any],
    max_tokens: int = 800,
) -> dict[str, Any]:
    """The JSON object that the model replies with. Not every server enforces `schema`, so validate it.

    `data` is sent as JSON in a message of its own, so that nobody's text becomes part of the instructions.
    """
    body = {
        "messages": [
            {"role": "system", "content": instructions},
            {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
        ],
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        **({"model": settings.model} if settings.model else {}),
    }
    tuning = {"temperature": 0, "max_tokens": max_tokens, "reasoning_effort": "none"}
    try:
        async with asyncio.timeout(settings.timeout_seconds):
            status, reply = await _post(settings, body | tuning)
            if status in (400, 422):  # Hosted models each refuse one or another of these options.
                status, reply = await _post(settings, body)
    except TimeoutError:
        raise ChatFailed(f"The language model took more than {settings.timeout_seconds:g} s.") from None
    except (aiohttp.ClientError, OSError, UnicodeError):
        raise ChatFailed("The language model could not be reached.") from None
    except BadInput:
        raise ChatFailed("The language model cannot be reached through a SOCKS proxy.") from None
    if status != 200:
        cause = f": {_CAUSES[status]}" if status in _CAUSES else ""
        raise ChatFailed(f"The language model's server answered with status {status}{cause}.")
    return _object_in(reply)


def _address(base: str) -> URL:
    """People give the server alone, its `/v1`, or the whole path."""
    url = URL(base)
    path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return url.with_path(f"{path}/chat/completions").with_query(url.query)


async def _post(settings: LlmSettings, body: Mapping[str, Any]) -> tuple[int, bytes]:
    url = _address(settings.url or "")
    headers = {"Authorization": f"Bearer {settings.key.get_secret_value()}"} if settings.key else {}
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout()) as session,
        # A redirect would take the report to a host that the operator did not name.
        session.post(
            url, json=body, headers=headers, proxy=http_proxy(str(url)), allow_redirects=False
        ) as response,
    ):
        reply = bytearray()
        async for chunk in response.content.iter_any():
            reply += chunk
            if len(reply) > MAX_REPLY_BYTES:
                raise ChatFailed(f"The language model's reply is over {MAX_REPLY_BYTES // 1024} KB.")
        return response.status, bytes(reply)


def _object_in(reply: bytes) -> dict[str, Any]:
    try:
        content = json.loads(reply)["choices"][0]["message"]["content"]
        # Without an enforced schema, models think aloud first and put the object in a code fence.
        content = content.rpartition("</think>")[2]
        found: dict[str, Any] = json.JSONDecoder().raw_decode(content, content.index("{"))[0]
        json.dumps(found, ensure_ascii=False).encode()  # Half a surrogate pair could not be stored or sent.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ChatFailed("The language model's reply could not be read.") from None
    return found
