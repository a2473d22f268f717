"""What stands above the current step: each error, and the steps that were tried for it."""

from dataclasses import dataclass

from fixbook.answer.model import ErrorLine
from fixbook.answer.outline.build import LABELS
from fixbook.conversation.core import Conversation
from fixbook.conversation.memory import Tried
from fixbook.web.saved import SavedAnswer
from fixbook.web.shown_lines import ShownLine

# After a step that changed the error, the reply is that error.
_REPLIES = {"worked": LABELS["worked"], "failed": LABELS["failed"], "skipped": LABELS["skip"], "changed": ""}


@dataclass(frozen=True)
class Episode:
    error: ErrorLine | None
    lines: list[ShownLine]  # Around it. Only those of the first report are kept.
    tried: list[tuple[Tried, str]]  # Each with the user's reply.


def episodes(conversation: Conversation, saved: SavedAnswer, current: ErrorLine | None) -> list[Episode]:
    first = saved.evidence.error
    errors = [*(ErrorLine(text=text) for text in conversation.earlier_errors), current]
    if first and conversation.earlier_errors[:1] == [first.text[: len(errors[0].text if errors[0] else "")]]:
        errors[0] = first
    return [
        Episode(
            error,
            saved.lines if error == first and not fault else [],
            [(each, _REPLIES[each.result]) for each in conversation.tried if each.fault == fault],
        )
        for fault, error in enumerate(errors)
    ]
