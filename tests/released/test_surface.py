"""The public surface only grows. `surface.txt` is that of commit 269af75."""

from pathlib import Path

import pytest

from tests.released.surface import NEEDS, surface

RELEASED = set(Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines())


@pytest.fixture(scope="module")
def current():
    return set(surface())


def test_nothing_that_was_released_is_gone(current):
    assert sorted(line for line in RELEASED - current if NEEDS not in line) == []


def test_nothing_that_was_released_needs_more_than_it_did(current):
    added = [line.partition(NEEDS) for line in current - RELEASED if NEEDS in line]
    assert sorted("".join(parts) for parts in added if f"{parts[0]} exists" in RELEASED) == []
