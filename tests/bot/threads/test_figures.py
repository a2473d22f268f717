"""The figures on real trackers must not slip."""

import pytest

from benchmarks.recall import confirmed_fixes, fixbook, recall_at_10
from tests.support import shared


@pytest.mark.parametrize(("name", "least"), [("rocm", 32), ("hadoop", 58)])
def test_duplicates_find_their_originals(request, tmp_path, name, least):
    tracker = shared(f"trackers/{name}")
    # Kept between runs, so that each tracker is embedded once.
    cache = getattr(request.config, "cache", None)
    home = cache.mkdir(f"tracker-{name}") if cache else tmp_path
    fixbook(home, "import", tracker / "issues.jsonl.gz")
    assert recall_at_10(tracker, home)[0] >= least


def test_confirmed_fixes_are_labelled_ones(tmp_path):
    right, called, labelled = confirmed_fixes(shared("trackers/rocm"), tmp_path)
    assert right >= 0.75 * called
    assert right >= 0.55 * labelled
