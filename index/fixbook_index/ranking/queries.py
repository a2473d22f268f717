"""What is looked up for a report: its error, its writer's words and its last lines."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from fixbook_index.ranking.situation import trouble_of
from fixbook_kb.glossary import in_english
from fixbook_kb.logs.model import Reading, Role

_ERROR_LENGTH = 300
_PROSE_LENGTH = 600
_CONTEXT_LINES = 30
_SHORT_REPORT = 2
_FOLDERS = re.compile(r"(?<![\w/\\])(?:[A-Za-z]:|~)?[\\/]+(?:[^\s'\"\\/]+[\\/]+)+")


def queries_of(reading: Reading) -> dict[str, str]:
    """Never the raw paste: the model reads only 256 tokens."""
    root, queries = reading.root, {}
    if not root and len(reading.lines) <= _SHORT_REPORT:
        # A line or two with no error in them are somebody's words, however much they look like output.
        prose, log = reading.text, []
    else:
        prose = reading.prose
        log = [line.text for line in reading.lines if line.role is not Role.PROSE]
    if root and root.role is not Role.WRAPPER:
        # Folders differ from machine to machine, and would crowd out the message.
        queries["error"] = _FOLDERS.sub("", root.text[: 4 * _ERROR_LENGTH])[:_ERROR_LENGTH]
    queries["prose"] = prose[:_PROSE_LENGTH]
    # The log's last lines, the last first. They name the library that failed, even in a traceback cut short.
    last = [text for text in log if not (root and text == root.text)][-_CONTEXT_LINES:]
    queries["context"] = " ".join(text[-120:] for text in reversed(last))
    return {name: query for name, query in queries.items() if query.strip()}


def keywords_of(queries: Mapping[str, str]) -> dict[str, str]:
    """In English, and as they were written too: somebody's own cases may be in that language."""
    return {
        name: query if name == "context" else f"{in_english(query)}\n{query}"
        for name, query in queries.items()
    }


def worth_embedding(reading: Reading, queries: Collection[str]) -> list[str]:
    """Beside a logged error, the model finds nothing in the writer's words that BM25 does not."""
    is_logged = trouble_of(reading) == "error" and not is_quoted(reading)
    return [name for name in (["error"] if is_logged else ["error", "prose"]) if name in queries]


def is_quoted(reading: Reading) -> bool:
    """The root error is some words within a sentence, which may well be the writer's own."""
    return reading.root is not None and reading.root.text in reading.prose


def glossed(reading: Reading) -> Reading | None:
    """With the prose in English, if any of it was in another language."""
    if in_english(reading.prose) == reading.prose:
        return None
    prose = set(reading.prose.split("\n"))  # Its length is bounded.
    lines = (
        replace(line, text=in_english(line.text)) if line.text in prose else line for line in reading.lines
    )
    return replace(reading, lines=tuple(lines))
