"""The patterns of signatures, on RE2, whose time is linear whatever the pattern."""

import re
import warnings
from functools import lru_cache
from typing import Any

import re2

_MAX_PROGRAM_SIZE = 10_000  # Time is also linear in this.


@lru_cache(maxsize=8192)
def compile_pattern(pattern: str) -> Any:
    """Compile for UTF-8 bytes, ignoring case, with no match across lines."""
    options = re2.Options()
    options.case_sensitive = False
    options.never_nl = True
    options.log_errors = False
    try:
        compiled = re2.compile(f"(?m){pattern}".encode(), options)
    except re2.error as failure:
        reason = failure.args[0].decode(errors="replace") if isinstance(failure.args[0], bytes) else failure
        raise ValueError(f"not an RE2 pattern ({reason})") from None
    if compiled.programsize > _MAX_PROGRAM_SIZE:
        raise ValueError(f"the pattern is past the limit of {_MAX_PROGRAM_SIZE:,} steps; shorten its repeats")
    return compiled


def required_words(pattern: str) -> list[str]:
    """Lower-case strings of which every match holds at least one; none if that cannot be told.

    Looking for these first spares compiling hundreds of patterns for each cold answer.
    """
    if "[:" in pattern:  # RE2's named classes mean something else to Python's parser.
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            return _required(re._parser.parse(pattern))  # type: ignore[attr-defined]
    except (re.error, RecursionError):
        return []


def _required(sequence: Any) -> list[str]:
    options, run = [], ""
    for operation, argument in sequence:
        if operation.name == "LITERAL":
            run += chr(argument).casefold()
            continue
        options.append([run])
        run = ""
        if operation.name == "SUBPATTERN":
            options.append(_required(argument[-1]))
        elif operation.name == "BRANCH":
            branches = [_required(branch) for branch in argument[1]]
            options.append([word for words in branches for word in words] if all(branches) else [])
    usable = [words for words in [*options, [run]] if words and all(words)]
    return max(usable, key=lambda words: min(map(len, words)), default=[])
