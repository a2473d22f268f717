"""A case file as a plain form. A field that is left alone stays as it was written, and so do comments."""

import re
import zlib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, get_args

import tomli_w
import tomlkit

from fixbook_kb.cases.kinds import StepKind
from fixbook_kb.cases.model import Outcome
from fixbook_kb.cases.patterns import compile_pattern
from fixbook_kb.cases.unfinished import UNFINISHED
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.signature import propose_signature
from fixbook_kb.tomlfile import parse_toml


@dataclass(frozen=True)
class CaseField:
    key: str
    label: str
    shape: Literal["line", "text", "log", "list", "date", "choice", "switch"]
    hint: str = ""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class FilledField:
    field: CaseField
    name: str  # As lint calls it, such as `fixes[0].text`.
    value: str


@dataclass(frozen=True)
class FormEntry:
    """A fix or a signature."""

    name: str
    fields: list[FilledField]
    more: list[str]  # What only the TOML can change, each as `key = value`.
    comments: list[str]


@dataclass(frozen=True)
class CaseForm:
    fields: dict[str, FilledField]
    fixes: list[FormEntry]
    signatures: list[FormEntry]
    comments: list[str]


_CONDITIONS = "One a line, such as os == windows or app == comfyui."
_FIELDS = (
    CaseField("title", "Title", "line", "The fault, in plain words."),
    CaseField("cause", "Cause", "text", "What happened, in a sentence or two."),
    CaseField("symptoms", "Symptoms", "list", "How people describe it without a log. One a line."),
    CaseField("sources", "Sources", "list", "Where it was reported. One a line."),
    CaseField("conditions", "Only on these machines", "list", _CONDITIONS),
    CaseField("messages", "Error lines", "list", "As they are printed. A signature must find each."),
    CaseField("example", "Example", "log", "A short report that must get this case."),
    CaseField("near_miss", "Near miss", "log", "One that looks alike, and must not."),
    CaseField("id", "Id", "line", "Lower case and hyphens. It is the case's address."),
    CaseField("checked", "Last checked", "date"),
)
_TABLES = {
    "fixes": (
        CaseField("text", "What to do", "text"),
        CaseField("commands", "Commands", "list", "One a line."),
        CaseField("outcome", "Outcome", "choice", choices=get_args(Outcome)),
        CaseField("kind", "Kind", "choice", choices=("", *get_args(StepKind))),
        CaseField("sources", "Shown in", "list", "A confirmed or failed fix needs its source."),
        CaseField("warning", "Warning", "text"),
        CaseField("conditions", "Only for", "list", _CONDITIONS),
    ),
    "signatures": (
        CaseField("pattern", "Pattern", "line", "A regular expression. .* stands for anything."),
        CaseField("weak", "Finding it", "switch"),
    ),
}
_COMMENT = re.compile(r"^# ?(.*)", re.MULTILINE)
_REARRANGE = re.compile(r"(add|remove|raise):(fixes|signatures)(?:\[(\d{1,4})\])?")
_PLACE = re.compile(r"(?:(fixes|signatures)\[(\d+)\]\.?)?(\w*)(?:\[\d+\])?: (.*)", re.DOTALL)


def form_of(text: str) -> CaseForm:
    """Raises `BadInput` for a text that only the TOML tab can show."""
    values, document = _parsed(text)
    entries = {
        table: [
            FormEntry(
                f"{table}[{number}]",
                _filled(fields, each, f"{table}[{number}]."),
                [f"{key} = {each[key]}" for key in each if key not in ("id", *(one.key for one in fields))],
                _COMMENT.findall(document[table][number].as_string()),
            )
            for number, each in enumerate(values.get(table, []))
        ]
        for table, fields in _TABLES.items()
    }
    comments = _COMMENT.findall(re.split(r"(?m)^\w", text, maxsplit=1)[0])
    fields = {each.name: each for each in _filled(_FIELDS, values, "")}
    return CaseForm(fields, entries["fixes"], entries["signatures"], comments)


def filled_in(text: str, typed: Mapping[str, str], action: str = "") -> str:
    """The text with what was typed in its form. `action` may add, remove or raise an entry."""
    form, document = form_of(text), tomlkit.parse(text)
    _fill(document, list(form.fields.values()), typed)
    for table, entries in (("fixes", form.fixes), ("signatures", form.signatures)):
        for entry, values in zip(entries, document.get(table, []), strict=True):
            _fill(values, entry.fields, typed)
    if asked := _REARRANGE.fullmatch(action):
        _rearrange(document, asked[1], asked[2], int(asked[3] or 0))
    return tomlkit.dumps(document)


