"""Collecting a report from a paste and from files, within the limits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from fixbook_kb import limits
from fixbook_kb.logs.documents import Workflow
from fixbook_kb.logs.intake.archives import TOO_LARGE, TOO_MANY, is_archive, unpack
from fixbook_kb.logs.intake.decode import decode, plain_text
from fixbook_kb.logs.intake.node_map import NodeMap, placed
from fixbook_kb.logs.intake.recognise import node_map_in, part_of, workflow_of_picture
from fixbook_kb.logs.intake.screenshots import NeedsText, is_image, read_screenshot
from fixbook_kb.logs.model import Part, Report
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput, LimitExceeded

_MAX_NESTING = 3
_MAX_NAME = 120


def collect(
    *, text: str | None = None, files: Iterable[tuple[str, bytes]] = (), lenient: bool = False
) -> Report:
    """The report in a paste and in `(name, content)` pairs. A file's kind is told by its content.

    With `lenient`, a file that cannot be read becomes a notice, as long as something else can.
    """
    collector = _Collector(lenient)
    if text:
        collector.add_paste(text)
    for name, data in files:
        collector.add_file(name, data)
    collector.use_node_map()
    if not collector.parts:
        raise collector.skipped[0] if collector.skipped else BadInput("The report is empty.")
    notices = dict.fromkeys(f"{problem} It was left out." for problem in collector.skipped)
    return Report(tuple(collector.parts), tuple(notices)[: limits.MAX_FILES])


@dataclass
class _Collector:
    lenient: bool
    parts: list[Part] = field(default_factory=list)
    skipped: list[BadInput] = field(default_factory=list)
    node_map: tuple[str, NodeMap] | None = None  # With its file's name.
    bytes_left: int = limits.MAX_REPORT_BYTES
    files_left: int = limits.MAX_FILES

    def add_paste(self, text: str) -> None:
        if len(text) > self.bytes_left:
            raise LimitExceeded(TOO_LARGE)
        self._spend(len(text.encode(errors="surrogatepass")))
        text = plain_text(re.sub(r"[\ud800-\udfff]", "\ufffd", text))
        if text and not text.isspace():
            self.parts.append(part_of(text, None))

    def add_file(self, name: str, data: bytes, depth: int = 0) -> None:
        name = _printable(name)
        try:
            if is_archive(data):
                self._add_archive(name, data, depth)
            else:
                self._add_plain(name, data)
        except BadInput as problem:
            # One stray picture or checkpoint in a folder of logs does not spoil the logs.
            minor = isinstance(problem, NeedsText) or (depth > 0 and not isinstance(problem, LimitExceeded))
            if not minor and (depth > 0 or not self.lenient):
                raise problem if depth else _name_it(problem, name) from None
            self.skipped.append(_name_it(problem, name))

    def _add_archive(self, name: str, data: bytes, depth: int) -> None:
        if depth >= _MAX_NESTING:
            raise LimitExceeded(f"Archives are nested deeper than the limit of {_MAX_NESTING}.")
        # An archive that yields nothing counts as a file, or damaged ones could cost time without end.
        self._count_file()
        members = unpack(name, data, max_bytes=self.bytes_left, max_files=self.files_left + 1)
        if not members:
            raise BadInput("The archive is empty.")
        self.files_left += 1
        for member, content in members:
            self.add_file(member, content, depth + 1)

    def _add_plain(self, name: str, data: bytes) -> None:
        self._count_file()
        self._spend(len(data))
        if workflow := workflow_of_picture(data):
            self.parts.append(Part("", name, (workflow,)))
            return
        text = read_screenshot(data) if is_image(data) else decode(data)
        if not text or text.isspace():
            self.skipped.append(_name_it(BadInput("The file is empty."), name))
        elif node_map := node_map_in(text):
            self.node_map = name, node_map
        else:
            self.parts.append(part_of(text, name))

    def use_node_map(self) -> None:
        if not self.node_map:
            return
        name, node_map = self.node_map
        if not any(isinstance(each, Workflow) for part in self.parts for each in part.documents):
            self.skipped.append(_name_it(BadInput("The Manager's map is of use only with a workflow."), name))
        for place, part in enumerate(self.parts):
            named = (
                placed(each, node_map) if isinstance(each, Workflow) else each for each in part.documents
            )
            self.parts[place] = replace(part, documents=tuple(named))

    def _count_file(self) -> None:
        if self.files_left == 0:
            raise LimitExceeded(TOO_MANY)
        self.files_left -= 1

    def _spend(self, size: int) -> None:
        if size > self.bytes_left:
            raise LimitExceeded(TOO_LARGE)
        self.bytes_left -= size


def _name_it(problem: BadInput, name: str) -> BadInput:
    return type(problem)(f"{name}: {problem}")


def _printable(name: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in redact(name[-4096:])[-_MAX_NAME:])
