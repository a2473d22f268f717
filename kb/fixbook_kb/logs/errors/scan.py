"""Giving each row of one file its role, and gathering the rows of each failure."""

from fixbook_kb.logs import vocabulary
from fixbook_kb.logs.clean.rows import Row
from fixbook_kb.logs.errors.found import Event, Found, FoundRow
from fixbook_kb.logs.errors.recognise import (
    EXCEPTION,
    Failure,
    Weight,
    exception_weight,
    recognise,
    warning_weight,
)
from fixbook_kb.logs.errors.source import is_source
from fixbook_kb.logs.errors.tracebacks import ANY_EXCEPTION, Tracebacks
from fixbook_kb.logs.model import Role
from fixbook_kb.logs.prose.authorship import announced_weight, is_boilerplate, is_personal, is_prose
from fixbook_kb.logs.prose.quotes import clause, quoted_failure
from fixbook_kb.logs.prose.stance import is_disowned
from fixbook_kb.logs.vocabulary import holds

_MAX_UNINDENTED = 8
_NEGATIONS = (" not ", "n't ", " no ")


def _is_filler(row: Row) -> bool:
    if not row.text.strip("-=*_#~ ") or (row.is_heading and row.text in ("Exception", "Error")):
        return True
    return len(row.text) < 300 and is_boilerplate(row.text)


def _is_title(row: Row) -> bool:
    """A Markdown heading. Logs use the same marks before longer lines."""
    return row.is_heading and not row.is_fenced and len(row.text) < 40 and row.text.replace(" ", "").isalpha()


