"""The aiohttp application."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from fixbook.hosting.database import StoreUnavailable
from fixbook.service import Service
from fixbook.web import answers, api, pages
from fixbook.web.desk.install import install_desk
from fixbook.web.middleware import add_safety_headers, observe
from fixbook.web.site import SITE, Site
from fixbook_kb.limits import MAX_REPORT_BYTES

_EXPIRY_SECONDS = 300


def create_app(service: Service, *, queue_depth: Callable[[], int] | None = None) -> web.Application:
    """The caller closes `service` once the app has stopped. `queue_depth` is for the metrics."""
    app = web.Application(middlewares=[observe], client_max_size=MAX_REPORT_BYTES)
    app[SITE] = Site(service, queue_depth=queue_depth)
    app.add_routes(
        [*api.routes, *answers.routes, *pages.routes, web.static("/static", Path(__file__).parent / "static")]
    )
    if token := service.settings.server.desk_token:
        install_desk(app, token=token.get_secret_value())
    app.on_response_prepare.append(add_safety_headers)
    app.cleanup_ctx.append(_upkeep)
    return app


async def _upkeep(app: web.Application) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(work) for work in (app[SITE].service.keep_up(), _expire_answers(app[SITE]))]
    yield
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def _expire_answers(site: Site) -> None:
    while True:
        with suppress(StoreUnavailable):
            await asyncio.to_thread(site.saved.expire)
        await asyncio.sleep(_EXPIRY_SECONDS)
