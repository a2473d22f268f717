"""The figures on the labelled reports must not fall. `docs/figures.md` has the cross-validated ones."""

import json

from tests.support import ROOT, run_fixbook, shared

# A little under what the shipped weights reach, since int8 vectors differ slightly between processors.
FLOORS = {
    "by-fault": {"first": 0.94, "sure": 0.77, "precision": 0.975},
    "unselected": {"first": 0.81, "sure": 0.55, "precision": 0.96, "quiet": 0.74, "unlisted": 0.7},
}


def test_the_figures_hold(home):
    reports = [shared(f"reports/{each}.jsonl") for each in FLOORS]
    done = run_fixbook(
        "eval", "--json", "--judgements", ROOT / "benchmarks" / "judgements.jsonl", *reports, home=home
    )
    for floors, figures in zip(FLOORS.values(), map(json.loads, done.stdout.splitlines()), strict=True):
        assert {name: figures[name] for name, floor in floors.items() if figures[name] < floor} == {}
