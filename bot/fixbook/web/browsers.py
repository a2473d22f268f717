"""What a visitor's browser hints about the machine that the app runs on."""

from fixbook.answer.evidence import Evidence
from fixbook.answer.model import Answer
from fixbook.book import Fixbook
from fixbook_kb.environment.knowledge import beliefs
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.model import Environment

# No other system is taken: from a Mac or a phone, people often run the app elsewhere.
_WINDOWS = Environment(os="windows", origins={"os": "prose"})
_NOTICE = "Windows is a guess from your browser. If the app runs on another system, say which."


def with_browsers_system(book: Fixbook, evidence: Evidence, user_agent: str) -> Evidence:
    """The guess fits the steps. It never picks the case, or takes a question's place."""
    environment = evidence.environment
    if "Windows NT" not in user_agent or environment.container or beliefs("os", environment):
        return evidence
    hinted = evidence.model_copy(
        update={"environment": merge(environment, _WINDOWS), "notices": [*evidence.notices, _NOTICE]}
    )
    plain = book.answer(evidence)
    return hinted if plain.steps and _conclusion(book.answer(hinted)) == _conclusion(plain) else evidence


def _conclusion(answer: Answer) -> tuple[object, ...]:
    asks_for_system = answer.question is not None and answer.question.fact == "os"
    is_between_cases = answer.verdict == "possible" and asks_for_system
    return answer.verdict, [match.id for match in answer.matches[:1]], is_between_cases
