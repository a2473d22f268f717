import sqlite3
from html import unescape

import pytest

from fixbook.doctor.handouts import doctor_bat, doctor_script
from fixbook.hosting.database import StoreUnavailable
from fixbook.web.render import link, prose
from fixbook.web.shown_lines import around_error
from fixbook_kb.logs.intake.files import collect
from tests.bot.web.servers import HTML, KNOWN, LOG, UNKNOWN, multipart, serving, site_of
from tests.library import AMBIGUOUS, write_case

SECRET = "hf_" + "aB3dE5gH7j" * 3 + "kLmN"


async def test_an_answer_has_a_page_on_every_replica_until_it_is_deleted(tmp_path, database_url):
    async with (
        serving(tmp_path, database_url=database_url) as one,
        serving(tmp_path, database_url=database_url) as other,
    ):
        address = (await one.post("/", data=multipart(text=UNKNOWN))).url.path
        assert f"<mark>{UNKNOWN}</mark>" in await (await other.get(address)).text()
        assert site_of(one).service.activity.unanswered() == [(UNKNOWN, 1)]
        assert "is deleted" in await (await other.post(f"{address}/delete")).text()
        assert (await one.get(address)).status == 404
        assert site_of(one).service.activity.unanswered() == []


async def test_an_old_answer_is_gone_and_then_erased(tmp_path, database_url):
    async with serving(tmp_path, database_url=database_url) as client:
        site = site_of(client)
        old, new = [(await client.post("/", data={"text": KNOWN})).url for _ in range(2)]
        with site.service.database.transaction() as transaction:
            transaction.execute("UPDATE web_answers SET created = created - 90000 WHERE id = ?", [old.name])
        assert "kept for 24 hours" in await (await client.get(old.path)).text()
        site.saved.expire()
        with site.service.database.transaction() as transaction:
            assert transaction.execute("SELECT id FROM web_answers").fetchall() == [(new.name,)]


async def test_an_answer_shows_warnings_failed_fixes_and_sources_that_are_titles(client):
    page = unescape(await (await client.post("/", data=multipart(("tea.log", LOG.encode())))).text())
    assert "The error in tea.log, line 5" in page
    assert page.index("Fill it.") < page.index("Others tried in vain") < page.index("Shaking")
    assert "Use a pan." not in page
    page = unescape(await (await client.get("/cases/kettle-empty")).text())
    assert page.index("Fill it.") < page.index("Use a pan.") < page.index("It may melt.")
    assert "The kitchen's manual" in page


async def test_the_first_command_says_where_to_run_it(client):
    page = await (await client.post("/", data={"text": KNOWN})).text()
    assert page.index("Fill it.") < page.index("Where commands go") < page.index("It worked")
    assert '<details class="about-where" open>' in page
    assert "Where commands go" not in await (await client.get("/cases/toaster-on-linux")).text()


async def test_a_plain_python_is_explained(client, tmp_path):
    fix = {"text": "Patch it.", "outcome": "suggested", "commands": ["python -m pip install patch"]}
    write_case(tmp_path, "leak", fixes=[fix])
    site_of(client).book.refresh()
    assert "type the app&#39;s own" in await (await client.get("/cases/leak")).text()
    assert "type the app&#39;s own" not in await (await client.get("/cases/kettle-empty")).text()


async def test_a_report_without_an_error_gets_ways_forward_and_no_empty_post(client):
    page = await (await client.post("/", data={"text": "it does not work, please help"})).text()
    assert "send the whole log" in page and '<details class="report" open>' in page
    assert "Post this" not in page
    assert "Post this" in await (await client.post("/", data={"text": UNKNOWN})).text()


async def test_a_secret_in_diagnostics_that_are_added_later_is_noticed(client):
    address = (await client.post("/", data={"text": KNOWN})).url.path
    report = multipart(("env.txt", f"PyTorch version: 2.3.1+cu121\nHF_TOKEN={SECRET}\n".encode()))
    page = await (await client.post(f"{address}/diagnostics", data=report)).text()
    assert "revoke it" in page and SECRET not in page


async def test_a_case_without_a_confirmed_fix_says_so(client):
    assert "Fix 1 (suggested, not confirmed)" in await (await client.get("/cases/toaster-on-linux")).text()
    assert "Fix 1 (confirmed" in await (await client.get("/cases/kettle-empty")).text()


