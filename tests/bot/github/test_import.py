"""`fixbook import --github`."""

import json
import os
import subprocess
import sys
import time
from datetime import datetime

import pytest
from aiohttp import web

from fixbook import Settings
from fixbook.github.api.fetch import fetch_threads
from fixbook.hosting.github import client
from fixbook.hosting.github.problems import BadCredentials, Unavailable
from fixbook_index.threads.store import ThreadStore
from tests.bot.github.rig import until
from tests.bot.github.scripted import REPO, TOKEN, refusal
from tests.kiln import PORT_ERROR, PROBE_ERROR
from tests.support import run_fixbook

LISTING = "/issues$"
ONE_BY_ONE = r"/issues/\d+/comments"


@pytest.fixture
def store(tmp_path):
    with ThreadStore(tmp_path / "store") as store:
        yield store


@pytest.fixture
def fetch(github, store, monkeypatch):
    monkeypatch.setattr(client, "_RETRY_SECONDS", (0, 0))

    def fetch(server=github, *, repo=REPO, credentials=(("token", TOKEN),), **filters):
        server.calls.clear()
        settings = Settings(home=store.home, github={"api_url": server.api_url, **dict(credentials)})
        return fetch_threads(repo, store, settings, **filters)

    return fetch


def fill(github, count, *, comments=2):
    for number in range(len(github.issues) + 1, len(github.issues) + count + 1):
        github.open_issue(f"Report {number}")
        for at in range(comments):
            github.comment(f"Remark {at} on {number}", by="bo", number=number)


def assert_same(store, github):
    stored = {thread.number: (thread.body, [each.body for each in thread.comments]) for thread in store}
    assert stored == {
        number: (issue["body"], [each["body"] for each in github.comments_on(number)])
        for number, issue in github.issues.items()
        if "pull_request" not in issue
    }


@pytest.mark.parametrize("count", [7, 30], ids=["few", "many"])
def test_every_page_is_read_and_pull_requests_are_left_out(fetch, github, store, count):
    github.page_size = 4
    github.open_issue("A change", pull_request={"url": "x"})
    github.comment("Looks good.", by="maud")
    fill(github, count - 2)
    fill(github, 1, comments=9)
    fill(github, 1, comments=0)
    assert fetch() == count
    assert_same(store, github)


def test_many_issues_cost_few_requests(fetch, github, store):
    fill(github, 150)
    fetch()
    assert_same(store, github)
    assert len(github.called("/repos/")) == 2 + 3
    fill(github, 25)
    assert fetch() == 25
    assert_same(store, github)
    assert len(github.called("/repos/")) == 1 + 1


def test_a_server_without_the_listing_of_all_comments_is_asked_issue_by_issue(fetch, github, store):
    fill(github, 25)
    github.fail("/issues/comments", 404)
    fetch()
    assert_same(store, github)


def test_a_second_run_fetches_only_what_changed(fetch, github, store):
    github.page_size = 4
    fill(github, 12)
    fetch()
    assert fetch() == 0
    assert len(github.called("/repos/")) == 1
    github.edit_issue(2, body="Reworded", state="closed")
    github.comment("That worked!", by="ann", number=3)
    assert fetch() == 2
    assert {call.line.split("/")[-2] for call in github.called(ONE_BY_ONE)} == {"2", "3"}
    assert_same(store, github)
    assert store.get(REPO, 2).state == "closed"


def test_a_removed_thread_stays_out_and_one_from_the_same_second_comes_in(fetch, github, store):
    fill(github, 3)
    fetch()
    store.remove(REPO, 3)
    github.open_issue("Just after the listing", updated_at=github.issues[3]["updated_at"])
    for _ in range(2):
        fetch()
        assert [thread.number for thread in store] == [1, 2, 4]


@pytest.mark.parametrize(("count", "call"), [(30, LISTING), (30, "/issues/comments"), (12, ONE_BY_ONE)])
def test_an_interrupted_import_resumes(fetch, github, store, count, call):
    github.page_size = 4
    fill(github, count)
    github.fail(call, 503, skip=5, times=3)
    with pytest.raises(Unavailable):
        fetch()
    done = [(each.line, each.query) for each in github.called(call)[1:5]]
    github.edit_issue(1, body="Changed meanwhile")
    fetch()
    assert_same(store, github)
    assert not [each for each in github.calls if (each.line, each.query) in done]


