"""Nothing lost, nothing twice: each fault ends with exactly one comment, or with a logged reason."""

import asyncio
import time

import pytest
from aiohttp import web

from fixbook.github import workers
from fixbook.settings.github import GitHubSettings
from tests.bot.github.rig import KNOWN, OTHER, TITLE, until
from tests.bot.github.scripted import APP_BOT, BOT, TOKEN, refusal

POST = "POST .*/comments$"


@pytest.fixture(params=["full", "minimal"])
def either_server(request, github):
    github.is_minimal = request.param == "minimal"


def test_repeated_deliveries_make_one_comment(start_bot, github, database_url, either_server):
    bot, opened = start_bot(database_url=database_url), github.open_issue(KNOWN)
    assert [bot.send(opened)[0] for _ in range(10)] == [202] * 10
    bot.settle()
    bot.handle(opened)
    assert github.writes == ["POST"]


def test_a_late_delivery_does_not_undo_a_newer_one(bot, github, either_server):
    opened, edited = github.open_issue(KNOWN), github.edit_issue(body=OTHER)
    bot.handle(edited, opened)
    assert "grinder" in github.reply()
    assert github.writes == ["POST"]


def test_an_event_that_is_ahead_of_the_api_is_believed(bot, github):
    stale = github.open_issue("It broke.")[1]["issue"]
    edited = github.edit_issue(body=KNOWN)
    github.issues[1] = stale
    bot.handle(edited)
    assert TITLE in github.reply()


def test_an_edit_during_the_work_is_not_lost(start_bot, github, database_url):
    async def edit_meanwhile():
        await asyncio.to_thread(bot.send, github.edit_issue(body=OTHER))
        return web.json_response(github.replies()[0], status=201)

    bot = start_bot(database_url=database_url)
    github.intercept(POST, edit_meanwhile, after=True)
    bot.handle(github.open_issue(KNOWN))
    assert "grinder" in github.reply()


@pytest.mark.parametrize("was_created", [True, False])
def test_a_502_on_the_comment_ends_with_one(bot, github, either_server, was_created):
    github.fail(POST, 502, after=was_created)
    bot.handle(github.open_issue(KNOWN))
    assert TITLE in github.reply()
    assert len(github.writes) == (1 if was_created else 2)


def test_a_comment_that_shows_up_only_after_the_retry_leaves_no_twin(bot, github, either_server):
    def hide():
        github.unlisted.update(github.comments)
        return refusal(504, "")

    def show():
        github.unlisted.clear()
        return web.json_response(github.replies()[-1], status=201)

    github.intercept(POST, hide, after=True)
    github.intercept(POST, show, after=True)
    bot.handle(github.open_issue(KNOWN))
    assert TITLE in github.reply()
    assert github.writes == ["POST", "POST", "DELETE"]


@pytest.mark.parametrize(
    "response",
    [{"text": "<html>Maintenance</html>"}, {"text": "{", "content_type": "application/json"}],
    ids=["a page", "broken JSON"],
)
@pytest.mark.parametrize("call", [POST, "GET .*/comments$"])
def test_a_damaged_response_is_tried_again(bot, github, response, call):
    github.intercept(call, lambda: web.Response(**response))
    bot.handle(github.open_issue(KNOWN))
    assert TITLE in github.reply()


@pytest.mark.parametrize(("status", "is_primary"), [(403, True), (429, False), (403, False)])
def test_a_rate_limit_is_waited_out_by_every_job(bot, github, caplog, status, is_primary):
    ends = []

    def limit():
        ends.append(int(time.time()) + 2 if is_primary else time.time() + 1)
        spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(ends[0])}
        return refusal(status, "Slow down", spent if is_primary else {"retry-after": "1"})

    github.intercept(POST, limit)
    bot.send(github.open_issue(KNOWN))
    until(lambda: "rate limit holds" in caplog.text)
    bot.handle(github.open_issue(KNOWN))
    assert TITLE in github.reply(1)
    assert TITLE in github.reply(2)
    assert github.called("issues/2")[0].time >= ends[0]
    assert github.called(POST)[1].time >= ends[0]


def test_a_secondary_limit_that_names_no_time_is_waited_out_for_a_minute(bot, github, caplog):
    github.fail(POST, 403, "You have exceeded a secondary rate limit.")
    bot.send(github.open_issue(KNOWN))
    until(lambda: "trying again in 60 s" in caplog.text)
    assert bot.waiting() == 1


