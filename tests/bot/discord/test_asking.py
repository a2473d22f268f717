import gzip
import io
import json
import sys
import time

import discord
import pytest
import simcord

import fixbook
from fixbook.discord.wording import remarks
from fixbook_kb.limits import MAX_REPORT_BYTES
from tests.bot.discord.rig import ADD, EMPTY, TOKEN, UNKNOWN, labels, running, said, stored
from tests.library import SOURCE, write_case
from tests.support import missing, run_fixbook

LOG = f'Boiling\nTraceback (most recent call last):\n  File "tea.py", line 3, in boil\n    on()\n{EMPTY}\n'


async def test_the_default_bot_needs_no_token_and_answers_from_the_bundled_cases(home, monkeypatch):
    monkeypatch.setenv("FIXBOOK_HOME", str(home))
    bot = fixbook.discord.create_bot()
    async with simcord.run(bot) as env:
        guild = env.create_guild()
        alice = guild.add_member(env.create_user("alice"))
        error = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
        result = await alice.slash(guild.create_text_channel("help"), "fix", error=error)
        assert "cuda-out-of-memory" in said(result.response)
    assert not bot.intents.message_content


async def test_commands_work_in_servers_in_direct_messages_and_as_a_user_install(server):
    synced = next(each.json for each in server.env.http_requests if each.method == "PUT")
    commands = {command["name"]: command for command in synced}
    assert [option["name"] for option in commands["fix"]["options"]] == [
        "error",
        "log",
        "diagnostics",
        "private",
    ]
    for name in ("fix", "doctor", "case", "forget", "Find a fix"):
        assert (commands[name]["integration_types"], commands[name]["contexts"]) == ([0, 1], [0, 1, 2])
    assert (commands["fixbook"]["integration_types"], commands["fixbook"]["contexts"]) == ([0], [0])
    answer = (await server.alice.user.slash("fix", error=EMPTY)).response
    await server.alice.user.click(answer, label="Didn't work")
    assert "Descale it." in said(answer)


async def test_a_known_error_gets_one_compact_reply(server):
    result = await server.alice.slash(server.channel, "fix", error=EMPTY)
    text = said(result.response)
    for expected in (
        f"```\n{EMPTY}\n```",
        "no water in the kettle.",
        "Fill it.",
        "```\nkettle fill\n```",
        "tried in vain\n- Shaking it.",
        SOURCE,
    ):
        assert expected in text
    assert "Descale" not in text
    assert text.startswith("### What happened: The kettle is empty") and "confirmed to have worked" in text
    assert {"It worked", "Didn't work", "Reply", ADD, "More", "Remove"} < set(labels(result.response))
    assert not result.followups and not result.response.ephemeral


async def test_a_private_answer_is_for_the_asker_alone(server):
    assert (await server.ask(private=True)).ephemeral


@pytest.mark.parametrize(
    "log",
    [
        ("a.log", LOG.encode()),
        ("a.txt", LOG.replace("\n", "\r\n").encode("utf-16")),
        ("a.gz", gzip.compress(LOG.encode(), mtime=0)),
    ],
    ids=lambda log: log[0],
)
async def test_a_log_is_read_however_it_was_saved(server, log):
    assert "Fill it." in said((await server.alice.slash(server.channel, "fix", log=log)).response)


async def test_a_paste_whose_newlines_became_spaces_is_understood(server):
    assert "What happened: The kettle is empty" in said(await server.ask(LOG.replace("\n", " ")))


async def test_without_options_a_form_takes_text_and_files(server):
    form = await server.alice.slash(server.channel, "fix", private=True)
    result = await server.alice.submit_modal(
        form, {"error": "no tea\ntoday", "log": [("a.log", LOG.encode())]}
    )
    assert "Fill it." in said(result.response) and result.response.ephemeral


async def test_an_empty_form_is_refused_in_private(server):
    result = await server.alice.submit_modal(await server.alice.slash(server.channel, "fix"), {"error": " "})
    assert "nothing to read" in said(result.response) and result.response.ephemeral


async def test_the_menu_reads_somebody_elses_long_paste_and_skips_their_other_files(server):
    files = [("message.txt", LOG.encode()), ("model.bin", bytes(range(256)) * 40)]
    message = await server.bob.send(server.channel, attachments=files)
    text = said((await server.alice.context_menu(server.channel, "Find a fix", message)).response)
    assert "Fill it." in text and "model.bin" in text


async def test_the_menu_reads_a_forwarded_message(server):
    original = await server.bob.send(server.guild.create_text_channel("chat"), EMPTY)
    forwarded = await server.bob.forward(original, server.channel)
    assert "Fill it." in said(
        (await server.alice.context_menu(server.channel, "Find a fix", forwarded)).response
    )


async def test_a_screenshot_of_a_console_is_read(server):
    try:
        import rapidocr  # noqa: F401
        from PIL import Image, ImageDraw, ImageFont
    except ImportError:
        missing("the extra `ocr`")
    image, file = Image.new("RGB", (700, 80)), io.BytesIO()
    ImageDraw.Draw(image).text((10, 20), EMPTY, font=ImageFont.load_default(26))
    image.save(file, "PNG")
    message = await server.bob.send(server.channel, attachments=[("image.png", file.getvalue())])
    assert "Fill it." in said((await server.bob.context_menu(server.channel, "Find a fix", message)).response)


