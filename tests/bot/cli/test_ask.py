import gzip
import io
import json
import os
import subprocess
import sys
import zipfile

import pytest

from fixbook.__main__ import main
from fixbook_kb.limits import MAX_REPORT_BYTES
from tests.support import ROOT, run_fixbook

EXAMPLE = ROOT / "examples" / "zluda.log"
OUT_OF_MEMORY = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
NO_KERNEL = "RuntimeError: CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def ask(home, capsys):
    def run(*words):
        status = main(["ask", "--home", str(home), *map(str, words)])
        return status, *capsys.readouterr()

    return run


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("train.log", data)
    return buffer.getvalue()


def test_the_example_log_is_explained(ask):
    status, out, _ = ask(EXAMPLE)
    assert status == 0
    for part in (
        "zluda.log, line 15",
        "named symbol not found",
        "What happened",
        "confirmed to have worked",
        "SDP",
        "in vain",
        "https://github.com/",
    ):
        assert part in out


def test_standard_input_gives_the_contracts_json(home):
    done = run_fixbook("ask", "--json", home=home, stdin=EXAMPLE.read_bytes())
    answer = json.loads(done.stdout)
    assert (done.returncode, done.stderr, answer["schema"], answer["verdict"]) == (0, "", 1, "match")
    assert answer["error"] == {
        "text": "RuntimeError: CUDA error: named symbol not found",
        "file": None,
        "line": 15,
    }
    assert answer["environment"]["backend"] == "zluda"
    assert {"findings", "question", "threads", "notices"} <= answer.keys()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: zipped(text.encode("utf-8-sig")),
    ],
)
def test_a_saved_file_gets_the_clean_files_answer(ask, tmp_path, save):
    (tmp_path / "saved").write_bytes(save(EXAMPLE.read_text()))
    clean, saved = (json.loads(ask("--json", path)[1]) for path in (EXAMPLE, tmp_path / "saved"))
    assert (saved["matches"], saved["error"]["line"]) == (clean["matches"], clean["error"]["line"])


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 40, "binary"),
        (None, "no file"),
        (b"x" * (MAX_REPORT_BYTES + 1), "32 MB"),
    ],
    ids=["empty", "binary", "missing", "oversized"],
)
def test_bad_input_gets_one_line_and_status_2(ask, tmp_path, content, reason):
    if content is not None:
        (tmp_path / "train.log").write_bytes(content)
    status, out, err = ask(tmp_path / "train.log")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert reason in err


@pytest.mark.parametrize(
    "name", ["train.log", "my log.txt", r"C:\My Files\of mine\out put.log", "logs/today"]
)
def test_what_looks_like_a_file_must_exist(ask, name):
    assert ask(name)[0] == 2


@pytest.mark.parametrize(
    "text", ["Killed", "cannot open config.json", "No such file: /tmp/a.txt", "x" * 5000]
)
def test_an_error_is_not_taken_for_a_file(ask, text):
    assert ask(text)[0] == 0


def test_an_unknown_error_gets_a_redacted_help_request(ask):
    token = "hf_" + "aB3" * 12
    _, out, _ = ask(
        f'Traceback (most recent call last):\n  File "a.py", line 1\nTeapotError: lid {token} of C:\\Users\\mallory\\pot [bold]rattles\x1b[2J'
    )
    assert "No known case" in out
    assert "Post this" in out
    assert "revoke" in out
    assert "[bold]rattles" in out
    assert not any(private in out for private in (token, "mallory", "\x1b"))


def test_a_traceback_cut_short_asks_for_the_log(ask):
    _, out, _ = ask(
        'Traceback (most recent call last):\n  File "D:\\ComfyUI\\execution.py", line 3, in execute'
    )
    assert "stops before its error line" in out
    assert "comfyui.log" in out


def test_a_batch_answers_in_order_and_goes_on_after_bad_lines(ask, tmp_path):
    lines = [
        json.dumps({"text": OUT_OF_MEMORY + "\ud83d", "id": 7}),
        "{oops",
        "[" * 100_000,
        json.dumps({"text": ""}),
        json.dumps({"text": "x", "as_of": "soon"}),
        json.dumps({"text": NO_KERNEL, "facts": {"gpu.name": "RTX 5090"}}),
    ]
    (tmp_path / "batch").write_text("\r\n".join(lines), encoding="utf-16")
    status, out, _ = ask("--batch", tmp_path / "batch")
    first, *bad, last = map(json.loads, out.splitlines())
    assert (status, first["matches"][0]["id"], last["matches"][0]["id"]) == (
        0,
        "cuda-out-of-memory",
        "gpu-too-new-for-torch",
    )
    assert [list(each) for each in bad] == [["problem"]] * 4


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_in_a_terminal_the_question_is_asked(home, book):
    question = book.ask(NO_KERNEL).question
    newest = next(n for n, choice in enumerate(question.choices, 1) if "50" in question.labels[n - 1])
    ours, theirs = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "fixbook", "ask", "--home", home, NO_KERNEL], stdin=theirs, stdout=theirs
    ) as process:
        os.write(ours, f"99\n{newest}\n".encode())
        screen = b""
        while b"Sources" not in screen:
            screen += os.read(ours, 4096)
        os.write(ours, b"\n")
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    assert question.text.encode() in screen
    assert b"What happened: " + book.case("gpu-too-new-for-torch").title.encode()[:20] in screen


def test_a_batch_line_rules_steps_out_within_a_limit(ask, book, tmp_path):
    first, second, *_ = book.ask(OUT_OF_MEMORY).steps
    lines = [{"text": OUT_OF_MEMORY, "ruled_out": ids} for ids in ([first.id], ["x"] * 201, first.id)]
    (tmp_path / "batch").write_text("\n".join(map(json.dumps, lines)))
    answer, *bad = map(json.loads, ask("--batch", tmp_path / "batch")[1].splitlines())
    assert answer["steps"][0]["id"] == second.id
    assert [each["problem"].partition(":")[0] for each in bad] == ["ruled_out"] * 2


def test_an_unanswered_error_reaches_the_desk(ask, home):
    ask("TeapotError: the lid of C:\\Users\\mallory\\pot rattles")
    desk = run_fixbook("desk", "unanswered", home=home).stdout
    assert "TeapotError" in desk
    assert "mallory" not in desk


def test_a_damaged_store_costs_no_answer_and_is_left_alone(ask, home):
    (home / "state.sqlite").write_bytes(b"not a database" * 100)
    status, out, _ = ask(OUT_OF_MEMORY, "--json")
    assert (status, json.loads(out)["verdict"]) == (0, "match")
    assert (home / "state.sqlite").read_bytes() == b"not a database" * 100
