"""Which failures are the same, and which of them is the root."""

from dataclasses import dataclass, field

from fixbook_kb.logs.errors.found import Event
from fixbook_kb.logs.errors.recognise import EXCEPTION, Weight
from fixbook_kb.logs.model import Error, Role
from fixbook_kb.logs.patterns import NO_DIGITS

MAX_ERRORS = 50
# Failures this many lines apart belong to different runs, and people ask about the last.
_RUN_GAP = 300
_MIN_OVERLAP = 12


@dataclass
class _Group:
    events: list[Event]
    key: str
    weight: Weight
    run: int
    order: int
    shown: Event = field(init=False)

    def __post_init__(self) -> None:
        self.shown = self.events[0]


def rank(events: list[Event]) -> tuple[tuple[Error, ...], dict[Event, int]]:
    """The distinct errors, root first, and for each event the index of its error."""
    groups = sorted(_distinct(events), key=_precedence)[: 2 * MAX_ERRORS]
    groups = sorted(_merge_fragments(groups), key=_precedence)
    if not groups:
        return (), {}
    top = groups[0].weight
    roles = list(Role)
    groups = sorted(groups, key=lambda group: roles.index(role_of(group.weight, top)))[:MAX_ERRORS]
    errors = tuple(
        Error(g.shown.text, role_of(g.weight, top), g.shown.file, g.shown.line, g.weight is Weight.SURVIVED)
        for g in groups
    )
    return errors, {event: index for index, group in enumerate(groups) for event in group.events}


def role_of(weight: Weight, top: Weight = Weight.FATAL) -> Role:
    """Lesser failures count as errors only while nothing worse happened."""
    if weight <= Weight.WARNING or (Weight.HINT <= weight <= Weight.SURVIVED and top >= Weight.CRASH):
        return Role.WARNING
    return Role.WRAPPER if weight is Weight.WRAPPER else Role.ERROR


def _precedence(group: _Group) -> tuple[int, int, int]:
    return -group.weight, -group.run, group.order


def _distinct(events: list[Event]) -> list[_Group]:
    groups: dict[str, _Group] = {}
    run, previous = 0, None
    for order, event in enumerate(events):
        if previous is None or previous.file != event.file:
            run = 0
        elif event.position - previous.position > _RUN_GAP:
            run += 1
        previous = event
        key = _key(event)
        if group := groups.get(key):
            _absorb(group, _Group([event], key, event.weight, run, order))
        else:
            groups[key] = _Group([event], key, event.weight, run, order)
    return list(groups.values())


def _key(event: Event) -> str:
    text = " ".join(event.text[:400].lower().split()).rstrip(".")
    # Ranks and retries repeat a long message with other numbers. In a short one the number is the message.
    return text.translate(NO_DIGITS) if len(text) > 100 or event.weight <= Weight.WARNING else text


def _merge_fragments(groups: list[_Group]) -> list[_Group]:
    """A message that is quoted in part, or announced before its traceback, is the same error."""
    kept: list[_Group] = []
    for group in sorted(groups, key=lambda group: (not _is_whole(group), -len(group.key))):
        whole = next((other for other in kept if _is_fragment(group, other)), None)
        if whole is None:
            kept.append(group)
        else:
            if _is_buried(group, whole):
                whole.shown = group.shown
            _absorb(whole, group, keep_text=True)
    return kept


def _is_whole(group: _Group) -> bool:
    return (
        not group.shown.is_quoted
        and group.weight is not Weight.WRAPPER
        and bool(EXCEPTION.match(group.shown.text))
    )


def _is_fragment(part: _Group, whole: _Group) -> bool:
    if len(part.key) < _MIN_OVERLAP or (whole.weight is Weight.WRAPPER) != (part.weight is Weight.WRAPPER):
        return False
    if part.key in whole.key or part.key.translate(NO_DIGITS) in whole.key:
        return True
    message = whole.key.partition(": ")[2]
    return _is_whole(whole) and not _is_whole(part) and len(message) >= _MIN_OVERLAP and message in part.key


def _is_buried(part: _Group, whole: _Group) -> bool:
    """Whether `whole` is a copy of the log that lost its line breaks, and `part` one of its lines."""
    before, found, after = whole.key.translate(NO_DIGITS).partition(part.key.translate(NO_DIGITS))
    is_line = not part.shown.is_quoted and part.weight >= whole.weight and not _is_whole(whole)
    return is_line and bool(found and before) and len(after) > 20 and part.order < whole.order


def _absorb(group: _Group, other: _Group, *, keep_text: bool = False) -> None:
    if not keep_text and group.shown.is_quoted and not other.shown.is_quoted:
        group.shown = other.shown
    group.events += other.events
    # The line that announces a caught exception does not bring it back to life, but the user's word does.
    if not keep_text or group.weight is not Weight.SURVIVED or other.shown.is_quoted:
        group.weight = max(group.weight, other.weight)
    group.run, group.order = max(group.run, other.run), min(group.order, other.order)
