import asyncio
import json
import re
import time
import tomllib
from contextlib import closing
from datetime import UTC, date, datetime
from html import unescape

import pytest

from fixbook import BadInput, Settings
from fixbook.curation.desk import Day
from fixbook.hosting.connect import open_database
from fixbook.web.desk.chart import stacked
from fixbook.web.desk.sessions import SESSION_SECONDS, Sessions
from tests import kiln
from tests.bot.web.servers import KNOWN, TOKEN, UNKNOWN, hidden, multipart, serving, sign_in, site_of
from tests.library import AMBIGUOUS, write_case
from tests.support import run_fixbook

RARER = "GlacierError: moraine checksum differs from the ledger"


@pytest.fixture
async def desk(tmp_path):
    async with serving(tmp_path, server={"desk_token": TOKEN}) as client:
        yield client


@pytest.fixture
def database(tmp_path, database_url):
    with closing(open_database(Settings(home=tmp_path, database_url=database_url))) as database:
        yield database


async def ask(client, *texts):
    return [await (await client.post("/v1/ask", json={"text": text})).json() for text in texts]


async def in_terminal(home, *words, **variables):
    return await asyncio.to_thread(
        run_fixbook, "desk", *words, home=home, FIXBOOK_BUNDLED_CASES="0", **variables
    )


async def test_without_a_token_there_is_no_desk(client):
    assert (await client.get("/desk")).status == 404
    assert (await client.post("/desk/sign-in", data={"token": ""})).status == 404


def test_a_short_token_is_refused(database):
    with pytest.raises(BadInput, match="16 characters"):
        Sessions("hunter2", database)


async def test_every_address_needs_a_session_and_every_form_its_key(desk):
    routes = [
        (route.method, route.resource.canonical.replace("{id}", "kettle-empty"))
        for route in desk.app.router.routes()
        if route.resource.canonical.startswith("/desk") and "sign-in" not in route.resource.canonical
    ]
    assert len(routes) > 10
    for method, path in routes:
        assert (await desk.request(method, path)).status == 403, path
    await sign_in(desk)
    for path in [path for method, path in routes if method == "POST"]:
        assert (await desk.post(path, data={"form_key": "é", "error": UNKNOWN})).status == 403, path


async def test_guessing_the_token_is_slowed_even_for_the_right_guess(desk):
    guesses = [await desk.post("/desk/sign-in", data={"token": f"güess {number}"}) for number in range(11)]
    assert [guess.status for guess in guesses] == [403] * 10 + [429]
    assert (await desk.post("/desk/sign-in", data={"token": TOKEN})).status == 429


async def test_the_cookie_is_hidden_from_scripts_and_secure_behind_tls(tmp_path):
    async with serving(tmp_path, server={"desk_token": TOKEN, "trusted_proxies": ["127.0.0.1"]}) as client:
        response = await client.post(
            "/desk/sign-in",
            data={"token": TOKEN},
            headers={"X-Forwarded-Proto": "https"},
            allow_redirects=False,
        )
    cookie = response.headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=Strict", "Secure"} <= set(cookie.split("; "))
    assert TOKEN not in cookie


def test_a_session_ends_with_time_with_the_token_or_on_any_replica(monkeypatch, database):
    sessions, replica = Sessions(TOKEN, database), Sessions(TOKEN, database)
    session, other = sessions.start(), sessions.start()
    assert replica.is_valid(other)
    replica.end(other)
    assert sessions.is_valid(session) and not sessions.is_valid(other)
    assert not sessions.is_valid(f"9{session}")
    assert not Sessions(f"{TOKEN}-2", database).is_valid(session)
    assert not sessions.is_form_key(other, sessions.form_key(session))
    later = time.time() + SESSION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not sessions.is_valid(session)


async def test_signing_out_closes_the_desk_also_to_a_copy_of_the_cookie(desk):
    key = await sign_in(desk)
    copy = {"Cookie": f"fixbook_desk={next(iter(desk.session.cookie_jar)).value}"}
    await desk.post("/desk/sign-out", data={"form_key": key})
    assert (await desk.get("/desk", headers=copy)).status == 403
    assert (
        await desk.post("/desk/drafts", data={"form_key": key, "error": UNKNOWN}, headers=copy)
    ).status == 403


async def test_an_unanswered_error_becomes_a_draft_and_then_a_live_case(tmp_path, database_url):
    async with serving(tmp_path, database_url=database_url, server={"desk_token": TOKEN}) as desk:
        await ask(desk, RARER, UNKNOWN, UNKNOWN, UNKNOWN.replace("12", "40"), KNOWN)
        key = await sign_in(desk)
        page = await (await desk.get("/desk")).text()
        assert re.findall(r"(\d+)×</span>\s*<div>\s*<samp>(.*?)<", page) == [("3", UNKNOWN), ("1", RARER)]

        id = hidden(page, "unanswered")
        editor = await desk.post("/desk/drafts", data={"form_key": key, "unanswered": id})
        draft = unescape(re.search(r'(?s)<textarea id="text".*?>\n(.*?)</textarea>', await editor.text())[1])

        async def press(action, text, **fields):
            return await desk.post(
                editor.url.path, data=multipart(form_key=key, action=action, text=text, **fields)
            )

        unfinished = await press("accept", draft + "# my note\n")
        assert unfinished.status == 400
        assert "fixes[0]: a fix needs" in await unfinished.text()
        assert "# my note" in await (await desk.get(editor.url.path)).text()
        assert (await press("try", "not toml", log=UNKNOWN)).status == 400

        finished = kiln.finished(draft)
        assert "This draft leads" in await (await press("try", finished, log=UNKNOWN)).text()
        assert "does not lead" in await (await press("try", finished, log=KNOWN)).text()
        assert (await ask(desk, UNKNOWN))[0]["verdict"] == "none"

        assert "is now a live case" in await (await press("accept", finished)).text()
        assert (await ask(desk, UNKNOWN))[0]["matches"][0]["id"] == id
        file = await (await desk.get(f"/desk/cases/{id}.toml")).read()
        assert tomllib.loads(file.decode())["fixes"][0]["text"] == "Splice the cable."
        page = await (await desk.get("/desk")).text()
        assert page.index(RARER) < page.index(UNKNOWN) < page.index("Has a case now")


