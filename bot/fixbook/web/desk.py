"""The desk's pages. They exist only when there is a token."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import wraps

from aiohttp import web
from aiohttp.typedefs import Handler

from fixbook.answer.model import Answer
from fixbook.curation.desk import DEFAULT_DAYS, Desk
from fixbook.curation.drafts import DraftNotReady
from fixbook.hosting.pace import Pace
from fixbook.web.bodies import Form
from fixbook.web.chart import stacked
from fixbook.web.clients import check_pace
from fixbook.web.problems import Forbidden, NotFound
from fixbook.web.render import download, redirect, render
from fixbook.web.sessions import SESSION_SECONDS, Sessions
from fixbook.web.site import SITE
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.problems import BadInput, BrokenCase

_COOKIE = "fixbook_desk"
_WRONG_TOKENS_PER_MINUTE = 10
_PERIODS = {"30": 30, "90": 90, "365": 365}

_DESK = web.AppKey("desk", Desk)
_SESSIONS = web.AppKey("sessions", Sessions)
_WRONG_TOKENS = web.AppKey("wrong_tokens", Pace)

routes = web.RouteTableDef()


def install_desk(app: web.Application, *, token: str) -> None:
    app[_SESSIONS] = Sessions(token)
    app[_WRONG_TOKENS] = Pace(_WRONG_TOKENS_PER_MINUTE, 60)
    app[_DESK] = Desk(app[SITE].book, app[SITE].service.activity)
    app.add_routes(routes)


@dataclass(frozen=True)
class Visit:
    """A request of somebody who is signed in."""

    request: web.Request
    desk: Desk
    form: Form
    form_key: str

    def page(self, name: str, *, status: int = 200, **values: object) -> web.Response:
        return render(f"desk/{name}.html", status=status, form_key=self.form_key, **values)


def signed_in(handle: Callable[[Visit], Awaitable[web.Response]]) -> Handler:
    @wraps(handle)
    async def guarded(request: web.Request) -> web.Response:
        sessions, session = request.app[_SESSIONS], request.cookies.get(_COOKIE, "")
        if not sessions.is_valid(session):
            return render("desk/sign_in.html", status=403, wrong=False)
        form = Form()
        if request.method == "POST":
            with request.app[SITE].uploads.body_of(request) as body:
                form = await body.form()
            if not sessions.is_form_key(session, form.text("form_key")):
                raise Forbidden("This form is out of date. Go back, load the page again and resend it.")
        return await handle(Visit(request, request.app[_DESK], form, sessions.form_key(session)))

    return guarded


@routes.post("/desk/sign-in")
async def sign_in(request: web.Request) -> web.Response:
    site, sessions, wrong_tokens = request.app[SITE], request.app[_SESSIONS], request.app[_WRONG_TOKENS]
    form = await site.small_form(request)
    check_pace(wrong_tokens, site.client(request), of="wrong tokens")
    if not sessions.is_token(form.text("token").strip()):
        wrong_tokens.take(site.client(request), time.monotonic())
        return render("desk/sign_in.html", status=403, wrong=True)
    over_tls = site.proxies.trusts(request.remote) and request.headers.get("X-Forwarded-Proto") == "https"
    response = redirect("/desk")
    response.set_cookie(
        _COOKIE,
        sessions.start(),
        max_age=SESSION_SECONDS,
        path="/desk",
        httponly=True,
        samesite="Strict",
        secure=over_tls,
    )
    return response


@routes.post("/desk/sign-out")
@signed_in
async def sign_out(visit: Visit) -> web.Response:
    response = redirect("/")
    response.del_cookie(_COOKIE, path="/desk")
    return response


@routes.get("/desk")
@signed_in
async def unanswered(visit: Visit) -> web.Response:
    return visit.page("unanswered", errors=await asyncio.to_thread(visit.desk.unanswered))


@routes.get("/desk/cases")
@signed_in
async def cases(visit: Visit) -> web.Response:
    failing = await asyncio.to_thread(visit.desk.failing_fixes)
    return visit.page("cases", failing=failing, stale=await asyncio.to_thread(visit.desk.stale_cases))


@routes.get("/desk/cases/{id}.toml")
@signed_in
async def case_file(visit: Visit) -> web.Response:
    site = visit.request.app[SITE]
    case = await site.case(visit.request.match_info["id"])
    path = site.book.settings.home / "cases" / f"{case.id}.toml"
    try:
        return download(path.name, await asyncio.to_thread(path.read_bytes))
    except FileNotFoundError:
        raise NotFound("This case was not accepted on this server.") from None


@routes.get("/desk/activity")
@signed_in
async def activity(visit: Visit) -> web.Response:
    count = _PERIODS.get(visit.request.query.get("days", ""), DEFAULT_DAYS)
    days = await asyncio.to_thread(visit.desk.days, count)
    answers, votes = stacked(days, ["match", "possible", "none"]), stacked(days, ["worked", "failed"])
    return visit.page("activity", days=days, periods=_PERIODS.values(), answers=answers, votes=votes)


@routes.get("/desk/drafts")
@signed_in
async def list_drafts(visit: Visit) -> web.Response:
    drafts = await asyncio.to_thread(visit.desk.drafts.list)
    accepted = await asyncio.to_thread(
        visit.request.app[SITE].book.case, visit.request.query.get("accepted", "")
    )
    return visit.page("drafts", drafts=drafts, accepted=accepted)


@routes.post("/desk/drafts")
@signed_in
async def start_draft(visit: Visit) -> web.Response:
    if id := visit.form.text("unanswered"):
        draft_id = await asyncio.to_thread(visit.desk.start_draft, id)
    else:
        draft_id = await asyncio.to_thread(visit.desk.drafts.add_error, visit.form.text("error"))
    return redirect(f"/desk/drafts/{draft_id}")


@routes.get("/desk/drafts/{id}")
@signed_in
async def show_draft(visit: Visit) -> web.Response:
    return await _editor(visit)


@routes.post("/desk/drafts/{id}")
@signed_in
async def review_draft(visit: Visit) -> web.Response:
    """Every button saves the text first, so that no edit is lost."""
    drafts, id = visit.desk.drafts, visit.request.match_info["id"]
    if "text" in visit.form.fields:
        await asyncio.to_thread(drafts.save, id, visit.form.text("text"))
    match visit.form.text("action"):
        case "try":
            try:
                return await _editor(visit, trial=await asyncio.to_thread(_try, visit, id))
            except BadInput as failure:
                return await _editor(visit, status=400, problem=f"Saved, but not tried. {failure}")
        case "accept":
            try:
                return redirect(f"/desk/drafts?accepted={await asyncio.to_thread(drafts.accept, id)}")
            except DraftNotReady:
                return await _editor(visit, status=400, problem="Saved, but not accepted.")
        case "reject":
            await asyncio.to_thread(drafts.reject, id)
            return redirect("/desk/drafts")
    return redirect(f"/desk/drafts/{id}?saved")


def _try(visit: Visit, id: str) -> tuple[Answer, bool]:
    """The answer to the form's log, and whether the draft leads it."""
    report = collect(text=visit.form.text("log"), files=visit.form.files)
    with visit.desk.drafts.as_case(id) as file:
        try:
            answer = visit.request.app[SITE].book.try_case(file, report)
        except BrokenCase as problem:
            raise BadInput(str(problem).replace(f"{file}: ", "")) from None
    return answer, bool(answer.matches) and answer.matches[0].id == file.stem


async def _editor(
    visit: Visit, *, status: int = 200, problem: str = "", trial: tuple[Answer, bool] | None = None
) -> web.Response:
    id = visit.request.match_info["id"]
    return visit.page(
        "draft",
        status=status,
        id=id,
        text=await asyncio.to_thread(visit.desk.drafts.read, id),
        problems=await asyncio.to_thread(visit.desk.drafts.problems, id),
        log=visit.form.text("log"),
        saved="saved" in visit.request.query,
        problem=problem,
        trial=trial,
    )
