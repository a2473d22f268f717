"""The `fixbook` command: failures become one line and an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from fixbook_kb.problems import BadInput, FixbookError


def main(words: Sequence[str] | None = None) -> int:
    _tolerate_any_text()
    _collect_garbage_seldom()
    # Looking for them reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    try:
        from fixbook.cli.commands import parse

        arguments = parse(words)

        from fixbook.settings import load_settings

        arguments.settings = load_settings(
            config=arguments.config,
            home=arguments.home,
            model=arguments.model,
            search_trackers=getattr(arguments, "search", False) or None,
        )
        status: int = arguments.run_command(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as failure:
        reason = f"cannot use {failure.filename}: {failure.strerror}" if failure.filename else failure
        print(f"fixbook: {reason}", file=sys.stderr)
        return 1
    except FixbookError as problem:
        print(f"fixbook: {problem}", file=sys.stderr)
        return 2 if isinstance(problem, BadInput) else 1
    except KeyboardInterrupt:
        return 130


def _collect_garbage_seldom() -> None:
    # Searching the libraries for garbage, as they load and again at exit, is a seventh of a cold answer.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _tolerate_any_text() -> None:
    # On Windows a pipe gets the local code page, which cannot hold most logs.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


if __name__ == "__main__":
    sys.exit(main())
