"""Installed packages: `pip freeze`, `pip list`, `conda list`, and what pip says while it installs."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from fixbook_kb.environment.readers.reader import Page, Reader, Statement, after
from fixbook_kb.environment.versions import VERSION, package_name

Run = list[re.Match[str]]

_NAME = r"[A-Za-z_][\w.-]{0,60}+"
_PINNED = rf"(?a)(?<![^\s\"',\[])({_NAME})==({VERSION})(?![^\s\"',\]])"
_LISTED = rf"(?a)(?<!\S)({_NAME})[ \t]{{1,80}}+(?=\d+\.\d|\d{{2,8}}\s)({VERSION}[a-z]?)(?!\S)"
_BETWEEN_PINNED = r"(?:[\s\",]|\[pip3?\]|(?:-e |[\w.-]{1,60} @ )\S{1,400}|# Editable[^\n]{0,100})*+"
_WANTED = r"(?i)install|requirements|requires|depends|dependencies|constraints|--[\w-]*index-url|[<>~]=\s?\d"
_HEADER = r"(?:Package|Name)\s+Version\b[\w\s#-]{0,200}$|(?:pip3?|conda) list\b[^\n]{0,60}\s+$|\[conda\] $"
_CERTAIN = 6  # People do not type this many in alphabetical order.
_WORTH_ONE_LINE = ("torch", "torchvision", "torchaudio", "xformers", "numpy")


def _runs(text: str, entry: str, adjacent: Callable[[str], object]) -> Iterator[Run]:
    run: Run = []
    for found in re.finditer(entry, text):
        if run and not (
            found.start() - run[-1].end() < 2000 and adjacent(text[run[-1].end() : found.start()])
        ):
            yield run
            run = []
        run.append(found)
    if run:
        yield run


def _in_order(run: Run) -> bool:
    """pip sorts its lists, and people do not sort their requirements."""
    names = [package_name(found[1]) if found[1] != "pytorch" else found[1] for found in run]
    return sum(first < second for first, second in pairwise(names)) >= 0.8 * (len(names) - 1)


def _read_freeze(page: Page) -> None:
    text = page.text
    if "==" not in text or not re.search(r"==\d", text):
        return
    for run in _runs(text, _PINNED, lambda gap: re.fullmatch(_BETWEEN_PINNED, gap)):
        before = text[max(0, run[0].start() - 120) : run[0].start()]
        announced = re.search(
            r"(?:freeze[^\n]{0,60}\n|freeze output:|\[pip3?\]|ackages\": \[)[\s\"]*$", before
        )
        if announced or (len(run) > 1 and _in_order(run) and not _is_wish_list(run, before)):
            _note(run, page, certain=bool(announced))


def _is_wish_list(run: Run, before: str) -> bool:
    text, end = run[0].string, run[-1].end()
    if len(run) < _CERTAIN and "\n" not in text[run[0].start() : end]:
        return True
    if len(run) >= 2 * _CERTAIN:
        return bool(re.search(r"(?i)requirements[^\n]{0,40}\W{0,9}$", before))
    lead = "\n".join(before.rstrip().split("\n")[-2:])
    follows = re.match(rf"\s*(?:{_NAME}(?:\[|[<>~]=|[<>]\d)|--[\w-]*index-url)", text[end : end + 100])
    return bool(follows or re.search(_WANTED, lead.replace("installed", "")))


def _read_list(page: Page) -> None:
    text = page.text
    for found in _runs(text, _LISTED, lambda gap: len(gap.split()) <= 3 and gap.count("\n") <= 2):
        if len(found) == 1 and package_name(found[0][1]) not in _WORTH_ONE_LINE:
            continue
        # Words next to a list can look like a row: `loss 0.1`. A flattened list has no lines to go by.
        rows = [row for row in found if _starts_a_line(row)]
        run = rows if len(rows) > 1 else found
        announced = re.search(_HEADER, text[max(0, run[0].start() - 260) : run[0].start()])
        if announced or (_in_order(run) and (len(run) >= _CERTAIN or _is_filtered_list(run))):
            _note(run, page, certain=bool(announced) or "   " in run[0][0])
            _note_conda_build(run, page)


def _is_filtered_list(run: Run) -> bool:
    """A few rows, as `pip list | grep torch` leaves them."""
    familiar = [package_name(row[1]) in _WORTH_ONE_LINE for row in run]
    in_columns = any("  " in row[0] for row in run) and all("." in row[2] for row in run)
    return all(map(_fills_a_line, run)) and (familiar[0] or (in_columns and (any(familiar) or len(run) > 2)))


def _starts_a_line(found: re.Match[str]) -> bool:
    lead = found.string[max(0, found.start() - 12) : found.start()].rpartition("\n")[2]
    return lead.strip() in ("", "[conda]")


def _fills_a_line(found: re.Match[str]) -> bool:
    rest = found.string[found.end() : found.end() + 200].partition("\n")[0]
    return _starts_a_line(found) and (not rest.strip() or ("  " in found[0] and len(rest.split()) <= 2))


def _note_conda_build(run: Run, page: Page) -> None:
    for found in run:
        if found[1] == "pytorch":
            build = re.match(
                r"\s+\S*?(cpu|cuda|rocm)(\d\d\.\d)?", found.string[found.end() : found.end() + 80]
            )
            if build:
                page.printed.state("torch_build", build[1], at=found.start())
                page.printed.state("torch_cuda", build[2] if build[1] == "cuda" else None, at=found.start())


def _note(run: Run, page: Page, *, certain: bool) -> None:
    notes = page.printed if certain or len(run) >= _CERTAIN else page.notes_for(run[0][0])
    for found in run:
        name = package_name(found[1])
        fact = "python" if name == "python" else f"packages.{name}"
        # Lists often drop the build that torch's own line gave.
        if not str(notes.get(fact)).startswith(f"{found[2]}+"):
            notes.state(fact, found[2], at=found.start())


def _read_installs(page: Page) -> None:
    for cue, present in (("Successfully installed", True), ("Successfully uninstalled", False)):
        for line in after(page.text, cue, r"(?:\x20[\w.+-]{3,100})+"):
            # An indented line tells of the throwaway environment in which pip builds a package.
            if present and page.text.endswith(f"   {cue}", 0, line.start()):
                continue
            for name, version in re.findall(rf"(?a) ({_NAME[:-1]})-({VERSION})(?= |$)", line[0][:790]):
                page.printed.state(
                    f"packages.{package_name(name)}", version if present else None, at=line.start()
                )


READER = Reader(
    markers=(
        "torch==",
        "numpy==",
        "requests==",
        "\ntorch  ",
        "\nnumpy  ",
        "\naccelerate  ",
        "\npytorch  ",
        "# packages in",
        "Successfully installed",
    ),
    tables=(_read_freeze, _read_list, _read_installs),
    statements=(
        Statement(
            "Requirement already satisfied: ",
            r"(?P<package>[A-Za-z][\w.-]{0,50}+)\S* in [^\n]{1,500}?\(<version>\)",
        ),
        Statement("+ ", r"<package>==<version>(?=\n|$)"),  # uv
        Statement("but you have ", r"<package> <version> which is incompatible"),
        Statement("but found ", r"<package>==<version>"),
        Statement("Name: ", r"<package> Version: <version> Summary:"),
    ),
)
