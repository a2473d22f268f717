"""Which error matters most in the log of an app that started."""

from dataclasses import replace

from fixbook_kb.logs.errors.recognise import EXCEPTION
from fixbook_kb.logs.frames import Frame, addon_in, tracebacks
from fixbook_kb.logs.model import Error, Line, Reading, Role
from fixbook_kb.logs.patterns import Pattern

_STARTED = Pattern(
    r"\W*(?:Starting server$|To see the GUI go to|Running on local URL|Startup time:|Invoke running on)"
)
_STARTING = Pattern(r"\W*(?:Total VRAM \d|Prestartup times|ComfyUI startup time|Launching Web UI)")
_PAUSED = Pattern(r"(?i)> ?pause$|^press any key")
_GIVES_UP = Pattern(r"(?i)stopping|exiting|abort|quitting|terminat|fatal")
FAILED_TO_LOAD = Pattern(
    r"\((?:IMPORT|PRESTARTUP) FAILED\)|Cannot import .* module for custom nodes"
    r"|Failed to execute startup-script|Skip .* module for custom nodes"
    r"|Error running (?:install\.py|preload\(\))|Error loading script"
    r"|Error (?:executing callback (?:ui_|before_ui|app_started)|calling: .*[\\/]ui\b)"
)
# An add-on that goes on without one of these has lost nothing that most people use.
_SPEED_UP = Pattern(r"(?:named '|requires )(?:triton|sageattention|flash_attn|xformers|apex|deepspeed)\b")
_ASKS_FOR_SPEED_UP = Pattern(r"(?i)triton|sage.?att|flash|xformers|apex|deepspeed|compile")
_LATER, _NOT_LOADED, _RAISED, _OTHER, _REMARK, _NOTHING = range(6)


def starts_of(reading: Reading) -> dict[str | None, int]:
    """By file, the line at which the app first says that it is up."""
    return {line.file: line.number for line in reversed(reading.lines) if _STARTED.match(line.text)}


def stops_mid_run(reading: Reading) -> bool:
    """ComfyUI took a prompt, and never says that it has finished."""
    marks = [line for line in reading.lines if line.text.startswith(("got prompt", "Prompt executed"))]
    return bool(marks) and max(marks, key=_number).text == "got prompt"


def last_words(reading: Reading) -> Line | None:
    """The last line of a start-up that ended without an exception, and without the app being up."""
    printed = sorted((line for line in reading.lines if line.role is not Role.PROSE), key=_number)
    if (
        not any(_STARTING.match(line.text) for line in printed)
        or reading.cut_short
        or any(_STARTED.match(line.text) or line.text.startswith("got prompt") for line in reading.lines)
    ):
        return None
    last = next(line for line in reversed(printed) if not _PAUSED.search(line.text))
    others = (error for index, error in enumerate(reading.errors) if index != last.error)
    if EXCEPTION.match(last.text) or any(error.role is not Role.WARNING for error in others):
        return None
    # A paste may stop anywhere, so without the launcher's pause only a farewell counts.
    return last if last is not printed[-1] or _GIVES_UP.search(last.text) else None


def _number(line: Line) -> int:
    return line.number


def focused(reading: Reading) -> Reading:
    """The same reading, with its errors in the order of their importance.

    A start-up prints failures that mean nothing, and it survives them all. So what failed afterwards comes
    first, then the add-ons that did not load, then other tracebacks. What is left counts as a warning.
    """
    starts = starts_of(reading)
    root = reading.root
    stacks = tracebacks(reading)
    if root and root.line == 1 and EXCEPTION.match(root.text):
        return reading  # It is quoted above its log.
    is_past = not starts and _ends_past_caught_errors(reading, stacks)
    if root and is_past:
        starts = {root.file: max(map(_number, reading.lines)) - 1}
    if not root or root.file not in starts:
        return reading
    is_later = is_past or root.line > starts[root.file]
    if reading.prose and not (is_later or root.survived):
        return reading
    announcements = [line for line in reading.lines if FAILED_TO_LOAD.search(line.text)]
    not_loaded = {addon_in(line.text) for line in announcements} - {None}

    wants_speed_up = not is_later and _ASKS_FOR_SPEED_UP.search(reading.prose)

    def importance(index: int) -> int:
        error = reading.errors[index]
        if error.line > starts.get(error.file, 0):
            is_grave = error.role is Role.ERROR or not index
            return _REMARK if error.role is Role.WARNING else _LATER if is_grave else _OTHER
        is_announced = error.role is Role.ERROR and any(line.error == index for line in announcements)
        is_not_loaded = is_announced or not_loaded.intersection(frame.name for frame in stacks.get(index, []))
        is_idle = _SPEED_UP.search(error.text) and not wants_speed_up
        if is_idle and not is_not_loaded and not FAILED_TO_LOAD.search(error.text):
            return _NOTHING
        if error.role is Role.WARNING:
            return _REMARK
        if is_not_loaded:
            return _NOT_LOADED
        return _RAISED if index in stacks else _OTHER if error.role is Role.WRAPPER else _REMARK

    ranks = list(map(importance, range(len(reading.errors))))
    last = max(reading.lines, key=_number)
    order = sorted(range(len(ranks)), key=lambda index: (ranks[index], not is_past or index != last.error))

    def moved_error(index: int) -> Error:
        error = reading.errors[index]
        is_kept = ranks[index] < _REMARK or (ranks[index] == _REMARK and error.role is Role.WARNING)
        return error if is_kept else replace(error, role=Role.WARNING, survived=False)

    lines = [line for line in reading.lines if line.error is None or ranks[line.error] != _NOTHING]

    def moved_line(line: Line) -> Line:
        if line.error is None:
            return line
        is_demoted = line.role is Role.ERROR and ranks[line.error] == _REMARK
        return replace(line, error=order.index(line.error), role=Role.WARNING if is_demoted else line.role)

    return replace(reading, errors=tuple(map(moved_error, order)), lines=tuple(map(moved_line, lines)))


def _ends_past_caught_errors(reading: Reading, stacks: dict[int | None, list[Frame]]) -> bool:
    """A start-up that went on after its tracebacks. One that begins in an add-on was caught by it."""
    if not any(_STARTING.match(line.text) for line in reading.lines):
        return False
    last = max(reading.lines, key=_number)
    raised = [index for index in stacks if index is not None]
    return (
        bool(raised) and last.error not in raised and all(stacks[each][0].owner == "addon" for each in raised)
    )
