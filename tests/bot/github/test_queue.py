"""The queue of deliveries, on SQLite and on PostgreSQL."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from fixbook import Settings
from fixbook.github import queue as module
from fixbook.github.events import job_for
from fixbook.github.queue import Queue, queue_depth
from fixbook.hosting.connect import open_database
from tests.bot.github.rig import KNOWN
from tests.bot.github.scripted import ScriptedGitHub


@pytest.fixture
def connect(database_url, tmp_path, stack):
    settings = Settings(home=tmp_path / "state", database_url=database_url)
    return lambda: stack.enter_context(closing(open_database(settings)))


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time())
    monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


def test_deliveries_of_one_issue_become_one_job_with_the_newest_text(connect):
    queue, github = Queue(database := connect(), lease_seconds=15), ScriptedGitHub()
    events = [github.open_issue("old"), github.comment("a log", by="ann"), github.edit_issue(body="new")]
    for event in reversed(events):
        queue.add(job_for(*event))
    assert queue_depth(database) == 1
    claim = queue.claim()
    assert claim.job.topic.opening.body == "new"
    assert [post.body for post in claim.job.topic.comments] == ["a log"]
    queue.finish(claim)
    assert queue_depth(database) == 0


def test_a_job_goes_to_another_only_when_its_lease_is_up(connect, clock):
    one, other = Queue(connect(), lease_seconds=15), Queue(database := connect(), lease_seconds=15)
    one.add(job_for(*ScriptedGitHub().open_issue(KNOWN)))
    lost = one.claim()
    clock.now += 10
    assert one.renew(lost)
    clock.now += 10
    assert other.claim() is None
    clock.now += 10
    assert other.claim().crashes == 1
    assert not one.renew(lost)
    one.finish(lost)
    assert queue_depth(database) == 1
    assert one.claim() is None


def test_a_job_that_is_put_off_waits_and_holds_up_no_other(connect, clock):
    queue, github = Queue(connect(), lease_seconds=1000), ScriptedGitHub()
    queue.add(job_for(*github.open_issue(KNOWN)))
    queue.put_off(queue.claim(), 60)
    queue.add(job_for(*github.open_issue(KNOWN)))
    assert queue.claim().job.place.number == 2
    assert queue.claim() is None
    clock.now += 61
    again = queue.claim()
    assert (again.job.place.number, again.failures, again.crashes) == (1, 1, 0)


def test_workers_that_race_take_each_job_once(connect):
    queues, github = [Queue(connect(), lease_seconds=1000) for _ in range(4)], ScriptedGitHub()
    jobs = [job_for(*github.open_issue(KNOWN)) for _ in range(20)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda queue: [queue.add(job) for job in jobs], queues))
        taken = [
            claim for each in pool.map(lambda queue: list(iter(queue.claim, None)), queues) for claim in each
        ]
    assert sorted(claim.job.place.number for claim in taken) == list(range(1, 21))
    assert {claim.deliveries for claim in taken} == {4}


def test_a_job_that_kills_every_process_is_given_up(connect, start_bot, github, database_url, caplog):
    queue = Queue(connect(), lease_seconds=0)
    queue.add(job_for(*github.open_issue(KNOWN)))
    for _ in range(5):
        queue.claim()
    start_bot(database_url=database_url).settle()
    assert "no comment: 5 processes died" in caplog.text
