"""Changing things at the desk, where nothing typed is lost."""

import asyncio
import re
from html import unescape

import pytest

from fixbook.curation.amendments import amendment_of
from fixbook.curation.approvals import ProposedReply
from fixbook.curation.draft_files import write_whole
from fixbook.hosting.database import StoreUnavailable
from tests import kiln
from tests.bot.web.servers import HTML, KNOWN, TOKEN, UNKNOWN, hidden, multipart, serving, sign_in, site_of
from tests.library import write_case

EDIT = "/desk/cases/kettle-empty/edit"


@pytest.fixture
async def desk(tmp_path):
    async with serving(tmp_path, server={"desk_token": TOKEN}, library=write_case) as client:
        await sign_in(client)
        yield client


class Tab:
    """An open editor."""

    def __init__(self, client, response, page):
        self.client, self.status, self.page, self.address = client, response.status, page, response.url.path

    @classmethod
    async def of(cls, client, request):
        response = await request
        return cls(client, response, await response.text())

    @property
    def text(self):
        return unescape(re.search(r'(?s)<textarea id="text".*?>\n(.*?)</textarea>', self.page)[1])

    async def press(self, action, text=None, **fields):
        target = re.search(r'action="([^"]+)" enctype', self.page)[1]
        kept = {name: hidden(self.page, name) for name in ("form_key", "revision")}
        form = multipart(action=action, text=self.text if text is None else text, **kept | fields)
        return await Tab.of(self.client, self.client.post(target, data=form))


async def new_draft(desk, error=UNKNOWN):
    key = hidden(await (await desk.get("/desk/drafts")).text(), "form_key")
    return await Tab.of(desk, desk.post("/desk/drafts", data={"form_key": key, "error": error}))


@pytest.mark.parametrize("action", ["save", "publish"])
async def test_the_second_of_two_editors_sees_the_firsts_text_and_keeps_their_own(desk, action):
    tab = await (new_draft(desk) if action == "save" else Tab.of(desk, desk.get(EDIT)))
    await tab.press(action, f"{tab.text}# first\n")
    second = await tab.press(action, f"{tab.text}# second\n")
    assert second.status == 409 and second.text.endswith("# second\n") and "-# first" in second.page
    assert (await Tab.of(desk, desk.get(tab.address))).text.endswith("# first\n")
    await second.press(action, f"{second.text}# first\n")
    assert (await Tab.of(desk, desk.get(tab.address))).text.endswith("# second\n# first\n")


async def test_a_double_click_accepts_once_and_a_late_edit_goes_on_in_the_live_case(desk):
    tab = await new_draft(desk)
    text = kiln.finished(tab.text)
    for answer in await asyncio.gather(*(tab.press("accept", text) for _ in range(2))):
        assert answer.status == 200 and "is now a live case" in answer.page
    late = await tab.press("save", text.replace("Splice", "Replace"))
    assert "was accepted" in late.page and "Replace the cable." in late.text
    assert "is published" in (await late.press("publish")).page
    assert site_of(desk).book.ask(UNKNOWN).steps[0].text == "Replace the cable."
    again = await new_draft(desk)
    assert "Open that case" in again.page and UNKNOWN in again.page


async def test_additions_to_a_case_show_what_they_change_and_join_its_history(desk, tmp_path):
    text = amendment_of(site_of(desk).book, "kettle-empty").replace("Fill it.", "Fill it up.")
    write_whole(tmp_path / "drafts" / "kettle-empty-additions.toml", text)
    tab = await Tab.of(desk, desk.get("/desk/drafts/kettle-empty-additions"))
    assert re.search('class="added">.*Fill it up', tab.page)
    await tab.press("accept", view="form", title="The kettle is dry")
    page = await (await desk.get("/desk/cases/kettle-empty")).text()
    assert "<h1>The kettle is dry" in page and "Go back to version 1" in page


async def test_a_failed_save_gives_the_text_back_with_the_reason(desk, tmp_path):
    draft, case = await new_draft(desk), await Tab.of(desk, desk.get(EDIT))
    for tab, action in ((draft, "save"), (case, "publish")):
        refused = await tab.press(action, long := f"{tab.text}# {'x' * 200_000}")
        assert (refused.status, refused.text) == (413, long) and "200 kB" in refused.page
    (tmp_path / "cases" / ".kettle-empty.partial").mkdir()
    refused = await case.press("publish", view="form", title=HTML)
    assert refused.status == 507 and "could not be saved" in refused.page
    assert "window.hacked" in refused.text and HTML not in refused.page
    await draft.press("reject")
    assert (await draft.press("save", "# too late")).text == "# too late"


