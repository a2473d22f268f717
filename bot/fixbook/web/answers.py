"""Asking on the page, and the conversation that follows. All of it works without JavaScript."""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import replace

from aiohttp import web

from fixbook.answer.outline.build import LABELS
from fixbook.book import Fixbook
from fixbook.conversation.core import Conversation
from fixbook.conversation.remarks import reply_lines
from fixbook.conversation.store import new_id
from fixbook.conversation.turn import Turn, examine, step_key
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.lanes import Busy
from fixbook.web.bodies import Form
from fixbook.web.browsers import with_browsers_system
from fixbook.web.problems import NotFound, problem_of
from fixbook.web.render import redirect, render
from fixbook.web.saved import SavedAnswer, SavedAnswers
from fixbook.web.shown_lines import around_error
from fixbook.web.site import SITE, STORE_PATIENCE_SECONDS
from fixbook.web.transcript import episodes
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.problems import BadInput

_ANSWER = "/answers/{id:[0-9a-f]{32}}"
_MAX_REFILL = 1 << 20
_VOTES = {"worked": "true", "failed": "false", "same-error": "false"}

routes = web.RouteTableDef()


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    return _home(request, Form())


def _home(request: web.Request, sent: Form, failure: Exception | None = None) -> web.Response:
    site = request.app[SITE]
    return render(
        "home.html",
        status=problem_of(failure).status if failure else 200,
        text=_refill(sent),
        problem=str(failure or ""),
        nonce=new_id(),
        deleted="deleted" in request.query,
        hours=site.saved.hours,
        days=site.service.settings.keep_errors_days,
    )


def _refill(form: Form) -> str:
    return form.text("text") if len(form.fields.get("text", b"")) <= _MAX_REFILL else ""


@routes.post("/")
async def ask(request: web.Request) -> web.Response:
    site, form = request.app[SITE], Form()
    try:
        with site.uploads.body_of(request) as body:
            form = await body.form()
            id, saved = await site.service.lanes.run(
                lambda: (_id_of(form), _examine(site.book, form, request.headers.get("User-Agent", ""))),
                characters=len(form.fields.get("text", b"")),
                files=form.files,
            )
    except (BadInput, Busy) as failure:
        return _home(request, form, failure)
    begun = await site.service.generate(await site.service.begin(saved.evidence))
    try:
        id, is_new = await asyncio.wait_for(
            asyncio.to_thread(_keep, site.saved, id, saved, begun), STORE_PATIENCE_SECONDS
        )
    except (StoreUnavailable, TimeoutError):
        return await _page(request, saved, begun.model_copy(update={"all_steps": True}), address=None)
    if is_new:
        await site.record(await site.service.answer(saved.evidence), front_end="web", person=_owner(id))
    return redirect(f"/answers/{id}")


def _id_of(form: Form) -> str:
    """One copy of the form, sent twice with the same report, leads to one answer."""
    digest = hashlib.sha256(form.fields.get("nonce") or new_id().encode())
    for data in (form.fields.get("text", b""), *(data for _, data in form.files)):
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()[:32]


def _examine(book: Fixbook, form: Form, user_agent: str) -> SavedAnswer:
    report = collect(text=form.text("text"), files=form.files, lenient=True)
    evidence = with_browsers_system(book, examine(book, report), user_agent)
    return SavedAnswer(evidence=evidence, lines=around_error(report))


def _keep(store: SavedAnswers, id: str, saved: SavedAnswer, begun: Conversation) -> tuple[str, bool]:
    is_new = store.add(id, saved)
    try:
        store.open(id, begun)
    except NotFound:  # The form is sent again after its answer was deleted, or has expired.
        store.delete(id)
        return _keep(store, new_id(), saved, begun)
    return id, is_new


def _owner(id: str) -> str:
    return f"web-answer:{id}"


async def _open(request: web.Request) -> tuple[SavedAnswer, Conversation]:
    return await asyncio.to_thread(request.app[SITE].saved.open, request.match_info["id"])


def _address(request: web.Request) -> str:
    return f"/answers/{request.match_info['id']}"


