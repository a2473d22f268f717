"""What readers are made of: statements that programs print, and code for their tables.

No pattern here may rely on the start or end of a line unless it must: chat programs flatten a paste.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from fixbook_kb.environment.cards import card_name, identify
from fixbook_kb.environment.distros import family_of
from fixbook_kb.environment.interpreter import runnable
from fixbook_kb.environment.model import Gpu, Os
from fixbook_kb.environment.notes import Notes
from fixbook_kb.environment.versions import VERSION, package_name

_REACH = 800
_MAX_PLACES = 500
_MEGABYTES = {"B": 2**-20, "K": 2**-10, "M": 1, "G": 2**10, "T": 2**20}
_SYSTEMS: dict[Os, tuple[str, ...]] = {
    "windows": ("windows", "microsoft windows", "win32", "nt"),
    "macos": ("macos", "mac os", "darwin"),
    "linux": ("linux", "ubuntu", "debian", "fedora", "arch", "centos", "red hat", "manjaro", "nixos", "pop"),
}
_NUMBER = r"\d{1,4}(?:\.\d{1,6}){1,3}"
# `<name>` in a statement stands for one of these, or else for the version of the package of that name.
_PARTS = {
    "python": r"[23]\.\d{1,2}(?:\.\d{1,2})?(?!\d)",
    "driver": _NUMBER,
    "driver_cuda": _NUMBER,
    "torch_cuda": r"\d{1,2}\.\d",
    "hip": _NUMBER,
    "os": r"[A-Za-z][\w .!-]{1,60}",
    "card": r"[A-Z][^\n\"'|,:\[]{2,90}",
    "gfx": r"gfx[0-9]{2,3}[0-9a-f]\b",
    "capability": r"\d{1,2}(?:\.|,\s*)\d(?!\d)",
    "vram": r"\d{1,14}(?:\.\d{1,9})?\s?(?:[KMG]i?B)?",
    "ram": r"\d{1,14}(?:\.\d{1,9})?\s?(?:[KMG]i?B)?",
    "interpreter": r"[^\n\"]{1,260}?[\\/](?i:python[\d.]{0,4}(?:\.exe)?)(?![^\s\"'])",
    "app_commit": r"[0-9a-f]{7,40}\b",
    "package": r"[A-Za-z][\w.-]{0,50}",
}
_AS_PRINTED = ("python", "driver", "driver_cuda", "torch_cuda", "hip", "app_commit")
_OF_A_CARD = ("card", "gfx", "capability", "vram")


class Page(NamedTuple):
    text: str
    prose: str
    printed: Notes
    said: Notes

    def notes_for(self, words: str) -> Notes:
        """For words that a program prints, but that a person might type too."""
        return self.said if words.strip() in self.prose else self.printed


class Statement(NamedTuple):
    cue: str  # Plain text. The pattern is compiled only once this is found.
    rest: str = ""  # The pattern for what follows. A space stands for any white space.
    facts: Mapping[str, object] = {}  # What the statement shows by being there.
    hint: bool = False  # Whether its facts give way to stated ones.
    typed: bool = False  # Whether people write it too.
    in_use: bool = False  # Whether the card is the one that torch opened.
    unit: str = "M"  # Of a size that is printed without one.


class Reader(NamedTuple):
    markers: tuple[str, ...]  # What to look for in the middle of a very long log.
    statements: tuple[Statement, ...] = ()
    tables: tuple[Callable[[Page], None], ...] = ()

    def read(self, page: Page) -> None:
        for read_table in self.tables:
            read_table(page)
        for statement in self.statements:
            if statement.cue in page.text:
                for found in after(page.text, statement.cue, statement.rest):
                    notes = page.notes_for(statement.cue + found[0]) if statement.typed else page.printed
                    _note(statement, found, notes)


def places(text: str, cue: str) -> Iterator[int]:
    """Where the cue starts, the last place first."""
    end = len(text)
    for _ in range(_MAX_PLACES):
        if (end := text.rfind(cue, 0, end)) < 0:
            return
        yield end


def after(text: str, cue: str, rest: str) -> list[re.Match[str]]:
    starts = [place + len(cue) for place in places(text, cue)]
    return [
        found for start in reversed(starts) if (found := _compiled(rest).match(text, start, start + _REACH))
    ]


def field(block: str, cue: str, rest: str) -> str | None:
    """The first group of the first match after the cue."""
    return next((found[1] for found in after(block, cue, rest)), None)


def blocks(text: str, heading: str, *, size: int) -> list[tuple[re.Match[str], str]]:
    """The last few headings, each with its text up to the next."""
    headings = list(re.finditer(heading, text))[-32:]
    ends = [*(found.start() for found in headings[1:]), len(text)]
    return [
        (found, text[found.end() : min(end, found.end() + size)])
        for found, end in zip(headings, ends, strict=False)
    ]


def last_list(cards: list[Gpu]) -> list[Gpu]:
    """Of a numbered list that was printed several times, the last."""
    starts = [
        place for place in range(1, len(cards)) if (cards[place].index or 0) <= (cards[place - 1].index or 0)
    ]
    return cards[starts[-1] :] if starts else cards


def megabytes(size: str | None, unit: str = "M") -> int | None:
    if not (parts := re.match(r"([0-9]{1,14}(?:\.[0-9]{1,9})?)\s*(?:([KMGT])i?B)?", size or "")):
        return None
    return int(float(parts[1]) * _MEGABYTES[parts[2] or unit]) or None


def sm_arch(capability: str | None) -> str | None:
    parts = re.fullmatch(r"([0-9]{1,2})[.,]\s*([0-9])", capability or "")
    return f"sm_{parts[1]}{parts[2]}" if parts else None


@cache
def _compiled(rest: str) -> re.Pattern[str]:
    spaced = rest.replace(" ?", r"\s*+").replace(" ", r"\s++")
    return re.compile(
        re.sub(r"(?<!P)<(\w+)>", lambda part: f"(?P<{part[1]}>{_PARTS.get(part[1], VERSION)})", spaced),
        re.ASCII,
    )


def _note(statement: Statement, found: re.Match[str], notes: Notes) -> None:
    parts = {name: value for name, value in found.groupdict().items() if value}
    facts = {**_facts(parts, statement.unit), **statement.facts}
    name = card_name(parts.get("card", ""))
    if "card" in parts and not name and not statement.facts:
        return
    arch = parts.get("gfx") or sm_arch(parts.get("capability"))
    vram_mb = megabytes(parts.get("vram"), statement.unit)
    chip = identify(name or "")
    if name or arch or vram_mb:
        notes.see([Gpu(name=name, arch=arch, vram_mb=vram_mb, in_use=statement.in_use or None)])
    if statement.in_use and chip.vendor in ("nvidia", "amd"):
        backend = "cuda" if chip.vendor == "nvidia" else _amd_backend(found.string)
        facts |= {"backend": backend, "torch_build": "rocm" if backend == "rocm" else "cuda"}
    for fact, value in facts.items():
        if statement.hint:
            notes.hint(fact, value)
        else:
            notes.state(fact, value, at=found.start())


def _amd_backend(text: str) -> str:
    """Both call their device `cuda`."""
    return "zluda" if "[ZLUDA]" in text or ("+cu1" in text and "+rocm" not in text) else "rocm"


def _facts(parts: dict[str, str], unit: str) -> dict[str, object]:
    facts: dict[str, object] = {}
    for name, value in parts.items():
        if name in _AS_PRINTED:
            facts[name] = re.sub(r",\s+", ".", value)  # ComfyUI prints a tuple.
        elif name == "os":
            facts["os"] = _system(value)
            facts["distro"] = family_of(value)
            facts["wsl"] = True if re.search("microsoft-standard|WSL", value) else None
        elif name == "ram":
            facts["ram_mb"] = megabytes(value, unit)
        elif name == "interpreter":
            facts[name] = runnable(value)
        elif name not in (*_OF_A_CARD, "package") and "." in value:
            facts[f"packages.{package_name(parts.get('package', name))}"] = value
    return {fact: value for fact, value in facts.items() if value is not None}


def _system(text: str) -> Os | None:
    start = text.lower()
    for system, names in _SYSTEMS.items():
        if any(start.startswith(name) and not start[len(name) : len(name) + 1].isalpha() for name in names):
            return system
    return None