async def test_a_form_from_no_session_is_shown_after_the_sign_in_and_not_obeyed(desk):
    tab = await Tab.of(desk, desk.get(EDIT))
    desk.session.cookie_jar.clear()
    page = (await tab.press("publish", tab.text.replace("Fill it.", "Run this."))).page
    for token in ("wrong", TOKEN):
        kept = {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', page)}
        back = await Tab.of(
            desk, desk.post("/desk/sign-in", data=kept | {"token": token, "action": "publish"})
        )
        page = back.page
    assert "Run this." in back.text and TOKEN not in page
    assert site_of(desk).book.ask(KNOWN).steps[0].text == "Fill it."
    await back.press("publish")
    assert site_of(desk).book.ask(KNOWN).steps[0].text == "Run this."


async def test_a_database_that_is_away_loses_no_text(desk, monkeypatch):
    tab = await Tab.of(desk, desk.get(EDIT))

    def away():
        raise StoreUnavailable("away")

    monkeypatch.setattr(site_of(desk).service.database, "reading", away)
    refused = await tab.press("publish", "# my words")
    assert refused.status == 503 and hidden(refused.page, "text") == "# my words"


@pytest.mark.parametrize("next", ["//example.org", "https://example.org/desk", "/desk/../cases", "/desk\n"])
async def test_a_sign_in_leads_only_to_the_desk(desk, next):
    response = await desk.post("/desk/sign-in", data={"token": TOKEN, "next": next}, allow_redirects=False)
    assert response.headers["Location"] == "/desk"


async def test_a_broken_file_is_named_at_once_and_accept_changes_nothing(desk, tmp_path):
    tab = await new_draft(desk)
    (tmp_path / "cases" / "broken.toml").write_text("id = ")
    for address in ("/desk", "/desk/cases"):
        assert "broken.toml" in await (await desk.get(address)).text()
    refused = await tab.press("accept", kiln.finished(tab.text))
    assert refused.status == 400 and "broken.toml" in refused.page and "passes every" not in refused.page
    assert len(list((tmp_path / "cases").glob("*.toml"))) == 2
    (tmp_path / "cases" / "broken.toml").unlink()
    assert "is now a live case" in (await refused.press("accept")).page


async def test_a_conversation_goes_on_after_its_case_is_withdrawn(desk):
    address = (await desk.post("/", data={"text": KNOWN})).url.path
    key = hidden(await (await desk.get("/desk")).text(), "form_key")
    await desk.post("/desk/cases/kettle-empty", data={"form_key": key, "action": "withdraw"})
    assert (await desk.get("/cases/kettle-empty")).status == 404
    assert "withdrawn · kettle-empty" in await (await desk.get("/desk/cases")).text()
    assert (await desk.post(f"{address}/turn", data={"button": "failed"})).status == 200


def hold(desk, text):
    reply = ProposedReply(
        front_end="github", scope="o/r", place="o/r#1", title=HTML, url="javascript:x", text=text, longest=50
    )
    return site_of(desk).service.approvals.hold(reply)


async def test_a_reply_is_sent_only_as_it_was_read_and_an_edit_is_never_lost(desk):
    approvals = site_of(desk).service.approvals
    held = hold(desk, "Fill it.")
    assert "1 reply waits" in await (await desk.get("/desk")).text()
    listed = await (await desk.get("/desk/replies")).text()
    assert "Fill it." in listed and HTML not in listed and 'href="javascript' not in listed
    tab = await Tab.of(desk, desk.get(f"/desk/replies/{held.id}"))
    hold(desk, "Descale it.")
    tab = await tab.press("send", "Please fill it.")
    assert (tab.status, tab.text) == (409, "Please fill it.") and "-Descale it." in tab.page
    assert (await tab.press("send", "x" * 51)).text == "x" * 51
    assert approvals.claim("github") is None
    for saved in await asyncio.gather(*(tab.press("save") for _ in range(2))):
        assert "It still waits" in saved.page
    tab = await Tab.of(desk, desk.get(tab.address))
    for sent in await asyncio.gather(*(tab.press("send") for _ in range(2))):
        assert "not posted yet" in sent.page
    assert approvals.claim("github").text == "Please fill it."


async def test_a_dropped_reply_gives_a_late_edit_back(desk):
    tab = await Tab.of(desk, desk.get(f"/desk/replies/{hold(desk, 'Fill it.').id}"))
    assert "No reply is waiting" in (await tab.press("drop")).page
    late = await tab.press("send", "Mine")
    assert late.text == "Mine" and "dropped already" in late.page


async def test_unasked_replies_are_allowed_and_forbidden_case_by_case(desk):
    key = hidden(await (await desk.get("/desk")).text(), "form_key")

    async def choose(action, case):
        return await desk.post("/desk/replies", data={"form_key": key, "action": action, "case": case})

    await choose("allow", "kettle-empty")
    assert "Only those that you allow" in await (await choose("forbid", "*")).text()
    assert site_of(desk).service.choices.all() == {"*": False, "kettle-empty": True}
    assert "Allowed." in await (await desk.get("/desk/cases/kettle-empty")).text()
    refused = await choose("forbid", "ketle")
    assert refused.status == 400 and 'value="ketle"' in await refused.text()
    await choose("reset", "kettle-empty")
    assert site_of(desk).service.choices.all() == {"*": False}
