"""How well drafts name the confirmed fix, and the fitting of the weights that decide it.

    python -m benchmarks.drafts          # scores the threads that were put aside
    python -m benchmarks.drafts --fit    # writes kb/fixbook_kb/threads/conviction.json, and cross-validates

`fix_labels.jsonl` is model-labelled: for threads of the ROCm tracker, the comments that state a step which
somebody who had the fault says ended it. Those that are not `put_aside` are fitted on, with the tracker's own
labels.
"""

import argparse
import json
from collections.abc import Mapping

import numpy as np

from benchmarks.data import ROOT, shared
from benchmarks.recall import json_lines
from fixbook_kb.threads.conviction import WEIGHTS_FILE
from fixbook_kb.threads.drafting import draft_thread
from fixbook_kb.threads.faults import find_faults
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.outcomes import find_attempts
from fixbook_kb.threads.readers import thread_from_github
from fixbook_kb.threads.speech import Utterance, turns

# The weights are drawn toward these, since a few hundred threads of one tracker do not show every sign.
PRIOR = {
    "bias": -2.0,
    "clear words": 2.0,
    "vague words": 0.8,
    "own finding": 0.5,
    "step in the sentence": 0.5,
    "short sentence": 0.4,
    "long post": -0.5,
    "said first": 0.3,
    "buried": -0.5,
    "thanks": 0.3,
    "credits advice": 0.3,
    "yet to try": -1.5,
    "but": -0.5,
    "failure before": -0.2,
    "failure after": -1.0,
    "question after": -0.5,
    "reporter": 0.3,
    "stranger to the fault": -1.0,
    "reporter is plain": 0.5,
    "announces a fix": -0.5,
    "advised before": -0.5,
    "last word": 0.3,
    "goes on asking": -0.5,
    "congratulated": 1.0,
    "answers at once": 0.3,
    "step is far back": -0.5,
    "step is specific": 0.3,
    "reporter ends well": 0.3,
    "more success follows": 0.3,
    "marked solved": 2.0,
}
PULL = 10.0
CAUTION = 0.2  # A false confirmation costs more than a missed one.
FOLDS = 8

Rows = list[tuple[Mapping[str, bool], bool]]
Labelled = list[tuple[Thread, list[int]]]


def labelled(*, put_aside: bool) -> Labelled:
    threads = {each["number"]: each for each in json_lines(shared("trackers/rocm/issues.jsonl.gz"))}
    labels = [
        each
        for each in json_lines(ROOT / "benchmarks" / "fix_labels.jsonl")
        if each["put_aside"] == put_aside
    ]
    if not put_aside:
        given = json_lines(shared("trackers/rocm/fix-labels.jsonl"))
        labels += [each | ({} if each["outcome"] == "confirmed" else {"fix_comments": []}) for each in given]
    return [(thread_from_github(threads[each["number"]]), each["fix_comments"]) for each in labels]


def claims_in(thread: Thread) -> list[tuple[int, Mapping[str, bool]]]:
    """Each post with good news: the post whose step it would confirm, and its signs."""
    claims = []

    def note(step: Utterance, signs: Mapping[str, bool]) -> float:
        claims.append((step.index, signs))
        return 0

    said = turns(thread)
    faults = find_faults(thread, said)
    find_attempts(thread, said, faults[0], faults, weigh=note)
    return claims


def fit(rows: Rows) -> dict[str, float]:
    """Logistic regression, by Newton's method."""
    signs = np.array([[name == "bias" or each[name] for name in PRIOR] for each, _ in rows], dtype=float)
    right, prior = np.array([is_right for _, is_right in rows]), np.array(list(PRIOR.values()))
    weights = prior.copy()
    for _ in range(20):
        chance = 1 / (1 + np.exp(-signs @ weights))
        slope = signs.T @ (chance - right) + PULL * (weights - prior)
        weights -= np.linalg.solve(
            (signs.T * chance * (1 - chance)) @ signs + PULL * np.eye(len(prior)), slope
        )
    weights[0] -= CAUTION
    return {name: round(float(weight), 2) for name, weight in zip(PRIOR, weights, strict=True)}


def cross_validated(threads: Labelled, rows: list[Rows]) -> list[list[int]]:
    """Each thread's confirmed posts, by weights that were fitted without it."""
    folds = [
        fit([row for at, each in enumerate(rows) if at % FOLDS != fold for row in each])
        for fold in range(FOLDS)
    ]
    return [confirmed_in(thread, folds[at % FOLDS]) for at, (thread, _) in enumerate(threads)]


def confirmed_in(thread: Thread, weights: Mapping[str, float]) -> list[int]:
    def weigh(_: Utterance, signs: Mapping[str, bool]) -> float:
        return weights["bias"] + sum(weights[name] for name, holds in signs.items() if holds)

    said = turns(thread)
    faults = find_faults(thread, said)
    attempts = find_attempts(thread, said, faults[0], faults, weigh=weigh)
    return [each.turn.index for each in attempts if each.outcome == "confirmed"]


def score(threads: Labelled, confirmed: list[list[int]]) -> str:
    right = sum(
        post in wanted for posts, (_, wanted) in zip(confirmed, threads, strict=True) for post in posts[:1]
    )
    called, solved = sum(map(bool, confirmed)), sum(bool(wanted) for _, wanted in threads)
    return (
        f"{len(threads)} threads: precision {right / called:.2f} ({right} of {called}), "
        f"recall {right / solved:.2f} ({right} of {solved})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fit", action="store_true", help="fit the weights, and cross-validate them")
    threads = labelled(put_aside=not (wants_fit := parser.parse_args().fit))
    if wants_fit:
        rows = [[(signs, post in wanted) for post, signs in claims_in(thread)] for thread, wanted in threads]
        weights = fit([row for each in rows for row in each])
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
        confirmed = cross_validated(threads, rows)
    else:
        confirmed = [[fix.comment for fix in draft_thread(thread)[0].confirmed] for thread, _ in threads]
    print(score(threads, confirmed))


if __name__ == "__main__":
    main()