def test_a_page_link_that_went_stale_starts_the_listing_again(fetch, github, store):
    github.page_size = 4
    fill(github, 10)
    github.fail(LISTING, 503, skip=1, times=3)
    with pytest.raises(Unavailable):
        fetch()
    github.fail(LISTING, 422)
    fetch()
    assert_same(store, github)


@pytest.mark.parametrize("is_primary", [True, False])
def test_rate_limits_and_short_outages_are_waited_out(fetch, github, store, caplog, is_primary):
    ends = []

    def limit():
        ends.append(int(time.time()) + 2 if is_primary else time.time() + 1)
        spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(ends[0])}
        return refusal(403, "", spent) if is_primary else refusal(429, "", {"retry-after": "1"})

    fill(github, 2)
    github.intercept(LISTING, limit)
    github.fail(ONE_BY_ONE, 502, times=2)
    fetch()
    assert_same(store, github)
    assert github.calls[1].time >= ends[0]
    assert "waiting" in caplog.text


def test_filters_choose_threads_and_a_wider_run_gets_the_rest(fetch, github, store):
    forum = github.with_discussions()
    github.open_issue("1", labels=["bug", "usb"], state="closed")
    github.open_issue("2", labels=["bug"])
    forum.open("500", labels=["bug"])
    since = datetime.fromisoformat(github.now())
    github.open_issue("3", state="closed")
    forum.open("501")
    for filters, expected in [
        ({"labels": ["bug"]}, [1, 2, 500]),
        ({"labels": ["usb", "bug"]}, [1]),
        ({"state": "closed"}, [1, 3]),
        ({"since": since}, [3, 501]),
    ]:
        store.remove(REPO)
        fetch(**filters)
        assert [thread.number for thread in store] == expected
    fetch()
    assert [thread.number for thread in store] == [1, 2, 3, 500, 501]


def test_discussions_come_whole_with_their_accepted_answers(fetch, github, store):
    forum, github.page_size = github.with_discussions(), 2
    for number in range(5):
        forum.open(f"Question {number}")
    tops = [forum.comment(text, by="bo", is_answer=text == "c")[1]["comment"] for text in "abc"]
    for text in ("c1", "c2", "c3"):
        forum.comment(text, by="ann", under=tops[2]["node_id"])
    assert fetch() == 5
    thread = store.get(REPO, 500)
    assert thread.kind == "discussion"
    assert [each.body for each in thread.comments] == ["a", "b", "c", "c1", "c2", "c3"]
    assert [each.body for each in thread.comments if each.accepted] == ["c"]
    forum.edit(503, body="Reworded")
    assert fetch() == 1
    assert store.get(REPO, 503).body == "Reworded"
    assert fetch() == 0
    assert len(github.called("graphql")) < 5


def test_interrupted_discussions_resume(fetch, github, store):
    forum, github.page_size = github.with_discussions(), 1
    for number in range(6):
        forum.open(f"Question {number}")
    github.fail("graphql", 502, skip=4, times=3)
    with pytest.raises(Unavailable):
        fetch()
    assert fetch() == 2
    assert len(store) == 6
    assert len(github.called("graphql")) < 6


def test_enterprise_server_has_its_own_paths(fetch, start_github, store):
    server = start_github(prefix="/api/v3")
    server.page_size = 2
    fill(server, 3)
    server.with_discussions().open("A question")
    assert fetch(server) == 4
    assert {call.line for call in server.calls if "/api/v3/repos/" not in call.line} == {"POST /api/graphql"}


def test_an_app_can_import(fetch, github, app_pem):
    fill(github, 1)
    assert fetch(credentials={"app_id": 1, "private_key": app_pem}) == 1
    assert "installation-token" in github.called(LISTING)[0].headers["authorization"]


