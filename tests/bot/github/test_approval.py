"""Replies that wait on the desk, and a maintainer's choice of cases."""

import pytest

from fixbook.__main__ import main
from fixbook.github import replier
from tests.bot.github.rig import KNOWN, OTHER, TITLE, UNKNOWN, until
from tests.bot.github.scripted import REPO


@pytest.fixture
def desk(bot, github):
    github.rules = "approval = true"
    bot.handle(github.open_issue(KNOWN))
    return bot.service.approvals


def send(desk, **options):
    """Approve the one that waits, and give what became of it."""
    (held,) = desk.waiting()
    desk.send(held.id, **options)
    until(lambda: not desk.waiting())
    return desk.get(held.id)


def test_a_reply_waits_until_it_is_sent_from_the_terminal(desk, bot, github):
    (held,) = desk.waiting()
    assert held.reply.url.endswith(f"/{REPO}/issues/1") and held.reply.cases == ["kettle-empty"]
    assert not github.writes
    assert main(["--home", str(bot.service.settings.home), "desk", "replies", held.id, "--send"]) == 0
    until(lambda: desk.get(held.id).state == "sent")
    assert github.reply().endswith(held.text)


def test_an_edit_is_what_is_posted_and_it_stays_and_its_turns_wait_too(desk, bot, github):
    text = f"Hello!\n\n{desk.waiting()[0].text}"
    send(desk, text=text)
    bot.handle(github.comment("That did not work.", by="ann"))
    assert github.reply().endswith(text)
    send(desk)
    assert "Use a pan." in github.replies()[1]["body"]
    bot.handle(github.edit_issue(body=OTHER))
    assert github.writes == ["POST", "POST"]


def test_an_edit_that_drops_the_step_ends_the_conversation(desk, bot, github):
    send(desk, text="Buy a new one.")
    bot.handle(github.comment("That did not work.", by="ann"))
    assert not desk.waiting() and not bot.service.activity.votes()


def test_a_dropped_reply_does_not_come_back(desk, bot, github):
    desk.drop(desk.waiting()[0].id)
    bot.handle(github.edit_issue(body=OTHER))
    assert not desk.waiting() and not github.writes


def test_a_waiting_reply_follows_the_report(desk, bot, github):
    bot.handle(github.edit_issue(body=OTHER))
    assert "grinder" in desk.waiting()[0].text
    bot.handle(github.edit_issue(body=UNKNOWN))
    assert not desk.waiting()


def test_a_maintainer_who_asks_needs_no_approval(desk, bot, github):
    bot.handle(github.comment("/fixbook", by="maud"))
    assert TITLE in github.reply()
    assert not desk.waiting()


@pytest.mark.parametrize("was_created", [True, False])
def test_an_outage_ends_with_one_comment(desk, github, monkeypatch, was_created):
    monkeypatch.setattr(replier, "_DELIVERY_SECONDS", 0)
    github.fail("POST .*/comments$", 502, after=was_created)
    assert send(desk).state == "sent"
    assert TITLE in github.reply()


def test_nothing_is_posted_on_an_issue_that_was_closed_meanwhile(desk, github):
    github.edit_issue(state="closed")
    held = send(desk)
    assert (held.state, held.note, github.writes) == ("lapsed", "it is closed", [])


@pytest.mark.parametrize(
    ("rules", "on_the_desk", "speaks"),
    [
        ('forbidden_cases = ["kettle-empty"]', True, False),
        ('allowed_cases = ["kettle-empty"]', False, False),
        ('forbidden_cases = ["*"]', None, False),
        ('forbidden_cases = ["*"]', True, True),
    ],
)
def test_the_file_and_the_desk_can_each_forbid_a_case(bot, github, rules, on_the_desk, speaks):
    github.rules = rules
    bot.service.choices.choose("kettle-empty", on_the_desk)
    bot.handle(github.open_issue(KNOWN))
    assert bool(github.writes) == speaks
    bot.handle(github.comment("/fixbook", by="maud"))
    assert TITLE in github.reply()
