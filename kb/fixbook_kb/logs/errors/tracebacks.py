"""Following tracebacks: which rows are their frames, and which exception they lead to."""

from dataclasses import dataclass, field

from fixbook_kb.logs.clean.rows import Row
from fixbook_kb.logs.errors.found import Event, Found, FoundRow
from fixbook_kb.logs.errors.recognise import EXCEPTION, Failure, Weight, exception_weight
from fixbook_kb.logs.model import Role
from fixbook_kb.logs.patterns import Pattern

_HEADER = Pattern(r"(?:\+ Exception Group |[\w.]+:? +)?T\w{6,8} ?\(most recent call last\)|回溯（")
_FRAME = Pattern(
    r"File [\"“].{1,400}[\"”], line \d|File \S.{0,400}:\d+(?:, in |$)|文件 ?“"
    r"|Cell In ?\[|\S.{0,300}\.py:\d+ in \S+$"
    r"|\[Previous line repeated|[~^]{3,}$|(?:❱ |-+> )\d+ |\d+ │"
    r"|<ipython-input|\S.{0,300}\.py in \S+(?:\(.*\))?$|\d+ frames$"
)
# Stacks that come after their error: JavaScript, .NET, C++, Rust, and Python's fault handler.
_STACK = Pattern(
    r"at (?:async |new )?\S+(?: ?\(|:\d)|frame #\d|\d+: +0x|0x[0-9A-Fa-f]{8}|[Ss]tack backtrace"
    r"|Exception raised from"
    r"|At line:\d+ char|\+ (?:CategoryInfo|FullyQualifiedErrorId|~~~)"
    r"|(?:Stack|(?:Current t|T)hread \w+) \(most recent call first|warnings\.warn\("
    r"|(?:logger\.)?warn(?:ing)?\("
)
ANY_EXCEPTION = Pattern(
    r"(?:[a-z_]\w*\.)*(?:[A-Z]+[a-z]+){2,}(?::|$)|(?:[a-z_]\w*\.)+[A-Z]\w+(?::|$)|(?:error|Error): "
)
_RAISE = Pattern(r"raise ([\w.]+)\(f?[\"'](.{8,}?)[\"']\)?$")
_CHAINS = ("During handling of the above", "The above exception was")
# Exceptions that code raises in order to catch them: what follows in their chain says more.
_CONTROL_FLOW = (
    "KeyError",
    "StopIteration",
    "queue.Empty",
    "_queue.Empty",
    "anyio.",
    "requests.exceptions.HTTPError",
    "httpx.HTTPStatusError",
)


@dataclass
class Tracebacks:
    ledger: Found
    is_open: bool = False  # The last row was a frame.
    caught_until: int = 0  # A traceback that starts up to this line was caught.
    _frames: list[FoundRow] = field(default_factory=list)  # Those that still wait for their exception.
    _has_header: bool = False
    _source_is_next: bool = False
    _is_caught: bool = False

    @property
    def cut_short(self) -> bool:
        has_error = any(event.weight is Weight.FATAL for event in self.ledger.events)
        return bool(self._frames) and (self._has_header or not has_error)

    def take(self, row: Row, *, after_gap: bool) -> bool:
        """Whether the row is part of a traceback. If so, it is entered as a frame."""
        text, last = row.text, self.ledger.events[-1] if self.ledger.events else None
        if _STACK.match(text):
            self.ledger.add(row, Role.FRAME, last)
            return True
        if text.startswith(_CHAINS):
            if last and last.text.startswith(_CONTROL_FLOW):
                last.weight = min(last.weight, Weight.COMPLAINT)
            if self._is_caught:
                self.caught_until = row.number + 3
            self.ledger.add(row, Role.FRAME)
            return True
        if _HEADER.match(text):
            # The tracebacks of several processes may be interleaved.
            if not self.is_open:
                self._frames.clear()
            self._has_header, self._source_is_next = True, False
            self._is_caught = row.number <= self.caught_until
        elif _FRAME.match(text):
            self._source_is_next = text.startswith("File") and row.indent == 0
        elif self.is_open and self._is_source(row, after_gap=after_gap):
            self._source_is_next = False
        else:
            return False
        self.is_open = True
        self.ledger.frame_count += 1
        self._frames.append(self.ledger.add(row, Role.FRAME))
        return True

    def end_in(self, event: Event) -> None:
        """Gives the waiting frames to their exception."""
        event.is_raised = bool(self._frames)
        if self._is_caught and event.is_raised:
            event.weight = min(event.weight, Weight.SURVIVED)
        for frame in self._frames:
            frame.event = event
        self._frames, self._has_header = [], False

    def finish(self) -> None:
        """A traceback that is cut after its `raise` line still shows the message."""
        if self._frames and (raised := _RAISE.match(self._frames[-1].row.text)):
            text = f"{raised[1]}: {raised[2]}"
            weight = min(exception_weight(text.lower()), Weight.COMPLAINT)
            event = self.ledger.record(self._frames[-1].row, Failure(text, weight))
            for frame in self._frames:
                frame.event = event

    def _is_source(self, row: Row, *, after_gap: bool) -> bool:
        if EXCEPTION.match(row.text) or row.text.startswith(("ERROR", "WARNING")):
            return False
        if row.text.startswith(("raise ", "return ", "self.")):
            return True
        if row.indent > self._frames[0].row.indent or (row.is_boxed and row.level is None):
            return True
        # Markdown and some launchers drop the indentation.
        is_code = not after_gap and ("(" in row.text or "=" in row.text or "import " in row.text)
        return (
            self._source_is_next
            and is_code
            and not ANY_EXCEPTION.match(row.text)
            and not EXCEPTION.search(row.text)
        )
