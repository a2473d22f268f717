"""The pages in Chromium."""

import re
import shutil

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.bot.web.servers import COMMAND, HTML, KNOWN, LOG, TOKEN, UNKNOWN, serving, site_of
from tests.library import AMBIGUOUS
from tests.support import missing

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=30_000)

GIVE_FILE = """([kind, name, text]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([text], name));
  const options = { bubbles: true, cancelable: true, dataTransfer: transfer, clipboardData: transfer };
  document.querySelector("h1").dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options));
}"""
# The lowest contrast of any visible text, as WCAG measures it.
LOWEST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((part) => part / 255).map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter((each) => each.checkVisibility() && hasText(each))
    .map((each) => light(getComputedStyle(each).color) / light(behind(each))).map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    if not (
        program := next(
            filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
        )
    ):
        missing("Chromium")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program)


@pytest_asyncio.fixture(loop_scope="module")
async def server(browser, tmp_path):
    async with serving(tmp_path, server={"desk_token": TOKEN}) as client:
        yield client


@pytest_asyncio.fixture(loop_scope="module")
async def visit(browser, server):
    """Opens the front page. Any script error, broken policy or request to another host fails the test."""
    contexts, faults, origin = [], [], str(server.make_url("/"))

    async def open_page(**options):
        contexts.append(await browser.new_context(base_url=origin, **options))
        page = await contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        await page.goto("/")
        return page

    yield open_page
    for context in contexts:
        await context.close()
    assert faults == []


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).first.click()


async def submit(page, name):
    """A click returns before the next page is there, and the old one has the same controls."""
    async with page.expect_navigation():
        await press(page, name)


async def ask(page, text):
    await page.get_by_label("The error, or the whole log").fill(text)
    await press(page, "Find the fix")
    await page.wait_for_url("**/answers/*")


async def sign_in(page):
    await page.goto("/desk")
    await page.get_by_label("The desk's token").fill(TOKEN)
    await press(page, "Sign in")
    await expect(page.locator("h1")).to_have_text("Unanswered errors")


async def tab_to(page, text):
    for _ in range(30):
        await page.keyboard.press("Tab")
        if await page.evaluate("document.activeElement.textContent") == text:
            assert await page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
            return
    pytest.fail(f"Tab never reaches {text}")


def tallies(server):
    return [(votes.worked, votes.failed) for votes in site_of(server).service.activity.votes()]


async def test_the_keyboard_alone_asks_copies_and_votes(visit, server):
    page = await visit(permissions=["clipboard-read", "clipboard-write"])
    await expect(page.locator("#text")).to_be_focused()
    await page.keyboard.insert_text(LOG)
    await page.keyboard.press("Control+Enter")
    await page.wait_for_url("**/answers/*")
    await expect(page.locator("mark")).to_have_text(KNOWN)
    await expect(page.locator(".log")).to_contain_text("kettle.start()")
    await tab_to(page, "Copy")
    await page.keyboard.press("Enter")
    await expect(page.locator("[data-copy]")).to_have_text("Copied")
    assert await page.evaluate("navigator.clipboard.readText()") == COMMAND
    await tab_to(page, "Didn't work")
    await page.keyboard.press("Space")
    await expect(page.locator("#now")).to_be_focused()
    await expect(page.locator(".current")).to_contain_text("Use a pan.")
    await tab_to(page, "")
    await page.keyboard.insert_text("that fixed it")
    await page.keyboard.press("Control+Enter")
    await expect(page.locator(".remark")).to_contain_text("Glad that it works")
    assert sorted(tallies(server)) == [(0, 1), (1, 0)]


async def test_without_scripts_a_phone_goes_from_the_first_step_to_people(visit, server):
    page = await visit(java_script_enabled=False, viewport={"width": 360, "height": 640})
    await ask(page, LOG)
    await submit(page, "It worked")
    await submit(page, "It is back")
    await expect(page.locator(".current h2")).to_be_in_viewport()
    await page.get_by_label("Your reply").fill("no luck")
    await submit(page, "Send")
    await expect(page.locator(".current")).to_contain_text("It may melt.")
    await expect(page.locator(".current h2")).to_be_in_viewport()
    await submit(page, "Skip this step")
    await page.reload()
    await expect(page.locator(".yours")).to_contain_text(["Didn't work", "Didn't work", "Skip this step"])
    await expect(page.locator(".hand-over pre")).to_contain_text("Use a pan.")
    assert tallies(server) == [(0, 1), (0, 1)]


