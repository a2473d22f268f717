"""Automatic replies follow the policy that GitHub's follow, and never come from a language model."""

from tests.bot.discord.rig import EMPTY, overhearing, said
from tests.chat import SETTING, UNKNOWN_FAULT, reply_of
from tests.library import SOURCE, write_case

WAYS = [
    "Pour fresh water through the spout.",
    "Scrub the limescale with vinegar.",
    "Tighten the wobbly handle.",
]


def write_ways(home):
    fixes = [
        {"id": f"way-{number}", "kind": "setting", "text": text, "outcome": "confirmed", "sources": [SOURCE]}
        for number, text in enumerate(WAYS)
    ]
    write_case(home, format=2, fixes=fixes)


def shown(message):
    return [number for number, text in enumerate(WAYS) if text in message.embeds[0].description]


async def test_a_step_that_the_author_has_tried_is_passed_over(kitchen):
    write_ways(kitchen)
    async with overhearing(kitchen) as server:
        await server.alice.send(server.channel, f"{EMPTY}\nI already poured fresh water into the spout.")
        assert shown(server.replies()[-1]) == [1]
        post = await server.post(server.forum, server.bob, text=f"{EMPTY}\nI tried vinegar on the limescale.")
        assert shown(server.replies(post)[-1]) == [0]
        await server.bob.send(post, "didn't work")
        assert shown(server.replies(post)[-1]) == [2]
        await server.bob.send(post, "that worked!")
        assert WAYS[2] in said(server.replies(post)[-1]) and server.tally() == [(0, 1), (1, 0)]


async def test_with_no_step_left_it_is_silent_and_later_words_rule_out_nothing_unseen(kitchen):
    write_ways(kitchen)
    async with overhearing(kitchen) as server:
        told = f"{EMPTY}\nI tried vinegar on the limescale. I tried to tighten the handle."
        post = await server.post(server.forum, server.alice, text=told)
        for _ in range(2):
            await server.alice.send(post, "didn't work")
        assert list(map(shown, server.replies(post))) == [[0]] and server.tally() == [(0, 1)]


async def test_a_forbidden_case_is_said_only_to_those_who_ask(listening):
    choices = listening.reception.service.choices
    choices.choose("*", False)
    await listening.alice.send(listening.channel, EMPTY)
    assert not listening.replies()
    assert "Fill it." in said(await listening.ask())
    choices.choose("kettle-empty", True)
    await listening.bob.send(listening.channel, EMPTY)
    assert len(listening.replies()) == 2


async def test_a_second_error_in_a_post_needs_the_same_sureness_as_the_first(listening):
    post = await listening.post(listening.forum, listening.alice, text=EMPTY)
    await listening.alice.send(post, UNKNOWN_FAULT)
    assert len(listening.replies(post)) == 1


async def test_the_language_model_hears_only_of_those_who_ask(kitchen, fake_chat):
    fake_chat.reply = reply_of(SETTING)
    async with overhearing(kitchen, llm=fake_chat.settings()) as server:
        await server.alice.send(server.channel, UNKNOWN_FAULT)
        post = await server.post(server.forum, server.bob, text=EMPTY)
        await server.bob.send(post, UNKNOWN_FAULT)
        assert not fake_chat.requests and not server.replies() and len(server.replies(post)) == 1
        whole = (await server.alice.click(await server.ask(UNKNOWN_FAULT), label="More")).response
        assert "to 256." in said(whole) and "Written by a language model" in said(whole)
        await server.moderator.send(server.channel, f"{server.bot} {UNKNOWN_FAULT}")
        assert len(fake_chat.requests) == 2


async def test_an_overheard_turn_never_moves_on_to_a_generated_step(kitchen, fake_chat):
    fake_chat.reply = reply_of(SETTING, {**SETTING, "target": "overlap", "text": "Lower the overlap to 8."})
    async with overhearing(kitchen, llm=fake_chat.settings()) as server:
        post = await server.post(server.forum, server.alice, text=f"{server.bot} {UNKNOWN_FAULT}")
        assert "to 256." in said(server.replies(post)[0])
        await server.alice.send(post, "didn't work")
        assert len(server.replies(post)) == 1
        await server.alice.send(post, f"{server.bot} didn't work")
        assert "overlap to 8." in said(server.replies(post)[-1])
