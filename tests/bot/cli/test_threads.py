"""`import` and `draft`, as a project in another field uses them."""

import json

import pytest

from tests.kiln import PORT_ERROR, PROBE_ERROR, finished, write_export
from tests.support import run_fixbook


@pytest.fixture
def fixbook(tmp_path):
    return lambda *words: run_fixbook(*words, home=tmp_path / "home", FIXBOOK_BUNDLED_CASES="false")


@pytest.fixture
def export(tmp_path):
    return write_export(tmp_path / "issues.jsonl")


def test_from_an_export_to_a_live_case(fixbook, export, tmp_path):
    assert fixbook("import", export).stdout.startswith("4 new, 0 changed, 0 unchanged.")
    answer = json.loads(fixbook("ask", PROBE_ERROR, "--json").stdout)
    assert (answer["verdict"], {thread["number"] for thread in answer["threads"]}) == ("none", {1, 4})

    first, about, second, _ = fixbook("draft").stdout.splitlines()
    assert about.strip() == f"2 threads: {PROBE_ERROR}"
    draft_id = first.split()[0]
    assert "Tighten the two screws" in fixbook("draft", "--show", draft_id).stdout
    assert json.loads(fixbook("draft", "--try", draft_id, PROBE_ERROR, "--json").stdout)["verdict"] == "match"
    assert "cause: still to be written" in fixbook("draft", "--accept", draft_id).stderr
    [path] = tmp_path.rglob(f"{draft_id}.toml")
    path.write_text(finished(path.read_text()))
    assert fixbook("draft", "--accept", draft_id).returncode == 0
    assert json.loads(fixbook("ask", PROBE_ERROR, "--json").stdout)["matches"][0]["id"] == draft_id

    assert fixbook("draft", "--accept", second.split()[0]).returncode == 2
    assert fixbook("draft", "--reject", second.split()[0]).returncode == 0
    assert fixbook("draft").stdout == ""


def test_filters_a_second_run_and_removal(fixbook, export):
    assert "3 filtered out" in fixbook("import", export, "--state", "open").stdout
    assert (
        "0 new, 0 changed, 1 unchanged, 3 filtered out. Embedded 0"
        in fixbook("import", export, "--state", "open").stdout
    )
    assert fixbook("import", "--list").stdout == "acme/kiln  1 thread\n"
    assert fixbook("import", "--remove", "acme/kiln#9").returncode == 2
    assert fixbook("import", "--remove", "acme/kiln#2").stdout == "Removed 1 thread.\n"
    assert json.loads(fixbook("ask", PORT_ERROR, "--json").stdout)["threads"] == []


def test_draft_as_json_prints_a_line_a_thread_and_saves_nothing(fixbook, export, tmp_path):
    export.write_text(export.read_text() + "{oops\n")
    done = fixbook("draft", export, "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["repo"], line["number"]) for line in lines] == [("acme/kiln", n) for n in (1, 2, 3, 4)]
    [draft] = lines[0]["drafts"]
    assert (draft["error"], draft["fixes"][0]["outcome"], draft["fixes"][0]["comment"]) == (
        PROBE_ERROR,
        "confirmed",
        0,
    )
    assert done.returncode == 0 and "line 5" in done.stderr
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["import"], "give either PATH"),
        (["import", "missing.json"], "does not exist"),
        (["import", "--github", "kiln"], "not OWNER/REPO"),
        (["import", __file__], "not a transcript"),
        (["import", __file__, "--since", "01/02/2025"], "2025-01-31"),
        (["draft"], "no threads are imported"),
    ],
)
def test_bad_input_names_its_cause(fixbook, words, cause):
    done = fixbook(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
