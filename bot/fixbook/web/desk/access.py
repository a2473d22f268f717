"""Signing in and out. What was typed before a session ended is carried through the next sign-in."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler

from fixbook.curation.desk import Desk
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.pace import Pace
from fixbook.web.bodies import Form
from fixbook.web.clients import check_pace
from fixbook.web.desk.sessions import SESSION_SECONDS, Sessions
from fixbook.web.problems import Forbidden, NotWritten, TooOften, problem_of
from fixbook.web.render import redirect, render
from fixbook.web.site import SITE, Site

_COOKIE = "fixbook_desk"
_MOST_FIELDS = 1000  # A case's form has several for each fix.
_DESK_PAGE = re.compile(r"/desk(?:/[a-z0-9-]+)*")
_NOT_CARRIED = ("token", "next", "form_key", "action")

DESK = web.AppKey("desk", Desk)
SESSIONS = web.AppKey("sessions", Sessions)
WRONG_TOKENS = web.AppKey("wrong_tokens", Pace)

routes = web.RouteTableDef()


@dataclass(frozen=True)
class Visit:
    """A request of somebody who is signed in."""

    request: web.Request
    site: Site
    desk: Desk
    form: Form
    form_key: str

    @property
    def id(self) -> str:
        return self.request.match_info["id"]

    async def page(self, name: str, failure: Exception | None = None, **values: object) -> web.Response:
        problem = problem_of(failure) if failure else None
        return render(
            f"desk/{name}.html",
            status=problem.status if problem else 200,
            problem=problem.text if problem else "",
            broken=await asyncio.to_thread(self.desk.drafts.library_problem),
            form_key=self.form_key,
            **values,
        )


Handle = Callable[[Visit], Awaitable[web.Response]]
ShowAgain = Callable[[Visit, Exception], Awaitable[web.Response]]


def signed_in(*, show_again: ShowAgain | None = None) -> Callable[[Handle], Handler]:
    """`show_again` is for a form that is typed in. Whatever goes wrong, it gives the form back, filled."""

    def guard(handle: Handle) -> Handler:
        async def guarded(request: web.Request) -> web.Response:
            sessions, session = request.app[SESSIONS], request.cookies.get(_COOKIE, "")
            form = await _form(request) if request.method == "POST" else Form()
            back = request.path if show_again or request.method != "POST" else "/desk"
            try:
                if not await asyncio.to_thread(sessions.is_valid, session):
                    return _sign_in_page(back, form if show_again else Form())
            except StoreUnavailable as failure:
                return _sign_in_page(back, form if show_again else Form(), failure)
            visit = Visit(request, request.app[SITE], request.app[DESK], form, sessions.form_key(session))
            try:
                # Also after a new sign-in. Such a form may be a stranger's, so it is shown and never obeyed.
                if request.method == "POST" and not sessions.is_form_key(session, form.text("form_key")):
                    raise Forbidden(
                        "This form is from an earlier sign-in, so nothing was done. Send it again."
                    )
                return await handle(visit)
            except Exception as failure:
                if not show_again:
                    raise
                if isinstance(failure, OSError):
                    return await show_again(visit, NotWritten(f"It could not be saved: {failure}"))
                return await show_again(visit, failure)

        return guarded

    return guard


async def _form(request: web.Request) -> Form:
    with request.app[SITE].uploads.body_of(request) as body:
        return await body.form(most_fields=_MOST_FIELDS)


def _sign_in_page(back: str, form: Form, failure: Exception | None = None) -> web.Response:
    problem = problem_of(failure) if failure else None
    response = render(
        "desk/sign_in.html",
        status=problem.status if problem else 403,
        problem=problem.text if problem else "",
        next=back,
        carried=_carried(form),
    )
    response.headers.update(problem.headers if problem else {})
    return response


def _carried(form: Form) -> dict[str, str]:
    return {name: form.text(name) for name in form.fields if name not in _NOT_CARRIED}


@routes.post("/desk/sign-in")
async def sign_in(request: web.Request) -> web.Response:
    site, sessions, wrong_tokens = request.app[SITE], request.app[SESSIONS], request.app[WRONG_TOKENS]
    form = await _form(request)
    back = form.text("next") if _DESK_PAGE.fullmatch(form.text("next")) else "/desk"
    try:
        check_pace(wrong_tokens, site.client(request), of="wrong tokens")
    except TooOften as failure:
        return _sign_in_page(back, form, failure)
    if not sessions.is_token(form.text("token").strip()):
        wrong_tokens.take(site.client(request), time.monotonic())
        return _sign_in_page(back, form, Forbidden("That is not the desk's token."))
    over_tls = site.proxies.trusts(request.remote) and request.headers.get("X-Forwarded-Proto") == "https"
    response = redirect(back)
    if _carried(form):
        response.set_status(307)  # The browser then posts the same fields there.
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
@signed_in()
async def sign_out(visit: Visit) -> web.Response:
    await asyncio.to_thread(visit.request.app[SESSIONS].end, visit.request.cookies[_COOKIE])
    response = redirect("/")
    response.del_cookie(_COOKIE, path="/desk")
    return response