def in_words(problem: str) -> tuple[str, str]:
    """One of lint's problems as the name of its field, if the form has it, and in the form's words."""
    if not (found := _PLACE.fullmatch(problem)):
        return "", problem
    table, number, key, rest = found.groups()
    label = next((each.label for each in (_TABLES[table] if table else _FIELDS) if each.key == key), "")
    if not table:
        return (key, f"{label}: {rest}") if label else ("", problem)
    entry = f"{'Fix' if table == 'fixes' else 'Signature'} {int(number) + 1}"
    name = f"{table}[{number}].{key}" if label else f"{table}[{number}]"
    return name, f"{', '.join(filter(None, [entry, label or key]))}: {rest}"


def _parsed(text: str) -> tuple[dict[str, Any], Any]:
    """The values as fixbook reads them, and the document with its comments."""
    values = parse_toml(text, name="The form cannot show this")
    for table in _TABLES:
        entries = values.get(table, [])
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise BadInput(f"The form cannot show this: write each of the {table} under [[{table}]]")
    try:
        return values, tomlkit.parse(text)
    except tomlkit.exceptions.TOMLKitError as failure:
        raise BadInput(f"The form cannot show this: {failure}") from None


def _filled(fields: tuple[CaseField, ...], values: Mapping[str, Any], prefix: str) -> list[FilledField]:
    return [FilledField(each, prefix + each.key, _shown(each, values.get(each.key, ""))) for each in fields]


def _shown(field: CaseField, value: object) -> str:
    if field.shape == "switch":
        return "yes" if value is True else "no"
    # A placeholder shows as an empty box.
    items = map(str, value if isinstance(value, list) else [value])
    text = "\n".join(item for item in items if not item.startswith(UNFINISHED)).strip()
    return text.replace("\n", " ") if field.shape == "line" else text


def _fill(values: MutableMapping[str, Any], fields: list[FilledField], typed: Mapping[str, str]) -> None:
    for each in fields:
        text = typed.get(each.name, each.value).replace("\r\n", "\n").strip()
        if text == each.value:
            continue
        if value := _value(each.field, text):
            values[each.field.key] = _item(value)
        else:
            values.pop(each.field.key, None)


def _value(field: CaseField, text: str) -> object:
    match field.shape:
        case "list":
            return [line.strip() for line in text.split("\n") if line.strip()]
        case "switch":
            return text == "yes"
        case "date":
            with suppress(ValueError):
                return date.fromisoformat(text)
    return text


def _item(value: object) -> Any:
    # tomlkit would write escapes of TOML 1.1, which Python cannot read.
    return tomlkit.parse(tomli_w.dumps({"value": value}, multiline_strings=True)).item("value")


def _rearrange(document: tomlkit.TOMLDocument, action: str, table: str, number: int) -> None:
    old = document.get(table, [])
    entries = list(old) if isinstance(old, tomlkit.items.AoT) else [_table(each.unwrap()) for each in old]
    if action == "add":
        new = _new_fix if table == "fixes" else _new_signature
        entries.append(_table(new(document.unwrap())))
    elif action == "remove":
        del entries[number : number + 1]
    elif 0 < number < len(entries):
        entries.insert(number - 1, entries.pop(number))
    # Written and read again one by one, so that each ends in one blank line wherever it now stands.
    written = "".join(f"[[{table}]]\n{each.as_string().strip()}\n\n" for each in entries)
    if not isinstance(old, tomlkit.items.AoT) or not entries:
        document.pop(table, None)
    if entries:
        document[table] = tomlkit.parse(written)[table]


def _table(values: Mapping[str, object]) -> tomlkit.items.Table:
    table = tomlkit.table()
    table.update({key: _item(value) for key, value in values.items()})
    return table


def _new_fix(case: Mapping[str, Any]) -> dict[str, object]:
    # Votes are kept under the id, so no removed fix may have had it. A second click gives the same.
    return {
        "id": f"fix-{zlib.crc32(ascii(case).encode()):08x}",
        "kind": "setting",
        "text": "",
        "outcome": "suggested",
    }


def _new_signature(case: Mapping[str, Any]) -> dict[str, object]:
    """One for the first error line that has none."""
    patterns = []
    for signature in case.get("signatures", []):
        with suppress(ValueError):
            patterns.append(compile_pattern(str(signature.get("pattern", ""))))
    messages = case.get("messages")
    for line in map(str, messages if isinstance(messages, list) else []):
        if line.strip() and not any(pattern.search(line.encode()) for pattern in patterns):
            proposed = propose_signature(line)
            return {"pattern": proposed.pattern, "weak": proposed.weak}
    return {"pattern": ""}
