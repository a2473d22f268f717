"""An outline in a terminal."""

import sys
from collections.abc import Iterable, Sequence

from fixbook.answer.model import Answer, Match
from fixbook.answer.outline.build import outline
from fixbook.answer.outline.details import case_sections, findings_section
from fixbook.answer.outline.model import Outline, Passage, Section
from fixbook.cli.page import Screen, Style
from fixbook_kb.environment.model import Finding, Question

_STYLES: dict[str, Style] = {"aside": "dim", "theirs": "dim", "warning": "yellow", "quote": "red"}


def print_answer(answer: Answer, *, stderr: bool = False) -> None:
    print_outline(outline(answer), stderr=stderr)


def print_outline(shown: Outline, *, notices: Sequence[str] = (), stderr: bool = False) -> None:
    """`notices` are the host's, which only a terminal shows: its user is the host."""
    page = Screen(sys.stderr if stderr else sys.stdout)
    for section in shown.sections:
        print_sections(page, [section])
        if section.topic == "question" and shown.question:
            _print_flags(page, shown.question)
    print_notices(page, notices)


def print_case(match: Match) -> None:
    print_sections(Screen(sys.stdout), case_sections(match))


def print_findings(findings: list[Finding]) -> None:
    print_sections(Screen(sys.stdout), [findings_section(findings)] if findings else [])


def print_notices(page: Screen, notices: Sequence[str]) -> None:
    for notice in notices:
        page.heading(f"Note: {notice}", "dim")


def print_sections(page: Screen, sections: Iterable[Section]) -> None:
    for section in sections:
        page.line()
        if section.title:
            page.paragraph(section.title, "green" if section.topic == "step" else "bold")
        for passage in section.passages:
            _print_passage(page, passage, indent=2 if section.title else 0)


def _print_passage(page: Screen, passage: Passage, *, indent: int) -> None:
    match passage.kind:
        case "command":
            page.line(passage.text, "cyan", indent=indent + 4)
        case "post":
            page.line(f"\n{passage.text}")
        case "case":
            page.line(f"{passage.text}: fixbook cases show {passage.target}", "dim", indent=indent)
        case "link":
            if passage.text != passage.target:
                page.paragraph(passage.text, indent=indent, bullet="- ")
                indent += 2
            page.line(passage.target or "", "dim", indent=indent)
        case kind:
            page.paragraph(
                passage.text, _STYLES.get(kind, ""), indent=indent, bullet="- " if kind == "item" else ""
            )


def _print_flags(page: Screen, question: Question) -> None:
    page.line("Ask again with one of these added:", indent=2)
    for choice, label in zip(question.choices, question.labels or question.choices, strict=True):
        page.line(f'--fact "{question.fact}={choice}"' + (f"   {label}" if label != choice else ""), indent=4)
