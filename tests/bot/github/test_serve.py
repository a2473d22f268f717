"""`fixbook serve` as a process: with the least settings, killed, and as two replicas."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

from tests.bot.github.rig import KNOWN, TITLE, until
from tests.support import ROOT, shared

POST = "POST .*/comments$"
ANSWERED = {"issues.opened", "issues.edited", "issues.opened.with-empty-body", "issues.opened.with-transfer"}


def test_three_variables_are_enough_for_githubs_own_payloads_and_a_minimal_server(
    home, github, start_process
):
    files, log = (
        sorted(shared("github-payloads").glob("*.json")),
        (ROOT / "examples/zluda.log").read_text("utf-8"),
    )
    github.is_minimal = True
    server = start_process(home, github.api_url).ready()
    for file in files:
        server.handle((file.name.split(".")[0], json.loads(file.read_bytes())))
    assert not github.writes

    for number, file in enumerate(files, 100):
        payload = json.loads(file.read_bytes())
        payload.get("issue", {}).update(number=number, body=f"```\r\n{log}```")
        server.handle((file.name.split(".")[0], payload), as_form=number % 2)
        assert len(github.replies(number)) == (file.stem in ANSWERED), file.name
    assert len(github.comments) == len(ANSWERED)
    assert all("xformers" in comment["body"] for comment in github.comments.values())
    assert "a bug in fixbook" not in server.log


def test_a_kill_between_acknowledgement_and_reply_loses_and_doubles_nothing(
    kitchen_home, github, start_process
):
    def start():
        return start_process(kitchen_home, github.api_url, FIXBOOK_GITHUB_LEASE_SECONDS="1").ready()

    github.is_minimal = True
    # The first is held before its comment exists, and the second after.
    github.hold("POST .*/1/comments")
    github.hold("POST .*/2/comments", after=True)
    server = start()
    assert [server.send(github.open_issue(KNOWN))[0] for _ in range(2)] == [202, 202]
    until(lambda: len(github.called(POST)) == 2 and github.comments)
    server.kill()
    assert not github.replies(1)
    start().settle()
    assert TITLE in github.reply(1)
    assert TITLE in github.reply(2)
    assert github.writes == ["POST"] * 3


def test_two_replicas_200_deliveries_and_a_kill_make_one_comment_an_issue(
    kitchen_home, github, start_process, postgres_url
):
    shared_state = {"FIXBOOK_DATABASE_URL": postgres_url, "FIXBOOK_GITHUB_LEASE_SECONDS": "3"}
    github.tokens["doomed"] = github.tokens["survivor"] = "kiln-helper"
    doomed, survivor = (
        start_process(kitchen_home, github.api_url, FIXBOOK_GITHUB_TOKEN=name, **shared_state)
        for name in ("doomed", "survivor")
    )
    replicas, chance = [doomed.ready(), survivor.ready()], random.Random(0)
    events = [github.open_issue(KNOWN) for _ in range(80)]
    events += [github.edit_issue(number, title="Edited") for number in range(1, 41)]
    events += chance.choices(events, k=80)
    chance.shuffle(events)

    def deliver(batch):
        with ThreadPoolExecutor(8) as pool:
            statuses = pool.map(lambda at: replicas[at % len(replicas)].send(batch[at])[0], range(len(batch)))
            assert list(statuses) == [202] * len(batch)

    deliver(events[:50])
    until(lambda: "comment posted" in doomed.log and "comment posted" in survivor.log)
    # It dies with comments made, of which it has not heard.
    held = github.hold(POST, after=True, times=4, token="doomed")
    deliver(events[50:120])
    until(lambda: held.times < 4)
    replicas.pop(0).kill()
    deliver(events[120:])
    survivor.settle()
    assert [len(github.replies(number)) for number in github.issues] == [1] * 80
    assert set(github.writes) == {"POST"}, "no twin had to be deleted"
