"""A fitted fix as a step, and the question that would make the steps more exact."""

import textwrap
from collections.abc import Iterable

from fixbook.answer.model import Basis, Step
from fixbook_kb.advice.fit import MAX_STEP_LENGTH, Advice
from fixbook_kb.apps.library import Apps
from fixbook_kb.cases.model import Case
from fixbook_kb.environment.model import Question
from fixbook_kb.environment.questions import question_for


def step_of(case: Case, advice: Advice, *, basis: Basis, why: str) -> Step:
    text = advice.text
    if len(text) > MAX_STEP_LENGTH:
        text, why = textwrap.shorten(text, MAX_STEP_LENGTH, placeholder=" …"), f"{why} In full: {text}"
    return Step(
        id=advice.step_id,
        kind=advice.fix.step_kind,
        target=advice.target,
        text=text,
        commands=advice.commands,
        why=why,
        basis=basis,
        case=case.id if basis == "case" else None,
        warning=advice.warning,
        sources=advice.fix.sources,
        recipe=advice.recipe,
    )


def question_about(advice: Iterable[Advice], apps: Apps, *, app: str | None) -> Question | None:
    """For the first fact that these would be surer or more exact with."""
    facts = (fact for each in advice if each.fix.is_to_try for fact in each.doubts)
    questions = (question_for(fact, apps, app=app) for fact in facts)
    return next(filter(None, questions), None)
