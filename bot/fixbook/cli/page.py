"""Text for a terminal: wrapped, coloured where that works, and never interpreted."""

import os
import re
import shutil
import textwrap
from typing import Literal, TextIO

Style = Literal["", "bold", "dim", "red", "green", "yellow", "cyan"]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WIDEST = 100


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._width = (
            min(shutil.get_terminal_size((_WIDEST, 0)).columns - 1, _WIDEST) if stream.isatty() else 0
        )
        self._console = None
        if stream.isatty() or os.environ.get("FORCE_COLOR"):
            from rich.console import Console

            self._console = Console(file=stream, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def line(self, text: str = "", style: Style = "", *, indent: int = 0) -> None:
        """One line, left whole so that a command or a link can be copied."""
        text = textwrap.indent(_CONTROL.sub("", text), " " * indent)
        if self._console:
            self._console.print(text, style=style)
        else:
            print(text, file=self._stream)

    def paragraph(self, text: str, style: Style = "", *, indent: int = 0, bullet: str = "") -> None:
        if not self._width:
            self.line(bullet + text, style, indent=indent)
            return
        wrapped = textwrap.fill(
            text,
            max(self._width - indent, 20),
            initial_indent=bullet,
            subsequent_indent=" " * len(bullet),
            break_long_words=False,
            break_on_hyphens=False,
        )
        self.line(wrapped, style, indent=indent)

    def heading(self, text: str, style: Style = "bold") -> None:
        self.line()
        self.paragraph(text, style)
