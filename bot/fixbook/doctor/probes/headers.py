"""Whether a model file is whole, by its header and its size. Nothing is unpickled, and no weight is read."""

from __future__ import annotations

import json
import re
import struct
from typing import BinaryIO, NamedTuple

from fixbook.doctor.probes.architectures import GGUF_ARCHITECTURES, architecture

MAX_HEADER = 100_000_000  # The safetensors library's own limit.
MAX_GGUF_ITEMS = 2_000_000
_GGUF_SIZES = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
_GGUF_STRING, _GGUF_ARRAY = 8, 9
_GGUF_BITS = {0: 32, 1: 16, 30: 16}  # Any other type takes a bit or more for a weight.


class Header(NamedTuple):
    problem: str | None = None
    kind: str | None = None
    family: str | None = None
    expected: int | None = None  # The least size that the header calls for.


def _safetensors(file: BinaryIO, size: int) -> Header:
    start = file.read(9)
    length = int.from_bytes(start[:8], "little")
    if size < 9:
        return Header("cut-off")
    if not 2 <= length <= MAX_HEADER or start[8:] not in b"{ ":
        return Header("other-format" if start.startswith((b"PK\3\4", b"GGUF", b"\x80\2")) else "damaged")
    if 8 + length > size:
        return Header("cut-off")
    file.seek(8)
    header = file.read(length)
    # Writers list tensors in the order of their data, so the last one nearly always ends the file.
    place = header.rfind(b'"data_offsets"')
    last = re.match(rb'"data_offsets": ?\[\d+, ?(\d{1,19})\]', header[place : place + 80])
    if last and 8 + length + int(last[1]) == size and header.rstrip().endswith(b"}"):
        return Header(None, *architecture(header))
    try:
        tensors = (each for name, each in json.loads(header).items() if name != "__metadata__")
        expected = 8 + length + max((int(each["data_offsets"][1]) for each in tensors), default=0)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
        return Header("damaged")
    problem = None if expected == size else "cut-off" if size < expected < 2**50 else "damaged"
    return Header(problem, *architecture(header), expected if problem == "cut-off" else None)


class _Gguf:
    """Raises EOFError where the file ends too soon, and ValueError where it makes no sense."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self.file, self.size, self.items = file, size, 0

    def number(self, width: int) -> int:
        data = self.file.read(width)
        if len(data) < width:
            raise EOFError
        return int.from_bytes(data, "little")

    def count(self) -> int:
        count = self.number(8)
        self.items += count
        if self.items > MAX_GGUF_ITEMS:
            raise ValueError
        return count

    def take(self, length: int) -> bytes:
        """Only the start of something long."""
        if length > MAX_HEADER:
            raise ValueError
        data = self.file.read(min(length, 64))
        if length > 64:
            self.file.seek(length - 64, 1)
        return data

    def value(self, kind: int) -> bytes:
        if kind != _GGUF_ARRAY:
            return self.take(self.number(8) if kind == _GGUF_STRING else _GGUF_SIZES[kind])
        kind = self.number(4)
        if kind in _GGUF_SIZES:
            return self.take(self.number(8) * _GGUF_SIZES[kind])
        for _ in range(self.count()):
            self.value(kind)
        return b""

    def header(self) -> Header:
        tensors, pairs, end = self.count(), self.count(), 0
        values = {self.value(_GGUF_STRING): self.value(self.number(4)) for _ in range(pairs)}
        for _ in range(tensors):
            self.value(_GGUF_STRING)
            weights, dimensions = 1, self.number(4)
            if dimensions > 8:
                raise ValueError
            for _ in range(dimensions):
                weights *= self.number(8)
            bits = _GGUF_BITS.get(self.number(4), 1)
            end = max(end, self.number(8) + weights * bits // 8)
        expected = self.file.tell() + end
        if expected >= 2**50:
            raise ValueError
        name = values.get(b"general.architecture", b"").decode("ascii", "replace")
        kind, family = GGUF_ARCHITECTURES.get(name, (None, None))
        return (
            Header("cut-off", kind, family, expected) if expected > self.size else Header(None, kind, family)
        )


def _gguf(file: BinaryIO, size: int) -> Header:
    try:
        magic, version = struct.unpack("<4sI", file.read(8))
        if magic != b"GGUF":
            return Header("damaged")
        return _Gguf(file, size).header() if version in (2, 3) else Header()
    except (EOFError, struct.error):
        return Header("cut-off")
    except (ValueError, KeyError, RecursionError):
        return Header("damaged")


def read_header(file: BinaryIO, suffix: str) -> Header:
    size = file.seek(0, 2)
    file.seek(0)
    start = file.read(512)
    if not size:
        return Header("empty")
    if start.startswith(b"version https://git-lfs"):
        return Header("pointer")
    # A server's refusal is saved under the model's name too: a page, JSON, or a few words.
    is_text = not re.search(rb"[\0-\x08]", start)
    page = re.match(rb'(?i)(?:\xef\xbb\xbf)?\s*(?:<[!?h]|\{\s*"(?:error|message|detail)")', start)
    if is_text and (page or (suffix in (".safetensors", ".sft", ".gguf", ".ckpt") and 8 < size < 512)):
        return Header("web-page")
    file.seek(0)
    if suffix in (".safetensors", ".sft"):
        return _safetensors(file, size)
    if suffix == ".gguf":
        return _gguf(file, size)
    if start.startswith(b"PK\3\4"):  # torch saves a zip, whose directory is at the very end.
        file.seek(max(0, size - 65557))
        return Header(None if b"PK\5\6" in file.read(65557) else "cut-off")
    return Header()
