"""What of a conversation may be said where nobody addressed the bot. Each function blocks."""

import logging

from fixbook.conversation.core import Conversation
from fixbook.conversation.remarks import EXPLANATIONS
from fixbook.curation.unasked import objection, sifted
from fixbook.service import Service

_log = logging.getLogger(__name__)
# What the bot makes of words that were not meant for it.
_NO_NEWS = ("unclear", "later", "nothing-new", "outdated", "hand-over")


def opening(service: Service, conversation: Conversation, *, told: str) -> Conversation | None:
    """With the steps that may be said, or None for silence. `told` is what the author wrote."""
    book, choices = service.book, service.choices.all()
    conversation = sifted(book, conversation, choices, told=told)
    answer = conversation.answer(book)
    if reason := objection(book, conversation, answer, choices, told=told):
        if answer.verdict == "match":
            _log.info("no automatic reply with %s: %s", answer.matches[0].id, reason)
        return None
    return conversation


def follow_up(
    service: Service, before: Conversation, after: Conversation, *, told: str
) -> Conversation | None:
    """The same for a turn that was overheard in the author's own post."""
    kind = after.remarks[-1].kind
    if kind in _NO_NEWS or (before.is_cured and after.is_cured):
        return None
    if after.is_cured or kind in EXPLANATIONS:
        return after
    if after.is_on_another_error_than(before):
        return opening(service, after, told=told)
    after = sifted(service.book, after, service.choices.all(), told=told)
    return after if after.step else None