async def test_without_the_ocr_extra_a_screenshot_gets_a_request_for_the_text(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    result = await server.alice.slash(
        server.channel, "fix", log=("image.png", b"\x89PNG\r\n\x1a\n" + bytes(40))
    )
    assert "Paste the error as text" in said(result.response)


async def test_an_unknown_error_gets_what_was_understood_and_similar_threads(kitchen):
    thread = {
        "repo": "example/kettle",
        "number": 7,
        "title": "[free](https://a.example) division",
        "body": UNKNOWN,
        "url": SOURCE,
    }
    (kitchen / "threads.jsonl").write_text(json.dumps(thread))
    async with running(kitchen) as server:
        assert "Similar" not in said(await server.ask(UNKNOWN))
        assert run_fixbook("import", kitchen / "threads.jsonl", home=kitchen).returncode == 0
        await server.env.advance_time(2)
        answer = await server.ask(f"I have an RTX 3060.\n{UNKNOWN}")
        for expected in (
            "No known case",
            UNKNOWN,
            "RTX 3060",
            "unreviewed",
            f"]({SOURCE})",
            "example/kettle #7",
        ):
            assert expected in said(answer)
        assert "https://a.example" not in said(answer)


async def test_a_new_case_is_used_without_a_restart(server, kitchen):
    lid = "KettleError: the spout is blocked"
    write_case(
        kitchen,
        "spout",
        title="A blocked spout",
        messages=[lid],
        signatures=[{"pattern": "spout is blocked"}],
    )
    time.sleep(1.1)
    await server.env.advance_time(2)
    assert "A blocked spout" in said(await server.ask(lid))


async def test_a_secret_is_neither_shown_nor_stored_and_its_owner_is_told(server, kitchen):
    text = said(await server.ask(f"{EMPTY} for {TOKEN}"))
    assert "revoke" in text and TOKEN not in text + stored(kitchen)


async def test_a_secret_in_the_diagnostics_is_noticed_too(server):
    assert "revoke" in said(await server.ask(diagnostics=("env.txt", f"HF_TOKEN={TOKEN}".encode())))


async def test_the_log_itself_and_user_ids_are_not_stored(server, kitchen):
    await server.ask("my aunt is visiting", log=("a.log", b"loaded holiday-photos\n" + LOG.encode()))
    assert EMPTY in stored(kitchen)
    assert not [word for word in ("aunt", "holiday", str(server.alice.id)) if word in stored(kitchen)]


async def test_the_defer_comes_before_any_download(server, monkeypatch):
    sent, read = [], discord.Attachment.read

    async def watched(attachment):
        sent.append(server.env.http_requests[-1].json)
        return await read(attachment)

    monkeypatch.setattr(discord.Attachment, "read", watched)
    await server.ask(log=("a.log", LOG.encode()))
    assert sent == [{"type": 5}]


async def test_an_attachment_past_the_limit_is_refused_unread(server, monkeypatch):
    monkeypatch.delattr(discord.Attachment, "read")
    huge = ("huge.log", bytes(MAX_REPORT_BYTES + 1))
    refusal = await server.ask(log=huge)
    assert "limit of 32 MB" in said(refusal) and refusal.ephemeral
    message = await server.bob.send(server.channel, EMPTY, attachments=[huge])
    text = said((await server.bob.context_menu(server.channel, "Find a fix", message)).response)
    assert "Fill it." in text and "limit of 32 MB" in text


async def test_a_failed_download_is_explained(server, monkeypatch):
    async def time_out(attachment):
        raise TimeoutError

    monkeypatch.setattr(discord.Attachment, "read", time_out)
    assert said(await server.ask(log=("a.log", b"x"))) == remarks.NO_DOWNLOAD


async def test_an_unforeseen_failure_is_logged_and_the_user_is_told(kitchen):
    with pytest.raises(ExceptionGroup):
        async with running(kitchen) as server:
            server.reception.book.examine = None
            text = said(await server.ask())
    assert text == remarks.CRASHED


async def test_one_persons_flood_is_slowed_and_others_are_served(kitchen):
    async with running(kitchen, requests_per_minute=2) as server:
        await server.ask(), await server.ask()
        refusal = await server.ask()
        assert "Please wait" in said(refusal) and refusal.ephemeral
        assert "Fill it." in said((await server.bob.slash(server.channel, "fix", error=EMPTY)).response)
        await server.env.advance_time(61)
        assert "Fill it." in said(await server.ask())


async def test_the_doctor_is_handed_over_with_three_lines(server):
    response = (await server.alice.slash(server.channel, "doctor")).response
    files = {each.filename: await each.read() for each in response.attachments}
    assert files["fixbook-doctor.bat"].startswith(b"@echo off\r\n")
    compile(files["fixbook_doctor.py"], "doctor", "exec")
    assert len(response.embeds[0].description.splitlines()) == 3


async def test_a_case_is_found_by_a_few_words_and_shown_in_full(server):
    choices = await server.alice.autocomplete(server.channel, "case", "id", "EMPTY kett")
    assert [choice["value"] for choice in choices] == ["kettle-empty"]
    text = said((await server.alice.slash(server.channel, "case", id="kettle-empty")).response)
    assert "Descale it.\n⚠️ Careful: The acid stings." in text and "Shaking it." in text
    assert (
        said((await server.alice.slash(server.channel, "case", id="../nope")).response)
        == remarks.NO_SUCH_CASE
    )


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("Fuse on AMD", "Fit the amd fuse."),
        ("blown fuse", "fuse-amd, fuse-nvidia"),
        ("teapot", "no such case"),
    ],
)
async def test_words_that_were_not_picked_from_the_list_still_find_cases(server, typed, wanted):
    assert wanted in said((await server.alice.slash(server.channel, "case", id=typed)).response)
