"""What the user types or pastes at the prompt."""

import os
import select
import sys
from pathlib import Path

from fixbook.cli.sources import is_file_name, read_file
from fixbook.conversation.turn import Turn
from fixbook_kb.environment.model import Question

_PASTE_GAP_SECONDS = 0.1  # The lines of a paste follow each other faster than anybody types.


def read_turn() -> Turn | None:
    """Words, a paste of many lines, or a file that was named or dragged in. None if the user leaves."""
    lines = [_read_line("> ")]
    while _is_more_waiting() and lines[-1] is not None:
        while _is_more_waiting() and lines[-1] is not None:
            lines.append(_read_line())
        # A paste's last line waits for Enter, and it is usually the error.
        if lines[-1] is not None:
            lines.append(_read_line("\n(Press Enter to send the paste.) "))
    text = "\n".join(line or "" for line in lines).strip()
    if text.lower() in ("", "q", "quit", "exit", "bye"):
        return None
    name = os.path.expanduser(text.strip("\"'").replace("\\ ", " "))  # noqa: PTH111
    if "\n" not in name and is_file_name(name, alone=False):
        return Turn(files=[(Path(name).name, read_file(Path(name)))])
    return Turn(text=text)


def read_choice(question: Question) -> str | None:
    labels = question.labels or question.choices
    print(question.text, *(f"  {number}. {label}" for number, label in enumerate(labels, 1)), sep="\n")
    replies = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    replies |= {choice.lower(): choice for choice in question.choices if not choice.isdigit()}
    while True:
        typed = (_read_line("Type the number, or just press Enter if you don't know: ") or "").strip().lower()
        if not typed or typed in replies:
            return replies.get(typed)


def _read_line(prompt: str = "") -> str | None:
    print(prompt, end="", flush=True)
    line = sys.stdin.buffer.readline()
    return line.decode(errors="replace").rstrip("\r\n") if line else None


def _is_more_waiting() -> bool:
    if sys.platform == "win32":
        import msvcrt
        import time

        time.sleep(_PASTE_GAP_SECONDS / 10)
        return msvcrt.kbhit()
    return bool(select.select([sys.stdin], [], [], _PASTE_GAP_SECONDS)[0])
