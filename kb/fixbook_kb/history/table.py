"""One project's table on disk. docs/history.md describes the format."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fixbook_kb.problems import BadInput

FORMAT = 1
SUFFIX = ".names.gz"
MAX_RELEASES = 5000


class BrokenTable(BadInput):
    """A history table cannot be read. The message names the file."""


class Release(NamedTuple):
    version: str | None  # Nothing for a commit that was picked by its date.
    date: str | None  # Nothing for a wheel.
    # A change since the release read before this one is known to be "in" this version or series.
    # Nothing where others were passed over.
    series: str | None


class NameEntry(NamedTuple):
    head: str  # `name`, `Class.member`, or empty for the module itself.
    shape: str  # `import`, `value`, `class BASE...`, `def PARAMETER...`; for a module, `read` or `unread`.
    module: str


@dataclass(frozen=True)
class Heading:
    project: str
    title: str
    is_app: bool
    modules: tuple[str, ...]  # Those at the top.
    releases: tuple[Release, ...]  # The oldest first. Bit n of a mask stands for release n.

    @property
    def always(self) -> int:
        return (1 << len(self.releases)) - 1


def write_table(path: Path, heading: Heading, masks: Mapping[NameEntry, int]) -> None:
    classes = {entry.head for entry in masks if entry.shape.startswith("class")}
    functions = {
        f"{entry.head}()"
        for entry in masks
        if entry.shape.startswith("def") and "." not in entry.head and count_words(entry.head) > 1
    }
    lines = [json.dumps({"version": FORMAT, **asdict(heading)}), f" {' '.join(sorted(classes | functions))} "]
    for entry in sorted(masks, key=lambda entry: (entry.module, entry.head, entry.shape)):
        lines.append("\t".join((*entry, _spans(masks[entry], heading.always))))
    path.write_bytes(gzip.compress("\n".join([*lines, ""]).encode(), mtime=0))


def count_words(name: str) -> int:
    return len(re.findall(r"[A-Z]+[a-z0-9]*|[a-z0-9]+", name))


def _spans(mask: int, always: int) -> str:
    """The places where the name comes or goes, so that a later release changes few lines."""
    changes = (mask ^ mask << 1) & always
    return " ".join(str(place) for place in range(changes.bit_length()) if changes >> place & 1)


class NameTable:
    """Reads its first two lines at once, and the names only when one is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with gzip.open(path) as file:
                fields, self._contents = json.loads(file.readline()), file.readline()
            if (version := fields.pop("version")) != FORMAT:
                raise ValueError(f"it has version {version}, and this fixbook reads version {FORMAT}")
            fields["modules"] = tuple(fields["modules"])
            fields["releases"] = tuple(Release(*release) for release in fields["releases"])
            self.heading = Heading(**fields)
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._broken(error) from error

    def _broken(self, error: Exception) -> BrokenTable:
        return BrokenTable(f"{self.path} cannot be read as a history table: {error}")

    @cached_property
    def _text(self) -> bytes:
        try:
            return gzip.decompress(self.path.read_bytes())
        except (OSError, EOFError, zlib.error) as error:
            raise self._broken(error) from error

    def verify(self) -> None:
        """Read all of it now, so that no answer is the first to find it broken."""
        from pydantic import TypeAdapter, ValidationError

        try:
            is_sound = TypeAdapter(Heading).validate_python(asdict(self.heading)) == self.heading
        except ValidationError:
            is_sound = False
        if not is_sound or not 0 < len(self.heading.releases) <= MAX_RELEASES:
            raise self._broken(ValueError(f"its heading is wrong, or lists over {MAX_RELEASES} releases"))
        for line in islice(io.BytesIO(self._text), 2, None):
            self._parse(line.removesuffix(b"\n"))

    def has_class(self, name: str) -> bool:
        return f" {name} ".encode() in self._contents

    def has_function(self, name: str) -> bool:
        """Only names of several words are listed: `load` could be anybody's."""
        return f" {name}() ".encode() in self._contents

    def named(self, head: str) -> list[tuple[NameEntry, int]]:
        return list(self._holding(f"\n{head}\t"))

    def methods(self, name: str) -> list[tuple[NameEntry, int]]:
        """Of any class."""
        return list(self._holding(f".{name}\tdef"))

    def module(self, name: str, shape: str) -> int:
        return next((mask for _, mask in self._holding(f"\n\t{shape}\t{name}\t")), 0)

    def modules_ending(self, end: str) -> list[tuple[NameEntry, int]]:
        lines = re.findall(rb"\n(\t\w+\t[\w.]*%b\t.*)" % re.escape(end.encode()), self._text)
        return list(map(self._parse, lines))

    def entries(self) -> Iterator[tuple[NameEntry, int]]:
        return map(self._parse, self._text.split(b"\n")[2:-1])

    def _holding(self, part: str) -> Iterator[tuple[NameEntry, int]]:
        # Searching the bytes is a hundred times quicker than parsing them all.
        text, wanted, end = self._text, part.encode(), 0
        while (place := text.find(wanted, end)) >= 0:
            end = text.find(b"\n", place + 1) % (len(text) + 1)
            yield self._parse(text[text.rfind(b"\n", 0, place + 1) + 1 : end])

    def _parse(self, line: bytes) -> tuple[NameEntry, int]:
        try:
            head, shape, module, spans = line.decode().split("\t")
            mask, count = 0, len(self.heading.releases)
            for place in spans.split():
                mask ^= -1 << min(int(place), count)
        except ValueError as error:
            raise self._broken(error) from error
        return NameEntry(head, shape, module), mask & self.heading.always
