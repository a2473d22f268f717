"""The unasked GitHub comments on real reports, as a sample to read. No figure comes without reading."""

import argparse
import asyncio
import gzip
import hashlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.data import REPORT_FILES, ROOT, is_put_aside, shared
from fixbook import load_settings
from fixbook.github.backtest import Trial, backtest
from fixbook.github.rules import Rules

SAMPLE = 60
READINGS = ROOT / "benchmarks" / "unasked.jsonl"  # Model-judged; `docs/figures.md` has the method.


def issues() -> Iterator[dict[str, Any]]:
    with gzip.open(shared("trackers/rocm/issues.jsonl.gz"), "rt", encoding="utf-8") as tracker:
        yield from map(json.loads, tracker)
    for name in REPORT_FILES:
        for report in map(json.loads, shared(f"reports/{name}.jsonl").read_text("utf-8").splitlines()):
            number = (url := report["url"] or "").rpartition("/")[2]
            if url.startswith("https://github.com/") and number.isdecimal():
                yield {"number": int(number), "title": "Help", "body": report["text"], "html_url": url}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the half that the policy was tuned on")
    is_tuning = parser.parse_args().tuning
    judged = map(json.loads, READINGS.read_text("utf-8").splitlines())
    used = {each["url"] for each in judged if each["reading"] == 1}
    by_url = {each["html_url"]: each for each in issues()}
    chosen = {
        url: each for url, each in by_url.items() if (is_put_aside(url) and url not in used) != is_tuning
    }
    trials: list[Trial] = []
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "issues.jsonl")
        export.write_text("\n".join(map(json.dumps, chosen.values())), encoding="utf-8")
        options: dict[str, Any] = {"imported": False, "limit": None, "with_attachments": False}
        print(
            asyncio.run(backtest(load_settings(), str(export), rules=Rules(), show=trials.append, **options))
        )
    spoken = [trial for trial in trials if trial.comment]
    spoken.sort(key=lambda trial: hashlib.sha256(f"sample {trial.thread.url}".encode()).digest())
    for trial in spoken[:SAMPLE]:
        thread = trial.thread
        print(
            json.dumps(
                {"url": thread.url, "title": thread.title, "body": thread.body, "comment": trial.comment}
            )
        )


if __name__ == "__main__":
    main()
