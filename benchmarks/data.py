"""Where the evaluation data lies. It is not ours to ship, so it is kept beside the checkout."""

import hashlib
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
JUDGEMENTS = ROOT / "benchmarks" / "judgements.jsonl"
REPORT_FILES = ("by-fault", "unselected")


def shared(relative: str) -> Path:
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        sys.exit(f"this needs the evaluation data: ../shared/{relative}")
    return path


def is_put_aside(key: str) -> bool:
    """Half of the solved threads, by address, and of the logs, by file name, are never tuned on."""
    return hashlib.sha256(key.encode()).digest()[0] % 2 == 0
