"""Telling a trainer's config from a log, and what is kept of it."""

import json
import re
from collections.abc import Sequence

from fixbook_kb.environment.config_text import Table, parse_config
from fixbook_kb.environment.tables import table
from fixbook_kb.logs.documents import TrainerConfig

_KEYS_NEEDED = 2
# A setting, a heading, a comment, or part of a list. `ValueError: ...` and a sentence are none.
_CONFIG_LINE = re.compile(
    r"""(?:- +)?(?!error|warning|fatal|usage)[a-z_][\w.-]*(?: *=|:(?: |$))|\[\[?[\w."' -]+\]\]? *(?:#|$)"""
    r"""|["'#{}\]]|- |---|-?\d[\d., \]]*$|\[[-\d., \]]*$|\[ *["'{]|(?:true|false|null),?$"""
)
_BLOCK_TEXT = re.compile(r'''(?s)""".*?"""|\'\'\'.*?\'\'\'''')
_GARBLED_PATH = re.compile(
    r"""(?m)^[ \t-]{0,40}"?([A-Za-z_][\w-]{0,40})"?[ \t]{0,9}[=:][ \t]{0,9}"[A-Za-z]:\\(?!\\)"""
)


def config_in(text: str, *, is_file: bool) -> TrainerConfig | None:
    """None unless all of the text is a config. Only a file is blamed for being cut short."""
    text = text.replace("\xa0", " ")  # As copied from a web page.
    if not re.match(r"\s*(?:\[\s*)?\{", text) and not _has_its_form(text):
        return None
    broken_line = None
    try:
        tables = parse_config(text)
    except ValueError:
        if not (broken_line := _broken_line(text)) or not _has_its_form(text):
            return None
        lines = re.sub(r"(?m),[ \t]*$|^[ \t]*[{\[]+", "", text).replace('":', '": ')
        tables = parse_config(f"format = 0\n{lines}")
    keys = {key for each in tables for key in each}
    signs = {app: len(keys & set(names.split())) for app, names in table("configs")["signs"].items()}
    if sum(signs.values()) < _KEYS_NEEDED:
        return None
    # sd-scripts prints its dataset's settings in what could be YAML, which only ai-toolkit reads.
    if not signs["ai-toolkit"] and not re.search(r"""(?m)^[ \t]*[\w-]+ *=|" *:""", text):
        return None
    app = max((app for app in signs if app != "any"), key=signs.__getitem__)
    garbled = _GARBLED_PATH.search(text)
    examples = (key for each in tables for key, value in each.items() if _is_example(key, value))
    return TrainerConfig(
        app=app if signs[app] else None,
        settings=_settings(tables),
        backslashes=garbled[1] if garbled else None,
        placeholder=next(examples, None),
        broken_line=broken_line if is_file and not garbled else None,
    )


def _has_its_form(text: str) -> bool:
    block_indent = None
    for line in _BLOCK_TEXT.sub('""', text).split("\n"):
        content, indent = line.strip(), len(line) - len(line.lstrip())
        if not content or (block_indent is not None and indent > block_indent):
            continue
        if not _CONFIG_LINE.match(content[:200]):
            return False
        block_indent = indent if content.endswith(("|", ">", "|-", ">-")) else None
    return True


def _broken_line(text: str) -> int | None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return error.lineno if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        pass
    return None


def _is_example(key: str, value: str) -> bool:
    return value.startswith("/path/to/") and re.fullmatch(r"\w{1,40}", key, re.ASCII) is not None


def _settings(tables: Sequence[Table]) -> dict[str, str]:
    """One that differs between datasets is left out."""
    kept = table("configs")["kept"].split()
    values: dict[str, set[str]] = {}
    for each in tables:
        for key in each.keys() & kept:
            value = each[key].lower().replace(" ", "").strip("[]")
            values.setdefault(key, set()).add(value.removesuffix(".0"))
    agreed = {key: min(values[key]) for key in kept if len(values.get(key, ())) == 1}
    return {key: value for key, value in agreed.items() if re.fullmatch(r"[\w.,+-]{1,30}", value, re.ASCII)}
