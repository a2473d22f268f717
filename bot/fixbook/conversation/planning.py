"""The answer to a conversation as it stands."""

from fixbook.answer.model import Answer
from fixbook.book import Fixbook
from fixbook.conversation.memory import Memory


def fresh_answer(memory: Memory, book: Fixbook) -> Answer:
    """Without the steps that were tried."""
    evidence = memory.evidence
    for fact, reply in memory.replies.items():
        evidence = book.refine(evidence, facts={fact: reply})
    ruled_out = {each.step.id for each in memory.tried_for_this_fault}
    # One id can be another action for another error, as when a second package is missing.
    done = {(each.step.text, *each.step.commands) for each in memory.tried}
    done_ids = {(each.step.id, *each.step.commands) for each in memory.tried if not each.fix}
    while True:
        answer = book.answer(evidence, without=memory.without, ruled_out=ruled_out)
        again = {
            step.id
            for step in answer.steps
            if (step.text, *step.commands) in done or (step.id, *step.commands) in done_ids
        }
        if again <= ruled_out:
            return answer
        ruled_out |= again
