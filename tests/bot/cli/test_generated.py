"""The commands, with a language model set up by its variables."""

import json

import pytest

from fixbook.__main__ import main
from tests.bot.doctor.installs import healthy_install
from tests.chat import SETTING, UNKNOWN_FAULT, reply_of


@pytest.fixture
def run(home, fake_chat, monkeypatch, capsys):
    monkeypatch.setenv("FIXBOOK_LLM_URL", fake_chat.url)
    fake_chat.reply = reply_of(SETTING)

    def run(*words):
        assert main(["--home", str(home), *map(str, words)]) == 0
        return capsys.readouterr().out

    return run


def test_the_terminal_json_and_a_batch_give_its_step(run, tmp_path):
    shown = " ".join(run("ask", UNKNOWN_FAULT).split())
    assert f"{SETTING['text']} {SETTING['why']} Written by a language model" in shown
    answer = json.loads(run("ask", "--json", UNKNOWN_FAULT))
    [id] = [step["id"] for step in answer["steps"] if step["basis"] == "generated"]
    lines = [json.dumps({"text": UNKNOWN_FAULT, "ruled_out": ids}) for ids in ([], [id])]
    (batch := tmp_path / "batch.jsonl").write_text("\n".join(lines))
    first, second = run("ask", "--batch", batch).splitlines()
    assert json.loads(first) == answer
    assert id not in second


def test_a_model_that_fails_leaves_the_answer_and_a_note(run, fake_chat):
    fake_chat.statuses = [500]
    shown = " ".join(run("ask", UNKNOWN_FAULT).split())
    assert "Step 1" in shown and "Note: The language model's server answered with status 500" in shown


def test_a_repair_never_asks_it(run, fake_chat, tmp_path):
    outcome = run("fix", healthy_install(tmp_path / "ComfyUI"), UNKNOWN_FAULT, "--dry-run", "--json")
    assert "ComfyUI-Loom" in outcome
    assert not fake_chat.requests
