"""Mentions and replies, without the Message Content intent."""

import discord
import pytest

from fixbook.discord.wording import remarks
from tests.bot.discord.rig import EMPTY, FUSE, running, said, stored


@pytest.fixture
async def server(kitchen):
    async with running(kitchen, approved_intents=discord.Intents.default(), requests_per_minute=4) as server:
        yield server


async def mention(server, text=EMPTY, person=None, **more):
    await (person or server.alice).send(server.channel, f"{server.bot} {text}", **more)
    return server.replies()[-1]


async def test_a_second_mention_is_a_turn_and_another_persons_is_not(server):
    await mention(server)
    assert "Descale it." in said(await mention(server, "that didn't work"))
    assert "Fill it." in said(await mention(server, EMPTY, server.bob))


async def test_a_mention_alone_is_told_how_to_ask(server):
    assert said(await mention(server, "")) == remarks.HOW_TO_ASK


async def test_a_greeting_starts_no_conversation_and_an_error_in_reply_to_it_does(server):
    welcome = await mention(server, "Hello!")
    assert said(welcome) == remarks.HOW_TO_ASK
    await server.alice.send(server.channel, "nice bot", reply_to=welcome)
    await server.alice.send(server.channel, EMPTY, reply_to=welcome)
    (_, answer) = server.replies()
    assert said(answer).startswith("### What happened")


async def test_a_request_for_the_log_names_no_command_that_needs_fixbook_installed(server):
    text = said(await mention(server, "it crashes"))
    assert "whole log" in text and "`/doctor`" in text and "`fixbook " not in text


async def test_a_reply_that_discord_hides_is_pointed_to_the_form(server):
    answer = await server.ask()
    await server.alice.send(server.channel, "didn't work", reply_to=answer)
    assert said(server.replies()[-1]) == remarks.REPLY_HIDDEN and not server.tally()
    assert "Descale it." in said(await mention(server, "didn't work", reply_to=answer))


async def test_a_mention_under_a_hidden_log_is_pointed_to_the_menu(server):
    log = await server.bob.send(server.channel, EMPTY)
    assert said(await mention(server, "", reply_to=log)) == remarks.OTHERS_HIDDEN


async def test_a_mention_under_a_log_that_can_be_read_answers_it_for_its_author(listening):
    chat = listening.guild.create_text_channel("chat")
    log = await listening.bob.send(chat, EMPTY)
    await listening.alice.send(chat, f"{listening.bot} any idea?", reply_to=log)
    await listening.bob.send(chat, "didn't work", reply_to=listening.replies(chat)[-1])
    assert "Descale it." in said(listening.replies(chat)[-1])


async def test_somebody_elses_reply_is_no_turn_and_is_answered_only_for_its_own_error(server):
    answer = await mention(server)
    await server.bob.send(server.channel, "that never works, buy a new one", reply_to=answer)
    assert len(server.replies()) == 1 and not server.tally()
    await server.bob.send(server.channel, FUSE, reply_to=answer)
    assert "A blown fuse" in said(server.replies()[-1])
    await server.alice.send(server.channel, "didn't work", reply_to=answer)
    assert "Descale it." in said(server.replies()[-1])


async def test_a_private_conversation_does_not_go_on_in_public(server):
    await server.ask(private=True)
    assert "kettle" not in said(await mention(server, "didn't work"))


async def test_a_reply_does_not_bring_back_what_was_forgotten(server, kitchen):
    answer = await mention(server)
    await server.alice.slash(server.channel, "forget")
    await server.alice.send(server.channel, "didn't work", reply_to=answer)
    assert "expired or was deleted" in said(server.replies()[-1]) and "kettle" not in stored(kitchen)


async def test_a_file_that_cannot_be_read_does_not_cost_the_log_beside_it(server):
    answer = await mention(server)
    files = [("model.bin", bytes(range(256)) * 40), ("a.log", FUSE.encode())]
    await server.alice.send(server.channel, attachments=files, reply_to=answer)
    assert "A blown fuse" in said(server.replies()[-1]) and "model.bin" in said(server.replies()[-1])


async def test_a_flood_is_refused_once(server):
    for _ in range(8):
        await mention(server, "why?")
    assert ["Please wait" in said(each) for each in server.replies()] == [False] * 4 + [True]
