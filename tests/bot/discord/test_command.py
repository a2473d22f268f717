"""The real process, against a Discord on loopback."""

import asyncio
import os
from contextlib import closing

import discord
import pytest

from fixbook.conversation.core import Conversation
from fixbook.curation.approvals import Approvals, ProposedReply
from fixbook.discord.holding import HeldMessage
from fixbook.discord.wording import remarks
from fixbook.hosting.connect import open_database
from tests.bot.discord.loopback import APP, CONTENT_INTENT_FLAG, GOOD_TOKEN, fake_discord
from tests.bot.discord.rig import EMPTY
from tests.library import own_book
from tests.support import free_port


@pytest.fixture
async def fake():
    async with fake_discord() as fake:
        yield fake


@pytest.fixture
async def start(fake, kitchen):
    processes = []

    async def start(**variables):
        module = ["tests.bot.discord.loopback"]
        processes.append(await fake.start(module, kitchen, FIXBOOK_BUNDLED_CASES="false", **variables))
        return processes[-1]

    yield start
    for process in processes:
        if process.returncode is None:
            process.kill()
            await process.communicate()


async def soon(awaitable):
    return await asyncio.wait_for(awaitable, 120)


async def failure_of(process):
    errors = (await soon(process.communicate()))[1].decode()
    assert "Traceback" not in errors
    return process.returncode, errors.splitlines()[-1]


@pytest.mark.parametrize(
    ("token", "reason"),
    [("", "no token"), ("a.wrong.token", "refused the token"), ("two\nlines", "characters")],
)
async def test_a_missing_or_wrong_token_says_where_to_get_one(start, token, reason):
    status, message = await failure_of(await start(FIXBOOK_DISCORD_TOKEN=token))
    assert status == 2 and reason in message and "Reset Token" in message and "a.wrong" not in message


async def test_without_the_intent_the_commands_still_run(fake, start):
    process = await start(FIXBOOK_DISCORD_AUTO_REPLIES="true")
    await soon(fake.ready.wait())
    assert [each["intents"] for each in fake.identified] == [
        discord.Intents(guilds=True, messages=True).value
    ]
    assert b"Message Content" in await soon(process.stderr.readuntil(b"Message Content"))


async def test_an_intent_that_the_gateway_refuses_is_explained(fake, start):
    fake.flags, fake.close_code = CONTENT_INTENT_FLAG, 4014
    status, message = await failure_of(await start(FIXBOOK_DISCORD_AUTO_REPLIES="true"))
    assert status == 2 and "Message Content intent" in message and len(fake.identified) == 2


async def test_refused_commands_point_to_the_installation_page(fake, start):
    fake.refuses_commands = True
    status, message = await failure_of(await start())
    assert status == 1 and "User Install" in message


async def test_no_network_is_one_line(fake, start):
    fake.url = f"http://127.0.0.1:{free_port()}"
    status, message = await failure_of(await start())
    assert status == 1 and "cannot reach Discord" in message


async def test_it_takes_the_shards_that_discord_advises_and_asks_for_no_privileged_intent(fake, start):
    fake.shards = 3
    await start()
    await soon(fake.ready.wait())
    assert fake.identified[0]["shard"] == [0, 3]
    assert fake.identified[0]["intents"] == discord.Intents(guilds=True, messages=True).value


async def test_a_full_queue_is_refused_politely_and_in_private(fake, start):
    await start(FIXBOOK_QUEUE_LENGTH="1")
    await soon(fake.ready.wait())
    fake.serves_files.clear()
    first = await fake.fix(user=1, log=EMPTY.encode())
    await soon(fake.asked_for_file.wait())
    _, refusal = await soon((await fake.fix(user=2, error=EMPTY)).acknowledged)
    assert refusal["data"]["embeds"][0]["description"] == remarks.BUSY and refusal["data"]["flags"] == 64
    fake.serves_files.set()
    assert "Fill it." in str(await soon(first.answered))


async def test_the_running_bot_takes_up_what_the_desk_approves(fake, start, kitchen):
    book = own_book(kitchen)
    delivery = HeldMessage(channel=99, message=1, conversation=Conversation.begin(book, EMPTY))
    words = {"scope": "1", "place": "1", "title": "Tea", "text": "Fill it.", "longest": 99}
    with closing(open_database(book.settings)) as database:
        desk = Approvals(database)
        held = desk.hold(ProposedReply(front_end="discord", delivery=delivery.model_dump(), **words))
        desk.send(held.id)
        await start()
        async with asyncio.timeout(120):
            while desk.get(held.id).state == "approved":
                await asyncio.sleep(0.1)
        assert "may no longer see it" in desk.get(held.id).note


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to send")
async def test_a_stop_finishes_the_answer_in_hand_and_takes_no_more(fake, start):
    process = await start()
    await soon(fake.ready.wait())
    fake.serves_files.clear()
    exchange = await fake.fix(user=1, log=EMPTY.encode())
    await soon(fake.asked_for_file.wait())
    process.terminate()
    while b"stopping" not in (line := await soon(process.stderr.readline())):
        assert line and b"Traceback" not in line
    assert remarks.STOPPING in str(await soon((await fake.fix(user=2, error=EMPTY)).acknowledged))
    fake.serves_files.set()
    assert "Fill it." in str(await soon(exchange.answered))
    output, errors = (each.decode() for each in await soon(process.communicate()))
    assert process.returncode == 0 and "Traceback" not in errors and "Unclosed" not in errors
    assert f"oauth2/authorize?client_id={APP}&scope=bot" in output and GOOD_TOKEN not in output + errors
