"""Votes, and what they may and may not do to the order of steps."""

import logging

import pytest

from tests.bot.discord.rig import ADD, EMPTY, NVIDIA_REPORT, said
from tests.library import write_case

A, B, C = "Fill it.", "Press the switch.", "Descale it."
FIXES = [{"text": text, "outcome": "suggested"} for text in (A, B, C)]


@pytest.fixture
def kitchen(tmp_path):
    write_case(tmp_path, fixes=FIXES)
    return tmp_path


async def fail_the_first_step(server, people):
    for person in people:
        answer = (await person.slash(server.channel, "fix", error=EMPTY)).response
        await person.click(answer, label="Didn't work")
    server.reception.upkeep()


async def test_failures_stay_when_a_later_step_cures(server):
    answer = await server.ask()
    for label in ("Didn't work", "Didn't work", "It worked"):
        await server.alice.click(answer, label=label)
    assert server.tally() == [(0, 1), (0, 1), (1, 0)]


async def test_one_person_cannot_reorder_the_steps_for_all(server):
    await fail_the_first_step(server, [server.alice] * 3)
    assert server.tally() == [(0, 1)] and A in said(await server.ask())


async def test_no_step_is_skipped_when_votes_move_them_meanwhile(server):
    answer = await server.ask()
    others = [server.guild.add_member(server.env.create_user(name)) for name in "xyz"]
    await fail_the_first_step(server, others)
    assert B in said(await server.ask())
    for step in (B, C):
        await server.alice.click(answer, label="Didn't work")
        assert step in said(answer)


async def test_a_machines_report_does_not_bring_back_a_step_that_failed(server):
    answer = await server.ask()
    await server.alice.click(answer, label="Didn't work")
    await server.write(answer, files=[("report.txt", NVIDIA_REPORT)], label=ADD)
    assert B in said(answer) and A not in said(answer) and "RTX 4090" in said(answer)


async def test_a_press_under_an_older_reply_skips_nothing(server):
    await server.alice.send(server.channel, f"{server.bot} {EMPTY}")
    (first,) = server.replies()
    await server.alice.send(server.channel, "still the same", reply_to=first)
    await server.alice.click(first, label="Didn't work")
    assert [B in said(each) for each in server.replies()] == [True, True]


async def test_votes_outlive_the_renaming_of_their_case(server, kitchen):
    await fail_the_first_step(server, [server.alice, server.bob, server.moderator])
    (kitchen / "cases" / "kettle-empty.toml").unlink()
    write_case(kitchen, "kettle-new", aliases=["kettle-empty"], fixes=FIXES)
    server.reception.book.refresh()
    text = said(await server.ask())
    assert "kettle-new" in text and B in text


async def test_the_hosts_notices_go_to_the_log_and_not_to_the_asker(server, kitchen, caplog):
    (kitchen / "cases" / "broken.toml").write_text("id = ")
    await server.env.advance_time(2)
    answer = await server.ask()
    await server.write(answer, "I have an RTX 3060")
    assert A in said(answer) and "broken" not in said(answer)
    assert [each.levelno for each in caplog.records if "case file is broken" in each.message] == [
        logging.WARNING
    ]