async def test_files_are_chosen_dropped_pasted_and_removed(visit):
    page = await visit()
    await page.set_input_files(
        "#files", {"name": "wrong.log", "mimeType": "text/plain", "buffer": UNKNOWN.encode()}
    )
    await page.evaluate(GIVE_FILE, ["drop", "dropped.log", LOG])
    await page.evaluate(GIVE_FILE, ["paste", "pasted.txt", "Python 3.10.11 (main, Apr  5 2023, 00:38:17)"])
    await press(page, "Remove wrong.log")
    await expect(page.locator("#chosen li")).to_have_text(["dropped.log×", "pasted.txt×"])
    await press(page, "Find the fix")
    await expect(page.locator("figcaption")).to_have_text("The error in dropped.log, line 5")
    await expect(page.locator("section.machine")).to_contain_text("3.10.11")


async def test_too_many_files_are_refused_before_the_upload(visit):
    page = await visit()
    for number in range(11):
        await page.evaluate(GIVE_FILE, ["drop", f"{number}.log", "text"])
    await press(page, "Find the fix")
    await expect(page.get_by_role("alert")).to_contain_text("10 files")
    await expect(page.locator("#chosen li")).to_have_count(11)


@pytest.mark.parametrize("scripts", [True, False])
async def test_a_question_is_answered_by_a_button_and_taken_back(visit, server, scripts):
    page = await visit(java_script_enabled=scripts)
    await ask(page, AMBIGUOUS)
    await press(page, "Windows")
    await expect(page.locator("h1")).to_contain_text("The toaster is unplugged on windows")
    await expect(page.locator(".yours")).to_contain_text("Windows")
    await press(page, "Change")
    await press(page, "Linux, WSL or a cloud machine")
    await expect(page.locator("h1")).to_contain_text("The toaster is unplugged on linux")
    await press(page, "It worked")
    await expect(page.locator(".remark")).to_contain_text("the linux way")
    assert tallies(server) == [(1, 0)]


async def test_without_scripts_a_file_is_uploaded_and_no_dead_button_shows(visit):
    page = await visit(java_script_enabled=False)
    await page.set_input_files(
        "#files", {"name": "tea.log", "mimeType": "text/plain", "buffer": LOG.encode()}
    )
    await press(page, "Find the fix")
    await expect(page.locator("pre")).to_have_text(COMMAND)
    await expect(page.locator("[data-copy]")).to_be_hidden()


async def test_an_unknown_error_shows_a_link_to_search_for_it(visit):
    page = await visit()
    await ask(page, UNKNOWN)
    link = page.get_by_role("link", name="for this error")
    await expect(link).to_be_visible()
    await expect(link).to_have_attribute("href", re.compile(r"^https://github\.com/.*rudder"))


async def test_pasted_html_stays_text_for_users_and_maintainers(visit):
    # Without the policy, so that escaping alone is on trial.
    page = await visit(bypass_csp=True)
    error = f"ZeppelinError: </textarea>{HTML} snapped"

    async def shows_text_only(selector):
        await expect(page.locator(selector).first).to_contain_text(HTML)
        assert await page.locator("main img, main script").count() == 0
        assert await page.evaluate("window.hacked") is None

    await page.evaluate(GIVE_FILE, ["drop", "<img src=x>.log", error])
    await press(page, "Find the fix")
    await shows_text_only("mark")
    await sign_in(page)
    await shows_text_only(".entries samp")
    await press(page, "Start a draft")
    await expect(page.get_by_label("Error lines")).to_have_value(error)
    await press(page, "TOML")
    await expect(page.get_by_label("The case file")).to_have_value(re.compile("</textarea><img"))
    await page.goto("/desk/drafts")
    await shows_text_only(".listing")


