"""Recall of duplicate threads, and the finding of confirmed fixes, both through the command line.

    python benchmarks/recall.py TRACKER [TRACKER ...] [--homes DIR]

A tracker is a folder with `issues.jsonl.gz`, `duplicates.jsonl` and perhaps `fix-labels.jsonl`.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any


def fixbook(home: Path, *arguments: object) -> str:
    command = [sys.executable, "-m", "fixbook", "--home", str(home), *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout


def json_lines(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return [json.loads(line) for line in file]


def run_on_lines(home: Path, rows: list[dict[str, Any]], command: str, *options: object) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="ascii")
        return [json.loads(line) for line in fixbook(home, command, *options, path).split("\n") if line]


def recall_at_10(tracker: Path, home: Path) -> tuple[int, int]:
    """How many duplicates have an original among their ten similar threads, and of how many."""
    threads = {thread["number"]: thread for thread in json_lines(tracker / "issues.jsonl.gz")}
    originals = defaultdict(set)
    for link in json_lines(tracker / "duplicates.jsonl"):
        originals[link["number"]].add(link["duplicate_of"])
    asked = [
        {"text": f"{thread['title']}\n{thread['body'] or ''}", "as_of": thread["created_at"]}
        for thread in map(threads.__getitem__, originals)
    ]
    answers = run_on_lines(home, asked, "ask", "--similar", 10, "--batch")
    found = [
        any(hit["number"] in wanted for hit in answer["threads"])
        for wanted, answer in zip(originals.values(), answers, strict=True)
    ]
    return sum(found), len(found)


def confirmed_fixes(tracker: Path, home: Path) -> tuple[int, int, int]:
    """Best fixes called confirmed at a labelled comment; all called confirmed; all labelled confirmed."""
    threads = {thread["number"]: thread for thread in json_lines(tracker / "issues.jsonl.gz")}
    labels = json_lines(tracker / "fix-labels.jsonl")
    drafted = run_on_lines(home, [threads[label["number"]] for label in labels], "draft", "--json")
    right = called = 0
    for label, line in zip(labels, drafted, strict=True):
        fixes = line["drafts"][0]["fixes"]
        if fixes and fixes[0]["outcome"] == "confirmed":
            called += 1
            right += label["outcome"] == "confirmed" and fixes[0]["comment"] in label["fix_comments"]
    return right, called, sum(label["outcome"] == "confirmed" for label in labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trackers", nargs="+", type=Path, metavar="TRACKER")
    parser.add_argument("--homes", type=Path, metavar="DIR", help="keep the imports here, for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for tracker in arguments.trackers:
            home = (arguments.homes or Path(scratch)) / tracker.name
            start = time.perf_counter()
            summary = fixbook(home, "import", tracker / "issues.jsonl.gz").strip()
            print(f"{tracker.name}: imported in {time.perf_counter() - start:.0f} s. {summary}")
            print("{}: recall@10 {} of {}".format(tracker.name, *recall_at_10(tracker, home)))
            if (tracker / "fix-labels.jsonl").exists():
                right, called, labelled = confirmed_fixes(tracker, home)
                print(f"{tracker.name}: fixes, {right} right of {called} called and {labelled} labelled")


if __name__ == "__main__":
    main()