async def test_an_unanswered_error_names_the_case_that_it_may_be(desk):
    site = site_of(desk)
    unsure = site.book.ask(AMBIGUOUS).model_copy(update={"question": None})
    site.service.activity.record(unsure, front_end="api")
    await ask(desk, UNKNOWN)
    await sign_in(desk)
    page = await (await desk.get("/desk")).text()
    assert re.findall(r'It may be <a href="/desk/cases/([\w-]+)"', page) == [unsure.matches[0].id]


async def test_a_rejected_draft_is_gone(desk):
    key = await sign_in(desk)
    address = (await desk.post("/desk/drafts", data={"form_key": key, "error": UNKNOWN})).url.path
    assert address in await (await desk.get("/desk/drafts")).text()
    assert "No drafts" in await (await desk.post(address, data={"form_key": key, "action": "reject"})).text()
    assert (await desk.get(address)).status == 404
    assert (await desk.get("/desk/drafts/..%2Fcases%2Fkettle-empty")).status == 404


async def test_failing_fixes_and_old_cases_are_listed_on_the_page_and_in_the_terminal(tmp_path):
    write_case(tmp_path, "old-urn", title="The urn", checked=date(2020, 1, 1), signatures=[], messages=[])
    async with serving(tmp_path, server={"desk_token": TOKEN}) as desk:
        site = site_of(desk)
        fill, pan, force, _ = site.book.show(site.book.case("kettle-empty")).fixes
        for fix, votes in ((fill, "nnnyyyy"), (pan, "nnny"), (force, "nn")):
            for person, vote in enumerate(votes):
                site.service.activity.vote(
                    answer=fix.id, person=str(person), case="kettle-empty", fix=fix.id, worked=vote == "y"
                )
        await sign_in(desk)
        page = await (await desk.get("/desk/cases")).text()
    assert [text for text in (fill.text, pan.text, force.text, "The urn") if text in page] == [
        pan.text,
        "The urn",
    ]
    listed = json.loads((await in_terminal(tmp_path, "cases", "--json")).stdout)
    assert [(fix["text"], fix["failed"], fix["worked"]) for fix in listed["failing"]] == [(pan.text, 3, 1)]
    assert listed["stale"][0] == {"case": "old-urn", "title": "The urn", "checked": "2020-01-01"}
    assert "kettle-empty: failed 3, worked 1" in (await in_terminal(tmp_path, "cases")).stdout


async def test_the_share_that_was_cured_and_the_steps_that_fail_most(desk, tmp_path):
    for turns in (["worked"], ["failed", "worked"], ["hand-over"], []):
        address = (await desk.post("/", data={"text": KNOWN})).url.path
        for button in turns:
            await desk.post(f"{address}/turn", data={"button": button})
    for person in "ab":
        site_of(desk).service.activity.vote(answer="", person=person, case="", fix="update-app", worked=False)
    await sign_in(desk)
    page = await (await desk.get("/desk/activity")).text()
    assert "67%" in page and "2 of 3" in page
    assert re.findall(r"(\d+)×</span>\s*<div>(?:<samp>)?(.*?)<", page) == [
        ("2", "update-app"),
        ("1", "Fill it."),
    ]
    assert "2x  update-app" in (await in_terminal(tmp_path, "steps")).stdout


async def test_the_terminal_sees_the_servers_errors_and_drafts_one(tmp_path, database_url):
    async with serving(tmp_path, database_url=database_url, server={"desk_token": TOKEN}) as desk:
        await ask(desk, UNKNOWN, UNKNOWN, KNOWN)
        database = {"FIXBOOK_DATABASE_URL": database_url or ""}
        [entry] = json.loads((await in_terminal(tmp_path, "unanswered", "--json", **database)).stdout)
        assert (entry["error"], entry["count"], entry["has_draft"]) == (UNKNOWN, 2, False)
        started = await in_terminal(tmp_path, "unanswered", "--draft", entry["id"], **database)
        assert started.stdout.strip() == str(tmp_path / "drafts" / f"{entry['id']}.toml")
        await sign_in(desk)
        assert "Open its draft" in await (await desk.get("/desk")).text()

        days = json.loads(
            (await in_terminal(tmp_path, "activity", "--days", "2", "--json", **database)).stdout
        )
        assert days[1]["date"] == str(datetime.now(UTC).date())
        assert [sum(day[name] for day in days) for name in ("questions", "match", "none")] == [3, 1, 2]
        assert "3 questions" in await (await desk.get("/desk/activity?days=90")).text()


@pytest.mark.parametrize("words", [("activity", "--days", "0"), ("unanswered", "--draft", "nothing")])
async def test_bad_usage_in_the_terminal_is_one_line(tmp_path, words):
    done = await in_terminal(tmp_path, *words)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_bars_stack_up_to_a_round_ceiling():
    days = [Day(date(2026, 1, 1), 0, 0, 0, 0, 0), Day(date(2026, 1, 2), 20, 0, 10, 0, 0)]
    chart = stacked(days, ["match", "possible", "none"])
    assert chart.ceiling == 40
    assert [(bar.series, bar.top, bar.height) for bar in chart.bars] == [("match", 50, 50), ("none", 25, 25)]
    assert stacked(days, ["worked"]).bars == []
