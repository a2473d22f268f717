"""What is taken out of a report."""

from __future__ import annotations

from typing import Any

from fixbook_kb.logs.redact import redact_here


def tidy(value: Any) -> Any:
    """Redact and shorten every string, and drop what is unknown."""
    if isinstance(value, dict):
        items = ((key, tidy(item)) for key, item in value.items())
        return {key: item for key, item in items if item not in (None, [], {})}
    if isinstance(value, list):
        return [tidy(item) for item in value]
    if isinstance(value, str):
        value = value.encode("utf-8", "replace").decode()  # A file's name need not be valid text.
        # Chat programs eat backslashes, so the JSON must need none.
        return " ".join(redact_here(value).split())[:300].replace("\\", "/").replace('"', "'")
    return value
