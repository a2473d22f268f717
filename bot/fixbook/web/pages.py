"""The pages for users. Every one works without JavaScript."""

import asyncio
from urllib.parse import urlencode

from aiohttp import web

from fixbook.answer.model import Answer
from fixbook.book import Fixbook
from fixbook.doctor import handouts
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.lanes import Busy
from fixbook.web.bodies import Form
from fixbook.web.problems import problem_of
from fixbook.web.render import download, redirect, render
from fixbook.web.saved import SavedAnswer, new_id
from fixbook.web.search import MAX_QUERY, search_cases
from fixbook.web.shown_lines import around_error
from fixbook.web.site import SITE, STORE_PATIENCE_SECONDS
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.problems import BadInput

_ANSWER = "/answers/{id:[0-9a-f]{32}}"
_MAX_REFILL = 1 << 20

routes = web.RouteTableDef()


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    return _form(request)


def _form(request: web.Request, *, text: str = "", problem: str = "", status: int = 200) -> web.Response:
    site = request.app[SITE]
    return render(
        "home.html",
        status=status,
        text=text,
        problem=problem,
        deleted="deleted" in request.query,
        hours=site.saved.hours,
        days=site.service.settings.keep_errors_days,
    )


@routes.post("/")
async def ask(request: web.Request) -> web.Response:
    site, form = request.app[SITE], Form()
    try:
        with site.uploads.body_of(request) as body:
            form = await body.form()
            saved, answer = await site.service.lanes.run(
                lambda: _examine(site.book, form),
                characters=len(form.fields.get("text", b"")),
                files=form.files,
            )
    except (BadInput, Busy) as failure:
        text = form.text("text") if len(form.fields.get("text", b"")) <= _MAX_REFILL else ""
        return _form(request, text=text, problem=str(failure), status=problem_of(failure).status)
    id = new_id()
    await site.record(answer, front_end="web", person=_owner(id))
    try:
        await asyncio.wait_for(asyncio.to_thread(site.saved.put, id, saved), STORE_PATIENCE_SECONDS)
    except (StoreUnavailable, TimeoutError):
        return _answer_page(request, answer, saved, address=None)
    return redirect(f"/answers/{id}")


def _examine(book: Fixbook, form: Form) -> tuple[SavedAnswer, Answer]:
    report = collect(text=form.text("text"), files=form.files, lenient=True)
    evidence = book.examine(report)
    return SavedAnswer(evidence=evidence, lines=around_error(report)), book.answer(evidence)


def _owner(id: str) -> str:
    return f"web-answer:{id}"


@routes.get(_ANSWER)
async def show_answer(request: web.Request) -> web.Response:
    site = request.app[SITE]
    saved = await asyncio.to_thread(site.saved.get, request.match_info["id"])
    facts = dict(reply.partition("=")[::2] for reply in _replies(request))
    answer = await site.service.lanes.run(
        lambda: site.book.answer(site.book.refine(saved.evidence, facts=facts)), characters=0
    )
    return _answer_page(request, answer, saved, address=f"/answers/{request.match_info['id']}")


def _replies(request: web.Request) -> list[str]:
    """They live in the address, so that the browser's Back button takes one back."""
    return request.query.getall("reply", [])


def _query(request: web.Request) -> str:
    return f"?{urlencode({'reply': replies}, doseq=True)}" if (replies := _replies(request)) else ""


def _answer_page(
    request: web.Request, answer: Answer, saved: SavedAnswer, *, address: str | None
) -> web.Response:
    """Without an `address`, the page has no buttons that need the store."""
    return render(
        "answer.html",
        answer=answer,
        lines=saved.lines,
        votes=saved.votes,
        address=address,
        replies=_replies(request),
        query=_query(request),
        hours=request.app[SITE].saved.hours,
    )


@routes.post(f"{_ANSWER}/vote")
async def vote(request: web.Request) -> web.Response:
    site, id = request.app[SITE], request.match_info["id"]
    form = await site.small_form(request)
    if form.text("worked") not in ("yes", "no"):
        raise BadInput("worked is yes or no.")
    saved = await asyncio.to_thread(site.saved.get, id)
    fix, worked = form.text("fix"), form.text("worked") == "yes"
    await site.vote(request, case=form.text("case"), fix=fix, worked=worked)
    await asyncio.to_thread(
        site.saved.put, id, saved.model_copy(update={"votes": saved.votes | {fix: worked}})
    )
    return redirect(f"/answers/{id}{_query(request)}#fix-{fix}")


@routes.post(f"{_ANSWER}/diagnostics")
async def add_diagnostics(request: web.Request) -> web.Response:
    site, id = request.app[SITE], request.match_info["id"]
    saved = await asyncio.to_thread(site.saved.get, id)

    def with_report(form: Form) -> SavedAnswer:
        return saved.model_copy(update={"evidence": site.service.diagnosed(saved.evidence, form.files)})

    with site.uploads.body_of(request) as body:
        form = await body.form()
        refined = await site.service.lanes.run(lambda: with_report(form), characters=0, files=form.files)
    await asyncio.to_thread(site.saved.put, id, refined)
    return redirect(f"/answers/{id}{_query(request)}")


@routes.post(f"{_ANSWER}/delete")
async def delete_answer(request: web.Request) -> web.Response:
    site, id = request.app[SITE], request.match_info["id"]
    await asyncio.to_thread(site.saved.delete, id)
    await asyncio.to_thread(site.service.activity.forget, _owner(id))
    return redirect("/?deleted")


@routes.get("/cases")
async def list_cases(request: web.Request) -> web.Response:
    query = request.query.get("q", "")[:MAX_QUERY].strip()
    cases = await asyncio.to_thread(search_cases, request.app[SITE].book, query)
    return render("cases.html", query=query, cases=cases)


@routes.get("/cases/{id}")
async def show_case(request: web.Request) -> web.Response:
    site = request.app[SITE]
    case = await site.case(request.match_info["id"])
    if case.id != request.match_info["id"]:
        return redirect(f"/cases/{case.id}")
    return render("case.html", case=case, match=await asyncio.to_thread(site.book.show, case))


@routes.get("/doctor")
async def doctor(request: web.Request) -> web.Response:
    return render("doctor.html", bat=handouts.BAT_NAME, script=handouts.SCRIPT_NAME)


@routes.get(f"/doctor/{handouts.BAT_NAME}")
async def doctor_bat(request: web.Request) -> web.Response:
    return download(handouts.BAT_NAME, handouts.doctor_bat())


@routes.get(f"/doctor/{handouts.SCRIPT_NAME}")
async def doctor_script(request: web.Request) -> web.Response:
    return download(handouts.SCRIPT_NAME, handouts.doctor_script().encode())
