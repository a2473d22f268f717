import gzip
import io
import random
import tarfile
import zipfile

import pytest

from fixbook_kb import limits
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.model import Part
from fixbook_kb.logs.read import read
from fixbook_kb.problems import BadInput, LimitExceeded

LOG = "starting\nOSError: 找不到指定的模块。\n"
BINARY = random.Random(0).randbytes(2000)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("train.log", LOG.encode("gbk")),
        ("train.log.gz", gzip.compress(LOG.encode("utf-16"))),
        ("misnamed.txt", zipped({"logs/": "", "train.log": LOG, "__MACOSX/._train.log": BINARY})),
        ("logs.tgz", tarred("train.log", LOG.encode())),
        ("twice.zip", zipped({"train.log.gz": gzip.compress(LOG.encode())})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_packed_log_is_the_log(name, data):
    report = collect(files=[(name, data)])
    assert (report.parts, report.notices) == ((Part(LOG, "train.log"),), ())


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({}, "empty"),
        ({"text": " \n\0\t"}, "empty"),
        ({"files": [("a.log", b"")]}, "a.log: The file is empty"),
        ({"files": [("a.log", "\r\n".encode("utf-16"))]}, "empty"),
        ({"files": [("a.zip", zipped({}))]}, "empty"),
        ({"files": [("two\nlines.bin", BINARY)]}, "binary"),
        ({"files": [("a.zip", zipped({"a.bin": BINARY}))]}, "a.bin: This is binary"),
        ({"files": [("a.gz", gzip.compress(BINARY)[:100])]}, "a.gz: The archive is damaged"),
        ({"files": [("a.zip", zipped({"a.log": LOG})[:-30])]}, "damaged"),
        ({"text": LOG, "files": [("a.bin", BINARY)]}, "binary"),
        ({"files": [("a.bin", BINARY)], "lenient": True}, "binary"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(given, reason):
    with pytest.raises(BadInput, match=reason) as refusal:
        collect(**given)
    assert "\n" not in str(refusal.value)


def test_size_is_counted_after_unpacking_and_over_all_files():
    half = b"a" * (limits.MAX_REPORT_BYTES // 2 + 1)
    for given in (
        {"text": "é" * len(half)},
        {"files": [("a", half), ("b", half)]},
        {"files": [("a.gz", gzip.compress(half, 1) * 200)]},
        {"files": [("a.zip", zipped({"a": half, "b": half}))]},
    ):
        with pytest.raises(LimitExceeded, match="32 MB"):
            collect(**given)


def test_files_are_counted_inside_archives_too():
    files = {f"{number}.log": b"x" for number in range(limits.MAX_FILES)}
    assert len(collect(files=[("a.zip", zipped(files))]).parts) == limits.MAX_FILES
    for too_many in ([*files.items(), ("more", b"x")], [("more", b"x"), ("a.zip", zipped(files))]):
        with pytest.raises(LimitExceeded, match="10 files"):
            collect(files=too_many)


def test_archives_within_archives_end():
    data = LOG.encode()
    for _ in range(6):
        data = gzip.compress(data)
    with pytest.raises(LimitExceeded, match="nested"):
        collect(files=[("a.gz", data)])


def test_lenient_collecting_keeps_what_can_be_read():
    files = [("model.bin", BINARY), ("a.gz", b"\x1f\x8bbroken"), ("train.log", LOG.encode())]
    report = collect(text="help", files=files, lenient=True)
    assert [part.name for part in report.parts] == [None, "train.log"]
    assert [notice.partition(":")[0] for notice in report.notices] == ["model.bin", "a.gz"]


def test_a_stray_binary_in_a_zip_of_logs_is_left_out():
    report = collect(files=[("a.zip", zipped({"cache.bin": BINARY, "train.log": LOG}))])
    assert report.parts == (Part(LOG, "train.log"),)
    assert "cache.bin" in report.notices[0]


def test_lone_surrogates_and_nuls_do_not_travel_on():
    reading = read(collect(text="ValueError: a\ud800b\0c", files=[("x\udcff.log", b"Killed")]))
    assert reading.root.text == "ValueError: a\ufffdbc"
    assert reading.errors[1].file == "x?.log"


def test_a_file_name_is_redacted():
    assert read(collect(files=[("/home/maria/a.log", LOG.encode())])).root.file == "/home/<user>/a.log"
