"""Unasked replies: those that wait for approval, and the cases that may or may not be said."""

import asyncio

from aiohttp import web

from fixbook.curation.approvals import WAIT_DAYS, ReplyChanged
from fixbook.curation.choices import OTHER_CASES
from fixbook.curation.history import difference
from fixbook.web.desk.access import Visit, signed_in
from fixbook.web.render import redirect
from fixbook_kb.problems import BadInput, FixbookError

_CHOICES = {"allow": True, "forbid": False, "reset": None}

routes = web.RouteTableDef()


@routes.get("/desk/replies")
@signed_in()
async def list_replies(visit: Visit) -> web.Response:
    return await _listing(visit)


async def _listing(visit: Visit, failure: Exception | None = None) -> web.Response:
    choices = await asyncio.to_thread(visit.site.service.choices.all)
    return await visit.page(
        "replies",
        failure,
        replies=await asyncio.to_thread(visit.site.service.approvals.waiting),
        days=WAIT_DAYS,
        only_allowed=choices.pop(OTHER_CASES, None) is False,
        choices=choices,
        other_cases=OTHER_CASES,
        done=visit.request.query.get("done", ""),
        typed=visit.form.text("case"),
    )


@routes.post("/desk/replies")
@signed_in(show_again=_listing)
async def choose(visit: Visit) -> web.Response:
    if (action := visit.form.text("action")) not in _CHOICES:
        raise BadInput("A case is allowed, forbidden or reset.")
    await asyncio.to_thread(
        visit.site.service.choices.choose, visit.form.text("case").strip(), _CHOICES[action]
    )
    return redirect("/desk/replies#cases")


@routes.get("/desk/replies/{id}")
@signed_in()
async def show_reply(visit: Visit) -> web.Response:
    held = await asyncio.to_thread(visit.site.service.approvals.get, visit.id)
    return await visit.page(
        "reply", held=held, text=held.text, revision=held.revision, difference=[], id=held.id
    )


async def _undecided(visit: Visit, failure: Exception) -> web.Response:
    text, revision, changes = visit.form.text("text"), visit.form.text("revision"), []
    try:
        held = await asyncio.to_thread(visit.site.service.approvals.get, visit.id)
    except FixbookError:
        held = None
    if held and "text" not in visit.form.fields:
        text, revision = held.text, str(held.revision)
    elif held and held.state == "waiting" and isinstance(failure, ReplyChanged):
        revision, changes = str(held.revision), difference(held.text, text)
    return await visit.page(
        "reply", failure, held=held, text=text, revision=revision, difference=changes, id=visit.id
    )


@routes.post("/desk/replies/{id}")
@signed_in(show_again=_undecided)
async def decide(visit: Visit) -> web.Response:
    approvals, form = visit.site.service.approvals, visit.form
    text = form.text("text").replace("\r\n", "\n").strip() if "text" in form.fields else None
    if not (form.text("revision").isdecimal() and len(form.text("revision")) < 10):
        raise BadInput("The form does not say which revision of the reply you read.")
    revision, action = int(form.text("revision")), form.text("action")
    if action == "drop":
        await asyncio.to_thread(approvals.drop, visit.id)
    elif action == "send":
        await asyncio.to_thread(approvals.send, visit.id, text=text, revision=revision)
    else:
        action = "save"
        try:
            await asyncio.to_thread(approvals.edit, visit.id, text or "", revision=revision)
        except ReplyChanged:  # By the first half of a double click, if the text is this one.
            held = await asyncio.to_thread(approvals.get, visit.id)
            if (held.state, held.text.strip()) != ("waiting", text):
                raise
    return redirect(f"/desk/replies?done={action}")
