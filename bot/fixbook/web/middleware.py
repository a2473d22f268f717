"""What every request goes through: counting and logging, problems, limits and safety headers."""

import logging
import time

from aiohttp import web
from aiohttp.typedefs import Handler

from fixbook.web.clients import check_pace
from fixbook.web.problems import Forbidden, problem_of
from fixbook.web.render import render
from fixbook.web.site import SITE

_log = logging.getLogger("fixbook.web")

# Machines that call often, and the webhook, whose signature is its guard.
_UNLIMITED = ("/healthz", "/metrics", "/static/", "/github/")
_FOR_PROGRAMS = ("/v1", "/healthz", "/metrics", "/openapi.json", "/github/")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


@web.middleware
async def observe(request: web.Request, handler: Handler) -> web.StreamResponse:
    started = time.perf_counter()
    response = await _respond(request, handler)
    seconds = time.perf_counter() - started
    # The route's pattern, as the address itself can hold a search or the id of an answer.
    resource = request.match_info.route.resource
    route = resource.canonical if resource else "unknown"
    metrics = request.app[SITE].metrics
    metrics.requests.labels(route, response.status).inc()
    metrics.seconds.labels(route).observe(seconds)
    if route not in ("/healthz", "/metrics", "/static"):
        fields = {"method": request.method, "route": route, "status": response.status}
        _log.info("request", extra={"fields": fields | {"ms": round(seconds * 1000, 1)}})
    return response


async def _respond(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        _admit(request)
        return await handler(request)
    except Exception as failure:
        problem = problem_of(failure)
    if request.path.startswith(_FOR_PROGRAMS):
        response = web.json_response({"problem": problem.text}, status=problem.status)
    else:
        response = render("problem.html", status=problem.status, problem=problem)
    response.headers.update(problem.headers)
    return response


def _admit(request: web.Request) -> None:
    site = request.app[SITE]
    if not request.path.startswith(_UNLIMITED):
        check_pace(site.pace, client := site.client(request), of="requests")
        site.pace.take(client, time.monotonic())
    # Only browsers send this header, and no page can forge it.
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        raise Forbidden("This form was sent from another site.")


async def add_safety_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Server"] = "fixbook"
    is_private = request.path.startswith(("/desk", "/answers/"))
    response.headers["Cache-Control"] = "no-store" if is_private else "no-cache"
