"""The reader on real reports."""

import json
import re

import pytest

from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.model import Role
from fixbook_kb.logs.read import read
from fixbook_kb.logs.redact import redact
from tests.support import shared


def is_same_line(found, label):
    """One holds the other, and is at least half of it or its whole ending."""
    short, long = sorted(
        (" ".join(text.lower().split()).strip(".\"' ") for text in (found, redact(label))), key=len
    )
    return short in long and (2 * len(short) >= len(long) or (len(short) >= 25 and long.endswith(short)))


def test_the_root_error_is_the_labelled_one():
    reports = map(json.loads, shared("reports/unselected.jsonl").read_text("utf-8").rstrip().split("\n"))
    pairs = [
        (read(collect(text=each["text"])).root, each["root_error"])
        for each in reports
        if each.get("root_error")
    ]
    right = sum(root is not None and is_same_line(root.text, label) for root, label in pairs)
    assert right / len(pairs) >= 0.85, f"{right} of {len(pairs)}"


@pytest.mark.parametrize(
    ("thread", "beginning"),
    [
        ("block-swap-ddp", "ValueError: DistributedDataParallel device_ids"),
        ("invalid-device-ordinal", "RuntimeError: CUDA error: invalid device ordinal"),
        ("zluda-hip-version", "Failed to load ZLUDA: Could not find module"),
        ("zluda-named-symbol", "RuntimeError: CUDA error: named symbol not found"),
        ("zluda-torch-too-new", "ZLUDA device failed to pass basic operation test"),
    ],
)
def test_an_opening_post_has_one_error(thread, beginning):
    post = re.split(r"(?m)^\[[\w-]+\]\n\n", shared(f"threads/{thread}.txt").read_text("utf-8"))[1]
    errors = [error.text for error in read(collect(text=post)).errors if error.role is Role.ERROR]
    assert [text[: len(beginning)] for text in errors] == [beginning]


def test_diagnostic_tools_print_no_prose():
    for path in shared("environments").glob("*.txt"):
        assert read(collect(files=[(path.name, path.read_bytes())])).prose == "", path.name