def test_it_keeps_to_its_own_pace(start_bot, github, caplog):
    bot = start_bot(writes_per_minute=2)
    bot.handle(github.open_issue(KNOWN), github.open_issue(KNOWN))
    bot.send(github.open_issue(KNOWN))
    until(lambda: "#3: trying again" in caplog.text)
    assert github.writes == ["POST", "POST"]


def test_by_default_only_githubs_cloud_is_paced():
    urls = ["https://api.github.com", "https://api.acme.ghe.com", "https://git.example/api/v3"]
    assert [GitHubSettings(api_url=url).pace for url in urls] == [60, 60, None]


def test_an_apps_token_is_kept_and_renewed_when_it_expires(start_bot, github, app_pem):
    bot = start_bot(token=None, app_id=1, private_key=app_pem.replace("\n", "\\n"))
    name, payload = github.open_issue(KNOWN)
    bot.handle((name, payload | {"installation": {"id": 7}}), github.open_issue(KNOWN))
    assert len(github.called("access_tokens")) == 1
    github.tokens.clear()
    bot.handle(github.edit_issue(body=OTHER))
    assert "grinder" in github.reply(by=APP_BOT)
    assert len(github.called("access_tokens")) == 2


def test_the_work_of_an_expired_token_waits_for_a_new_one(start_bot, github, caplog):
    github.tokens = {"a-new-token": BOT}
    bot = start_bot()
    bot.send(github.open_issue(KNOWN))
    until(lambda: "wrong or expired" in caplog.text)
    bot.stop()
    start_bot(token="a-new-token").settle()
    assert TITLE in github.reply()
    assert TOKEN not in caplog.text


def test_after_a_day_of_outage_it_gives_up_and_says_so(bot, github, caplog, monkeypatch):
    monkeypatch.setattr(workers, "DAY", 0)
    github.fail("", 503, times=float("inf"))
    bot.handle(github.open_issue(KNOWN))
    assert "no comment after a day of trying" in caplog.text


def test_a_locked_issue_is_a_logged_reason_and_no_rate_limit(bot, github, caplog, either_server):
    opened = github.open_issue(KNOWN)
    github.edit_issue(locked=True)
    bot.handle(opened)
    assert not github.replies()
    assert "#1: no comment" in caplog.text
    assert "is locked" in caplog.text
    assert "trying again" not in caplog.text


@pytest.mark.parametrize("call", ["/issues/1", POST], ids=["before", "at the last moment"])
@pytest.mark.parametrize(
    ("status", "reason"), [(301, "it has moved"), (410, "it is gone"), (404, "not found")]
)
def test_a_moved_or_deleted_issue_is_a_logged_reason(bot, github, caplog, call, status, reason):
    opened = github.open_issue(KNOWN)
    github.open_issue(KNOWN)
    location = {"Location": f"{github.api_url}/repos/acme/kiln/issues/2/comments"}
    github.fail(call, status, headers=location, times=float("inf"))
    bot.handle(opened)
    assert not github.comments
    assert "#1: no comment" in caplog.text
    assert reason in caplog.text


def test_an_issue_that_moved_with_its_reply_gets_no_second(bot, github):
    bot.handle(github.open_issue(KNOWN))
    text, github.repo = github.reply(), "acme/elsewhere"
    arrived = github.open_issue(KNOWN)
    github.comment(text, by=BOT, number=2)
    bot.handle(arrived)
    assert github.writes == ["POST"]


def test_a_missing_permission_is_named(bot, github, caplog):
    github.fail(POST, 403, "Resource not accessible by integration")
    bot.handle(github.open_issue(KNOWN))
    assert "no comment: POST /repos/acme/kiln/issues/1/comments: Resource not accessible" in caplog.text


def test_the_token_does_not_follow_a_link_to_another_server(bot, github, start_github, caplog):
    other = start_github()
    link = {"Link": f'<{other.api_url}/repos/acme/kiln/issues/1/comments>; rel="next"'}
    github.intercept("GET .*/comments$", lambda: web.json_response([], headers=link))
    bot.handle(github.open_issue(KNOWN))
    assert not other.calls
    assert f"which is not {github.api_url}" in caplog.text
