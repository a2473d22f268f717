"""Progress on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fixbook_index.progress import Advance


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    if not sys.stderr.isatty():
        print(f"{description}...", file=sys.stderr, flush=True)
    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda steps: bar.advance(task, steps)
