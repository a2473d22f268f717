"""A pack as one zip file. It is read in memory: nothing is extracted by the archive's own names."""

import io
import stat
import zipfile

from fixbook.library.packs.model import (
    MANIFEST,
    MAX_BYTES,
    MAX_FILES,
    MAX_MANIFEST_BYTES,
    TOO_LARGE,
    TOO_MANY,
    Pack,
    read_pack,
)
from fixbook_kb.problems import BadInput, LimitExceeded


def zipped(pack: Pack) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in pack.all_files.items():
            entry = zipfile.ZipInfo(name, pack.manifest.built.timetuple()[:6])
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(data: bytes) -> Pack:
    if len(data) > MAX_BYTES:
        raise LimitExceeded(TOO_LARGE)
    # Checked before opening, which builds an object for each entry. A few are folders, or the manifest.
    if data.count(b"PK\x01\x02") > MAX_FILES + 10:
        raise LimitExceeded(TOO_MANY)
    try:
        return _read(zipfile.ZipFile(io.BytesIO(data)))
    except BadInput:
        raise
    except Exception as failure:  # zipfile and zlib have a dozen types for damage.
        raise BadInput("this is not a pack, or it is damaged or cut short") from failure


def _read(archive: zipfile.ZipFile) -> Pack:
    entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}

    def read(name: str, most: int) -> bytes:
        if not (entry := entries.get(name)):
            raise BadInput(f"the pack lacks {name}")
        is_plain = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG) and not entry.flag_bits & 1
        # zipfile inflates the other methods with no cap on the size.
        if not is_plain or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput(f"{name} is a link, has a password, or is compressed in an unusual way")
        with archive.open(entry) as stream:
            return stream.read(most)

    pack = read_pack(read(MANIFEST, MAX_MANIFEST_BYTES + 1), read)
    if unlisted := entries.keys() - {MANIFEST, *pack.files}:
        raise BadInput(f"the pack holds {min(unlisted)[:100]!a}, which {MANIFEST} does not list")
    return pack
