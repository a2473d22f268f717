"""Bytes to text, however the file was saved."""

import codecs
import re

from fixbook_kb.problems import BadInput

_SAMPLE = 65536
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DOCUMENTS = {
    b"%PDF-": "a PDF document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"\x7fELF": "a program",
    b"SQLite format 3\0": "a database",
}
# Bells, backspaces and escapes are terminal output, so they do not count as binary.
_UNPRINTABLE = r"[\x00-\x06\x0e-\x19\x1c-\x1f\ufffd]"
_WIDE_GIBBERISH = r"[\x00-\x06\x0e-\x19\x1c-\x1f\ufffd\ue000-\uf8ff\u3400-\u4dbf\u1400-\u1cff\ua000-\uabff]"


def decode(data: bytes) -> str:
    """The text in `data`, with `\\n` for CRLF and no byte order mark. Binary data raises BadInput."""
    for magic, kind in _DOCUMENTS.items():
        if data.startswith(magic):
            raise BadInput(f"This is {kind}, not text.")
    encoding = _wide_encoding(data)
    if encoding is None:
        text = _decode_narrow(data)
    elif encoding == "utf-16-le":
        text = _decode_appended(data)
    else:
        text = data.decode(encoding, "replace")
    if _is_binary(text, _WIDE_GIBBERISH if encoding else _UNPRINTABLE):
        raise BadInput("This is binary data, not text.")
    return text.replace("\0", "").replace("\ufeff", "").replace("\r\n", "\n")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" not in data:
        return None
    head = data[:400]
    for encoding, high, plane in (("utf-32-le", 3, 2), ("utf-32-be", 0, 1)):
        if len(head) >= 8 and not any(head[high::4]) and max(head[plane::4]) <= 2:
            return encoding
    if b"\0\n\0" not in data and not re.search(rb"\0[ -~]\0[ -~]\0", data):
        return None
    return "utf-16-be" if head[::2].count(0) > head[1::2].count(0) and b"\0" in head[:40] else "utf-16-le"


def _decode_appended(data: bytes) -> str:
    """UTF-16 that may alternate with narrow text, as when PowerShell and cmd append to one file."""
    pieces = []
    done = 0
    for run in re.finditer(rb"(?<![^\0])[^\0]{8,}", data):
        start, end = run.span()
        if start == 0 and data.startswith(codecs.BOM_UTF16_LE):
            continue
        if end < len(data):
            end = data.rfind(b"\n", start, end - 1) + 1
        follows_a_line = start == 0 or data[start - 2 : start] == b"\n\0"
        if follows_a_line and _looks_narrow(data[start:end]):
            pieces += [data[done:start].decode("utf-16-le", "replace"), _decode_narrow(data[start:end])]
            done = end
    pieces.append(data[done:].decode("utf-16-le", "replace"))
    return "".join(pieces)


def _looks_narrow(run: bytes) -> bool:
    return b"\r\n" in run or re.search(rb"[A-Za-z]{3}[:=]? [ -~]{3}|[ -~]{7}\n", run) is not None


def _decode_narrow(data: bytes) -> str:
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    try:
        return data.decode()
    except UnicodeDecodeError:
        from fixbook_kb.logs.intake.codepages import decode_legacy

        return decode_legacy(data)


def _is_binary(text: str, gibberish: str) -> bool:
    # A crash leaves a run of NULs in a log, so a run counts once.
    sample = re.sub("\0+", "\0", text[:_SAMPLE]) if "\0" in text else text[:_SAMPLE]
    odd = len(re.findall(gibberish, sample))
    return odd > 0.3 * len(sample) or odd > max(3, 0.04 * len(sample))
