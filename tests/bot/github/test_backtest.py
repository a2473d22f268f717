"""`fixbook github backtest`."""

import json

import pytest

from fixbook.__main__ import main
from tests.bot.github.rig import KNOWN, TITLE, UNKNOWN
from tests.bot.github.scripted import REPO, TOKEN
from tests.kiln import write_export
from tests.library import AMBIGUOUS


@pytest.fixture
def fixbook(github, kitchen_home, monkeypatch, capsys):
    monkeypatch.setenv("FIXBOOK_GITHUB_API_URL", github.api_url)
    monkeypatch.setenv("FIXBOOK_GITHUB_TOKEN", TOKEN)
    monkeypatch.setenv("FIXBOOK_GITHUB_ATTACHMENT_HOSTS", github.origin)
    github.page_size = 2
    github.open_issue(KNOWN, title="No tea", state="closed")
    github.open_issue(KNOWN, pull_request={"url": "x"})
    github.open_issue(UNKNOWN)
    github.comment(KNOWN, by="ann", number=3)
    github.open_issue(AMBIGUOUS)
    github.open_issue(github.attach("tea.log", KNOWN.encode()))

    def run(*words, status=0):
        assert main(["--home", str(kitchen_home), *map(str, words)]) == status
        assert not github.writes
        return capsys.readouterr()

    return run


def test_the_api_an_import_and_an_export_give_the_same_result(fixbook, github, tmp_path):
    shown = fixbook("github", "backtest", REPO).out
    assert f"{REPO}#1  No tea" in shown
    assert f"found: {KNOWN}" in shown
    assert shown.endswith("would have commented on 1 of 4 threads (25.0%): 1 match, 1 possible, 2 none.\n")
    assert not github.called("user-attachments")
    export = write_export(tmp_path / "issues.jsonl", github.issues.values())
    assert fixbook("github", "backtest", export).out == shown
    fixbook("import", "--github", REPO)
    github.calls.clear()
    assert fixbook("github", "backtest", "--imported", REPO).out == shown
    assert not github.calls


def test_settings_and_attachments_can_be_tried_on_the_newest(fixbook, tmp_path):
    (rules := tmp_path / "fixbook.toml").write_text("possible = true", encoding="utf-8")
    done = fixbook("github", "backtest", REPO, "--limit", 3, "--rules", rules, "--attachments", "--json")
    lines = [json.loads(line) for line in done.out.splitlines()]
    assert [(each["number"], each["answer"]["verdict"]) for each in lines] == [
        (5, "match"),
        (4, "possible"),
        (3, "none"),
    ]
    assert TITLE in lines[0]["comment"]
    assert "Not sure" in lines[1]["comment"]
    assert lines[2]["comment"] is None
    assert "2 of 3" in done.err


@pytest.mark.parametrize(
    ("source", "message"), [([], "no thread was found"), (["exports/absent.jsonl"], "neither a file nor")]
)
def test_a_source_with_nothing_in_it_is_bad_input(fixbook, source, message):
    assert message in fixbook("github", "backtest", *source, status=2).err


def test_triage_and_the_reason_for_silence_are_shown(fixbook, github, tmp_path):
    github.open_issue("ComfyUI crashes with an error when I press Run.")
    (rules := tmp_path / "fixbook.toml").write_text(
        'triage_logs = true\nforbidden_cases = ["kettle-empty"]', encoding="utf-8"
    )
    shown = fixbook("github", "backtest", REPO, "--rules", rules, "--comments").out
    assert "triage: log, with the label needs log" in shown
    assert "Please attach the full log" in shown
    assert shown.endswith("0 point to an add-on and 1 ask for the log.\n")
    oldest = json.loads(fixbook("github", "backtest", REPO, "--rules", rules, "--json").out.splitlines()[-1])
    assert (oldest["comment"], oldest["silence"]) == (None, "unasked replies are forbidden for kettle-empty")
