"""The faults in a thread: the reporter's, and those that other people bring."""

import re
from dataclasses import dataclass, field

from fixbook_kb.logs.errors.recognise import Weight, recognise
from fixbook_kb.logs.model import Part, Reading, Report, Role
from fixbook_kb.logs.read import read
from fixbook_kb.threads import cues, phrases
from fixbook_kb.threads.commands import command_of
from fixbook_kb.threads.forms import plain_title
from fixbook_kb.threads.model import OPENING_POST, Thread
from fixbook_kb.threads.sifting import keywords
from fixbook_kb.threads.speech import Utterance

_MAX_FAULTS = 10
_SHORT_POST = 40  # Lines.
_MAY_HOLD_ERROR = re.compile(r"error|exception|fail|fatal|fault|abort|panic|cannot|unable|not found", re.I)
_EXCEPTION = re.compile(r"(?:Error|Exception|error|fatal|ERROR)(?: \d+)?: ")
_RUNS_ON = re.compile(
    r"(?<=.{30}[.!]) (?:\w+ ){0,3}(?:[Ii]|[Mm]y) .*"
)  # The writer goes on in the same line.
# The log reader takes for an error whatever sounds like one. These are sentences, and a table's row.
_NOT_PRINTED = re.compile(
    r"\b(?:I|[Mm]y|[Ww]e)\b(?![/:])|\*\*|\]\(|^(?:but|and) |^[\w ]+: {3,}\S|^[A-Za-z ]+ :$| {3,}# "
    r"|^\d+\s+\S+: No such file"
    r"|^(?:[A-Za-z,]+ ){6,}(?:`.+`|[a-z]+:$)|^[a-z]+ (?:there|it) is "
)


@dataclass
class ThreadFault:
    error: str | None
    post: int  # Where it was reported.
    reading: Reading
    people: dict[str, int] = field(default_factory=dict)  # Who has it, and the turn that first says so.


def find_faults(thread: Thread, turns: list[Utterance]) -> list[ThreadFault]:
    """The reporter's comes first. Their later errors are mostly what attempts led to, and are left out."""
    reporter = turns[0].person
    faults = [_reporters_fault(thread, turns)]
    faults[0].people[reporter] = OPENING_POST
    settled, topic = {reporter}, faults[0]
    for turn in turns[1:]:
        topic = next((fault for fault in faults if turn.person in fault.people), topic)
        if turn.person in settled:
            continue
        complains = phrases.HAS_THE_PROBLEM.search(turn.text)
        if _is_helper(turn, reporter):
            settled.add(turn.person)
        elif complains or not any(map(cues.advises, turn.sentences)):
            meant = topic if complains and not phrases.OTHER_PROBLEM.search(turn.text) else None
            if fault := _own_fault(thread, turn, faults) or meant:
                fault.people[turn.person], topic = turn.index, fault
                settled.add(turn.person)
    return faults


def printed_error(fault: ThreadFault, title: str) -> str | None:
    """A line that a program printed, since no other makes a signature."""
    others = (each.text for each in fault.reading.errors if each.role is Role.ERROR)
    for text in (fault.error, *others) if fault.error else ():
        line = re.sub(r"^`{3,}", "", text.strip().split("\n")[0])
        line = _RUNS_ON.sub("", line)
        if _is_incidental(line, title, fault.reading):
            continue
        if not (_NOT_PRINTED.search(_EXCEPTION.split(line)[0]) or command_of(line, in_code=True)):
            return line
        quoted = (each for each in re.findall(r"`([^`]+)`", line) if len(each.split()) > 2)
        if message := next(filter(None, (root_error(read_text(each)) for each in quoted)), None):
            return message
    return None


def same_error(one: str, other: str) -> bool:
    words = [set(re.findall(r"[^\W\d_]{2,}", text.casefold())) for text in (one, other)]
    return len(words[0] & words[1]) >= 0.7 * max(min(map(len, words)), 1)


def read_text(text: str) -> Reading:
    return read(Report((Part(text),)))


def root_error(reading: Reading) -> str | None:
    return reading.root.text if reading.root and reading.root.role is not Role.WARNING else None


def _is_incidental(line: str, title: str, reading: Reading) -> bool:
    """A mere word of failure: in the title's own prose, or in a long log that the title does not point to."""
    weight = failure.weight if (failure := recognise(line)) else Weight.MESSAGE
    if line in title and not any(line in each.text for each in reading.lines):
        return weight <= Weight.COMPLAINT and not _EXCEPTION.search(line)
    return weight <= Weight.HINT and len(reading.lines) > _SHORT_POST and not keywords(line) & keywords(title)


def _is_helper(turn: Utterance, reporter: str) -> bool:
    greets_reporter = re.match(rf"(?:hi|hey|hello),? @{re.escape(reporter)}\b", turn.text, re.IGNORECASE)
    sounds_so = phrases.SPEAKS_AS_STAFF.search(turn.text) or greets_reporter
    return turn.staff or bool(sounds_so and not phrases.SHARES_THE_PROBLEM.search(turn.text))


def _reporters_fault(thread: Thread, turns: list[Utterance]) -> ThreadFault:
    opening = read_text(thread.body)
    title = plain_title(thread.title)
    if error := root_error(opening):
        # Of a log's several errors, the title says which one the writer means.
        meant = (
            each.text for each in opening.errors if each.role is Role.ERROR and _is_named(each.text, title)
        )
        error = error if _is_named(error, title) else next(meant, error)
        return ThreadFault(error, OPENING_POST, opening)
    # The log often follows when somebody asks for it.
    for turn in [turn for turn in turns[1:] if turn.person == turns[0].person][:2]:
        reading = _read_post(thread, turn)
        if reading and (error := root_error(reading)):
            return ThreadFault(error, turn.index, reading)
    # A warning is the fault only where the title says so.
    warning = next((each.text for each in opening.errors if same_error(each.text, thread.title)), None)
    return ThreadFault(root_error(read_text(title)) or warning, OPENING_POST, opening)


def _is_named(error: str, title: str) -> bool:
    return len(title.split()) > 3 and len(error.split()) > 3 and same_error(error, title)


def _own_fault(thread: Thread, turn: Utterance, faults: list[ThreadFault]) -> ThreadFault | None:
    reading = None if phrases.SAME_PROBLEM.search(turn.text) else _read_post(thread, turn)
    error = root_error(reading) if reading else None
    if not reading or not error:
        return None
    known = next((fault for fault in faults if fault.error and same_error(fault.error, error)), None)
    if known or len(faults) == _MAX_FAULTS:
        return known
    faults.append(ThreadFault(error, turn.index, reading))
    return faults[-1]


def _read_post(thread: Thread, turn: Utterance) -> Reading | None:
    lines = thread.post(turn.index).body.split("\n")
    own = "\n".join(line for line in lines if not (turn.quoted and line.startswith(">")))
    return read_text(own) if _MAY_HOLD_ERROR.search(own) else None