async def test_secrets_and_names_are_neither_shown_nor_stored(client, tmp_path):
    log = LOG.replace("kettle.start()", f"login('{SECRET}')")
    page = await (await client.post("/", data=multipart(text=log))).text()
    database = sqlite3.connect(tmp_path / "state.sqlite")
    stored = "".join(database.iterdump())
    database.close()
    for text in (page, stored):
        assert "login(" in text
        assert SECRET not in text
        assert "margaret" not in text
    assert "revoke it" in page


async def test_a_refused_report_says_why(client):
    response = await client.post("/", data=multipart(("empty.log", b"")))
    assert response.status == 400
    assert "empty.log: The file is empty." in await response.text()


async def test_a_file_that_cannot_be_read_does_not_spoil_the_paste(client):
    page = await (
        await client.post("/", data=multipart(("model.bin", bytes(range(256)) * 20), text=KNOWN))
    ).text()
    assert "The kettle is empty" in page
    assert "It was left out." in page


async def test_a_diagnostic_report_added_later_settles_the_question(client):
    asked = await client.post("/", data={"text": AMBIGUOUS})
    assert "Which system" in await asked.text()
    report = b"PyTorch version: 2.3.1+cu121\nIs debug build: False\nOS: Ubuntu 22.04.3 LTS (x86_64)\n"
    page = await (
        await client.post(f"{asked.url.path}/diagnostics", data=multipart(("env.txt", report)))
    ).text()
    assert "<h1>What happened: The toaster is unplugged on linux</h1>" in page


async def test_an_old_address_with_replies_and_an_old_vote_form_work(client):
    address = (await client.post("/", data={"text": AMBIGUOUS})).url.path
    assert (await client.get(address, params={"reply": "os=amiga"})).status == 400
    page = await (await client.get(address, params={"reply": "os=linux", "utm_source": "chat"})).text()
    assert "the linux way" in page
    fix = (await (await client.get("/v1/cases/toaster-on-linux")).json())["fixes"][0]["id"]
    vote = {"case": "toaster-on-linux", "fix": fix, "worked": "no"}
    assert "no more steps" in await (await client.post(f"{address}/vote?reply=os%3Dlinux", data=vote)).text()
    assert [(each.fix, each.failed) for each in site_of(client).service.activity.votes()] == [(fix, 1)]


async def test_the_answer_still_comes_when_the_store_is_down(client):
    site = site_of(client)

    def unavailable():
        raise StoreUnavailable("cannot use /secret/place")

    site.service.database.transaction = unavailable
    page = await (await client.post("/", data={"text": KNOWN})).text()
    assert "Fill it." in page
    assert "could not save" in page
    assert (await client.post("/v1/ask", json={"text": KNOWN})).status == 200
    saved = await client.get("/answers/" + "0" * 32)
    assert saved.status == 503
    assert "/secret/place" not in await saved.text()


async def test_a_form_from_another_site_is_refused(client):
    response = await client.post("/", data={"text": KNOWN}, headers={"Sec-Fetch-Site": "cross-site"})
    assert response.status == 403


async def test_an_old_id_leads_to_the_case(client):
    assert (await client.get("/cases/kettle-dry")).url.path == "/cases/kettle-empty"


async def test_both_diagnostic_scripts_are_handed_out(client):
    assert await (await client.get("/doctor/fixbook-doctor.bat")).read() == doctor_bat()
    assert await (await client.get("/doctor/fixbook_doctor.py")).read() == doctor_script().encode()


@pytest.mark.parametrize("path", ["/", "/nothing", "/static/site.js", "/static/nothing", "/v1/cases"])
async def test_every_response_has_the_strict_policy(client, path):
    response = await client.get(path)
    assert response.status == (404 if "nothing" in path else 200)
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("source", ["javascript:alert(1)", "A thread's title", "https://[broken", HTML])
def test_only_web_addresses_become_links(source):
    assert "<" not in link(source)
    assert "<" not in link(source, HTML)


def test_a_cases_words_get_code_and_links_and_stay_text():
    assert prose("Add --low-vram, or `<b>`. See https://example.org/a.") == (
        "Add <code>--low-vram</code>, or <code>&lt;b&gt;</code>. "
        'See <a href="https://example.org/a" rel="nofollow noreferrer">https://example.org/a</a>.'
    )


def test_the_excerpt_is_of_the_file_and_the_place_of_the_error():
    steps = "".join(f"step {number} done\n" for number in range(50_000))
    report = collect(text="It broke.", files=[("long.log", (steps + LOG + steps).encode())])
    lines = around_error(report)
    assert [(line.number, line.text) for line in lines if line.is_error] == [(50_005, KNOWN)]
    assert [line.number for line in lines] == list(range(50_000, 50_008))
