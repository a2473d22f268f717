"""When the bot speaks unasked, and when it leaves that to people."""

from tests.bot.discord.rig import EMPTY, FUSE, UNKNOWN, said


async def test_in_their_post_the_authors_plain_messages_are_turns_and_chatter_gets_no_reply(listening):
    post = await listening.post(listening.forum, listening.alice, text=EMPTY)
    for text in ("my cat is asleep on it", "ok I'll try that tonight"):
        await listening.alice.send(post, text)
    assert len(listening.replies(post)) == 1
    await listening.alice.send(post, "didn't work")
    assert "Descale it." in said(listening.replies(post)[-1])


async def test_once_a_person_helps_the_bot_is_silent_unless_it_is_addressed(listening):
    post = await listening.post(listening.forum, listening.alice, text=EMPTY)
    await listening.bob.send(post, "Try another socket.")
    await listening.alice.send(post, "that fixed it, thanks")
    assert len(listening.replies(post)) == 1 and not listening.tally()
    await listening.alice.send(post, f"{listening.bot} didn't work")
    assert "Descale it." in said(listening.replies(post)[-1])


async def test_a_log_that_a_helper_asked_for_is_left_to_them(listening):
    post = await listening.post(listening.forum, listening.alice, text="no tea")
    await listening.bob.send(post, f"Do you see {EMPTY}")
    await listening.alice.send(post, EMPTY)
    assert not listening.replies(post)
    await listening.bob.send(post, listening.bot)
    assert "Fill it." in said(listening.replies(post)[-1])


async def test_in_a_channel_people_who_talk_with_each_other_are_left_alone(listening):
    question = await listening.alice.send(listening.channel, "no tea")
    await listening.bob.send(listening.channel, f"Is it {EMPTY}", reply_to=question)
    await listening.alice.send(listening.channel, EMPTY)
    assert not listening.replies()
    await listening.moderator.send(listening.channel, EMPTY)
    assert len(listening.replies()) == 1


async def test_what_the_author_said_earlier_in_the_post_counts(listening):
    post = await listening.post(listening.forum, listening.alice, text="I have an RTX 3060, and no tea.")
    await listening.alice.send(post, FUSE)
    assert "Fit the nvidia fuse." in said(listening.replies(post)[-1])


async def test_a_post_that_got_no_answer_is_listed_once(listening):
    post = await listening.post(listening.forum, listening.alice, text=UNKNOWN)
    await listening.alice.send(post, f"Anybody? {UNKNOWN}")
    await listening.post(listening.forum, listening.bob, text=FUSE)
    await listening.post(listening.forum, listening.moderator, "Forum rules", "Welcome, and be kind.")
    await listening.post(listening.forum, listening.moderator, text=EMPTY)
    assert sorted(await listening.reception.unanswered(listening.guild.id)) == [(FUSE, 1), (UNKNOWN, 1)]


async def test_a_post_without_an_error_is_listed_by_its_title(listening):
    title = "ComfyUI crashes when I press Run"
    await listening.post(listening.forum, listening.alice, title, "It closes at once since the update.")
    assert title in await listening.moderate("unanswered")
