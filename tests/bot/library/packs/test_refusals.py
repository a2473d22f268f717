"""An unsound pack is refused with its reason, and nothing is written."""

import gzip
import json
import stat
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook import BadInput, LimitExceeded
from fixbook.library.packs.archive import unzipped
from fixbook.library.packs.model import MAX_BYTES, MAX_FILES
from tests.bot.library.packs.making import case_file, pack_bytes, profile_file

CASE = case_file()
((NAME, DATA),) = CASE.items()
SOUND = pack_bytes(CASE)
HEADING = {"version": 1, "project": "kettle", "title": "K", "is_app": False, "modules": ["kettle"]}


def entry(**attributes):
    info = zipfile.ZipInfo(NAME)
    for name, value in attributes.items():
        setattr(info, name, value)
    return pack_bytes(CASE, entries={info: DATA})


def table(lines=b"", **heading):
    first = json.dumps(HEADING | {"releases": [["1.0", None, None]]} | heading).encode()
    return pack_bytes({"history/kettle.names.gz": gzip.compress(first + b"\n \n" + lines)})


def way(text):
    return pack_bytes(profile_file(ways=[{"action": "update-app", "text": text}]))


UNSOUND = {
    "not a pack": b"<html>Sign in</html>",
    "cut short": SOUND[:-30],
    "does not fit its checksum": pack_bytes(CASE, entries={NAME: DATA + b"#"}),
    "lacks cases/other.toml": pack_bytes(CASE | case_file("other"), entries=CASE),
    "'setup.py', which pack.json does not list": pack_bytes(CASE, entries=CASE | {"setup.py": b""}),
    "is a link": entry(external_attr=(stat.S_IFLNK | 0o777) << 16),
    "an unusual way": entry(compress_type=zipfile.ZIP_BZIP2),
    "needs a newer fixbook": pack_bytes(CASE, format=2),
    "pack.json: version": pack_bytes(CASE, version="2026.13.45.000000"),
    "in the future": pack_bytes(CASE, version="2099.01.01.000000"),
    "not valid TOML": pack_bytes({NAME: b"id = "}),
    "must be named kettle-empty.toml": pack_bytes({"cases/other.toml": DATA}),
    "cause: the host of https://files.invalid": pack_bytes(case_file(cause="See https://files.invalid/a")),
    "ways: the host of https://files.invalid": way("Get https://files.invalid/a"),
    "safety check off": way("Add --trusted-host to it."),
    "there is no profile nothing": pack_bytes(profile_file(base="nothing")),
    "history/kettle.names.gz cannot be read": pack_bytes({"history/kettle.names.gz": b"plain"}),
    "as a history table: not enough values": table(b"boil\tdef\n"),
    "as a history table: its heading": table(modules=[7]),
}


@pytest.mark.parametrize("reason", UNSOUND)
def test_an_unsound_pack_changes_nothing(update, home, reason):
    done = update(UNSOUND[reason])
    assert done.status == 2 and "nothing was changed" in done.err and reason in done.err
    assert not home.exists()


@pytest.mark.parametrize(
    "name",
    [
        "../a.toml",
        "cases/../../a.toml",
        "/cases/a.toml",
        "cases\\a.toml",
        "C:cases/a.toml",
        "cases/a.py",
        "cases/a.toml\n",
        "cases/nul.toml",
        "cases/A.toml",
        "cases/a:b.toml",
        "cases/\x1b[2J.toml",
    ],
)
def test_a_name_that_is_no_plain_data_file_is_refused(name):
    with pytest.raises(BadInput, match=r"pack.json: sha256") as refusal:
        unzipped(pack_bytes({name: DATA}))
    assert str(refusal.value).isprintable()


def test_a_file_with_another_checksum_than_the_announced_is_refused(update):
    assert "--sha256" in update(SOUND, "--sha256", "0" * 64).err


def test_a_bomb_is_refused_without_being_inflated():
    bomb = pack_bytes(CASE, entries={NAME: bytes(4 * MAX_BYTES)})
    tracemalloc.start()
    with pytest.raises(LimitExceeded, match="32 MB, unpacked"):
        unzipped(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * MAX_BYTES


def test_a_table_that_is_a_bomb_and_too_many_files_are_refused(update):
    assert (
        "limit of 128 MB"
        in update(pack_bytes({"history/a.names.gz": gzip.compress(bytes(2**20)) * 1000})).err
    )
    assert "5,000 files" in update(pack_bytes({f"cases/{n}.toml": b"" for n in range(MAX_FILES + 20)})).err


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, len(SOUND)), st.integers(0, 8), st.binary(max_size=8))
def test_a_damaged_archive_is_refused_or_holds_the_same(place, dropped, added):
    with suppress(BadInput):
        assert unzipped(SOUND[:place] + added + SOUND[place + dropped :]).files == CASE


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.sampled_from(["format", "name", "version", "sha256", "other"]),
    st.recursive(
        st.none() | st.integers() | st.floats() | st.text(max_size=9),
        lambda inner: (
            st.lists(inner, max_size=2) | st.dictionaries(st.just(NAME) | st.text(), inner, max_size=2)
        ),
    ),
)
def test_any_manifest_is_refused_or_holds_the_same(key, value):
    with suppress(BadInput):
        assert unzipped(pack_bytes(CASE, **{key: value})).files == CASE
