"""Giving each row of one file its role, and gathering the rows of each failure."""

from dataclasses import dataclass, field

from fixbook_kb.logs import phrases
from fixbook_kb.logs.model import Role
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.phrases import holds
from fixbook_kb.logs.prose import is_boilerplate, is_personal, is_pointed_to, is_prose
from fixbook_kb.logs.quotes import clause, quoted_failure
from fixbook_kb.logs.recognise import EXCEPTION, Failure, Weight, exception_weight, recognise, warning_weight
from fixbook_kb.logs.rows import Row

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
_ANY_EXCEPTION = Pattern(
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
_MAX_UNINDENTED = 8


@dataclass(slots=True, eq=False)
class Event:
    """One occurrence of a failure."""

    text: str
    weight: Weight
    file: str | None
    line: int
    position: int  # In lines, without those of tracebacks.
    is_quoted: bool = False
    is_raised: bool = False


@dataclass(slots=True)
class Entry:
    """A row with its role, which is None where it follows from the rank of its event."""

    row: Row
    file: str | None
    role: Role | None
    event: Event | None = None


@dataclass
class Scanner:
    file: str | None
    entries: list[Entry] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    _frames: list[Entry] = field(default_factory=list)  # Those that still wait for their exception.
    _frame_count: int = 0
    _has_header: bool = False
    _in_traceback: bool = False
    _source_is_next: bool = False
    _caught_until: int = 0  # A traceback that starts up to this line was caught.
    _is_caught: bool = False
    _message: Entry | None = None  # The first line of a message that may go on.
    _message_lines: int = 0
    _settled: int = 0  # The events before this index are known to be survived.
    _after_prose: bool = True
    _after_gap: bool = True

    @property
    def cut_short(self) -> bool:
        has_error = any(event.weight is Weight.FATAL for event in self.events)
        return bool(self._frames) and (self._has_header or not has_error)

    def feed(self, row: Row) -> None:
        if row.is_bar and "loss=nan" in row.text:
            self._add(row, None, self._event(row, Failure("loss=nan", Weight.HINT)))
        elif row.text and (row.is_bar or row.is_data):
            self._add(row, Role.OUTPUT)
        elif not row.text.strip("-=*_#~ ") or (len(row.text) < 300 and is_boilerplate(row.text)):
            self._after_gap = True
        else:
            is_frame = self._take_frame(row)
            if not is_frame:
                self._take_message(row)
            self._after_gap = False
            self._after_prose = self.entries[-1].role is Role.PROSE

    def finish(self) -> None:
        """A traceback that is cut after its `raise` line still shows the message."""
        if self._frames and (raised := _RAISE.match(self._frames[-1].row.text)):
            text = f"{raised[1]}: {raised[2]}"
            weight = min(exception_weight(text.lower()), Weight.COMPLAINT)
            self._claim_frames(self._event(self._frames[-1].row, Failure(text, weight)), keep=True)

    def _take_frame(self, row: Row) -> bool:
        text = row.text
        if _STACK.match(text):
            self._add(row, Role.FRAME, self.events[-1] if self.events else None)
            return True
        if text.startswith(_CHAINS):
            if self.events and self.events[-1].text.startswith(_CONTROL_FLOW):
                self.events[-1].weight = min(self.events[-1].weight, Weight.COMPLAINT)
            if self._is_caught:
                self._caught_until = row.number + 3
            self._add(row, Role.FRAME)
            return True
        if _HEADER.match(text):
            # The tracebacks of several processes may be interleaved.
            if not self._in_traceback:
                self._frames.clear()
            self._has_header, self._source_is_next = True, False
            self._is_caught = row.number <= self._caught_until
        elif _FRAME.match(text):
            self._source_is_next = text.startswith("File") and row.indent == 0
        elif self._in_traceback and self._is_source(row):
            self._source_is_next = False
        else:
            return False
        self._in_traceback, self._message = True, None
        self._frame_count += 1
        self._frames.append(self._add(row, Role.FRAME))
        return True

    def _is_source(self, row: Row) -> bool:
        if EXCEPTION.match(row.text) or row.text.startswith(("ERROR", "WARNING")):
            return False
        if row.text.startswith(("raise ", "return ", "self.")):
            return True
        if row.indent > self._frames[0].row.indent or (row.is_boxed and row.level is None):
            return True
        # Markdown and some launchers drop the indentation.
        is_code = not self._after_gap and ("(" in row.text or "=" in row.text or "import " in row.text)
        return (
            self._source_is_next
            and is_code
            and not _ANY_EXCEPTION.match(row.text)
            and not EXCEPTION.search(row.text)
        )

    def _take_message(self, row: Row) -> None:
        text, lowered = row.text, row.text.lower()
        ends_traceback, self._in_traceback = self._in_traceback, False
        is_exception = EXCEPTION.match(text)
        if is_exception and not (ends_traceback or row.is_logged) and is_personal(text[len(clause(text)) :]):
            self._take_prose(row)
        elif is_exception or (ends_traceback and _ANY_EXCEPTION.match(text)):
            self._take_exception(row, Failure(text, exception_weight(lowered)))
        elif self._is_introduced(row):
            self._open(row, Failure(text, Weight.FATAL))
        elif self._continues(row, lowered):
            self._take_continuation(row)
        elif self._is_pointed_to(row):
            self._open(row, Failure(text, Weight.HINT))
        elif self._is_prose(row):
            self._take_prose(row)
        else:
            self._take_output(row, lowered)

    def _is_pointed_to(self, row: Row) -> bool:
        if row.is_logged or not (self._after_prose and self.entries):
            return False
        return is_pointed_to(row.text, self.entries[-1].row.text) and recognise(row.text) is None

    def _is_prose(self, row: Row) -> bool:
        if row.is_logged:
            # A chat puts the time before what people say.
            return row.level is None and (" I " in row.text or " my " in row.text)
        return is_prose(row.text, after_prose=self._after_prose, after_gap=self._after_gap and row.indent < 2)

    def _take_prose(self, row: Row) -> None:
        self._message = None
        if failure := quoted_failure(row.text):
            event = self._event(row, failure)
            event.is_quoted = True
            self._add(Row(row.number, failure.text), None, event)
        self._add(row, Role.PROSE)

    def _take_exception(self, row: Row, failure: Failure) -> None:
        is_raised = bool(self._frames)
        if "'triton'" in failure.text and self.events and "matching Triton" in self.events[-1].text:
            failure = failure._replace(weight=Weight.NOISE)
        if self._is_caught and is_raised:
            failure = failure._replace(weight=min(failure.weight, Weight.SURVIVED))
        event = self._open(row, failure)
        event.is_raised = is_raised
        self._claim_frames(event)

    def _take_output(self, row: Row, lowered: str) -> None:
        self._message = None
        failure = None if row.text[0] in "|+" else recognise(row.text, row.level)
        if failure or lowered.startswith("---"):
            if holds(lowered, phrases.CAUGHT_NEXT):
                self._caught_until = row.number + 2
            if self.events and holds(lowered, phrases.CAUGHT_BEFORE):
                self._survive(max(self._settled, len(self.events) - 1), message=row.text)
        if failure is None:
            if holds(lowered, phrases.STARTED):
                self._survive(self._settled)
                self._settled, self._caught_until = len(self.events), 0
            self._add(row, Role.OUTPUT)
        elif failure.weight is Weight.FATAL and EXCEPTION.match(failure.text):
            self._take_exception(row, failure)
        else:
            self._open(row, failure)

    def _is_introduced(self, row: Row) -> bool:
        """Some wrappers print the message of the exception that they caught, without its name."""
        above = self.entries[-1].row.text if self._message else ""
        is_wrapper = above.endswith("see its traceback):") or (
            above.startswith("Error occurred when executing") and above.endswith(":")
        )
        return is_wrapper and not is_personal(row.text)

    def _continues(self, row: Row, lowered: str) -> bool:
        first = self._message
        if (
            first is None
            or first.event is None
            or row.is_rich
            or row.level not in (None, "info", first.row.level)
        ):
            return False
        is_awaited = self.entries[-1].row.text.endswith(":") and self._message_lines < _MAX_UNINDENTED
        is_indented = row.indent > first.row.indent and not self._after_gap
        follows = lowered.startswith(phrases.FOLLOW_UPS) and not lowered.startswith(phrases.ROUTINE)
        if self._message_lines and row.text[0].islower() and self.entries[-1].row.text[-1:].isalpha():
            follows = not lowered.startswith(phrases.ROUTINE)
        if first.event.weight < Weight.WRAPPER or first.event.weight is Weight.HINT:
            follows, is_awaited = lowered.startswith(phrases.CUDA_ADVICE), is_awaited and not self._after_gap
        if not (is_awaited or is_indented or (follows and not self._after_gap)):
            return False
        if not row.is_logged and is_prose(row.text, after_prose=False, after_gap=False):
            return False
        # What a wrapper introduces is a failure in its own right.
        is_wrapper = first.event.weight is Weight.WRAPPER
        is_introduction = first.event.weight < Weight.FATAL and not first.row.text.endswith("Warning:")
        own = recognise(row.text) if is_introduction else None
        return own is None or own.weight <= (
            Weight.WRAPPER if is_wrapper else max(first.event.weight, Weight.HINT)
        )

    def _take_continuation(self, row: Row) -> None:
        assert self._message and self._message.event
        event = self._message.event
        self._message_lines += 1
        if self._message_lines == 1 and event.text.endswith("Warning:"):
            event.text, event.line, event.weight = row.text, row.number, warning_weight(row.text.lower())
        elif (
            self._message_lines == 1
            and EXCEPTION.compiled.fullmatch(event.text)
            and event.weight > Weight.WRAPPER
        ):
            event.text += f" {row.text}"
        self._add(row, None, event)

    def _survive(self, since: int, message: str = "") -> None:
        for event in self.events[since:]:
            is_meant = event.text.partition(": ")[2][:40] in message if message else True
            # A lone exception above a log is the user's own quotation of what went wrong later.
            if is_meant and not event.is_quoted and (event.is_raised or not EXCEPTION.match(event.text)):
                event.weight = min(event.weight, Weight.SURVIVED)

    def _open(self, row: Row, failure: Failure) -> Event:
        event = self._event(row, failure)
        self._message, self._message_lines = self._add(row, None, event), 0
        return event

    def _event(self, row: Row, failure: Failure) -> Event:
        self.events.append(Event(*failure, self.file, row.number, row.number - self._frame_count))
        return self.events[-1]

    def _claim_frames(self, event: Event, *, keep: bool = False) -> None:
        for frame in self._frames:
            frame.event = event
        if not keep:
            self._frames, self._has_header = [], False

    def _add(self, row: Row, role: Role | None, event: Event | None = None) -> Entry:
        self.entries.append(Entry(row, self.file, role, event))
        return self.entries[-1]
