"""The workflow that ComfyUI saves inside a PNG or WebP picture. No pixel is decoded."""

import zlib
from collections.abc import Iterator

from fixbook_kb.limits import MAX_WORKFLOW_BYTES

_KEYS = (b"workflow", b"prompt")  # The editor's form names the packs, so it comes first.
_MOST_CHUNKS = 100_000


def saved_graphs(data: bytes) -> Iterator[bytes]:
    """Each starts with JSON, and is at most one byte over the limit."""
    if data.startswith(b"\x89PNG"):
        chunks = dict(_text_chunks(data))
        yield from (text for key in _KEYS if key in chunks and (text := _text(*chunks[key])))
    elif data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        for key in (*_KEYS, *(key.title() for key in _KEYS)):
            if (start := data.rfind(key + b":{")) > 0:
                yield data[start + len(key) + 1 :][: MAX_WORKFLOW_BYTES + 1].partition(b"\0")[0]


def _text_chunks(data: bytes) -> Iterator[tuple[bytes, tuple[bytes, bytes]]]:
    start = 8
    for _ in range(_MOST_CHUNKS):
        length, kind = int.from_bytes(data[start : start + 4]), data[start + 4 : start + 8]
        if not kind:
            return
        if kind in (b"tEXt", b"iTXt", b"zTXt", b"comf"):
            key, _, rest = data[start + 8 : start + 8 + length].partition(b"\0")
            yield key, (kind, rest)
        start += length + 12


def _text(kind: bytes, rest: bytes) -> bytes:
    is_packed = kind == b"zTXt" or (kind == b"iTXt" and rest.startswith(b"\1"))
    # Before the text stand the method, and in iTXt also a flag, a language and a translated key.
    text = rest[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else rest[1:] if is_packed else rest
    try:
        return zlib.decompressobj().decompress(text, MAX_WORKFLOW_BYTES + 1) if is_packed else text
    except zlib.error:
        return b""
