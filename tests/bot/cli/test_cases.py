import json

import pytest

from fixbook.__main__ import main
from tests.library import write_case


@pytest.fixture
def fixbook(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("FIXBOOK_BUNDLED_CASES", "false")
    monkeypatch.setenv("FIXBOOK_HOME", str(tmp_path))
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def test_list_and_show_by_an_old_id(fixbook, tmp_path):
    write_case(tmp_path, aliases=["dry-kettle"])
    [case] = json.loads(fixbook("cases", "list", "--json")[1])
    assert (case["id"], case["fixes"][0]["outcome"]) == ("kettle-empty", "confirmed")
    assert "Fill it." in fixbook("cases", "show", "dry-kettle")[1]
    status, _, err = fixbook("cases", "show", "kettle-emty")
    assert (status, "did you mean kettle-empty" in err) == (2, True)


def test_a_new_case_passes_lint_once_it_is_filled_in(fixbook, tmp_path):
    path = tmp_path / "cases" / "my-fault.toml"
    assert fixbook("cases", "new", "my-fault")[1].strip() == str(path)
    status, _, err = fixbook("cases", "lint")
    assert (status, f"{path}: title: still to be written" in err) == (2, True)
    path.write_text(path.read_text().replace("TODO: ", ""))
    assert "messages: still to be written" in fixbook("cases", "lint")[2]
    path.write_text(path.read_text().replace("as it is printed", "is cut").replace("looks alike", "is whole"))
    assert fixbook("cases", "lint")[0] == 0


@pytest.mark.parametrize("id", ["kettle-empty", "../outside"])
def test_new_overwrites_nothing_and_stays_in_its_folder(fixbook, tmp_path, id):
    before = write_case(tmp_path).read_bytes()
    assert fixbook("cases", "new", id)[0] == 2
    assert [path.read_bytes() for path in tmp_path.rglob("*.toml")] == [before]


def test_eval_prints_the_figures_and_each_miss(fixbook, tmp_path):
    write_case(tmp_path)
    reports = [
        {"text": "KettleError: no water in the kettle", "class": "listed", "expect": ["kettle-empty"]},
        {"text": "Please add a dark theme", "class": "listed", "expect": ["kettle-empty"], "url": "missed"},
        {"text": "OtherError: no water in the kettle", "class": "near-miss", "url": "fooled"},
        {"text": "NameError: name 'x' is not defined", "class": "app-bug"},
        {"text": "KettleError: no water in the kettle", "class": "unclear"},
    ]
    (tmp_path / "reports.jsonl").write_text("\n".join(map(json.dumps, reports)))
    figures = json.loads(fixbook("eval", "--json", tmp_path / "reports.jsonl")[1])
    assert [figures[name] for name in ("first", "sure", "precision", "quiet")] == [0.5, 0.5, 0.5, 1]
    out = fixbook("eval", tmp_path / "reports.jsonl")[1]
    assert "no case: missed" in out
    assert "sure and wrong: fooled" in out
