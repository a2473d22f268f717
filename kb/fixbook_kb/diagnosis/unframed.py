"""The add-on behind a node, function or class that has no frame in the traceback, going by its name."""

from fixbook_kb.diagnosis.addons import known_in, squeezed, stem
from fixbook_kb.diagnosis.model import Involved
from fixbook_kb.logs.frames import addon_in
from fixbook_kb.logs.model import Reading
from fixbook_kb.logs.patterns import Pattern

_REFUSES = Pattern(
    r"([\w.<>]{4,120})(?:\(\) (?:got (?:an unexpected|multiple)|takes|missing \d)|' object has no attribute)"
)
_SHORTEST_STEM = 6


def loaded_addons(reading: Reading) -> list[str]:
    return [name for line in reading.lines if " seconds: " in line.text and (name := addon_in(line.text))]


def packs_of(node: str, loaded: list[str]) -> list[Involved]:
    """The pack that a node's name points to, under the name of its folder if it is among those loaded."""
    known = [addon.name for addon in known_in(node, "comfyui")]
    installed = [
        name for name in loaded if stem(name) in map(stem, known) or stem(name)[:6] == squeezed(node)[:6]
    ]
    return [Involved(name=name, part="signed") for name in installed or known]


def refusing_addons(error: str, reading: Reading, app: str | None) -> list[Involved]:
    """A function that refuses its arguments never runs, nor does a class that lacks a member."""
    if not (found := _REFUSES.search(error)):
        return []
    known, loaded = [addon.name for addon in known_in(found[1], app)], loaded_addons(reading)
    installed = [
        name
        for name in loaded
        if stem(name) in map(stem, known)
        or (len(stem(name)) >= _SHORTEST_STEM and squeezed(found[1]).startswith(stem(name)))
    ]
    return [Involved(name=name, part="signed") for name in (installed if loaded else known)]
