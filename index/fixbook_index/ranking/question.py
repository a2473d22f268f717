"""The one question whose reply would change the answer most."""

from collections.abc import Callable, Sequence

from fixbook_index.ranking.decide import Decision
from fixbook_index.ranking.weigh import Contender
from fixbook_kb.apps.library import Apps
from fixbook_kb.environment.model import Question
from fixbook_kb.environment.questions import question_for

_MOST_TRIED = 3


def best_question(
    shown: Sequence[Contender], decide_if: Callable[[str, str], Decision], apps: Apps, *, app: str | None
) -> Question | None:
    """`decide_if(fact, choice)` gives the decision that a reply would lead to."""
    unknown = (fact for each in shown if each.hit for check in each.checks for fact in check.unknown_facts)
    questions = [
        question for fact in dict.fromkeys(unknown) if (question := question_for(fact, apps, app=app))
    ]
    best, best_worth = None, (0, 1)
    for question in questions[:_MOST_TRIED]:
        decisions = [decide_if(question.fact, choice) for choice in question.choices]
        sure = {each.shown[0].case.id for each in decisions if each.verdict == "match"}
        first = {each.shown[0].case.id for each in decisions if each.shown and each.shown[0].hit}
        if (worth := (len(sure), len(first))) > best_worth:
            best, best_worth = question, worth
    return best
