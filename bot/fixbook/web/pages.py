"""The pages that are the same for everybody: the cases, and the diagnostic script."""

import asyncio

from aiohttp import web

from fixbook.answer.outline.details import case_sections
from fixbook.doctor import handouts
from fixbook.web.render import download, redirect, render
from fixbook.web.search import MAX_QUERY, search_cases
from fixbook.web.site import SITE

routes = web.RouteTableDef()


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
    match = await asyncio.to_thread(site.book.show, case)
    lead, *sections = case_sections(match)
    return render("case.html", case=case, match=match, lead=lead, sections=sections)


@routes.get("/doctor")
async def doctor(request: web.Request) -> web.Response:
    return render("doctor.html", bat=handouts.BAT_NAME, script=handouts.SCRIPT_NAME)


@routes.get(f"/doctor/{handouts.BAT_NAME}")
async def doctor_bat(request: web.Request) -> web.Response:
    return download(handouts.BAT_NAME, handouts.doctor_bat())


@routes.get(f"/doctor/{handouts.SCRIPT_NAME}")
async def doctor_script(request: web.Request) -> web.Response:
    return download(handouts.SCRIPT_NAME, handouts.doctor_script().encode())
