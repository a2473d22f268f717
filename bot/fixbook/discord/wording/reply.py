"""An outline as one compact card: the suspect, the current step and its buttons. `pages` has the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fixbook.answer.model import Step
from fixbook.answer.outline.model import Outline, Press, Section, SectionTopic, State
from fixbook.conversation.turn import step_key
from fixbook.discord.controls import Control, Verb
from fixbook.discord.exchange import Exchange
from fixbook.discord.wording.cards import (
    CHOICES_LIMIT,
    FIELD_LIMIT,
    TEXT_LIMIT,
    Button,
    Card,
    ControlRow,
    EmbedField,
    Menu,
    Tone,
)
from fixbook.discord.wording.markup import clip, length, lines_within, one_line, plain
from fixbook.discord.wording.passages import heading, lines_of, reported_in
from fixbook_kb.environment.model import Question

_MOST_BUTTONS = 5
_MOST_LISTED = 3
_IN_TEXT: tuple[SectionTopic, ...] = ("remark", "lead", "step", "where", "hand-over", "request", "secrets")
_UNDER_MORE = ("evidence", "tried", "search", "post")
# Tried in turn until the text fits: the room for a passage of the step, any other, and what is copied.
_ROOMS = ((1200, 900, 3500), (1000, 300, 3500), (1000, 600, 1200), (700, 300, 0), (400, 100, 0))
_TONES: dict[State, Tone] = {
    "known": "good",
    "cured": "good",
    "healthy": "good",
    "likely": "unsure",
    "reasoned": "unsure",
}


def reply(exchange: Exchange, outline: Outline, *, cure: Step | None = None) -> Card:
    """A cured conversation has no current step, so its buttons are about the `cure`."""
    reported = reported_in(outline.sections)
    asked = [_field(section, reported) for section in outline.about("question")]
    cases = [
        each.target
        for section in outline.about("sources")
        for each in section.passages
        if each.kind == "case"
    ]
    return Card(
        text_of(outline),
        fields=tuple(
            _field(section, reported)
            for section in outline.sections
            if section.topic not in (*_IN_TEXT, *_UNDER_MORE, "question")
        ),
        question=asked[0] if asked else None,
        footer="".join(filter(None, cases)),
        tone=_TONES.get(outline.state, "neutral"),
        rows=tuple(filter(None, _rows(exchange, outline, outline.step or cure))),
    )


def text_of(outline: Outline) -> str:
    sections, reported = outline.about(*_IN_TEXT), reported_in(outline.sections)
    for room in _ROOMS:
        paragraphs = [_paragraph(section, reported, *room) for section in sections]
        if length(text := "\n\n".join(paragraphs)) <= TEXT_LIMIT:
            return text
    return lines_within((f"{each}\n" for each in paragraphs), TEXT_LIMIT)


def _paragraph(section: Section, reported: str, step: int, other: int, copied: int) -> str:
    spare = [each for each in section.passages if each.kind == "item"][_MOST_LISTED:]
    shown = replace(section, passages=[each for each in section.passages if each not in spare])
    words = step if section.topic in ("step", "remark") else other
    lines = lines_of(shown, reported, words=words, copied=copied)
    return "\n".join(filter(None, [heading(section, reported), *lines]))


def _field(section: Section, reported: str) -> EmbedField:
    if section.topic == "others":
        section = replace(section, passages=[each for each in section.passages if each.kind == "case"])
    lines = list(lines_of(section, reported, words=400, copied=500))
    name = clip(section.title, 200, plain) or "\u200b"  # Discord wants a name.
    return name, lines_within(lines[:_MOST_LISTED] if section.is_detail else lines, FIELD_LIMIT)


def _rows(exchange: Exchange, outline: Outline, step: Step | None) -> Iterator[ControlRow]:
    def presses(wanted: Sequence[Press], value: str) -> list[Button]:
        return [
            Button(
                label, Control(Verb(press), exchange.id, value), "good" if press == "worked" else "neutral"
            )
            for press, label in outline.buttons.items()
            if press in wanted
        ]

    key = step_key(step.id) if step else ""
    if outline.question:
        yield _choices(exchange, outline.question)
    writing = Button("Reply", Control(Verb.WRITE, exchange.id, exchange.owners))
    outcomes = [*presses(["worked", "failed", "skip"], key), writing]
    questions = presses(["where", "why", "undo"], key)
    rest = [
        *presses(["report"], exchange.owners),
        *presses(["hand-over"], key),
        *([] if outline.state == "cured" else [Button("More", Control(Verb.MORE, exchange.id, "0"))]),
        Button("Remove", Control(Verb.REMOVE, exchange.id, exchange.owners)),
    ]
    rows = [outcomes, questions, rest] if outline.step else [outcomes + questions + rest]
    yield from map(tuple, rows)


def _choices(exchange: Exchange, question: Question) -> ControlRow:
    pairs = zip(question.choices, question.labels or question.choices, strict=True)
    labels = {choice: clip(label, 80, one_line) for choice, label in list(pairs)[:CHOICES_LIMIT]}
    if len(labels) > _MOST_BUTTONS:
        control = Control(Verb.REPLY, exchange.id, f"{question.fact}=")
        return Menu(clip(question.text, 100, one_line), control, labels)
    return tuple(
        Button(label, Control(Verb.REPLY, exchange.id, f"{question.fact}={choice}"), "unsure")
        for choice, label in labels.items()
    )
