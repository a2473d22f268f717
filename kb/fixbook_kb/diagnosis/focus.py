"""Which error matters most in the log of an app that started."""

from dataclasses import replace

from fixbook_kb.logs.frames import addon_in, tracebacks
from fixbook_kb.logs.model import Error, Line, Reading, Role
from fixbook_kb.logs.patterns import Pattern

_STARTED = Pattern(
    r"\W*(?:Starting server$|To see the GUI go to|Running on local URL|Startup time:|Invoke running on)"
)
FAILED_TO_LOAD = Pattern(
    r"\((?:IMPORT|PRESTARTUP) FAILED\)|Cannot import .* module for custom nodes"
    r"|Failed to execute startup-script|Skip .* module for custom nodes"
    r"|Error running (?:install\.py|preload\(\))|Error loading script"
    r"|Error (?:executing callback (?:ui_|before_ui|app_started)|calling: .*[\\/]ui\b)"
)
# An add-on that goes on without one of these has lost nothing that most people use.
_SPEED_UP = Pattern(r"(?:named '|requires )(?:triton|sageattention|flash_attn|xformers|apex|deepspeed)\b")
_LATER, _NOT_LOADED, _RAISED, _OTHER, _REMARK, _NOTHING = range(6)


def starts_of(reading: Reading) -> dict[str | None, int]:
    """By file, the line at which the app first says that it is up."""
    return {line.file: line.number for line in reversed(reading.lines) if _STARTED.match(line.text)}


def stops_mid_run(reading: Reading) -> bool:
    """ComfyUI took a prompt, and never says that it has finished."""
    marks = [line for line in reading.lines if line.text.startswith(("got prompt", "Prompt executed"))]
    return bool(marks) and max(marks, key=lambda line: line.number).text == "got prompt"


def focused(reading: Reading) -> Reading:
    """The same reading, with its errors in the order of their importance.

    A start-up prints failures that mean nothing, and it survives them all. So what failed afterwards comes
    first, then the add-ons that did not load, then other tracebacks. What is left counts as a warning.
    """
    starts = starts_of(reading)
    root = reading.root
    if not root or root.line > starts.get(root.file, 0) or (reading.prose and not root.survived):
        return reading
    stacks = tracebacks(reading)
    announcements = [line for line in reading.lines if FAILED_TO_LOAD.search(line.text)]
    not_loaded = {addon_in(line.text) for line in announcements} - {None}

    def importance(index: int) -> int:
        error = reading.errors[index]
        if error.role is Role.WARNING:
            return _REMARK
        if error.line > starts.get(error.file, 0):
            return _LATER if error.role is Role.ERROR else _OTHER
        is_announced = error.role is Role.ERROR and any(line.error == index for line in announcements)
        if is_announced or not_loaded.intersection(frame.name for frame in stacks.get(index, [])):
            return _NOT_LOADED
        if _SPEED_UP.search(error.text) and not reading.prose:
            return _NOTHING
        return _RAISED if index in stacks else _OTHER if error.role is Role.WRAPPER else _REMARK

    ranks = list(map(importance, range(len(reading.errors))))
    order = sorted(range(len(ranks)), key=ranks.__getitem__)

    def moved_error(index: int) -> Error:
        error = reading.errors[index]
        return replace(error, role=Role.WARNING, survived=False) if ranks[index] >= _REMARK else error

    lines = [line for line in reading.lines if line.error is None or ranks[line.error] != _NOTHING]

    def moved_line(line: Line) -> Line:
        if line.error is None:
            return line
        is_demoted = line.role is Role.ERROR and ranks[line.error] == _REMARK
        return replace(line, error=order.index(line.error), role=Role.WARNING if is_demoted else line.role)

    return replace(reading, errors=tuple(map(moved_error, order)), lines=tuple(map(moved_line, lines)))
