"""The live cases: which to check, and one case with its history and its editor."""

import asyncio
from itertools import pairwise

from aiohttp import web

from fixbook.curation.draft_files import revision_of
from fixbook.curation.history import difference
from fixbook.curation.live import CaseChanged, CaseNotReady
from fixbook.web.desk.access import Visit, signed_in
from fixbook.web.desk.editor import Editing, editing_in, editor, try_on_log
from fixbook.web.render import download, redirect
from fixbook.web.search import MAX_QUERY, search_cases
from fixbook_kb.problems import BadInput

routes = web.RouteTableDef()


@routes.get("/desk/cases")
@signed_in()
async def list_cases(visit: Visit) -> web.Response:
    desk, query = visit.desk, visit.request.query.get("q", "")[:MAX_QUERY].strip()
    return await visit.page(
        "cases",
        query=query,
        found=await asyncio.to_thread(search_cases, visit.site.book, query) if query else [],
        own=await asyncio.to_thread(desk.cases.own),
        failing=await asyncio.to_thread(desk.failing_fixes),
        stale=await asyncio.to_thread(desk.stale_cases),
    )


@routes.get("/desk/cases/{id}.toml")
@signed_in()
async def case_file(visit: Visit) -> web.Response:
    kept = await asyncio.to_thread(visit.desk.cases.get, visit.id)
    return download(f"{kept.id}.toml", kept.text.encode(errors="replace"))


@routes.get("/desk/cases/{id}")
@signed_in()
async def show_case(visit: Visit) -> web.Response:
    return await _case_page(visit)


async def _case_page(visit: Visit, failure: Exception | None = None) -> web.Response:
    kept = await asyncio.to_thread(visit.desk.cases.get, visit.id)
    versions = await asyncio.to_thread(visit.desk.cases.history, kept.id)
    changes = [[], *(difference(old.text, new.text) for old, new in pairwise(versions))]
    return await visit.page(
        "case",
        failure,
        case=kept,
        is_live=await asyncio.to_thread(visit.site.book.case, kept.id) is not None,
        revision=revision_of(kept.text),
        history=list(zip(versions, changes, strict=False)),
        unasked=(await asyncio.to_thread(visit.site.service.choices.all)).get(kept.id),
        published="published" in visit.request.query,
    )


@routes.post("/desk/cases/{id}")
@signed_in(show_again=_case_page)
async def change_case(visit: Visit) -> web.Response:
    cases, version = visit.desk.cases, visit.form.text("version")
    if visit.form.text("action") == "withdraw":
        await asyncio.to_thread(cases.withdraw, visit.id)
    elif visit.form.text("action") == "restore":
        await asyncio.to_thread(cases.restore, visit.id)
    elif version.isdecimal() and len(version) < 10:
        await asyncio.to_thread(cases.restore, visit.id, int(version), revision=visit.form.text("revision"))
    else:
        raise BadInput("Withdraw the case, restore it, or pick a version.")
    return redirect(visit.request.path)


@routes.get("/desk/cases/{id}/edit")
@signed_in()
async def open_case(visit: Visit) -> web.Response:
    kept = await asyncio.to_thread(visit.desk.cases.get, visit.id)
    if kept.is_withdrawn or kept.elsewhere:
        return redirect(f"/desk/cases/{kept.id}")
    return await editor(visit, "case", kept.id, Editing.of(kept.text), is_stored=True)


async def _unpublished(visit: Visit, failure: Exception) -> web.Response:
    editing, problems = await asyncio.to_thread(editing_in, visit), None
    if isinstance(failure, CaseChanged):
        editing = editing.against(failure.text)
    elif isinstance(failure, CaseNotReady):
        problems, failure = failure.problems, BadInput("Not published. The case answers as before.")
    return await editor(visit, "case", visit.id, editing, failure=failure, problems=problems)


@routes.post("/desk/cases/{id}/edit")
@signed_in(show_again=_unpublished)
async def edit_case(visit: Visit) -> web.Response:
    """Only Publish stores anything. Until then the text travels in the form."""
    cases, action = visit.desk.cases, visit.form.text("action")
    editing, problems, trial = await asyncio.to_thread(editing_in, visit), None, None
    if action == "publish":
        await asyncio.to_thread(cases.publish, visit.id, editing.text, revision=editing.revision)
        return redirect(f"/desk/cases/{visit.id}?published")
    if action == "try":
        trial = await asyncio.to_thread(try_on_log, visit, cases.as_file(visit.id, editing.text))
    elif action == "save":
        problems = await asyncio.to_thread(cases.problems, visit.id, editing.text)
    is_stored = revision_of(editing.text) == editing.revision
    return await editor(visit, "case", visit.id, editing, problems=problems, trial=trial, is_stored=is_stored)
