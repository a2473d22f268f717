"""What stands below the steps: what was read, what else it may be, and where it all comes from."""

from collections.abc import Iterator, Sequence

from fixbook.answer.help import describe_machine
from fixbook.answer.model import Answer, Match, SimilarThread, Step
from fixbook.answer.outline.directions import any_machine, where_to_type
from fixbook.answer.outline.documents import document_sections
from fixbook.answer.outline.model import Passage, Section, link
from fixbook_kb.environment.model import Environment, Finding


def what_was_read(answer: Answer, replies: Sequence[str]) -> Iterator[Section]:
    if error := answer.error:
        place = ", ".join(filter(None, [error.file, f"line {error.line}" if error.line else None]))
        where = [Passage("theirs", f"({place})")] if place else []
        yield Section("error", "The error", [Passage("quote", error.text), *where])
    facts = "; ".join(describe_machine(answer.environment))
    lines = [facts, *(f"You answered: {reply}" for reply in replies)]
    yield Section("machine", "Your machine", [Passage("theirs", line) for line in lines if line])
    yield from document_sections(answer.environment)


def findings_section(findings: Sequence[Finding], steps: Sequence[Step] = ()) -> Section:
    """A command that a step holds is left to that step."""
    planned = {command for step in steps for command in step.commands}
    passages = []
    for finding in findings:
        passages.append(Passage("item", finding.text))
        if not planned.issuperset(finding.commands):
            passages += [Passage("command", command) for command in finding.commands]
        if finding.case:
            passages.append(Passage("case", "More", finding.case))
    return Section("findings", "Found on this machine", passages)


def background(answer: Answer, case: Match | None, steps: Sequence[Step]) -> Iterator[Section]:
    for match in answer.matches:
        if match is not case:
            label = "Also in this report" if answer.verdict == "match" else "It may also be this"
            passages = [Passage("text", match.cause), Passage("case", "Its fixes", match.id)]
            yield Section("others", f"{label}: {match.title}", passages)
    if case:
        yield Section("evidence", "Why this case", [Passage("theirs", line) for line in case.evidence])
        yield Section(
            "in-vain", "Others tried in vain", [Passage("item", fix.text) for fix in case.tried_in_vain]
        )
    sources = [*(source for step in steps for source in step.sources), *(case.sources if case else [])]
    whole = [Passage("case", "The whole case", case.id)] if case else []
    yield Section("sources", "Sources", [*map(link, dict.fromkeys(sources)), *whole])
    yield Section(
        "threads",
        "Similar threads (unreviewed: download nothing that a stranger links there)",
        [passage for thread in answer.threads for passage in _thread(thread)],
    )
    if search := answer.search:
        place = f"the tracker of {search.repo}" if search.repo else "GitHub"
        yield Section(
            "search", "Others may have reported it", [link(search.url, f"Search {place} for this error")]
        )


def _thread(thread: SimilarThread) -> Iterator[Passage]:
    # Discord's ids tell a reader nothing.
    is_on_discord = (thread.url or "").startswith("https://discord.com/")
    source = "Discord" if is_on_discord else f"{thread.repo} #{thread.number}"
    name = f"{thread.title} ({source}{f', {thread.state}' if thread.state else ''})"
    yield link(thread.url or "", name)
    if thread.fix_url:
        yield link(thread.fix_url, "Confirmed to work")


def case_sections(match: Match) -> list[Section]:
    """A case by itself, with all of its fixes."""
    sections = [Section("lead", f"{match.id}: {match.title}", [Passage("text", match.cause)])]
    for number, fix in enumerate(match.to_try, 1):
        passages = [
            Passage("text", fix.text),
            *([Passage("warning", f"Careful: {fix.warning}")] if fix.warning else []),
            *(Passage("command", command) for command in fix.commands),
        ]
        standing = "confirmed to have worked" if fix.outcome == "confirmed" else "suggested, not confirmed"
        sections.append(Section("step", f"Fix {number} ({standing})", passages))
    if commands := [command for fix in match.to_try for command in fix.commands]:
        sections.append(
            Section("where", "Where commands go", where_to_type(commands, any_machine(Environment())))
        )
    for title, outcome in (("Others tried in vain", "failed"), ("Outdated advice", "superseded")):
        items = [Passage("item", fix.text) for fix in match.fixes if fix.outcome == outcome]
        sections.append(Section("in-vain", title, items))
    sources = [*(source for fix in match.fixes for source in fix.sources), *match.sources]
    sections.append(Section("sources", "Sources", list(map(link, dict.fromkeys(sources)))))
    return [section for section in sections if section.passages]