@routes.get(_ANSWER)
async def show_answer(request: web.Request) -> web.Response:
    saved, conversation = await _open(request)
    # Addresses from before there were conversations hold the replies.
    facts = _facts(request.query.getall("reply", []))
    if facts := {fact: reply for fact, reply in facts.items() if fact not in conversation.replies}:
        return await _take(request, Turn(facts=facts))
    return await _page(request, saved, conversation, address=_address(request))


def _facts(replies: list[str]) -> dict[str, str]:
    return dict(reply.partition("=")[::2] for reply in replies if reply)


async def _page(
    request: web.Request,
    saved: SavedAnswer,
    conversation: Conversation,
    *,
    address: str | None,
    text: str = "",
    failure: Exception | None = None,
) -> web.Response:
    """Without an `address`, the page has no buttons that need the store."""
    site = request.app[SITE]
    outline, answer = await asyncio.to_thread(
        lambda: (conversation.outline(site.book), conversation.answer(site.book))
    )
    step = outline.step or (conversation.cure.step if conversation.cure else None)
    return render(
        "answer.html",
        status=problem_of(failure).status if failure else 200,
        outline=outline,
        episodes=episodes(conversation, saved, answer.error),
        replies=dict(zip(conversation.replies, reply_lines(conversation), strict=True)),
        step=step_key(step.id) if step else "",
        is_examined="doctor" in answer.environment.origins.values(),
        address=address,
        text=text,
        problem=str(failure or ""),
        hours=site.saved.hours,
    )


@routes.post(f"{_ANSWER}/turn")
async def take_turn(request: web.Request) -> web.Response:
    return await _carry(request, _turn_in)


@routes.post(f"{_ANSWER}/diagnostics")
async def add_report(request: web.Request) -> web.Response:
    return await _carry(request, lambda form: replace(_turn_in(form), button="report"))


def _turn_in(form: Form) -> Turn:
    button = next((press for press in LABELS if press == form.text("button")), None)
    text, facts = form.text("text"), _facts([form.text("reply")])
    if not (button or facts or form.files or text.strip()):
        raise BadInput("Write a reply or add a file first.")
    return Turn(text=text, files=form.files, button=button, step=form.text("step") or None, facts=facts)


async def _carry(request: web.Request, turn_in: Callable[[Form], Turn]) -> web.Response:
    await _open(request)
    form = Form()
    try:
        with request.app[SITE].uploads.body_of(request) as body:
            form = await body.form()
            return await _take(request, turn_in(form))
    except (BadInput, Busy) as failure:
        saved, conversation = await _open(request)
        return await _page(
            request, saved, conversation, address=_address(request), text=_refill(form), failure=failure
        )


async def _take(request: web.Request, turn: Turn) -> web.Response:
    site, id = request.app[SITE], request.match_info["id"]
    after = await site.service.take(id, turn, person=site.voter(request), front_end="web", owner=_owner(id))
    if worked := _VOTES.get(after.remarks[-1].kind):
        site.metrics.votes.labels(worked).inc()
    return redirect(f"{_address(request)}#now")


@routes.post(f"{_ANSWER}/vote")
async def vote(request: web.Request) -> web.Response:
    """The form of a page from before there were conversations, which names a fix."""
    site = request.app[SITE]
    form = await site.small_form(request)
    if form.text("worked") not in ("yes", "no"):
        raise BadInput("worked is yes or no.")
    _, conversation = await _open(request)
    fix, worked = form.text("fix"), form.text("worked") == "yes"
    await site.vote(request, case=form.text("case"), fix=fix, worked=worked)
    turn = await asyncio.to_thread(site.saved.vote_as_turn, conversation, fix, worked=worked)
    if turn:
        await site.service.take(request.match_info["id"], turn, person=site.voter(request), front_end="web")
    return redirect(_address(request))


@routes.post(f"{_ANSWER}/delete")
async def delete_answer(request: web.Request) -> web.Response:
    site, id = request.app[SITE], request.match_info["id"]
    await asyncio.to_thread(site.saved.delete, id)
    await asyncio.to_thread(site.service.activity.forget, _owner(id))
    return redirect("/?deleted")
