"""A whole outline or a whole case, on as many pages as it takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fixbook.answer.model import Match
from fixbook.answer.outline.details import case_sections
from fixbook.answer.outline.model import Outline, Section
from fixbook.discord.controls import Control, Verb
from fixbook.discord.wording.cards import Button, Card
from fixbook.discord.wording.markup import block, clip, length
from fixbook.discord.wording.passages import copyable, heading, lines_of, reported_in

_PAGE = 4000
_PARAGRAPH = 3500
_TOO_LONG = "*The commands are too long for Discord: see the sources.*"


def answer_page(conversation_id: str, outline: Outline, number: int) -> Card:
    sections = [section for section in outline.sections if section.topic != "remark"] or outline.sections
    return _page(sections, number, turn=Control(Verb.PAGE, conversation_id))


def case_page(match: Match, number: int, *, owners: str | None = None) -> Card:
    remove = [Button("Remove", Control(Verb.REMOVE, value=owners))] if owners else []
    return _page(case_sections(match), number, turn=Control(Verb.CASE, match.id), buttons=remove)


def _page(sections: Sequence[Section], number: int, *, turn: Control, buttons: Iterable[Button] = ()) -> Card:
    pages, reported = [""], reported_in(sections)
    for section in sections:
        lines = list(_lines(section, reported))
        whole = "\n".join(lines)
        # A step stays on one page with its warning, where it can.
        for paragraph in [whole] if length(whole) < _PAGE else lines:
            if pages[-1] and length(pages[-1] + paragraph) >= _PAGE:
                pages.append("")
            pages[-1] += f"{paragraph}\n"
        pages[-1] += "\n"
    number = min(number, len(pages) - 1)
    turns = [
        Button(label, Control(turn.verb, turn.subject, str(page)))
        for label, page in (("Previous page", number - 1), ("Next page", number + 1))
        if 0 <= page < len(pages)
    ]
    row = (*turns, *buttons)
    footer = f"Page {number + 1} of {len(pages)}" if len(pages) > 1 else ""
    return Card(pages[number].strip(), footer=footer, rows=(row,) if row else ())


def _lines(section: Section, reported: str) -> Iterator[str]:
    yield from filter(None, [heading(section, reported)])
    others = replace(section, passages=[each for each in section.passages if each.kind != "post"])
    yield from lines_of(others, reported, words=_PARAGRAPH, copied=_PARAGRAPH, instead=_TOO_LONG)
    for passage in section.passages:
        if passage.kind == "post":
            yield from _blocks(copyable(passage.text))


def _blocks(text: str) -> Iterator[str]:
    pieces = [""]
    for line in text.splitlines(keepends=True):
        if pieces[-1] and length(pieces[-1] + line) > _PARAGRAPH - 100:
            pieces.append("")
        pieces[-1] += line
    return (clip(piece, _PARAGRAPH, block) for piece in pieces)
