"""Whether an answer may be said when nobody asked. One policy, for every front end."""

from collections.abc import Mapping

from fixbook.answer.help import describe_machine
from fixbook.answer.model import Answer, Step
from fixbook.answer.outline.steps import fix_of
from fixbook.book import Fixbook
from fixbook.conversation.core import Conversation
from fixbook.curation.choices import OTHER_CASES
from fixbook.curation.told import Told, options_in
from fixbook_kb.cases.library import bundled_ids
from fixbook_kb.diagnosis.addons import squeezed, stem
from fixbook_kb.environment.model import Os
from fixbook_kb.logs.patterns import Pattern

_OPENING = Pattern(r"(?:If you use|In) [^:]{1,80}?(?::|, [a-z])")
_DOES_WITHOUT = Pattern(r"(?:Do|Install) without|Remove [\w-]+[.,]")
_RUN = 15  # Letters in a row that show two quotations to be of one line.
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
        and not _is_for_some_app(book, step, conversation, told)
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
    project: str = "",
) -> str | None:
    """Why to stay silent, free of users' text. None if it may be said.

    `possible` accepts an unsure case. `project` is the name of the repository whose tracker this is.
    """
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
    words = Told(told)
    if doubt := _doubt(book, conversation, answer, step, words):
        return doubt
    if cases[0] not in bundled_ids():
        return None  # A repository's own case was written for its own reports.
    return _misplaced(conversation, answer, step, words, project) or _vague(book, answer, step)


def _is_permitted(case: str, choices: Mapping[str, bool]) -> bool:
    return choices.get(case, choices.get(OTHER_CASES, True))


def _is_for_some_app(book: Fixbook, step: Step, conversation: Conversation, told: str) -> bool:
    """It opens with "If you use Forge", and nothing says that they do."""
    if conversation.evidence.environment.app or not (opening := _OPENING.match(step.text)):
        return False
    named = [app for app in book.apps if app.name in opening[0]]
    return bool(named) and not any(app.id.partition("_")[0] in told.lower() for app in named)


def _doubt(book: Fixbook, conversation: Conversation, answer: Answer, step: Step, told: Told) -> str | None:
    """What makes a sure case unwelcome all the same. A maintainer who allows the case waives all below."""
    diagnosis, environment = conversation.evidence.diagnosis, answer.environment
    if diagnosis and diagnosis.subject == "request":
        return "it is a request or a question"
    if told.has_a_cure:
        return "the reporter knows a cure"
    profile = book.apps.get(environment.app)
    facts = [*describe_machine(environment), profile.name if profile else "", *_NAMES.get(environment.os, ())]
    if not told.bears_out(step, " ".join(facts)):
        return "the first step supposes what the report does not say"
    return None


def _misplaced(
    conversation: Conversation, answer: Answer, step: Step, told: Told, project: str
) -> str | None:
    """The bundled cases are written for somebody who only wants an image app or a trainer to run."""
    evidence, app = conversation.evidence, answer.environment.app
    # A missing package is missing in any program. Any other step presumes how the program works.
    if not app and (step.kind != "install-package" or told.is_about_other_software):
        return "the step is for an image app or a trainer, and the report shows none"
    if told.is_past_usual_advice:
        return "the reporter is past the usual advice"
    if evidence.trouble == "survived" and evidence.has_story:
        return "the program went on after this error, so the report may be about another"
    line = squeezed(answer.matches[0].evidence[0].removeprefix("found: "))
    error = squeezed(answer.error.text) if answer.error else ""
    if error and not _share_a_run(line, error):
        return "the case does not rest on the report's error"
    own = stem(project)
    if own and step.kind != "update-app" and own == stem(step.target or "") and own != stem(app or ""):
        return "the step is about the very project whose tracker this is"
    has_addon = any(suspect.kind == "addon" for suspect in answer.suspects)
    if _DOES_WITHOUT.match(step.text) and (has_addon or (own and own[:8] in squeezed(step.text))):
        return "the step does without a part that this project may need"
    return None


def _share_a_run(line: str, error: str) -> bool:
    size = min(len(line), len(error), _RUN)
    return any(line[start : start + size] in error for start in range(len(line) - size + 1))


def _vague(book: Fixbook, answer: Answer, step: Step) -> str | None:
    match = answer.matches[0]
    case, fix = book.case(match.id), fix_of(step, answer)
    if "did not help" in step.text:
        return "the first step has failed others"
    if answer.error and any(option in answer.error.text for option in options_in(step)):
        return "the error itself says as much"
    if step.commands:
        return None
    if not case or case.general or not fix:
        return "the error has many causes, and the first step is not exact"
    if fix.outcome != "confirmed":
        return "the first step is neither confirmed nor exact"
    return None
