"""Somebody with the same error follows another person's conversation, which stays as it is."""

from fixbook.answer.model import Answer, Step
from fixbook.answer.outline.steps import fix_of
from fixbook.conversation.core import Conversation
from fixbook.conversation.memory import Remark, Tried
from fixbook.conversation.turn import step_key


def offered(conversation: Conversation) -> list[Step]:
    """In the order in which the asker got them, or will."""
    return [*(each.step for each in conversation.tried_for_this_fault), *conversation.steps]


def step_named(name: str, conversation: Conversation, answer: Answer) -> Step | None:
    """A button holds its step's key, and one of the first release a fix's id."""
    old = [fix.step for match in answer.matches for fix in match.fixes if fix.id == name]
    return next((step for step in offered(conversation) if step.id in old or step_key(step.id) == name), None)


def vote_id(step: Step, conversation: Conversation, answer: Answer) -> str:
    tried = [each.vote_id for each in conversation.tried_for_this_fault if each.step.id == step.id]
    fix = fix_of(step, answer)
    return tried[0] if tried else fix.id if fix else step.id


def past(step: Step, conversation: Conversation, *, failed: bool) -> Conversation:
    """The conversation as it stands for somebody who is done with this step and those before it."""
    steps = offered(conversation)
    count, fault = steps.index(step) + 1, len(conversation.earlier_errors)
    tried = [
        Tried(
            step=each, number=number, fault=fault, result="failed" if failed and each == step else "skipped"
        )
        for number, each in enumerate(steps[:count], 1)
    ]
    remark = Remark(kind="failed" if failed else "skipped", step=step.id)
    return conversation.model_copy(
        update={"tried": tried, "steps": steps[count:], "remarks": [remark], "is_cured": False}
    )


def reopened(conversation: Conversation) -> Conversation:
    """A cured conversation as it stood just before, with the cure as its step."""
    cure = conversation.cure
    tried = [each for each in conversation.tried if each != cure]
    steps = [cure.step, *conversation.steps] if cure else conversation.steps
    return conversation.model_copy(update={"tried": tried, "steps": steps, "remarks": [], "is_cured": False})
