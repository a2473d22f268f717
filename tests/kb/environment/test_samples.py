"""The share of stated facts that is read from real samples, however they were pasted."""

import json

import pytest

from fixbook_kb.environment.read import read_environment
from tests.support import shared

ERROR = 'Traceback (most recent call last):\n  File "train.py", line 3, in <module>\nValueError: needs torch>=2.4\n'
PASTES = {
    "alone": lambda text: text,
    "in the middle": lambda text: (
        f"It stopped again, see below\n{ERROR}\n```\n{text}\n```\n{ERROR}Any ideas?"
    ),
    "quoted": lambda text: "".join(f"> {line}\n" for line in text.splitlines()),
    "timestamped": lambda text: "".join(
        f"2026-03-01T10:11:12.1234567Z {line}\r\n" for line in text.splitlines()
    ),
    "coloured": lambda text: "".join(f"\x1b[32m{line}\x1b[0m\n" for line in text.splitlines()),
    "flattened": lambda text: " ".join(text.split()),
    "in a long log": lambda text: "step 1 loss 0.1\n" * 12_000 + text + "\nstep 2 loss 0.1" * 12_000,
}
LABELLED = ("os", "python", "backend", "driver", "hip", "app", "packages", "env", "gpus")


def flat(facts):
    found = {}
    for name in LABELLED:
        value = facts.get(name)
        if name == "gpus":
            parts = ("vendor", "name", "vram_mb", "arch")
            found |= {
                f"gpu {at} {part}": card.get(part) for at, card in enumerate(value or []) for part in parts
            }
        elif isinstance(value, dict):
            found |= {f"{name} {key}": item for key, item in value.items()}
        else:
            found[name] = value
    return {name: value for name, value in found.items() if value is not None}


def score(paste):
    stated, missed, misread = 0, [], []
    for path in sorted(shared("environments").glob("*.txt")):
        wanted = flat(json.loads(path.with_suffix(".facts.json").read_text(encoding="utf-8"))["facts"])
        read = flat(read_environment([paste(path.read_text(encoding="utf-8"))]).model_dump())
        stated += len(wanted)
        missed += [(path.stem, name) for name in wanted if name not in read]
        # The labels give an architecture only where it is printed, and fixbook also knows it from the name.
        added = {name for name in read.keys() - wanted.keys() if not name.endswith(" arch")}
        wrong = {name for name in read.keys() & wanted.keys() if read[name] != wanted[name]}
        misread += [(path.stem, name, read[name]) for name in sorted(added | wrong)]
    return stated, missed, misread


@pytest.mark.parametrize("way", PASTES)
def test_nearly_every_stated_fact_is_read_and_none_is_misread(way):
    stated, missed, misread = score(PASTES[way])
    assert stated > 500
    assert misread == []
    assert 1 - len(missed) / stated >= 0.99, missed
