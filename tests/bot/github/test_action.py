"""`action.yml`, the example workflows, and the command behind them."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

from fixbook.__main__ import main
from fixbook.github import workers
from tests.bot.github.rig import KNOWN, OTHER, TITLE, UNKNOWN, write_library
from tests.bot.github.runner import ACTION, Runner
from tests.bot.github.scripted import WORKFLOW_TOKEN
from tests.bot.github.tools import program
from tests.support import ROOT

WORKFLOWS = sorted((ROOT / "examples" / "workflows").glob("*.yml"))
ACTIONS_BOT = "github-actions[bot]"


def test_actionlint_accepts_the_workflows_and_the_actions_steps(tmp_path):
    (folder := tmp_path / ".github" / "workflows").mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    for path in WORKFLOWS:
        # Only for a local action does it check the inputs.
        (folder / path.name).write_text(path.read_text("utf-8").replace("OWNER/fixbook@main", "./"), "utf-8")
    # It does not read the steps of a composite action, so they are given to it as a job.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    (folder / "steps.yml").write_text(yaml.safe_dump(steps), encoding="utf-8")
    done = subprocess.run([program("actionlint"), "-verbose"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Found 0 errors in 3 files" in done.stderr


def test_no_script_holds_an_expression_and_no_step_is_given_the_event():
    jobs = [job for path in WORKFLOWS for job in yaml.safe_load(path.read_bytes())["jobs"].values()]
    for step in [*ACTION["runs"]["steps"], *(step for job in jobs for step in job["steps"])]:
        assert "${{" not in step.get("run", "")
        assert "github.event" not in json.dumps(step)


@pytest.mark.skipif(os.name == "nt", reason="the Action needs a Linux runner")
def test_the_actions_steps_import_and_then_reply_from_the_cache(tmp_path, github):
    runner = Runner(tmp_path, github)
    write_library(runner.workspace / ".github" / "fixbook")
    (runner.workspace / "fixbook.toml").write_text("bundled_cases = false\n", encoding="utf-8")
    (runner.workspace / ".github" / "fixbook.toml").write_text("similar_threads = true\n", encoding="utf-8")
    shell = "\"; touch ran; $(touch ran) `touch ran` '"
    github.open_issue(f"{KNOWN} {shell}", title="An older report")

    assert "either reply or import" in runner.run(("schedule", {}), task="both").log
    imported = runner.run(("schedule", {}), task="import")
    assert imported.status == 0, imported.log
    assert "with 4 cases" in imported.log
    assert "The index holds 1 thread" in imported.log

    opened = github.open_issue(f"{KNOWN} {shell}", title=shell)
    dry = runner.run(opened, **{"dry-run": "true"})
    assert TITLE in dry.summary, dry.log
    assert not github.writes
    replied = runner.run(opened)
    assert (replied.status, replied.outputs) == (0, {"verdict": "match", "cases": "kettle-empty"}), (
        replied.log
    )
    assert TITLE in github.reply(2, by=ACTIONS_BOT)
    assert "An older report" in github.reply(2, by=ACTIONS_BOT)
    assert not list(tmp_path.rglob("ran"))
    # What the reporter wrote is printed only while the runner takes no commands from the log.
    assert "touch ran" in replied.log
    assert "touch ran" not in re.sub(r"::stop-commands::(\w+)\n.*\n::\1::", "", replied.log, flags=re.S)


@pytest.fixture
def reply(github, kitchen_home, tmp_path, monkeypatch, capsys):
    """`fixbook github reply` in a workflow's variables, with no memory of earlier runs."""
    monkeypatch.setattr(workers, "_LONGEST_DELAY_SECONDS", 0)
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE", "GITHUB_ACTIONS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GITHUB_API_URL", github.api_url)
    monkeypatch.setenv("GITHUB_TOKEN", WORKFLOW_TOKEN)

    def reply(event, *options):
        (kitchen_home / "state.sqlite").unlink(missing_ok=True)
        (tmp_path / "event.json").write_text(json.dumps(event[1]), encoding="utf-8")
        where = ["--event", "event.json", "--event-name", event[0]]
        status = main(["--home", str(kitchen_home), "github", "reply", *where, *options])
        return status, "".join(capsys.readouterr())

    return reply


def test_runs_find_their_comment_by_marker_and_author(reply, github):
    github.with_discussions()  # GraphQL, which alone names a workflow's token.
    opened = github.open_issue(KNOWN)
    github.fail("POST .*/comments", 502, after=True)
    assert reply(opened)[0] == 0
    text = github.reply(by=ACTIONS_BOT)
    assert "👍" not in text
    edited = github.open_issue(OTHER)
    github.comment(text, by="another[bot]", number=2)
    assert "comment posted" in reply(edited)[1]
    assert "comment withdrawn" in reply(github.edit_issue(2, body=UNKNOWN))[1]
    assert "withdrawn" in github.reply(2, by=ACTIONS_BOT)
    assert github.reply(2, by="another[bot]") == text


def test_nothing_to_do_is_a_green_run_and_a_missing_permission_a_red_one(reply, github):
    opened = github.open_issue(KNOWN)
    assert reply(("push", {})) == (0, "no comment: this kind of event needs no reply\n")
    github.fail("issues/1$", 410)
    assert reply(opened)[0] == 0
    github.fail("POST .*/comments", 403, "Resource not accessible by integration")
    status, said = reply(opened)
    assert status == 1
    assert "not accessible" in said


def test_bad_input_is_named(reply, github, tmp_path, monkeypatch):
    opened = github.open_issue(KNOWN)
    assert reply(("issues", [])) == (2, "fixbook: the event is not a JSON object\n")
    assert "cannot read the event" in reply(opened, "--event", "absent.json")[1]
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "replying needs FIXBOOK_GITHUB_TOKEN" in reply(opened)[1]
    assert TITLE in reply(opened, "--dry-run")[1]
    (tmp_path / ".github").mkdir()
    (tmp_path / ".github" / "fixbook.toml").write_text("posible = true", encoding="utf-8")
    status, said = reply(opened, "--dry-run")
    assert status == 2
    assert "posible" in said
    assert not github.writes


def test_the_runners_token_does_not_go_to_another_server(reply, github, start_github, monkeypatch):
    other = start_github()
    monkeypatch.setenv("FIXBOOK_GITHUB_API_URL", other.api_url)
    assert reply(other.open_issue(KNOWN), "--dry-run")[0] == 0
    assert {call.headers.get("authorization") for call in other.calls} == {None}


def test_runs_without_memory_hold_a_conversation(reply, github):
    reply(github.open_issue(KNOWN))
    failed = github.comment("That did not work.", by="ann")
    assert "reply posted" in reply(failed)[1]
    assert "all has been said" in reply(failed)[1]
    reply(github.comment("Nope.", by="ann"))
    _, second, third = (each["body"] for each in github.replies(by=ACTIONS_BOT))
    assert "Use a pan." in second
    assert "Over to the maintainers" in third


def test_with_approval_a_run_shows_the_comment_and_a_maintainer_has_it_posted(reply, github):
    github.rules = "approval = true"
    said = reply(github.open_issue(KNOWN))[1]
    assert "needs approval" in said and TITLE in said
    assert not github.writes
    reply(github.comment("/fixbook", by="maud"))
    assert TITLE in github.reply(by=ACTIONS_BOT)
