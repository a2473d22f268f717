import discord
import pytest

from fixbook.discord.wording import remarks
from tests.bot.discord.rig import EMPTY, TOKEN, UNKNOWN, running, said, tagged_forum

MARK = "Mark as solution"
CURE = "Set the batch size to 2."


def tags(server, post):
    return [each.name for each in server.env.bot.get_channel(post.id).applied_tags]


def drafts(home):
    return [file.read_text("utf-8") for file in (home / "drafts").glob("*.toml")]


@pytest.mark.parametrize("who", ["alice", "moderator"])
async def test_the_post_gets_its_tag_and_the_pair_becomes_a_draft(server, kitchen, who):
    forum = await tagged_forum(server, "Unsolved", "Training", "✅ Solved")
    post = await server.post(forum, server.alice, "Training stops", f"token {TOKEN}\n{UNKNOWN}")
    thread = server.env.bot.get_channel(post.id)
    await thread.edit(applied_tags=thread.parent.available_tags[:2])
    cure = await server.bob.send(post, f"{server.alice.mention} {CURE}")
    result = await getattr(server, who).context_menu(post, MARK, cure)
    assert cure.jump_url in said(result.response) and "saved for review" in said(result.response)
    assert tags(server, post) == ["✅ Solved", "Training"]
    (draft,) = drafts(kitchen)
    assert UNKNOWN in draft and f'{CURE}"' in draft and 'outcome = "confirmed"' in draft
    assert not [word for word in ("alice", str(server.alice.id), TOKEN) if word in draft]


async def test_nobody_else_can_mark_and_not_outside_a_post(server, kitchen):
    post = await server.post(await tagged_forum(server, "Solved"), server.alice, text=UNKNOWN)
    refusal = (await server.bob.context_menu(post, MARK, await server.bob.send(post, CURE))).response
    assert refusal.ephemeral and said(refusal) == remarks.NOT_THE_ASKER
    elsewhere = await server.bob.send(server.channel, CURE)
    result = await server.moderator.context_menu(server.channel, MARK, elsewhere)
    assert said(result.response) == remarks.ONLY_IN_A_POST
    assert not tags(server, post) and not drafts(kitchen)


async def test_without_the_intent_the_error_is_the_one_that_the_bot_was_asked(kitchen):
    async with running(kitchen, approved_intents=discord.Intents.default()) as server:
        post = await server.post(await tagged_forum(server, "Solved"), server.alice, "It stops", "help")
        await server.alice.slash(post, "fix", error=UNKNOWN)
        await server.alice.context_menu(post, MARK, await server.bob.send(post, CURE))
    (draft,) = drafts(kitchen)
    assert UNKNOWN in draft and CURE in draft


async def test_marking_the_bots_reply_records_its_step_as_the_cure(server, kitchen):
    post = await server.post(await tagged_forum(server, "Solved"), server.alice, text=f"{server.bot} {EMPTY}")
    await server.alice.context_menu(post, MARK, server.replies(post)[0])
    assert server.tally() == [(1, 0)] and tags(server, post) == ["Solved"] and not drafts(kitchen)


@pytest.mark.parametrize(("tag", "trouble"), [("Bug", remarks.NO_SOLVED_TAG), ("Solved", remarks.CANNOT_TAG)])
async def test_a_tag_that_cannot_be_set_is_explained_and_the_draft_is_made(server, kitchen, tag, trouble):
    post = await server.post(await tagged_forum(server, tag), server.alice, text=UNKNOWN)
    server.env.inject_error("PATCH", f"/channels/{post.id}", status=403, code=50013)
    result = await server.alice.context_menu(post, MARK, await server.bob.send(post, CURE))
    assert trouble in said(result.response) and len(drafts(kitchen)) == 1


async def test_the_bot_leaves_a_solved_post_alone(listening):
    post = await listening.post(listening.forum, listening.alice, text="no tea")
    await listening.alice.context_menu(post, MARK, await listening.alice.send(post, "Edit: filled it."))
    await listening.alice.send(post, f"For searchers, it was {EMPTY}")
    assert [each.embeds[0].title for each in listening.replies(post)] == ["Solved"]


async def test_so_it_does_one_that_somebody_tagged_by_hand(listening):
    forum = await tagged_forum(listening, "Solved")
    await listening.moderate("channel", channel=forum)
    post = await listening.post(forum, listening.alice, text="no tea")
    thread = listening.env.bot.get_channel(post.id)
    await thread.edit(applied_tags=thread.parent.available_tags)
    await listening.alice.send(post, f"For searchers, it was {EMPTY}")
    assert not listening.replies(post)