def test_without_a_token_issues_come_and_the_lack_of_discussions_is_said(fetch, github, caplog):
    fill(github, 2)
    assert fetch(credentials={}) == 2
    assert "Skipped discussions" in caplog.text


def test_a_wrong_token_is_said_at_once(fetch, github):
    with pytest.raises(BadCredentials, match="wrong or expired"):
        fetch(credentials={"token": "wrong"})
    assert len(github.calls) == 1


def test_a_renamed_repository_is_followed(fetch, github, store):
    fill(github, 2)
    github.fail("/acme/old/issues$", 301, headers={"Location": f"{github.api_url}/repos/{REPO}/issues"})
    fetch(repo="acme/old")
    assert_same(store, github)
    assert store.sources() == {"acme/old": 2}


def test_bad_records_are_skipped_and_secrets_are_not_stored(fetch, github, store, caplog):
    token = "ghp_" + "a1B2" * 9
    fill(github, 3)
    github.issues[1]["title"] = None
    github.fail("/issues/2/comments", 410)
    github.comment(f"My token is {token}", by="bo", number=3)
    github.comments_on(3)[0]["created_at"] = "yesterday"
    fetch()
    assert [(thread.number, len(thread.comments)) for thread in store] == [(2, 0), (3, 2)]
    assert token not in store.get(REPO, 3).model_dump_json()
    assert f"Skipped {REPO}#1" in caplog.text


def test_the_command_survives_a_kill_and_then_embeds_only_what_changed(github, kitchen_home):
    variables = {"FIXBOOK_GITHUB_API_URL": github.api_url, "FIXBOOK_GITHUB_TOKEN": TOKEN}
    github.page_size = 2
    github.open_issue(PROBE_ERROR, title="Firing stops at once")
    github.comment("Try tightening the two screws that hold the thermocouple's wires.", by="bo")
    github.comment("That worked, thanks!", by="ann")
    fill(github, 4)
    github.fail(LISTING, 429, headers={"retry-after": "600"}, skip=1)
    command = ["--home", kitchen_home, "import", "--github", REPO]
    with subprocess.Popen([sys.executable, "-m", "fixbook", *command], env=os.environ | variables) as killed:
        until(lambda: len(github.calls) == 2 or killed.poll() is not None)
        killed.kill()

    done = run_fixbook(*command, home=kitchen_home, **variables)
    assert "The index holds 5 threads" in done.stdout, done.stderr
    assert "Listing the issues" in done.stderr
    with ThreadStore(kitchen_home) as store:
        assert_same(store, github)
    github.open_issue(PORT_ERROR, title="Cannot connect over USB")
    again = run_fixbook(*command, home=kitchen_home, **variables).stdout
    assert again.startswith("Fetched 1 thread. Embedded 2 texts."), again
    answer = json.loads(run_fixbook("ask", "--json", PROBE_ERROR, home=kitchen_home).stdout)
    assert answer["threads"][0]["fix_url"] == github.comments_on(1)[0]["html_url"]


def test_a_repository_that_is_not_there_is_one_clear_line(github, kitchen_home):
    done = run_fixbook(
        "import", "--github", "acme/none", home=kitchen_home, FIXBOOK_GITHUB_API_URL=github.api_url
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("fixbook: GET /repos/acme/none/issues: not found")


def test_a_closed_issue_gets_the_change_that_closed_it(github, fetch, store):
    pull = f"https://github.com/{REPO}/pull/9"
    github.open_issue(PROBE_ERROR, state="closed", state_reason="completed", node_id="I_1")
    github.open_issue(PORT_ERROR, state="closed", state_reason="completed", node_id="I_2")
    closings = [{"nodes": [{"closer": closer}]} for closer in ({"url": pull, "title": "Mend it"}, None)]
    nodes = [{"id": f"I_{number}", "timelineItems": each} for number, each in enumerate(closings, 1)]
    github.intercept("POST /graphql", lambda: web.json_response({"data": {"nodes": nodes}}))
    fetch()
    assert (store.get(REPO, 1).resolution.url, store.get(REPO, 2).resolution) == (pull, None)
