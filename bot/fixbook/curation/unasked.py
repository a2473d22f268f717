"""Whether an answer may be said when nobody asked. One policy, for every front end."""

from collections.abc import Mapping

from fixbook.answer.help import describe_machine
from fixbook.answer.model import Answer, Step
from fixbook.answer.outline.steps import fix_of
from fixbook.book import Fixbook
from fixbook.conversation.core import Conversation
from fixbook.curation.choices import OTHER_CASES
from fixbook.curation.told import Told
from fixbook_kb.cases.library import bundled_ids
from fixbook_kb.environment.model import Os

_NEEDS_AN_APP = ("update-app", "roll-back-app", "install-requirements", "rebuild-environment", "model-file")
_NAMES: dict[Os | None, tuple[str, ...]] = {"macos": ("Mac", "Apple Silicon")}


def sifted(
    book: Fixbook, conversation: Conversation, choices: Mapping[str, bool], *, told: str = ""
) -> Conversation:
    """With only the steps that may be said unasked. `told` is the report as its author wrote it."""
    words, error = Told(told), conversation.evidence.error
    steps = [
        step
        for step in conversation.steps
        if step.basis in ("case", "rule")
        and step.kind != "report-upstream"
        and (not step.case or _is_permitted(step.case, choices))
        and not words.rules_out(step)
        and not words.has_tried(step, error.text if error else "")
    ]
    return conversation.model_copy(update={"steps": steps})


def objection(
    book: Fixbook,
    conversation: Conversation,
    answer: Answer,
    choices: Mapping[str, bool],
    *,
    possible: bool = False,
    told: str = "",
) -> str | None:
    """Why to stay silent, free of users' text. None if it may be said. `possible` accepts an unsure case."""
    if answer.verdict == "none" or (answer.verdict == "possible" and not possible):
        return f"the verdict is `{answer.verdict}`"
    if any(step.basis == "generated" for step in answer.steps):
        return "a language model wrote a step"
    step, cases = conversation.step, [match.id for match in answer.matches]
    for case in cases[:1] + [each.case for each in answer.steps if each.case]:
        if not _is_permitted(case, choices):
            return f"unasked replies are forbidden for {case}"
    if not step or step.basis == "general":
        return "no step is left that fits and was not tried"
    if choices.get(cases[0]) or answer.verdict == "possible":
        return None
    return _doubt(book, conversation, answer, step, Told(told))


def _is_permitted(case: str, choices: Mapping[str, bool]) -> bool:
    return choices.get(case, choices.get(OTHER_CASES, True))


def _doubt(book: Fixbook, conversation: Conversation, answer: Answer, step: Step, told: Told) -> str | None:
    """What makes a sure case unwelcome all the same. A maintainer who allows the case waives these."""
    evidence, match = conversation.evidence, answer.matches[0]
    if evidence.diagnosis and evidence.diagnosis.subject == "request":
        return "it is a request or a question"
    if told.has_a_cure:
        return "the reporter knows a cure"
    environment, profile = answer.environment, book.apps.get(answer.environment.app)
    facts = [*describe_machine(environment), profile.name if profile else "", *_NAMES.get(environment.os, ())]
    if not told.bears_out(step, " ".join(facts)):
        return "the first step supposes what the report does not say"
    if match.id not in bundled_ids():
        return None  # A repository's own case was written for its own reports.
    if not environment.app and (told.is_about_other_software or step.kind in _NEEDS_AN_APP):
        return "the step is for an image app or a trainer, and the report shows none"
    if told.has_tried_all:
        return "the reporter is past the usual advice"
    if evidence.trouble == "survived" and evidence.has_story:
        return "the program went on after this error, so the report may be about another"
    case, fix = book.case(match.id), fix_of(step, answer)
    if step.commands:
        return None
    if not case or case.general or not fix:
        return "the error has many causes, and the first step is not exact"
    is_for_their_app = environment.app and fix == match.to_try[0] and step.kind != "driver-or-system"
    if fix.outcome != "confirmed" and not is_for_their_app:
        return "the first step is neither confirmed nor exact"
    return None
