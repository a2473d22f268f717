"""`fixbook eval` on solved threads and whole logs."""

import json

import pytest

from fixbook.__main__ import main
from tests.library import write_case

ERROR = "KettleError: no water in the kettle"
NETWORK = [{"kind": "network", "mentions": ["carrier pigeon"]}]


@pytest.fixture
def evaluate(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("FIXBOOK_BUNDLED_CASES", "false")
    monkeypatch.setenv("FIXBOOK_HOME", str(tmp_path))
    write_case(tmp_path)

    def run(lines, *options):
        (tmp_path / "index.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return main(["eval", *options, str(tmp_path / "index.jsonl")]), *capsys.readouterr()

    return run


def test_a_miss_is_listed_with_its_cure_and_the_ladder_is_beside_the_figures(evaluate):
    lines = [{"text": ERROR, "url": "missed", "remedies": NETWORK}]
    out = evaluate(lines)[1]
    assert f": missed\n  expected network (carrier pigeon)\n  error: {ERROR}" in out
    assert "ladder_three     0.000  (0 of 1)" in out
    figures = json.loads(
        evaluate([*lines, {"text": ERROR, "remedies": [{"kind": "update-app"}]}], "--json")[1]
    )
    assert (figures["ladder_first"], figures["healthy_advised"]) == (0.5, None)


def test_logs_are_read_from_beside_their_index(evaluate, tmp_path):
    (tmp_path / "calm.log").write_text("Starting server\n")
    (tmp_path / "noisy.log").write_text(ERROR, encoding="utf-16")
    lines = [{"log": name, "healthy": True, "remedies": []} for name in ("calm.log", "noisy.log")]
    figures = json.loads(evaluate(lines, "--json")[1])
    assert figures["healthy_advised"] == 0.5
    assert [miss.splitlines()[0] for miss in figures["misses"]] == ["healthy, but advised: noisy.log"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ({"text": ERROR}, "line 2: remedies: Field required"),
        ({"text": ERROR, "remedies": []}, "line 2: remedies: a fault needs at least one"),
        ({"text": ERROR, "remedies": [{"kind": "pray"}]}, "line 2: remedies[0].kind"),
        ({"text": ERROR, "remedies": [{"kind": "setting", "mentions": ["--"]}]}, "a blank mention"),
        ({"remedies": NETWORK}, "line 2: give either text or log"),
        ({"log": "gone.log", "remedies": NETWORK}, "report 2: cannot read"),
    ],
)
def test_a_bad_line_is_named(evaluate, line, complaint):
    status, out, err = evaluate([{"text": ERROR, "remedies": NETWORK}, line])
    assert (status, out) == (2, "")
    assert complaint in err
