"""What to write next, and how the answers fare."""

import asyncio

from aiohttp import web

from fixbook.curation.desk import DEFAULT_DAYS
from fixbook.web.desk.access import Visit, signed_in
from fixbook.web.desk.chart import stacked

_PERIODS = {"30": 30, "90": 90, "365": 365}
_MOST_STEPS = 20

routes = web.RouteTableDef()


@routes.get("/desk")
@signed_in()
async def unanswered(visit: Visit) -> web.Response:
    held = await asyncio.to_thread(visit.site.service.approvals.waiting)
    errors = await asyncio.to_thread(visit.desk.unanswered)
    return await visit.page(
        "unanswered", errors=errors, waiting=sum(each.state == "waiting" for each in held)
    )


@routes.get("/desk/activity")
@signed_in()
async def activity(visit: Visit) -> web.Response:
    count = _PERIODS.get(visit.request.query.get("days", ""), DEFAULT_DAYS)
    days = await asyncio.to_thread(visit.desk.days, count)
    return await visit.page(
        "activity",
        days=days,
        periods=_PERIODS.values(),
        answers=stacked(days, ["match", "possible", "none"]),
        votes=stacked(days, ["worked", "failed"]),
        cures=await asyncio.to_thread(visit.desk.cures, count),
        failing=(await asyncio.to_thread(visit.desk.failing_steps, count))[:_MOST_STEPS],
    )
