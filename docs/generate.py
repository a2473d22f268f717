"""Write the pages that are made from the code. A test fails when they are stale."""

import argparse
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic.fields import FieldInfo

from fixbook.cli.commands import COMMANDS, command_parser, main_parser
from fixbook.settings.load import setting_fields, variable_name
from fixbook_kb.cases.library import BUNDLED, case_files, load_library
from fixbook_kb.cases.model import Case

DOCS = Path(__file__).resolve().parent
AREAS = {
    "install": "Installing",
    "launch": "Updating and starting",
    "python": "Python and its packages",
    "nvidia": "NVIDIA, CUDA and other hardware",
    "amd": "AMD, ROCm and ZLUDA",
    "training": "Training",
    "usage": "Settings, data and model files",
    "comfyui": "ComfyUI",
    "webui": "A1111, Forge and their relatives",
}
_NOTE = "<!-- Made by docs/generate.py. Do not edit. -->"


def table(heading: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    for row in [heading, ["---"] * len(heading), *rows]:
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
    yield ""


def cases_page() -> Iterator[str]:
    areas = {
        folder.name: load_library([case_files(folder)]) for folder in BUNDLED.iterdir() if folder.is_dir()
    }
    rules = areas.pop("rules")
    yield from [_NOTE, "# The bundled cases", ""]
    yield (
        f"These {sum(map(len, areas.values()))} cases are model-written from the threads that they link to, "
        "and were not tried on the hardware. A fix is confirmed where somebody in a thread says that it "
        "worked. `fixbook cases show ID` prints a case, and "
        "[Writing a case](writing-cases.md) explains the files.\n"
    )
    for area in sorted(areas, key=list(AREAS).index):
        yield from [f"## {AREAS[area]}", ""]
        rows = (
            [
                *_named(case, area),
                "yes" if any(fix.outcome == "confirmed" for fix in case.fixes) else "no",
            ]
            for case in sorted(areas[area], key=lambda case: case.id)
        )
        yield from table(["Case", "Fault", "Confirmed fix"], rows)
    yield from [
        "## Rules",
        "",
        "These read the [shape of a fault](diagnosis.md), and never give a verdict.",
        "",
    ]
    yield from table(["Rule", "Fault"], (_named(rule, "rules") for rule in rules))


def _named(case: Case, area: str) -> list[str]:
    link = f"[{case.id}](../kb/fixbook_kb/cases/bundled/{area}/{case.id}.toml)"
    return [link, re.sub(r"([\\_*<])", r"\\\1", case.title)]


def argument_rows(parser: argparse.ArgumentParser) -> Iterator[list[str]]:
    # Not `format_help`, whose layout changes with Python's version.
    for action in parser._actions:
        if action.dest in ("help", "command") or action.help == argparse.SUPPRESS:
            continue
        if isinstance(action, argparse._SubParsersAction):
            continue
        value = (
            "|".join(map(str, action.choices)) if action.choices else action.metavar or action.dest.upper()
        )
        words = [*action.option_strings[-1:], *(value if isinstance(value, tuple) else [value])]
        if action.nargs == 0:
            words.pop()
        elif action.nargs in ("*", "+", argparse.REMAINDER):
            words.append("...")
        yield [f"`{' '.join(words)}`", (action.help or "") % vars(action)]


def command_section(parser: argparse.ArgumentParser, summary: str, *, level: str = "###") -> Iterator[str]:
    yield from [f"{level} {parser.prog}", "", f"{summary[0].upper()}{summary[1:].rstrip('.')}.", ""]
    if rows := list(argument_rows(parser)):
        yield from table(["Argument", "Meaning"], rows)
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for entry in action._choices_actions:
                yield from command_section(action.choices[entry.dest], entry.help or "", level="####")


def default_of(field: FieldInfo) -> str:
    if field.default_factory or field.default in (None, []):
        return ""
    values = field.default if isinstance(field.default, list) else [field.default]
    return ", ".join(f"`{value if isinstance(value, str) else json.dumps(value)}`" for value in values)


def reference_page() -> Iterator[str]:
    yield from [_NOTE, "# Commands and settings", "", "## Commands", ""]
    yield (
        "Results go to stdout, and progress and logs to stderr. The exit status is 0 when the command did "
        "its job, whatever the verdict, 2 for bad input or usage, and 1 for any other failure. `run` passes "
        "on its command's status. Every command takes these:\n"
    )
    yield from table(["Argument", "Meaning"], argument_rows(main_parser()))
    for name, (_, summary) in COMMANDS.items():
        yield from command_section(command_parser(name), summary)
    yield from ["## Settings", ""]
    yield (
        "A flag beats a variable, and a variable beats `fixbook.toml`. That file is the one named by "
        "`--config` or `FIXBOOK_CONFIG`, or else the one in the current folder, or else the one in `home`. "
        "One in the current folder may be a stranger's, so unless it is named or is `home`'s, it is refused "
        "if it sets `llm`, `pack_url` or `search_trackers`, or `github.api_url` while searching is on. "
        "Folders are relative to the file. An unknown key is an error, and so is a misspelt variable. "
        "In a variable, commas separate the items of a list.\n"
    )
    rows = (
        [f"`{'.'.join(path)}`", f"`{variable_name(path)}`", default_of(field), field.description or ""]
        for path, field in setting_fields()
    )
    yield from table(["Key", "Variable", "Default", "Meaning"], rows)


def pages() -> dict[Path, str]:
    return {DOCS / "cases.md": "\n".join(cases_page()), DOCS / "reference.md": "\n".join(reference_page())}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
