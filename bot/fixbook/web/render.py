"""Templates to pages. Everything is escaped, and only web addresses become links."""

import re
from functools import cache
from urllib.parse import urlsplit

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fixbook.answer.outline.details import case_sections
from fixbook_kb.limits import MAX_FILES, MAX_REPORT_BYTES

_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d+)?(?:[/?#]\S*)?", re.ASCII)
_THREAD = re.compile(r"https://github\.com/([^/]+/[^/]+)/(?:issues|pull|discussions)/(\d+)")
_SPECIAL = re.compile(r"`([^`\n]+)`|(?<![\w-])(--[a-z][\w-]*)|(https://[^\s<>\"'`)]*[^\s<>\"'`).,;:])")
_LONGEST_LABEL = 60


def render(template: str, *, status: int = 200, **values: object) -> web.Response:
    page = _templates().get_template(template).render(values)
    return web.Response(
        body=page.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
    )


def redirect(location: str) -> web.Response:
    return web.Response(status=303, headers={"Location": location})


def download(name: str, data: bytes) -> web.Response:
    return web.Response(body=data, headers={"Content-Disposition": f'attachment; filename="{name}"'})


def link(source: str | None, label: str | None = None) -> Markup:
    """Some sources are titles, and a thread's address is whatever was imported."""
    if not source or not _ADDRESS.fullmatch(source):
        return Markup.escape(label or source or "")
    return Markup('<a href="{}" rel="nofollow noreferrer">{}</a>').format(source, label or _label(source))


def _label(address: str) -> str:
    if thread := _THREAD.match(address):
        return f"{thread[1]} #{thread[2]}"
    parts = urlsplit(address)
    label = f"{parts.netloc}{parts.path}".rstrip("/")
    return label if len(label) <= _LONGEST_LABEL else f"{label[:35]}…{label[-24:]}"


def prose(text: str, *, links: bool = True) -> Markup:
    """A passage, with its `code`, its --flags and its addresses marked up."""
    pieces: list[str] = []
    end = 0
    for found in _SPECIAL.finditer(text):
        if found[3] and not links:
            continue
        marked = (
            link(found[3], found[3]) if found[3] else Markup("<code>{}</code>").format(found[1] or found[2])
        )
        pieces += [text[end : found.start()], marked]
        end = found.end()
    return Markup().join([*pieces, text[end:]])


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("fixbook.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(link=link, prose=prose, case_sections=case_sections)
    templates.globals.update(max_bytes=MAX_REPORT_BYTES, max_files=MAX_FILES)
    return templates
