"""An answer's outline: the suspect and the first step, then the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from fixbook.answer.model import Answer, Step
from fixbook.answer.outline.details import background, findings_section, what_was_read
from fixbook.answer.outline.directions import any_machine, where_to_type
from fixbook.answer.outline.handover import hand_over
from fixbook.answer.outline.lead import lead_section, leading_case, state_of
from fixbook.answer.outline.model import Outline, Passage, Press, Section, State
from fixbook.answer.outline.steps import step_section
from fixbook_kb.advice.machine import Machine

LABELS: dict[Press, str] = {
    "worked": "It worked",
    "failed": "Didn't work",
    "skip": "Skip this step",
    "where": "Where do I type that?",
    "why": "Why?",
    "undo": "How do I undo it?",
    "hand-over": "Ask people",
    "report": "Add a log or a report",
}


@dataclass(frozen=True)
class Context:
    """What a conversation knows beyond its answer."""

    machine: Machine
    has_story: bool = False
    remark: Sequence[Passage] = ()  # About the user's last turn.
    replies: Sequence[str] = ()
    tried: Sequence[str] = ()
    used_numbers: Sequence[int] = ()  # Of the steps that were tried for this fault.
    is_cured: bool = False
    wants_people: bool = False


def outline(answer: Answer, *, all_steps: bool = True, context: Context | None = None) -> Outline:
    context = context or Context(any_machine(answer.environment))
    remark = Section("remark", "", list(context.remark))
    if context.is_cured:
        return Outline("cured", [remark], None, None, {"failed": "It is back", "undo": LABELS["undo"]})
    step = answer.steps[0] if answer.steps else None
    state = state_of(answer, has_story=context.has_story)
    case = leading_case(answer, step)
    lead = lead_section(answer, state, case)
    is_spent = all(each.kind == "report-upstream" for each in answer.steps)
    if context.wants_people or (is_spent and context.tried):
        state = "handed-over"
    shown = answer.steps if all_steps else answer.steps[:1]
    findings = findings_section(answer.findings, answer.steps)
    sections = [
        remark,
        lead,
        *([findings] if state == "machine" else []),
        *([] if state == "handed-over" else _steps(answer, shown, context)),
        *_requests(answer, state),
        *_for_people(answer, shown, state, context),
        *what_was_read(answer, context.replies),
        *([] if state == "machine" else [findings]),
        Section(
            "tried",
            "Tried so far",
            [Passage("item", each) for each in context.tried if state != "handed-over"],
        ),
        *background(answer, case, shown),
        Section("notes", "", [Passage("aside", f"Note: {notice}") for notice in answer.notices]),
    ]
    # The post is long, so where it is only an offer it stands last.
    sections.sort(key=lambda section: section.topic == "post")
    current = None if state == "handed-over" else step
    return Outline(
        state,
        [section for section in sections if section.passages or section is lead],
        current,
        answer.question,
        {press: LABELS[press] for press in _presses(current)},
    )


def numbered(steps: Sequence[Step], used: Sequence[int]) -> list[tuple[int, Step]]:
    """A number that was tried is not given again."""
    return list(zip((number for number in count(1) if number not in used), steps, strict=False))


def _steps(answer: Answer, shown: Sequence[Step], context: Context) -> Iterator[Section]:
    case = leading_case(answer, shown[0] if shown else None)
    said = {suspect.why for suspect in answer.suspects} | ({case.cause} if case else set())
    for number, step in numbered(shown, context.used_numbers):
        yield step_section(step, answer, number=number, said=said)
    if commands := [command for step in shown for command in step.commands]:
        yield Section("where", "Where commands go", where_to_type(commands, context.machine))


def _requests(answer: Answer, state: State) -> Iterator[Section]:
    if answer.question:
        yield Section(
            "question", "One question would narrow it down", [Passage("text", answer.question.text)]
        )
    if answer.log_request and state != "machine":
        yield Section("request", "", [Passage("text", answer.log_request)])
    if answer.secrets:
        warning = f"Your log holds a secret ({', '.join(answer.secrets)}). If you shared the log, revoke it."
        yield Section("secrets", "", [Passage("warning", warning)])


def _for_people(answer: Answer, shown: Sequence[Step], state: State, context: Context) -> Iterator[Section]:
    passages = hand_over(answer, context.machine, tried=context.tried)
    if state == "handed-over":
        title = "Ask people" if context.wants_people else "fixbook has no more steps: ask people"
        reports = [Passage("text", step.text) for step in answer.steps if step.kind == "report-upstream"]
        # Such a step knows best whom to ask.
        yield Section("hand-over", title, [*reports[:1], *passages[-2:]] if reports else passages)
    elif shown and shown[0].kind == "report-upstream":
        yield Section("hand-over", "To ask people for help", passages[-2:])
    elif state == "unknown" and answer.help_request:
        yield Section("hand-over", "To ask people for help", passages)
    elif state == "likely" or (state == "reasoned" and answer.help_request):
        yield Section("post", "If no step helps, ask people", passages)


def _presses(step: Step | None) -> list[Press]:
    if not step:
        return ["report"]
    where: list[Press] = ["where"] if step.commands else []
    return ["worked", "failed", "skip", *where, "why", "undo", "report", "hand-over"]
