"""A whole answer or a whole case, on as many pages as it takes."""

import re
from collections.abc import Iterable, Iterator

from fixbook.answer.help import help_request
from fixbook.answer.model import Answer, Match
from fixbook.discord.actions import Action, Verb
from fixbook.discord.wording import parts
from fixbook.discord.wording.cards import Button, Card
from fixbook.discord.wording.markup import block, clip, code, length, plain, prose

_PAGE = 4000
_PARAGRAPH = 3500
_TOO_LONG = "The commands are too long for Discord: see the sources."


def answer_page(conversation_id: str, answer: Answer, number: int) -> Card:
    return _page(_answer(answer), number, turn=Action(Verb.PAGE, conversation_id), title="The whole answer")


def case_page(match: Match, number: int, *, owners: str | None = None) -> Card:
    remove = [Button("Remove", Action(Verb.REMOVE, value=owners))] if owners else []
    title = clip(match.title, 200, prose)
    return _page(_case(match), number, turn=Action(Verb.CASE, match.id), title=title, buttons=remove)


def _page(
    paragraphs: Iterable[str], number: int, *, turn: Action, title: str, buttons: Iterable[Button] = ()
) -> Card:
    pages = [""]
    for paragraph in filter(None, paragraphs):
        if length(pages[-1] + paragraph) >= _PAGE:
            pages.append("")
        pages[-1] += f"{paragraph}\n"
    number = min(number, len(pages) - 1)
    turns = [
        Button(label, Action(turn.verb, turn.subject, str(page)))
        for label, page in (("Previous page", number - 1), ("Next page", number + 1))
        if 0 <= page < len(pages)
    ]
    row = (*turns, *buttons)
    footer = f"Page {number + 1} of {len(pages)}" if len(pages) > 1 else ""
    return Card(pages[number].strip(), title=title, footer=footer, rows=(row,) if row else ())


def _answer(answer: Answer) -> Iterator[str]:
    if error := answer.error:
        where = [
            clip(error.file, 130, code) if error.file else "",
            f"line {error.line}" if error.line else "",
        ]
        yield " ".join(["**The error**", *filter(None, where)]) + f"\n{clip(error.text, 1500, block)}"
    yield from _section("The machine", parts.machine(answer))
    if answer.verdict == "possible":
        yield f"\n{parts.UNSURE}"
    for match in answer.matches:
        yield f"### {parts.case_label(answer, match)}: {clip(match.title, 200, prose)}"
        yield from _case(match, outdated=False)
    yield from _section(parts.FINDINGS, _findings(answer))
    yield from _section(parts.THREADS, map(parts.thread_line, answer.threads))
    post = answer.help_request or help_request(answer.error, answer.environment, answer.findings)
    # Its own fences could only be shown with invisible gaps, which would spoil the copy.
    post = re.sub(r"(?m)^`{3,}$\n?", "", post)
    yield from _section("A post to copy, if you ask people for help", [clip(post, _PARAGRAPH, block)])
    yield from _section("Note", (clip(notice, 600, plain) for notice in answer.notices))


def _findings(answer: Answer) -> Iterator[str]:
    for finding in answer.findings:
        yield parts.finding_line(finding, 1000)
        yield parts.command_block(finding.commands, _PARAGRAPH, instead="")
        if finding.case:
            yield f"More: `/case` {code(finding.case)}"


def _case(match: Match, *, outdated: bool = True) -> Iterator[str]:
    yield clip(match.cause, _PARAGRAPH, prose)
    yield from _section("Why it fits", (f"- {clip(line, 300, code)}" for line in match.evidence))
    if not match.to_try:
        yield "\n**There is no confirmed fix.**"
    for number, fix in enumerate(match.to_try, 1):
        body = parts.fix_body(fix, words=1100, commands=1600, instead=_TOO_LONG)
        yield f"\n**{number}. {parts.fix_heading(match, fix)}**\n{body}"
    superseded = [fix for fix in match.fixes if fix.outcome == "superseded" and outdated]
    for name, fixes in ((parts.TRIED_IN_VAIN, match.tried_in_vain), ("Outdated advice", superseded)):
        yield from _section(name, (f"- {clip(fix.text, 1100, prose)}" for fix in fixes))
    yield from _section(f"{parts.SOURCES} ({match.id})", parts.source_lines(match))


def _section(name: str, lines: Iterable[str]) -> Iterator[str]:
    """The heading stays with its first line."""
    for number, line in enumerate(lines):
        yield line if number else f"\n**{name}**\n{line}"
