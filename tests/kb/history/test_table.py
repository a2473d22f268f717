import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.history import History, Scene, missing_name
from fixbook_kb.history.table import BrokenTable, Heading, NameEntry, NameTable, Release, write_table

HEADING = Heading(
    "numpy", "NumPy", False, ("numpy",), tuple(Release(f"9.{n}.0", None, f"9.{n}") for n in range(8))
)
MASKS = {NameEntry("", "read", "numpy"): 255, NameEntry("glaze", "value", "numpy"): 0b11110000}


def judge(folder):
    return History([folder]).judge(missing_name("module 'numpy' has no attribute 'glaze'"), Scene())


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(1, 255), max_size=5))
def test_what_is_written_is_read(tmp_path_factory, numbers):
    path = tmp_path_factory.mktemp("tables") / "numpy.names.gz"
    masks = {NameEntry(f"name{place}", "value", "numpy"): mask for place, mask in enumerate(numbers)}
    write_table(path, HEADING, masks)
    table = NameTable(path)
    assert (table.heading, dict(table.entries())) == (HEADING, masks)
    assert all(table.named(entry.head) == [(entry, mask)] for entry, mask in masks.items())


def test_a_newer_table_replaces_the_bundled_one(tmp_path):
    assert judge(tmp_path).verdict == "unheard-of"
    write_table(tmp_path / "numpy.names.gz", HEADING, MASKS)
    assert judge(tmp_path).sentence == "`numpy.glaze` came in NumPy 9.4."


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-6], "ended before"),
        (lambda data: b"plain text", "Not a gzipped"),
        (lambda data: gzip.compress(b"[]\n"), "history table"),
        (
            lambda data: gzip.compress(gzip.decompress(data).replace(b'"version": 1', b'"version": 2')),
            "version 2",
        ),
        (lambda data: gzip.compress(gzip.decompress(data).replace(b"\t4", b"\tfour")), "four"),
    ],
)
def test_a_broken_table_is_refused_by_name(tmp_path, spoil, cause):
    path = tmp_path / "numpy.names.gz"
    write_table(path, HEADING, MASKS)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(BrokenTable, match=f"numpy.names.gz.*{cause}"):
        judge(tmp_path)
