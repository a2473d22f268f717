"""An automatic reply that waits on the desk, and the card that it becomes."""

from dataclasses import replace
from typing import Literal

from fixbook.answer.model import Step
from fixbook.conversation.core import Conversation
from fixbook.curation.approvals import HeldReply
from fixbook.discord.controls import Control, Verb
from fixbook.discord.wording.cards import TEXT_LIMIT, Button, Card
from fixbook.discord.wording.markup import clip, prose
from fixbook_kb.record import Record

FRONT_END = "discord"


class HeldMessage(Record):
    """The message to answer. Its author is looked up on delivery, so their id is not kept."""

    format: Literal[1] = 1
    channel: int
    message: int
    conversation: Conversation


def keeps_its_step(held: HeldReply, step: Step | None) -> bool:
    return not held.edited or (step is not None and prose(step.text) in held.edited)


def approved(held: HeldReply, card: Card) -> Card:
    """Only what the maintainer read is posted. The rest is under More."""
    return replace(card, text=clip(held.text, TEXT_LIMIT), fields=(), question=None)


def rewritten(held: HeldReply, owners: str) -> Card:
    """Without the step, "It worked" would be a vote on something that nobody saw."""
    remove = Button("Remove", Control(Verb.REMOVE, value=owners))
    return Card(clip(held.text, TEXT_LIMIT), rows=((remove,),))
