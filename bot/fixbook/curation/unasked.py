"""Whether an answer may be said when nobody asked. One policy, for every front end."""

from collections.abc import Mapping

from fixbook.answer.model import Answer
from fixbook.book import Fixbook
from fixbook.conversation.core import Conversation
from fixbook.curation.choices import OTHER_CASES


def objection(
    book: Fixbook,
    conversation: Conversation,
    answer: Answer,
    choices: Mapping[str, bool],
    *,
    possible: bool = False,
) -> str | None:
    """Why to stay silent, free of users' text. None if it may be said. `possible` accepts an unsure case."""
    if answer.verdict == "none" or (answer.verdict == "possible" and not possible):
        return f"the verdict is `{answer.verdict}`"
    if any(step.basis == "generated" for step in answer.steps):
        return "a language model wrote a step"
    step = conversation.step
    cases = [match.id for match in answer.matches]
    for case in cases[:1] + [each.case for each in answer.steps if each.case]:
        if not choices.get(case, choices.get(OTHER_CASES, True)):
            return f"unasked replies are forbidden for {case}"
    if not step or step.basis == "general":
        return "no step is left that fits and was not tried"
    return None
