"""Replies in discussions, and the GraphQL behind them."""

import pytest
from aiohttp import web

from fixbook.github import people, venues
from fixbook.github.api import discussions as reading
from tests.bot.github.discussions import schema
from tests.bot.github.rig import KNOWN, OTHER, TITLE, UNKNOWN, until
from tests.bot.github.scripted import APP_BOT, BOT, user

QUERIES = {
    name: query
    for module in (venues, people, reading)
    for name, query in vars(module).items()
    if name.endswith("_QUERY")
}


@pytest.fixture
def forum(github):
    return github.with_discussions()


def test_every_query_fits_githubs_schema():
    github_schema = schema()
    from graphql import parse, validate

    assert len(QUERIES) == 12
    assert {name: validate(github_schema, parse(query)) for name, query in QUERIES.items()} == {
        name: [] for name in QUERIES
    }
    assert validate(github_schema, parse(reading.LIST_QUERY.replace("isAnswer", "isInvented")))


@pytest.mark.parametrize("as_app", [False, True])
def test_one_comment_follows_a_discussion(start_bot, forum, app_pem, as_app):
    settings = {"token": None, "app_id": 1, "private_key": app_pem} if as_app else {}
    opened = forum.open(KNOWN)
    start_bot(**settings).handle(opened, opened)
    (reply,) = forum.replies(by=APP_BOT if as_app else BOT)
    assert TITLE in reply["body"]
    start_bot(home="new", **settings).handle(forum.edit(body=UNKNOWN))
    assert "withdrawn" in reply["body"]
    assert len(forum.by_number[500]["children"]) == 1


def test_a_log_in_a_nested_reply_on_a_late_page_is_read(bot, github, forum):
    github.page_size = 2
    forum.open("It broke.")
    for _ in range(3):
        top = forum.comment("Me too.", by="bo")[1]["comment"]["node_id"]
    for _ in range(3):
        forum.comment("And me.", by="cy", under=top)
    forum.comment(OTHER, by="ann", under=top)
    bot.handle(forum.edit())
    assert "grinder" in forum.replies(by=BOT)[0]["body"]


def test_a_maintainer_silences_it_and_can_ask(bot, forum):
    opened = forum.open(KNOWN)
    forum.comment("Hm.", by="maud")
    bot.handle(opened)
    assert not forum.replies(by=BOT)
    bot.handle(forum.comment("/fixbook", by="maud"))
    assert TITLE in forum.replies(by=BOT)[0]["body"]


def test_discussions_can_be_switched_off(bot, github, forum):
    github.rules = "discussions = false"
    bot.handle(forum.open(KNOWN), github.open_issue(KNOWN))
    assert not github.called("graphql")
    assert TITLE in github.reply()


def test_a_rate_limit_inside_a_200_and_a_502_on_a_created_comment_end_with_one(bot, github, forum, caplog):
    limited = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    github.intercept("graphql", lambda: web.json_response(limited, headers={"retry-after": "1"}))
    github.fail("graphql", 502, skip=1, after=True)
    bot.handle(forum.open(KNOWN))
    assert len(forum.replies(by=BOT)) == 1
    assert "rate limit holds" in caplog.text
    assert "answered 502" in caplog.text


def test_a_locked_or_deleted_discussion_is_a_logged_reason(bot, forum, caplog):
    locked, deleted = forum.open(KNOWN), forum.open(KNOWN)
    forum.edit(locked=True)
    del forum.by_number[501]
    bot.handle(locked, deleted)
    assert "#500: no comment: it is locked" in caplog.text
    assert "#501: no comment: GraphQL: no discussion was found" in caplog.text


def test_twins_are_merged(bot, forum):
    bot.handle(forum.open(KNOWN))
    forum.comment(forum.replies(by=BOT)[0]["body"], by=BOT)
    bot.handle(forum.edit(body=OTHER))
    (reply,) = forum.replies(by=BOT)
    assert "grinder" in reply["body"]


def test_thumbs_are_votes(start_bot, github, forum):
    bot, github.page_size = start_bot(vote_poll_seconds=0.02), 1
    bot.handle(forum.open(KNOWN))
    forum.replies(by=BOT)[0]["thumbs"] += [
        {"content": content, "user": {"databaseId": user(login)["id"]}}
        for login, content in [("ann", "THUMBS_UP"), ("bo", "HEART"), ("cy", "THUMBS_DOWN")]
    ]
    until(lambda: [(each.worked, each.failed) for each in bot.service.activity.votes()] == [(1, 1)])


def test_a_turn_is_answered_under_the_comment_where_it_was_written(bot, forum):
    bot.handle(forum.open(KNOWN))
    (first,) = forum.replies(by=BOT)
    theirs = forum.comment("Me too.", by="bo")[1]["comment"]["node_id"]
    bot.handle(forum.comment("It is still broken for me.", by="ann", under=theirs))
    assert [each["by"] for each in forum.nodes[theirs]["children"]] == ["ann"]
    bot.handle(forum.comment("That did not work.", by="ann", under=first["id"]))
    assert [each["by"] for each in first["children"]] == ["ann", BOT]
    assert "Use a pan." in first["children"][1]["body"]


def test_triage_labels_a_discussion(bot, github, forum):
    github.rules = "triage_logs = true"
    bot.handle(forum.open("ComfyUI crashes with an error when I press Run."))
    assert "Please attach the full log" in forum.replies(by=BOT)[0]["body"]
    assert forum.by_number[500]["labels"]["nodes"] == [{"name": "needs log"}]