class Scanner:
    def __init__(self, file: str | None) -> None:
        self._ledger = Found(file)
        self._tracebacks = Tracebacks(self._ledger)
        self.entries, self.events = self._ledger.entries, self._ledger.events
        self._message: FoundRow | None = None  # The first line of a message that may go on.
        self._message_lines = 0
        self._settled = 0  # The events before this index are known to be survived.
        self._after_prose = True
        self._after_gap = True
        self._after_source = False
        self._in_fence = False

    @property
    def cut_short(self) -> bool:
        return self._tracebacks.cut_short

    def feed(self, row: Row) -> None:
        if row.is_bar and "loss=nan" in row.text:
            self._ledger.add(row, None, self._ledger.record(row, Failure("loss=nan", Weight.HINT)))
        elif row.text and (row.is_bar or row.is_data):
            self._ledger.add(row, Role.OUTPUT)
        elif _is_filler(row):
            self._after_gap = True
        else:
            # People go on writing after a code block.
            self._after_prose |= self._in_fence and not row.is_fenced
            self._in_fence = row.is_fenced
            if not self._tracebacks.take(row, after_gap=self._after_gap):
                self._take_message(row)
            elif self._tracebacks.is_open:
                self._message = None
            # A person's list goes on after an item that reads like output. Tools list short values.
            is_item = row.is_listed and row.text.count(" ") > 5 and not (row.is_fenced or row.is_logged)
            in_list = self._after_prose and is_item
            self._after_prose = self.entries[-1].role is Role.PROSE or in_list or _is_title(row)
            self._after_gap = False

    def finish(self) -> None:
        self._tracebacks.finish()

    def _take_message(self, row: Row) -> None:
        text, lowered = row.text, row.text.lower()
        ends_traceback, self._tracebacks.is_open = self._tracebacks.is_open, False
        after_source, self._after_source = self._after_source, False
        is_exception = EXCEPTION.match(text)
        if is_exception and not (ends_traceback or row.is_logged) and is_personal(text[len(clause(text)) :]):
            self._take_prose(row)
        elif is_exception or (ends_traceback and ANY_EXCEPTION.match(text)):
            self._take_exception(row, Failure(text, exception_weight(lowered)))
        elif self._is_introduced(row):
            self._open(row, Failure(text, Weight.FATAL))
        elif self._is_source(row, after_source=after_source):
            self._after_source = True
            self._ledger.add(row, Role.FRAME)
        elif self._continues(row, lowered):
            self._take_continuation(row)
        elif failure := self._pointed_to(row):
            self._open(row, failure)
        elif self._is_prose(row):
            self._take_prose(row)
        else:
            self._take_output(row, lowered)

    def _is_source(self, row: Row, *, after_source: bool) -> bool:
        is_comment_or_string = after_source and (row.is_string or (row.is_heading and row.is_fenced))
        return is_comment_or_string or is_source(row.text, after_source=after_source)

    def _pointed_to(self, row: Row) -> Failure | None:
        if row.is_logged or not (self.entries and self.entries[-1].role is Role.PROSE):
            return None
        weight = announced_weight(row.text, self.entries[-1].row.text)
        return None if weight is None else recognise(row.text) or Failure(row.text, weight)

    def _is_prose(self, row: Row) -> bool:
        if row.is_logged:
            # A chat puts the time before what people say.
            return row.level is None and (" I " in row.text or " my " in row.text)
        if row.is_fenced:
            return is_prose(row.text, after_prose=False, after_gap=False)
        return is_prose(row.text, after_prose=self._after_prose, after_gap=self._after_gap and row.indent < 2)

    def _take_prose(self, row: Row) -> None:
        self._message = None
        failure = quoted_failure(row.text)
        if failure and not is_disowned(row.text, failure.text):
            event = self._ledger.record(row, failure)
            event.is_quoted = True
            self._ledger.add(Row(row.number, failure.text), None, event)
        self._ledger.add(row, Role.PROSE)

    def _take_exception(self, row: Row, failure: Failure) -> None:
        if "'triton'" in failure.text and self.events and "matching Triton" in self.events[-1].text:
            failure = failure._replace(weight=Weight.NOISE)
        self._tracebacks.end_in(self._open(row, failure))

    def _take_output(self, row: Row, lowered: str) -> None:
        self._message = None
        failure = self._failure_in(row)
        if failure or lowered.startswith("---"):
            if holds(lowered, vocabulary.CAUGHT_NEXT):
                self._tracebacks.caught_until = row.number + 2
            if self.events and holds(lowered, vocabulary.CAUGHT_BEFORE):
                self._survive(max(self._settled, len(self.events) - 1), message=row.text)
        if failure is None:
            if holds(lowered, vocabulary.STARTED):
                self._survive(self._settled)
                self._settled, self._tracebacks.caught_until = len(self.events), 0
            self._ledger.add(row, Role.OUTPUT)
        elif failure.weight is Weight.FATAL and EXCEPTION.match(failure.text):
            self._take_exception(row, failure)
        else:
            if failure.weight is Weight.CRASH and "abort" in lowered:
                self._promote_last_words(row)
            self._open(row, failure)

    def _promote_last_words(self, abort: Row) -> None:
        """A program that aborts itself has usually just said why."""
        last = self.entries[-1] if self.entries else None
        if last is None or abort.number - last.row.number > 2:
            return
        if last.role is None and last.event and last.event.weight in (Weight.HINT, Weight.COMPLAINT):
            last.event.weight = Weight.MESSAGE
        elif last.role is Role.OUTPUT and not last.row.level and holds(last.row.text, _NEGATIONS):
            last.role, last.event = (
                None,
                self._ledger.record(last.row, Failure(last.row.text, Weight.MESSAGE)),
            )

    def _failure_in(self, row: Row) -> Failure | None:
        if row.text[0] not in "|+":
            return recognise(row.text, row.level)
        # PowerShell underlines the command, and says below that what is wrong. Other such rows are tables.
        is_underlined = self.entries and self.entries[-1].row.text.lstrip("| ").startswith("~~~")
        message = row.text.lstrip("| ")
        return Failure(message, Weight.MESSAGE) if is_underlined and row.text[0] == "|" and message else None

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
            or row.level not in (None, "info", "debug", first.row.level)
        ):
            return False
        is_awaited = self.entries[-1].row.text.endswith(":") and self._message_lines < _MAX_UNINDENTED
        is_indented = row.indent > first.row.indent and not self._after_gap
        follows = lowered.startswith(vocabulary.FOLLOW_UPS) and not lowered.startswith(vocabulary.ROUTINE)
        if self._message_lines and row.text[0].islower() and self.entries[-1].row.text[-1:].isalpha():
            follows = not lowered.startswith(vocabulary.ROUTINE)
        if first.event.weight < Weight.WRAPPER or first.event.weight is Weight.HINT:
            follows, is_awaited = (
                lowered.startswith(vocabulary.CUDA_ADVICE),
                is_awaited and not self._after_gap,
            )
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
        self._ledger.add(row, None, event)

    def _survive(self, since: int, message: str = "") -> None:
        for event in self.events[since:]:
            is_meant = event.text.partition(": ")[2][:40] in message if message else True
            # A lone exception above a log is the user's own quotation of what went wrong later.
            if is_meant and not event.is_quoted and (event.is_raised or not EXCEPTION.match(event.text)):
                event.weight = min(event.weight, Weight.SURVIVED)

    def _open(self, row: Row, failure: Failure) -> Event:
        event = self._ledger.record(row, failure)
        self._message, self._message_lines = self._ledger.add(row, None, event), 0
        return event
