"""Attached files. Every host here is a server of the test's own."""

import gzip
import importlib.util
import io
from contextlib import suppress

import pytest
from aiohttp import web

from fixbook.github import attachments
from fixbook_kb.limits import MAX_FILES, MAX_REPORT_BYTES
from tests.bot.github.rig import KNOWN, TITLE
from tests.library import AMBIGUOUS
from tests.support import missing

LOG = f'Starting\nTraceback (most recent call last):\n  File "tea.py", line 3, in boil\n{KNOWN}\n'


def answering(status, **headers):
    async def handler(request):
        return web.Response(status=status, headers=headers)

    return handler


@pytest.mark.parametrize(
    "content", [LOG.encode(), LOG.encode("utf-16"), gzip.compress(LOG.encode())], ids=len
)
def test_an_attached_log_is_read(bot, github, content):
    bot.handle(github.open_issue(f"See {github.attach('tea.log', content)}."))
    assert TITLE in github.reply()


def test_a_screenshot_is_read(bot, github):
    if not importlib.util.find_spec("rapidocr"):
        missing("the ocr extra")
    from PIL import Image, ImageDraw, ImageFont

    image, file = Image.new("RGB", (480, 40), "black"), io.BytesIO()
    ImageDraw.Draw(image).text((4, 8), KNOWN, "white", ImageFont.load_default(18))
    image.save(file, "PNG")
    bot.handle(github.open_issue("!" + github.attach("image", file.getvalue())))
    assert TITLE in github.reply()


def test_attached_diagnostics_decide(bot, github):
    bot.handle(github.open_issue(AMBIGUOUS))
    report = b"PyTorch version: 2.3.1\nOS: Microsoft Windows 11 Pro\n"
    bot.handle(github.comment(github.attach("env.txt", report), by="ann"))
    assert "unplugged on windows" in github.reply()


def test_a_link_survives_redaction_when_only_the_event_has_it(bot, github):
    github.is_minimal = True
    path = "/user-attachments/assets/0f8e3c1a-7b52-4c1d-9a66-2d5e8b41c7f3"
    github.files[path] = LOG.encode()
    bot.handle(github.open_issue(f'<img width="500" src="{github.origin}{path}" />'))
    assert TITLE in github.reply()


def test_a_redirect_to_storage_is_followed_with_no_credentials(start_bot, github, start_github):
    storage = start_github()
    storage.files["/blob"] = LOG.encode()
    redirect = answering(
        302, Location=f"{storage.origin}/blob?signature=a%2Fb", **{"Set-Cookie": "session=1"}
    )
    bot = start_bot(attachment_hosts=[github.origin, storage.origin])
    bot.handle(github.open_issue(github.attach("tea.log", redirect)))
    assert TITLE in github.reply()
    (first,), (second,) = github.called("user-attachments"), storage.calls
    assert second.query == {"signature": "a/b"}
    assert not {"authorization", "cookie"} & {*first.headers, *second.headers}


def test_other_hosts_and_other_pages_are_not_fetched(bot, github, start_github):
    other = start_github()
    link = other.attach("tea.log", LOG.encode())
    redirect = github.attach("moved.log", answering(302, Location=f"{other.origin}{next(iter(other.files))}"))
    bot.handle(github.open_issue(f"{KNOWN}\n{link}\n{redirect}\n{github.origin}/acme/kiln/wiki"))
    assert not other.calls
    assert not github.called("wiki")
    assert "moved.log was not read: it leads away" in github.reply()


async def declares_too_much(request):
    response = web.StreamResponse(headers={"Content-Length": str(MAX_REPORT_BYTES + 1)})
    await response.prepare(request)
    return response


async def never_ends(request):
    response = web.StreamResponse()
    await response.prepare(request)
    with suppress(ConnectionError):
        while True:
            await response.write(b"x" * 2**20)
    return response


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (declares_too_much, "32 MB"),
        (never_ends, "32 MB"),
        (answering(404), "private or gone"),
        (answering(503), "its download failed"),
        (answering(302, Location="bad.log"), "redirects too often"),
        (answering(200, **{"Content-Type": "video/mp4"}), "it is a video"),
        (gzip.compress(LOG.encode())[:20], "It was left out"),
    ],
    ids=["too large", "endless", "private", "outage", "loop", "video", "damaged"],
)
def test_a_file_that_cannot_be_read_is_named_and_does_not_stop_the_reply(bot, github, content, note):
    links = github.attach("bad.log", content), github.attach("tea.log", LOG.encode())
    bot.handle(github.open_issue("\n".join(links)))
    assert TITLE in github.reply()
    assert "bad.log" in github.reply()
    assert note in github.reply()


def test_files_share_the_limits_of_a_report(bot, github, monkeypatch):
    monkeypatch.setattr(attachments, "MAX_REPORT_BYTES", 10_000)
    links = [github.attach(f"{number}.log", b"a step\n" * 800) for number in range(MAX_FILES + 2)]
    bot.handle(github.open_issue("\n".join([KNOWN, *links, *links])))
    assert len(github.called("user-attachments")) == MAX_FILES
    assert "`0.log was not read" not in github.reply()
    assert "`Note: 1.log was not read" in github.reply()


def test_an_outage_of_the_file_does_not_withdraw_the_reply(bot, github):
    bot.handle(github.open_issue(github.attach("tea.log", LOG.encode())))
    github.fail("user-attachments", 503, times=float("inf"))
    bot.handle(github.edit_issue(title="No tea"))
    assert TITLE in github.reply()


def test_an_issue_whose_only_log_is_out_of_reach_for_a_moment_is_not_lost(bot, github):
    github.fail("user-attachments", 503)
    bot.handle(github.open_issue(github.attach("tea.log", LOG.encode())))
    assert TITLE in github.reply()
