"""An outline as a comment. The only words here are about the comment itself."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from fixbook.answer.outline.model import Passage, Section
from fixbook.github.markdown import block, code, link, plain, prose
from fixbook_kb.environment.model import Question

LONGEST = 60_000  # GitHub refuses 65,536 characters.
_LONGEST_QUOTE = 1000
_HEADER = "_This is an automatic reply from fixbook._"
_FOLDED = ("machine", "findings", "others", "tried", "evidence", "in-vain", "sources", "search", "post")
WITHDRAWAL = f"{_HEADER}\n\nThe reply that stood here is withdrawn: it no longer fits the report."


def comment(sections: Sequence[Section], *, question: Question | None = None, footer: str = "") -> str:
    """One step is in view. The later ones and the background are folded away, as a thread is for people."""
    steps = [section for section in sections if section.topic == "step"]
    has_commands = any(passage.kind == "command" for step in steps[:1] for passage in step.passages)
    shown: list[str] = []
    later: list[str] = []
    background: list[str] = []
    for section in sections:
        if any(section is step for step in steps[1:]) or (section.topic == "where" and not has_commands):
            place = later
        else:
            place = background if section.topic in _FOLDED and steps else shown
        place.append(_section(section, question))
    parts = [_HEADER, *shown, *_fold("If that does not help", later), *_fold("Details", background)]
    ends = accumulate(len(part) + 2 for part in parts)
    # Whole parts only: one that was cut could leave a fence open.
    kept = [part for part, end in zip(parts, ends, strict=True) if end < LONGEST - len(footer)]
    return "\n\n".join([*kept, f"<sub>{footer}</sub>"] if footer else kept)


def footer(*, votes: bool, turns: bool, is_last: bool = False) -> str:
    parts = [
        "Did it work? React with 👍 or 👎." * votes,
        "Reply with how it went, and fixbook goes on." * (turns and not is_last),
        "This is its last reply here." * is_last,
        "If this does not fit, ignore it.",
    ]
    return " ".join(filter(None, parts))


def aside(sections: Iterable[Section]) -> str:
    return f"<sub>{' '.join(prose(each.text) for section in sections for each in section.passages)}</sub>"


def _fold(summary: str, parts: list[str]) -> list[str]:
    return ["\n\n".join([f"<details><summary>{summary}</summary>", *parts, "</details>"])] if parts else []


def _section(section: Section, question: Question | None) -> str:
    if section.topic == "notes":
        # They hold the names of a stranger's files, which must not become links.
        return "\n\n".join(f"<sub>{code(passage.text)}</sub>" for passage in section.passages)
    # An error's line number counts from the title, and would change with every edit.
    parts = list(_paragraphs(section.passages[: 1 if section.topic == "error" else None]))
    if section.title:
        parts.insert(0, f"{'###' if section.topic == 'lead' else '####'} {prose(section.title)}")
    if section.topic == "question" and question:
        parts.append("\n".join(f"- {prose(label)}" for label in question.labels or question.choices))
    return "\n\n".join(parts)


def _paragraphs(passages: Sequence[Passage]) -> Iterator[str]:
    for kind, run in groupby(passages, lambda passage: passage.kind):
        if kind == "command":
            yield block("\n".join(passage.text for passage in run))
        elif kind in ("item", "link"):
            yield "\n".join(f"- {_passage(passage)}" for passage in run)
        else:
            yield from map(_passage, run)


def _passage(passage: Passage) -> str:
    match passage.kind:
        case "aside":
            return f"<sub>{prose(passage.text)}</sub>"
        case "warning":
            return f"> {prose(passage.text)}"
        case "theirs":
            return code(passage.text[:_LONGEST_QUOTE])
        case "quote":
            return block(passage.text[:_LONGEST_QUOTE])
        case "post":
            return block(passage.text)
        case "link":
            return link(passage.target or "", label=None if passage.text == passage.target else passage.text)
        case "case":
            return f"{plain(passage.text)}: {code(f'fixbook cases show {passage.target}')}"
        case _:
            return prose(passage.text)
