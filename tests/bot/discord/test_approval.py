"""Automatic replies that wait on the desk."""

import pytest

from fixbook.discord.events.approving import deliver_approved
from tests.bot.discord.rig import EMPTY, TOKEN, UNKNOWN, labels, overhearing, said, stored


@pytest.fixture
async def server(kitchen):
    async with overhearing(kitchen, approval=True) as server:
        yield server


@pytest.fixture
def desk(server):
    return server.reception.service.approvals


@pytest.fixture
async def post(server):
    return await server.post(server.forum, server.alice, "No tea", f"{TOKEN}\n{EMPTY}")


async def send(server, id, text=None):
    server.reception.service.approvals.send(id, text=text)
    await deliver_approved(server.env.bot)
    return server.reception.service.approvals.get(id)


async def test_a_reply_waits_across_a_restart_and_is_posted_as_it_was_read(kitchen, database_url):
    async with overhearing(kitchen, approval=True, database_url=database_url) as server:
        message = await server.alice.send(server.channel, EMPTY)
        (held,) = server.reception.service.approvals.waiting()
        assert (held.reply.url, held.reply.cases) == (message.jump_url, ["kettle-empty"])
        await server.restart()
        await deliver_approved(server.env.bot)
        assert not server.replies() and "approves it" in await server.moderate("status")
        assert (await send(server, held.id)).state == "sent"
        (reply,) = server.replies()
        assert reply.embeds[0].description == held.text and reply.reference.message_id == message.id
        await server.alice.click(reply, label="Didn't work")
        assert "Descale it." in said(server.replies()[-1])


async def test_what_waits_holds_no_secret_or_name_and_goes_with_forget(server, desk, post, kitchen):
    assert desk.waiting()[0].reply.title == "No tea"
    assert TOKEN not in stored(kitchen) and str(server.alice.id) not in stored(kitchen)
    await server.alice.slash(server.channel, "forget")
    assert not desk.waiting() and EMPTY not in stored(kitchen)


async def test_an_edit_keeps_the_buttons_only_if_it_keeps_the_step(server, desk, post):
    other = await server.post(server.forum, server.bob, "Mine too", EMPTY)
    held = {each.reply.title: each for each in desk.waiting()}
    await send(server, held["No tea"].id, f"Hello!\n{held['No tea'].text}")
    await send(server, held["Mine too"].id, "We will send you a new kettle.")
    (kept,), (rewritten,) = server.replies(post), server.replies(other)
    assert said(kept).startswith("Hello!") and "It worked" in labels(kept)
    assert said(rewritten) == "We will send you a new kettle." and labels(rewritten) == ["Remove"]


async def test_a_dropped_reply_does_not_come_back(server, desk, post):
    desk.drop(desk.waiting()[0].id)
    await server.alice.send(post, f"Anybody? {EMPTY}")
    await deliver_approved(server.env.bot)
    assert not desk.waiting() and not server.replies(post)


async def test_after_an_approved_reply_only_what_is_asked_is_said(server, desk, post):
    await send(server, desk.waiting()[0].id)
    await server.alice.send(post, "didn't work")
    assert len(server.replies(post)) == 1
    await server.alice.send(post, "didn't work", reply_to=server.replies(post)[0])
    assert "Descale it." in said(server.replies(post)[-1])


async def test_a_reply_leaves_the_desk_when_a_person_helps(server, desk, post):
    await server.bob.send(post, "Try another socket.")
    assert not desk.waiting()


@pytest.mark.parametrize("note", ["deleted", "switched off", "asked the bot", "solved"])
async def test_an_approved_reply_that_is_no_longer_wanted_lapses_with_the_reason(server, desk, post, note):
    (held,) = desk.waiting()
    desk.send(held.id)
    if note == "deleted":
        await server.env.bot.get_channel(post.id).get_partial_message(post.id).delete()
    elif note == "switched off":
        await server.moderate("channel", channel=server.forum, enabled=False)
    elif note == "asked the bot":
        await server.alice.slash(post, "fix", error=UNKNOWN)
    else:
        await server.alice.context_menu(post, "Mark as solution", await server.alice.send(post, "Unplugged."))
    ended = await send(server, held.id)
    assert ended.state == "lapsed" and note in ended.note
    assert not [each for each in server.replies(post) if "Fill it." in said(each)]
