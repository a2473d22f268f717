"""The drafts: their list, and the review of one."""

import asyncio
from dataclasses import replace

from aiohttp import web

from fixbook.curation.drafts import AlreadyACase, DraftChanged, DraftNotReady, UnknownDraft, published
from fixbook.web.desk.access import Visit, signed_in
from fixbook.web.desk.editor import Editing, editing_in, editor, try_on_log
from fixbook.web.render import redirect
from fixbook_kb.problems import BadInput

routes = web.RouteTableDef()


@routes.get("/desk/drafts")
@signed_in()
async def list_drafts(visit: Visit) -> web.Response:
    return await _listing(visit)


async def _listing(visit: Visit, failure: Exception | None = None) -> web.Response:
    return await visit.page(
        "drafts",
        failure,
        drafts=await asyncio.to_thread(visit.desk.drafts.list),
        accepted=await asyncio.to_thread(visit.site.book.case, visit.request.query.get("accepted", "")),
        existing=failure.case_id if isinstance(failure, AlreadyACase) else None,
        error=visit.form.text("error"),
    )


@routes.post("/desk/drafts")
@signed_in(show_again=_listing)
async def start_draft(visit: Visit) -> web.Response:
    if id := visit.form.text("unanswered"):
        draft_id = await asyncio.to_thread(visit.desk.start_draft, id)
    else:
        draft_id = await asyncio.to_thread(visit.desk.drafts.add_error, visit.form.text("error"))
    return redirect(f"/desk/drafts/{draft_id}")


@routes.get("/desk/drafts/{id}")
@signed_in()
async def show_draft(visit: Visit) -> web.Response:
    if case_id := await asyncio.to_thread(visit.desk.drafts.accepted_as, visit.id):
        return redirect(f"/desk/cases/{case_id}")
    return await _stored(visit, "form")


async def _stored(visit: Visit, view: str, failure: Exception | None = None) -> web.Response:
    drafts, trial = visit.desk.drafts, None
    if visit.form.text("action") == "try":
        try:
            trial = await asyncio.to_thread(try_on_log, visit, drafts.as_case(visit.id))
        except BadInput as problem:
            failure = BadInput(f"Saved, but not tried. {problem}")
    editing = Editing.of(await asyncio.to_thread(drafts.read, visit.id), view)
    problems = await asyncio.to_thread(drafts.problems, visit.id)
    return await editor(
        visit, "draft", visit.id, editing, failure=failure, problems=problems, trial=trial, is_stored=True
    )


async def _unsaved(visit: Visit, failure: Exception) -> web.Response:
    editing = await asyncio.to_thread(editing_in, visit)
    if isinstance(failure, DraftChanged):
        editing = editing.against(failure.text)
    elif isinstance(failure, UnknownDraft) and (
        case_id := await asyncio.to_thread(visit.desk.drafts.accepted_as, visit.id)
    ):
        # The edit goes on as one of the live case.
        live = await asyncio.to_thread(visit.desk.cases.get, case_id)
        editing = replace(editing, text=published(editing.text)).against(live.text)
        return await editor(visit, "case", case_id, editing, failure=failure)
    return await editor(visit, "draft", visit.id, editing, failure=failure)


@routes.post("/desk/drafts/{id}")
@signed_in(show_again=_unsaved)
async def review_draft(visit: Visit) -> web.Response:
    """Every button saves the text first."""
    drafts, editing = visit.desk.drafts, await asyncio.to_thread(editing_in, visit)
    if "text" in visit.form.fields:
        await asyncio.to_thread(drafts.save, visit.id, editing.text, revision=editing.revision)
    match visit.form.text("action"):
        case "accept":
            try:
                return redirect(f"/desk/drafts?accepted={await asyncio.to_thread(drafts.accept, visit.id)}")
            except DraftNotReady:
                return await _stored(visit, editing.view, BadInput("Saved, but not accepted."))
        case "reject":
            await asyncio.to_thread(drafts.reject, visit.id)
            return redirect("/desk/drafts")
    return await _stored(visit, editing.view)
