"""Bytes to text, however the file was saved."""

from fixbook_kb.problems import BadInput

OFFICE_DOCUMENT = "an Office document"
_DOCUMENTS = {
    b"%PDF-": "a PDF document",
    b"\xd0\xcf\x11\xe0": OFFICE_DOCUMENT,
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"\x7fELF": "a program",
    b"SQLite format 3\0": "a database",
}
# What Windows writes. Left to choose among all, chardet takes colour codes and `~{` for shift sequences,
# and short Western text for a DOS code page.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1252", "cp1250", "cp1254", "cp1251", "cp866",
    "gb18030", "big5hkscs", "cp932", "cp949",
)  # fmt: skip


def decode(data: bytes) -> str:
    """The text in `data`, with `\\n` for CRLF and no byte order mark. Binary data raises BadInput."""
    import chardet

    for magic, kind in _DOCUMENTS.items():
        if data.startswith(magic):
            raise BadInput(f"This is {kind}, not text.")
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        # chardet names none for a log full of backspaces, or with the zeros that a crash leaves.
        return plain_text(data.decode(encoding or "utf-8", "replace" if encoding else "strict"))
    except UnicodeDecodeError:
        raise BadInput("This is binary data, not text.") from None


def plain_text(text: str) -> str:
    return text.replace("\0", "").replace("\ufeff", "").replace("\r\n", "\n")
