"""Adding the desk to the application."""

from aiohttp import web

from fixbook.curation.desk import Desk
from fixbook.hosting.pace import Pace
from fixbook.web.desk import access, cases, drafts, overview, replies
from fixbook.web.desk.sessions import Sessions
from fixbook.web.site import SITE

_WRONG_TOKENS_PER_MINUTE = 10


def install_desk(app: web.Application, *, token: str) -> None:
    service = app[SITE].service
    app[access.SESSIONS] = Sessions(token, service.database)
    app[access.WRONG_TOKENS] = Pace(_WRONG_TOKENS_PER_MINUTE, 60)
    app[access.DESK] = Desk(service.book, service.activity)
    for pages in (access, overview, drafts, cases, replies):
        app.add_routes(pages.routes)
