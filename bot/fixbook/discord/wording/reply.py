"""An answer as one compact card: the error, the cause and one fix. `pages` has the rest."""

from collections.abc import Iterator

from fixbook.answer.model import Answer
from fixbook.discord.actions import Action, Verb
from fixbook.discord.exchange import Exchange, Step, steps_of
from fixbook.discord.wording import parts
from fixbook.discord.wording.cards import CHOICES_LIMIT, FIELD_LIMIT, ActionRow, Button, Card, Field, Menu
from fixbook.discord.wording.markup import block, clip, lines_within, one_line, plain, prose
from fixbook_kb.environment.model import Question

_MOST_BUTTONS = 5
_MOST_LISTED = 3
_FOR_HELPERS = (
    "Say what you did and what happened. Attach the whole log as text, and the report that `/doctor` makes. "
    "**More** has a post to copy."
)


def reply(conversation: Exchange, answer: Answer, *, step: int = 0) -> Card:
    """`step` counts the fixes that did not work."""
    steps = steps_of(answer)
    error = clip(answer.error.text, 300, block) if answer.error else ""
    if step >= len(steps):
        return _without_a_fix(conversation, answer, error)
    now, sure = steps[step], answer.verdict == "match"
    paragraphs = ["" if sure else parts.UNSURE, clip(now.match.cause, 600, prose), _fix(now)]
    return Card(
        "\n".join(filter(None, [error, "\n\n".join(filter(None, paragraphs))])),
        title=clip(now.match.title, 200, prose),
        label=parts.case_label(answer, now.match),
        fields=(*_urgent(answer), *_about(answer, now), *_notes(answer)),
        question=_question(answer),
        footer=now.match.id + (f" · {step + 1} of {len(steps)} things to try" if len(steps) > 1 else ""),
        tone="good" if sure else "unsure",
        rows=tuple(_rows(conversation, answer, now)),
    )


def _without_a_fix(conversation: Exchange, answer: Answer, error: str) -> Card:
    return Card(
        "\n".join(filter(None, [error, lines_within(parts.machine(answer), 600)])),
        title="That was the last known fix" if answer.matches else "No known case fits this report",
        fields=(
            *_urgent(answer),
            _findings(answer),
            _listed(parts.THREADS, [parts.thread_line(thread) for thread in answer.threads]),
            ("To ask people for help", _FOR_HELPERS),
            *_notes(answer),
        ),
        question=_question(answer),
        rows=tuple(_rows(conversation, answer, None)),
    )


def _fix(step: Step) -> str:
    if not step.fix:
        return "**There is no confirmed fix**, and nothing known to try on this machine."
    body = parts.fix_body(step.fix, words=900, commands=900, instead="Its commands are under **More**.")
    return f"**{parts.fix_heading(step.match, step.fix)}**\n{body}"


def _question(answer: Answer) -> Field | None:
    question = answer.question
    return ("One question would narrow it down", clip(question.text, 300, prose)) if question else None


def _urgent(answer: Answer) -> Iterator[Field]:
    yield "🔑 A secret", parts.secret_warning(answer)
    if answer.log_request:
        yield "The log is needed", clip(answer.log_request, 600, prose)


def _about(answer: Answer, step: Step) -> Iterator[Field]:
    yield _listed(
        parts.TRIED_IN_VAIN, [f"- {clip(fix.text, 140, prose)}" for fix in step.match.tried_in_vain]
    )
    yield _findings(answer)
    others = [f"- {clip(match.title, 140, prose)}" for match in answer.matches if match is not step.match]
    yield _listed("Also in this report" if answer.verdict == "match" else "Other candidates", others)
    yield _listed(parts.SOURCES, parts.source_lines(step.match, step.fix))


def _findings(answer: Answer) -> Field:
    return _listed(parts.FINDINGS, [parts.finding_line(finding, 300) for finding in answer.findings])


def _notes(answer: Answer) -> Iterator[Field]:
    yield _listed("Note", [clip(notice, 300, plain) for notice in answer.notices])


def _listed(name: str, lines: list[str]) -> Field:
    return name, lines_within(lines[:_MOST_LISTED], FIELD_LIMIT)


def _rows(conversation: Exchange, answer: Answer, step: Step | None) -> Iterator[ActionRow]:
    def button(label: str, verb: Verb, value: str) -> Button:
        return Button(
            label, Action(verb, conversation.id, value), "good" if verb is Verb.WORKED else "neutral"
        )

    if answer.question:
        yield _choices(conversation, answer.question)
    if step and step.fix:
        yield button("It worked", Verb.WORKED, step.fix.id), button("Didn't work", Verb.FAILED, step.fix.id)
    yield (
        button("More", Verb.MORE, "0"),
        *([button("Add the log", Verb.ADD_LOG, conversation.owners)] if answer.log_request else []),
        button("Add diagnostics", Verb.ADD_DIAGNOSTICS, conversation.owners),
        button("Remove", Verb.REMOVE, conversation.owners),
    )


def _choices(conversation: Exchange, question: Question) -> ActionRow:
    pairs = zip(question.choices, question.labels or question.choices, strict=True)
    labels = {choice: clip(label, 80, one_line) for choice, label in list(pairs)[:CHOICES_LIMIT]}
    if len(labels) > _MOST_BUTTONS:
        action = Action(Verb.REPLY, conversation.id, f"{question.fact}=")
        return Menu(clip(question.text, 100, one_line), action, labels)
    return tuple(
        Button(label, Action(Verb.REPLY, conversation.id, f"{question.fact}={choice}"), "unsure")
        for choice, label in labels.items()
    )
