"""The conversation on the page."""

import asyncio
import json
import re
from html import unescape

import pytest
from aiohttp import FormData

from fixbook.doctor.script.examine import examine
from fixbook.doctor.script.report import as_block
from fixbook.web.saved import SavedAnswer
from tests import chat, workflows
from tests.bot.conversation import suite
from tests.bot.web.servers import HTML, KNOWN, UNKNOWN, hidden, multipart, serving, site_of
from tests.library import AMBIGUOUS, write_case

WINDOWS = {"User-Agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36"}


def words(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


class Visitor:
    """Sends what the page's own forms hold."""

    def __init__(self, client, **headers):
        self.client, self.headers, self.address, self.page = client, headers, None, ""

    async def say(self, text):
        return await self._send(text=text)

    async def press(self, button):
        assert f'name="button" value="{button}"' in self.page
        return await self._send(button=button)

    async def attach(self, name, data):
        return await self._send((name, data))

    async def _send(self, *files, **fields):
        if self.address:
            fields["step"] = re.search(r'name="step" value="(\w*)"', self.page)[1]
        target = f"{self.address}/turn" if self.address else "/"
        response = await self.client.post(target, data=multipart(*files, **fields), headers=self.headers)
        self.page, self.address = await response.text(), response.url.path
        assert response.status == 200, self.page
        step = re.search(r'<section class="step card current">(.*?)</section>', self.page, re.DOTALL)
        return suite.Seen(words(self.page.partition('<div id="now"')[2]), step and words(step[1]))


@pytest.mark.parametrize("script", suite.SCRIPTS)
async def test_the_suite(tmp_path, script):
    async with serving(tmp_path, library=suite.write_library) as client:
        visitor, site = Visitor(client), site_of(client)
        for turn in script["turns"]:
            if "say" in turn:
                seen = await visitor.say(turn["say"])
            elif "press" in turn:
                seen = await visitor.press(turn["press"])
            else:
                seen = await visitor.attach("report.txt", turn["attach"].encode())
            suite.check(turn, seen)
        await asyncio.to_thread(suite.check_votes, script, site.service.settings, site.book)


async def test_it_reads_from_the_first_error_down_to_the_current_step(client):
    visitor = Visitor(client)
    await visitor.say(f"Starting the kitchen\n{KNOWN}")
    await visitor.press("failed")
    await visitor.say(AMBIGUOUS)
    text = words(visitor.page.partition("<main")[2])
    order = [
        "Starting the kitchen",
        KNOWN,
        "Fill it.",
        "Didn't work",
        "Use a pan.",
        AMBIGUOUS,
        "progress",
        "Your reply",
    ]
    assert sorted(order, key=text.index) == order


async def test_a_second_press_on_one_step_skips_nothing(client):
    asked = await client.post("/", data={"text": KNOWN})
    press = {"button": "failed", "step": hidden(await asked.text(), "step")}
    await asyncio.gather(*(client.post(f"{asked.url.path}/turn", data=press) for _ in range(2)))
    page = await (await client.get(asked.url.path)).text()
    assert "Use a pan." in page and "It may melt." not in page


async def test_a_form_that_is_sent_twice_is_one_answer_and_can_be_sent_again_after_a_delete(client):
    form = {"nonce": hidden(await (await client.get("/")).text(), "nonce"), "text": UNKNOWN}
    one, other = await asyncio.gather(*(client.post("/", data=form) for _ in range(2)))
    assert one.url == other.url
    assert site_of(client).service.activity.unanswered() == [(UNKNOWN, 1)]
    assert (await client.post("/", data=form | {"text": KNOWN})).url != one.url
    await client.post(f"{one.url.path}/delete")
    assert (await client.post("/", data=form)).status == 200
    assert (await client.get(one.url.path)).status == 404


async def test_a_slow_upload_does_not_bring_a_deleted_answer_back(client):
    address = (await client.post("/", data={"text": KNOWN})).url.path

    async def slowly():
        yield b"PyTorch version: 2.3.1+cu121\n" * 10_000
        while not site_of(client).uploads.used:
            await asyncio.sleep(0.01)
            yield b"OS: Ubuntu 22.04.3 LTS (x86_64)\n" * 1000
        await client.post(f"{address}/delete")
        yield b"Is debug build: False\n"

    form = FormData()
    form.add_field("files", slowly(), filename="env.txt")
    assert (await client.post(f"{address}/diagnostics", data=form)).status == 404
    assert (await client.get(address)).status == 404


async def test_a_delete_takes_the_errors_of_later_turns_too(client):
    visitor, activity = Visitor(client), site_of(client).service.activity
    await visitor.say(KNOWN)
    await visitor.say(UNKNOWN)
    assert activity.unanswered() == [(UNKNOWN, 1)]
    await client.post(f"{visitor.address}/delete")
    assert activity.unanswered() == []


async def test_the_log_in_an_added_report_is_read_and_a_newer_report_replaces_it(client):
    address = (await client.post("/", data={"text": "it crashes"})).url.path
    for torch in ("2.3.1", "2.7.1"):
        report = f"{KNOWN}\n\nPyTorch version: {torch}+cu121\nIs debug build: False\n".encode()
        page = await (await client.post(f"{address}/diagnostics", data=multipart(("r.txt", report)))).text()
        assert "Fill it." in page and f"torch: {torch}" in page and f"{address}/diagnostics" in page


async def test_a_machine_report_alone_is_headed_as_one(client, tmp_path):
    report = as_block(await asyncio.to_thread(examine, tmp_path, trial=False)).encode()
    page = await (await client.post("/", data=multipart(("fixbook-report.txt", report)))).text()
    assert re.search("<h1>.* on this machine", page)
    assert "No known case" not in page and "diagnostic script" not in page


async def test_a_token_that_is_wrapped_is_masked_whole(client):
    text = "ValueError: bad token hf_FAKEFAKEFAKE\nFAKEFAKEFAKEFAKEFAKE00"
    page = await (await client.post("/", data={"text": text})).text()
    assert "FAKE" not in page and "revoke it" in page
    assert "FAKE" not in str(site_of(client).service.activity.unanswered())


async def test_an_unsure_answer_has_a_post_for_people(client):
    page = await (await client.post("/", data={"text": AMBIGUOUS})).text()
    assert "If no step helps, ask people" in page and "Post this" in page


async def test_a_windows_browser_gets_windows_commands_until_the_report_or_the_user_says_otherwise(
    client, tmp_path
):
    fix = {"text": "Set it.", "outcome": "suggested", "commands": ["export WATER=1"]}
    write_case(tmp_path, fixes=[fix])
    site_of(client).book.refresh()
    visitor = Visitor(client, **WINDOWS)
    seen = await visitor.say(KNOWN)
    assert "set WATER=1" in seen.step and "export" not in seen.step and "a guess" in seen.text
    assert "export WATER=1" in (await visitor.say("it runs on Linux")).step
    seen = await Visitor(client, **WINDOWS).say(f"OS: Ubuntu 22.04.3 LTS (x86_64)\n{KNOWN}")
    assert "export WATER=1" in seen.step and "a guess" not in seen.text
    assert "Which system" in (await Visitor(client, **WINDOWS).say(AMBIGUOUS)).text


async def test_the_page_of_a_case_for_windows_has_windows_commands(client, tmp_path):
    fix = {"text": "Set it.", "outcome": "suggested", "commands": ["export WATER=1"]}
    write_case(tmp_path, conditions=["os == windows"], fixes=[fix])
    site_of(client).book.refresh()
    page = await (await client.get("/cases/kettle-empty")).text()
    assert "set WATER=1" in page and "export" not in page


async def test_a_refused_turn_keeps_the_words_and_the_step(client):
    address = (await client.post("/", data={"text": KNOWN})).url.path
    response = await client.post(f"{address}/turn", data={"text": f"</textarea>{HTML}", "reply": "os=amiga"})
    page = await response.text()
    assert response.status == 400
    assert "Fill it." in page and "amiga" in page and "&lt;/textarea&gt;&lt;img" in page
    assert (await client.post(f"{address}/turn", data={"button": "launch"})).status == 400


async def test_an_address_in_a_report_is_no_link(client):
    visitor = Visitor(client)
    await visitor.say("ZeppelinError: get `https://example.org/a.exe` from https://example.org/b.exe")
    await visitor.say(KNOWN)
    await visitor.press("hand-over")
    assert "b.exe" in visitor.page and 'href="https://example.org/b' not in visitor.page


async def test_a_page_from_before_conversations_goes_on_after_its_votes(client):
    site = site_of(client)
    fill = site.book.ask(KNOWN).matches[0].fixes[0].id
    site.saved.add(
        "a" * 32, SavedAnswer(evidence=site.book.examine(KNOWN), votes={fill: False, "gone": True})
    )
    page = await (await client.get(f"/answers/{'a' * 32}")).text()
    assert page.index("Fill it.") < page.index("Didn&#39;t work") < page.index("Use a pan.")
    assert site.service.activity.votes() == []


async def test_a_language_models_step_is_asked_for_once_and_says_what_it_is(tmp_path, fake_chat):
    fake_chat.reply = chat.reply_of(chat.SETTING)
    async with serving(tmp_path, llm=fake_chat.settings()) as client:
        visitor = Visitor(client)
        seen = await visitor.say(chat.UNKNOWN_FAULT)
        await client.get(visitor.address)
    assert chat.SETTING["text"] in seen.step and "language model" in seen.step
    assert len(fake_chat.requests) == 1


async def test_a_workflows_picture_and_a_config_are_read_beside_a_reply(client):
    visitor = Visitor(client)
    await visitor.say(AMBIGUOUS)
    await client.post(f"{visitor.address}/turn", data={"reply": "os=linux"})
    await visitor.attach(
        "flow.png", workflows.png((b"tEXt", b"workflow\0" + json.dumps(workflows.WORKFLOW).encode()))
    )
    seen = await visitor.attach("run.toml", workflows.KOHYA.encode())
    assert "the linux way" in seen.step and "accept=" not in visitor.page
    assert "loom_vae.safetensors" in seen.text and "--workflow" in seen.text and "--training" in seen.text
