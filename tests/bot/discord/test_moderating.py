import discord
import pytest
import simcord

from fixbook.discord.wording import remarks
from fixbook.discord.wording.markup import plain
from tests.bot.discord.rig import EMPTY, FUSE, TOKEN, UNKNOWN, running, said, stored


async def test_members_cannot_moderate(server):
    with pytest.raises(simcord.SetupError, match="not visible"):
        await server.alice.slash(server.channel, "fixbook unanswered")


async def test_choosing_a_channel_without_the_intent_says_what_to_do(server):
    assert await server.moderate("channel", channel=server.channel) == plain(remarks.AUTO_REPLIES_OFF)
    await server.alice.send(server.channel, EMPTY)
    assert not server.replies()


async def test_only_a_sure_answer_is_posted_unasked_and_nothing_else_is_kept(listening, kitchen):
    for text in ("good morning", UNKNOWN, FUSE):
        await listening.alice.send(listening.channel, text)
    assert not listening.replies() and "Error" not in stored(kitchen)
    message = await listening.alice.send(listening.channel, attachments=[("message.txt", EMPTY.encode())])
    (reply,) = listening.replies()
    assert "Fill it." in said(reply) and reply.reference.message_id == message.id
    assert listening.env.http_requests[-1].json["allowed_mentions"] == {"parse": []}
    await listening.alice.click(reply, label="Remove")
    assert not listening.replies()


async def test_other_channels_and_bots_are_left_alone(listening):
    chat = listening.guild.create_text_channel("chat")
    await listening.alice.send(chat, EMPTY)
    await listening.guild.create_webhook(listening.channel).send(EMPTY)
    await listening.moderate("channel", channel=listening.channel, enabled=False)
    await listening.alice.send(listening.channel, EMPTY)
    assert not listening.replies() and not listening.replies(chat)


async def test_the_cooldown_is_for_one_person(listening):
    for person in (listening.alice, listening.alice, listening.bob):
        await person.send(listening.channel, EMPTY)
    assert len(listening.replies()) == 2
    await listening.env.advance_time(301)
    await listening.alice.send(listening.channel, EMPTY)
    assert len(listening.replies()) == 3


async def test_a_post_is_answered_once(listening):
    post = await listening.post(listening.forum, listening.alice)
    await listening.alice.send(post, "no tea, log follows")
    assert not listening.replies(post)
    await listening.alice.send(post, EMPTY)
    await listening.alice.click(*listening.replies(post), label="Remove")
    await listening.restart()
    await listening.alice.send(post, EMPTY)
    assert not listening.replies(post)


async def test_a_post_that_is_not_ready_for_replies_is_tried_again(listening):
    post = await listening.post(listening.forum, listening.alice)
    listening.env.inject_error("POST", "/channels/*/messages", status=403, code=40058)
    await listening.alice.send(post, EMPTY)
    assert len(listening.replies(post)) == 1


async def test_a_missing_permission_is_named(listening, caplog):
    guild = listening.guild
    closed = guild.create_text_channel(
        "closed", overwrites={guild.default_role: discord.PermissionOverwrite(embed_links=False)}
    )
    await listening.env.settle()
    assert "give it Embed Links" in await listening.moderate("channel", channel=closed)
    assert "give it Embed Links" in await listening.moderate("status")
    listening.env.inject_error("POST", "/channels/*/messages", status=403, code=50013)
    await listening.alice.send(closed, EMPTY)
    assert "/fixbook status" in caplog.text


async def test_a_case_is_off_in_one_server_only(server):
    await server.moderate("case", id="kettle-empty", enabled=False)
    assert "Fill it." not in said(await server.ask())
    assert not await server.alice.autocomplete(server.channel, "case", "id", "empty")
    assert "kettle-empty" in await server.moderate("status")
    assert "Fill it." in said((await server.alice.user.slash("fix", error=EMPTY)).response)
    await server.moderate("case", id="kettle-empty", enabled=True)
    assert "Fill it." in said(await server.ask())


async def test_unanswered_errors_are_counted_without_private_ones(server):
    for error in (UNKNOWN, UNKNOWN, EMPTY):
        await server.ask(error)
    await server.ask("KeyError: 'private'", private=True)
    await server.alice.user.slash("fix", error="KeyError: 'direct'")
    text = await server.moderate("unanswered")
    assert f"**2×**\n```\n{UNKNOWN}" in text and "KeyError" not in text and EMPTY not in text


async def solved_post(server):
    post = await server.post(server.guild.create_forum_channel("solved"), server.alice, "Training stops")
    await server.alice.send(
        post, "It stops at once.", attachments=[("a.log", f"token {TOKEN}\n{UNKNOWN}\n".encode())]
    )
    await server.bob.send(post, f"{server.alice.mention} try setting the batch size to 2.")
    await server.alice.send(post, "That fixed it, thanks!")
    return post


async def test_a_solved_post_becomes_a_draft_without_names(server, kitchen):
    text = await server.moderate("draft", await solved_post(server))
    (file,) = (kitchen / "drafts").glob("*.toml")
    draft = file.read_text(encoding="utf-8")
    assert f"fixbook draft --show {file.stem}" in text
    assert UNKNOWN in draft and 'batch size to 2."\noutcome = "confirmed"' in draft
    assert not [word for word in ("alice", str(server.alice.id), TOKEN) if word in draft]


async def test_drafting_without_the_intent_says_what_to_do(kitchen):
    async with running(kitchen, approved_intents=discord.Intents.default()) as server:
        assert await server.moderate("draft", await solved_post(server)) == remarks.NO_CONTENT
        assert await server.moderate("draft") == remarks.NOT_A_POST


async def test_leaving_a_server_deletes_its_conversations_and_choices(listening, kitchen):
    await listening.ask()
    await listening.env.bot.on_guild_remove(listening.env.bot.get_guild(listening.guild.id))
    assert str(listening.guild.id) not in stored(kitchen) and EMPTY not in stored(kitchen)
