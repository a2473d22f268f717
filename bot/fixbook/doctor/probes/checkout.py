"""The state of a git checkout, read from its files: git itself is often not installed."""

from __future__ import annotations

import contextlib
import hashlib
import mmap
import re
import struct
import time
import zlib
from pathlib import Path
from typing import Iterator

from fixbook.doctor.probes.files import MB, Facts, children, exists, find, read, words

_UNFINISHED = words("MERGE_HEAD rebase-merge rebase-apply")
_PUBLIC_HOSTS = r"github\.com|gitlab\.com|gitee\.com|codeberg\.org|huggingface\.co"


def git_folder(folder: Path) -> Path:
    return folder / (find(r"^gitdir: (.+)", read(folder / ".git")) or ".git")


def day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


def public_address(address: str | None) -> str | None:
    """Without credentials. A private server's name, or a path, is nobody's business."""
    found = re.search(rf"(?:^|[/@])({_PUBLIC_HOSTS})[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", address or "")
    return f"https://{found[1]}/{found[2]}" if found else None


def checkout(folder: Path) -> Facts:
    git = git_folder(folder)
    head = read(git / "HEAD")
    if not head:
        return {}
    ref = find(r"^ref: (.+)", head)
    if ref:
        head = read(git / ref) or find(rf"^(\w+) {re.escape(ref)}\s*$", read(git / "packed-refs")) or ""
    commit = find(r"^([0-9a-f]{40})", head)
    return {
        "commit": commit and commit[:12],
        "branch": ref and ref.split("/", 2)[-1],
        "date": commit and _commit_day(git, commit),
        "origin": public_address(find(r'^\[remote "origin"\][^[]*?^\s*url *= *(.+)', read(git / "config"))),
        "unfinished": next((name[:6].lower().strip("_") for name in _UNFINISHED if exists(git / name)), None),
    }


def _commit_day(git: Path, commit: str) -> str | None:
    with contextlib.suppress(OSError, ValueError, struct.error, zlib.error):
        text = zlib.decompressobj().decompress(_stored_object(git / "objects", commit), 65536)
        found = re.search(rb"\ncommitter [^\n]*> (\d{1,10}) ", text)
        if found:
            return day(int(found[1]))
    return None


def _stored_object(objects: Path, name: str) -> bytes:
    """Its start, still compressed. One that is packed as a difference will not unpack."""
    loose = objects / name[:2] / name[2:]
    if loose.is_file():
        with loose.open("rb") as file:
            return file.read(65536)
    for path in children(objects / "pack", "*.idx"):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as index:
            (count,) = struct.unpack_from(">I", index, 1028)
            place = index.find(bytes.fromhex(name), 1032, 1032 + 20 * count)
            if place < 0:
                continue
            (offset,) = struct.unpack_from(">I", index, 1032 + 24 * count + (place - 1032) // 5)
        with path.with_suffix(".pack").open("rb") as file:
            file.seek(offset)
            return re.sub(rb"(?s)\A[\x80-\xff]*.", b"", file.read(65536))
    return b""


def _index_entries(data: bytes) -> Iterator[tuple[str, int, int, bytes, int]]:
    """Each ordinary file's path, time, size, hash and merge stage, from an index of version 2 or 3."""
    signature, version, count = struct.unpack_from(">4sII", data)
    start = 12
    for _ in range(count if signature == b"DIRC" and version in (2, 3) else 0):
        changed, mode, size, digest, flags = struct.unpack_from(">8xI12xI8xI20sH", data, start)
        name = start + (64 if flags & 0x4000 else 62)
        end = data.index(b"\0", name)
        if mode >> 12 == 8 and not flags & 0xC000:  # Those flags tell git not to look.
            yield data[name:end].decode("utf-8", "replace"), changed, size, digest, flags >> 12 & 3
        start += (end - start + 8) // 8 * 8


def _is_edited(path: Path, changed: int, size: int, digest: bytes, *, indexed: float) -> bool:
    if not exists(path):
        return path.suffix == ".py"  # People clear out placeholders, and that does no harm.
    status = path.stat()
    if (int(status.st_mtime), status.st_size) == (changed, size) and changed < int(indexed):
        return False
    if not path.is_file() or status.st_size > MB:  # Large files may be kept by LFS, under another hash.
        return False
    content = path.read_bytes()
    forms = (content, content.replace(b"\r\n", b"\n"))
    return all(hashlib.sha1(b"blob %d\0%b" % (len(form), form)).digest() != digest for form in forms)


def local_changes(folder: Path) -> Facts:
    """The tracked files that were `edited` and not staged, and those that a merge left `conflicted`."""
    index, edited, conflicted = git_folder(folder) / "index", [], set()
    with contextlib.suppress(OSError, ValueError, struct.error):
        data, indexed = index.read_bytes(), index.stat().st_mtime
        for name, changed, size, digest, stage in _index_entries(data):
            with contextlib.suppress(OSError):
                if stage:
                    conflicted.add(name)
                elif _is_edited(folder / name, changed, size, digest, indexed=indexed):
                    edited.append(name)
    return {"edited": edited, "conflicted": sorted(conflicted)}