async def test_a_maintainer_writes_a_case_without_scripts(visit):
    page = await visit(java_script_enabled=False)
    await ask(page, UNKNOWN)
    await sign_in(page)
    await press(page, "Start a draft")
    await page.get_by_label("Title").fill("The rudder cable has snapped")
    await page.keyboard.press("Enter")
    await expect(page.locator(".checks")).to_contain_text("Saved. Before it can be accepted")
    await page.get_by_label("Cause").fill("The cable wore through.")
    await page.get_by_label("Sources").fill("The pilot's own report")
    await page.get_by_label("What to do").fill("Land at once.")
    await press(page, "Add a fix")
    await page.get_by_role("group", name="Fix 2").get_by_label("What to do").fill("Splice the cable.")
    await press(page, "Move fix 2 up")
    await expect(page.get_by_label("What to do").first).to_have_value("Splice the cable.")
    await page.get_by_label("Try it on a log").fill(UNKNOWN)
    await press(page, "Try")
    await expect(page.locator("#trial")).to_contain_text("This draft leads the answer")
    await press(page, "Accept")
    await expect(page.locator("main")).to_contain_text("is now a live case")
    await page.goto("/")
    await ask(page, UNKNOWN)
    await expect(page.locator(".current")).to_contain_text("Splice the cable.")


async def test_a_live_case_is_edited_through_an_expired_sign_in_then_withdrawn_and_restored(visit, server):
    def step():
        return [each.text for each in site_of(server).book.ask(KNOWN).steps[:1]]

    page = await visit()
    await sign_in(page)
    await page.goto("/desk/cases?q=kettle")
    await page.get_by_role("link", name="The kettle is empty").first.click()
    await page.get_by_role("link", name="Edit").click()
    await page.get_by_label("What to do").first.fill('Fill it with "cold" water.')
    async with page.expect_event("dialog") as leaving:
        page.once("dialog", lambda dialog: dialog.dismiss())
        await page.get_by_role("link", name="Drafts").click(no_wait_after=True)
    assert (await leaving.value).type == "beforeunload"
    await page.context.clear_cookies()
    await press(page, "Publish")
    await page.get_by_label("The desk's token").fill(TOKEN)
    await press(page, "Sign in")
    await expect(page.get_by_label("What to do").first).to_have_value('Fill it with "cold" water.')
    assert step() == ["Fill it."]
    await page.get_by_role("button", name="Publish").dblclick()
    await expect(page.locator(".added")).to_contain_text("cold")
    assert step() == ['Fill it with "cold" water.']
    await press(page, "Withdraw")
    await expect(page.locator("main")).to_contain_text("answers nobody")
    assert step() == []
    await press(page, "Restore")
    await expect(page.locator(".entries > li")).to_have_count(4)
    await press(page, "Go back to version 1")
    await expect(page.locator(".entries > li")).to_have_count(5)
    assert step() == ["Fill it."]


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_every_page_fits_a_phone_and_is_legible(visit, scheme):
    page = await visit(viewport={"width": 320, "height": 640}, color_scheme=scheme)
    addresses = ["/", "/cases", "/cases/kettle-empty", "/doctor", "/nothing"]
    for text in (LOG, AMBIGUOUS, f"{UNKNOWN} {'x' * 300}"):
        await page.goto("/")
        await ask(page, text)
        addresses.append(page.url)
        await page.get_by_label("Your reply").fill("no luck" if text == LOG else "I want a human")
        await press(page, "Send")
        await page.wait_for_url("**#now")
    await sign_in(page)
    await press(page, "Start a draft")
    await page.wait_for_url("**/drafts/*")
    desk = ["", "/drafts", "/cases", "/cases/kettle-empty", "/replies", "/activity"]
    for address in [*addresses, page.url, *(f"/desk{each}" for each in desk)]:
        await page.goto(address)
        assert await page.evaluate("document.documentElement.scrollWidth") <= 320, address
        assert await page.evaluate(LOWEST_CONTRAST) >= 4.5, address
    red = int(re.search(r"\d+", await page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 128) == (scheme == "dark")
