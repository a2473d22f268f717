"""The settings in JSON, TOML or YAML. The doctor bundles this, and Python 3.8 parses only the first."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any, Dict, Iterator

Table = Dict[str, str]

_PAIR = r"""["']?([A-Za-z_][\w-]{0,80})["']?\s*(?:=|:(?=\s))\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^#]*)"""


def _json_tables(value: Any) -> Iterator[Table]:
    if isinstance(value, dict):
        if value.get("enabled") is False or value.get("disabled") is True:
            return
        plain = (item for item in value.items() if isinstance(item[1], (str, int, float)))
        yield {key.lstrip("-"): str(each).strip() for key, each in plain}
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _json_tables(each)


def _unquoted(value: str) -> str:
    if value.startswith('"'):
        # Single backslashes are a mistake in such a string, but what was meant is plain.
        with contextlib.suppress(ValueError):
            if "\\\\" in value or "\\u" in value:
                return str(json.loads(value))
    return value[1:-1] if value[:1] in ("'", '"') else value.strip()


def parse_config(text: str) -> list[Table]:
    """Each table's plain values. Of TOML and YAML, only `key = value` and `key: value` on one line count."""
    if re.match(r"\s*(?:\{|\[\s*[{\]])", text):
        try:
            return list(_json_tables(json.loads(text)))
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        except ValueError as error:
            raise ValueError(f"it is not valid JSON ({error})") from None
    tables: list[Table] = [{}]
    for line in map(str.strip, text.splitlines()):
        if line.startswith(("[", "- ")):
            tables.append({})
        pair = re.match(_PAIR, line.lstrip("- ")[:2000])
        if pair:
            tables[-1][pair[1]] = _unquoted(pair[2])
    if not any(tables):
        raise ValueError("it holds no settings in JSON, TOML or YAML")
    return tables
