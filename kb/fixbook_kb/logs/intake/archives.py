"""Unpacking gzip, zip and tar in memory, never past the limits."""

import io
from collections.abc import Iterator
from typing import IO

from fixbook_kb import limits
from fixbook_kb.logs.intake.decode import OFFICE_DOCUMENT
from fixbook_kb.problems import BadInput, LimitExceeded

TOO_LARGE = f"The report is larger than the limit of {limits.MAX_REPORT_BYTES // 2**20} MB, unpacked."
TOO_MANY = f"The report has more than the limit of {limits.MAX_FILES} files."

# Folders and macOS's metadata are entries but not files. This many is no report, whatever they are.
_MAX_ENTRIES = 1000

Members = Iterator[tuple[str, IO[bytes]]]


def is_archive(data: bytes) -> bool:
    return data.startswith((b"\x1f\x8b", b"PK\x03\x04", b"PK\x05\x06")) or _is_tar(data)


def unpack(name: str, data: bytes, *, max_bytes: int, max_files: int) -> list[tuple[str, bytes]]:
    """The names and contents of an archive's files. Declared sizes are not trusted."""
    if len(data) > limits.MAX_REPORT_BYTES:
        raise LimitExceeded(TOO_LARGE)
    members = _tar(data) if _is_tar(data) else _zip(data) if data.startswith(b"PK") else _gzip(name, data)
    files: list[tuple[str, bytes]] = []
    try:
        for member, stream in members:
            if member.rpartition("/")[2].startswith(("._", ".DS_Store", "Thumbs.db")):
                continue
            if len(files) >= max_files:
                raise LimitExceeded(TOO_MANY)
            content = stream.read(max_bytes + 1)
            max_bytes -= len(content)
            if max_bytes < 0:
                raise LimitExceeded(TOO_LARGE)
            files.append((member, content))
    except BadInput:
        raise
    except Exception as problem:  # Each format and codec has its own errors for damage.
        raise BadInput("The archive is damaged or cut short.") from problem
    return files


def _is_tar(data: bytes) -> bool:
    return data[257:265] in (b"ustar\x0000", b"ustar  \0")


def _gzip(name: str, data: bytes) -> Members:
    import gzip

    yield name.removesuffix(".gz"), io.BufferedReader(gzip.GzipFile(fileobj=io.BytesIO(data)))


def _zip(data: bytes) -> Members:
    import zipfile

    # Checked before opening, which builds an object for each entry.
    if data.count(b"PK\x01\x02") > _MAX_ENTRIES:
        raise LimitExceeded(TOO_MANY)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if {"[Content_Types].xml", "META-INF/manifest.xml"}.intersection(archive.namelist()):
        raise BadInput(f"This is {OFFICE_DOCUMENT}, not text.")
    for entry in archive.infolist():
        if entry.flag_bits & 1:
            raise BadInput("The archive has a password. Send the log itself.")
        # zipfile inflates the other methods with no cap on the size.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput("The archive uses an unusual compression method. Send the log itself.")
        if not entry.is_dir():
            yield entry.filename, archive.open(entry)


def _tar(data: bytes) -> Members:
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for count, entry in enumerate(archive):
            if count > _MAX_ENTRIES:
                raise LimitExceeded(TOO_MANY)
            if entry.isfile() and (stream := archive.extractfile(entry)):
                yield entry.name, stream
