"""An answer as a comment, if it is worth one."""

from collections.abc import Iterator
from itertools import accumulate

from fixbook.answer.model import Answer, FittedFix, Match, SimilarThread
from fixbook.github.markdown import block, code, item, link, prose
from fixbook.github.rules import Rules

_LONGEST = 60_000  # GitHub refuses 65,536 characters.
_LONGEST_LINE = 500
_MOST_SOURCES = 3
_HEADER = "_This is an automatic reply from fixbook, which looks errors up in a library of known cases._"
_VOTE = "Did it work? React with 👍 or 👎."
_FOOTER = "This comment follows edits to the report. If it does not fit, ignore it."


def comment_for(answer: Answer, rules: Rules, *, asked: bool = False, votes: bool = False) -> str | None:
    """None when it is better to stay silent. A maintainer who `asked` gets whatever there is."""
    matches = answer.matches if answer.verdict == "match" or asked or rules.possible else []
    threads = answer.threads if asked or rules.similar_threads else []
    requests = list(_requests(answer, rules)) if asked or rules.ask_for_diagnostics else []
    if not (asked or matches or threads or requests):
        return None
    sections = [
        _HEADER,
        *(_matches(answer) if matches else ["No known case fits this report for sure."]),
        *_findings(answer),
        *_threads(threads),
        *requests,
        *_cautions(answer),
    ]
    vote = f"{_VOTE} " if votes and matches and matches[0].to_try else ""
    return _joined(sections) + f"\n\n<sub>{vote}{_FOOTER}</sub>"


def withdrawal(answer: Answer) -> str:
    note = "The reply that stood here is withdrawn: it no longer fits the report."
    return _joined([_HEADER, note, *_findings(answer)])


def _joined(sections: list[str]) -> str:
    """Whole sections only: one that was cut could leave a fence open."""
    ends = accumulate(len(section) + 2 for section in sections)
    return "\n\n".join(section for section, end in zip(sections, ends, strict=True) if end < _LONGEST)


def _matches(answer: Answer) -> Iterator[str]:
    if answer.verdict == "possible":
        yield "**Not sure.** Check that the description fits before you change anything."
    for number, match in enumerate(answer.matches):
        if answer.verdict == "match":
            label = "Also in this report: " if number else ""
        else:
            label = "Or this: " if number else "It may be this: "
        yield f"### {label}{prose(match.title)}"
        yield from _match(match, error=answer.error.text if answer.error and not number else None)


def _match(match: Match, *, error: str | None) -> Iterator[str]:
    found = [line.removeprefix("found: ") for line in match.evidence if line.startswith("found: ")]
    if quoted := found or ([error] if error else []):
        yield "The line that matched:" if found else "The error in the report:"
        yield block("\n".join(line[:_LONGEST_LINE] for line in quoted))
    yield prose(match.cause)
    yield from _fixes(match)
    if match.tried_in_vain:
        yield "**Others tried in vain**"
        yield "\n".join(f"- {prose(fix.text)}{_sources(fix.sources)}" for fix in match.tried_in_vain)
    facts = [prose(line[:_LONGEST_LINE]) for line in match.evidence if not line.startswith("found: ")]
    yield f"<sub>{'; '.join([f'Case {code(match.id)}{_sources(match.sources)}', *facts])}</sub>"


def _fixes(match: Match) -> Iterator[str]:
    if not match.has_confirmed_fix:
        yield "**There is no confirmed fix.**" + " Worth trying:" * bool(match.to_try)
    outcome = None
    for number, fix in enumerate(match.to_try, 1):
        if match.has_confirmed_fix and fix.outcome != outcome:
            outcome = fix.outcome
            yield "**What worked**" if outcome == "confirmed" else "**Worth trying, but not confirmed**"
        yield item(f"{number}. ", list(_fix(fix)))


def _fix(fix: FittedFix) -> Iterator[str]:
    yield prose(fix.text) + _sources(fix.sources)
    if fix.warning:
        yield f"**Careful:** {prose(fix.warning)}"
    yield from _commands(fix.commands)


def _commands(commands: list[str]) -> Iterator[str]:
    if commands:
        yield f"Run {'these' if commands[1:] else 'this'} in a terminal, in your app's folder:"
        yield block("\n".join(commands))


def _sources(sources: list[str]) -> str:
    links = [link(source, label="source") for source in sources[:_MOST_SOURCES]]
    return f" ({', '.join(links)})" if links else ""


def _findings(answer: Answer) -> Iterator[str]:
    if answer.findings:
        yield "### Found on this machine"
    for finding in answer.findings:
        yield item("- ", [prose(finding.text), *_commands(finding.commands)])


def _threads(threads: list[SimilarThread]) -> Iterator[str]:
    if threads:
        yield "### Similar threads"
        yield "These are unreviewed: download nothing that a stranger links there."
        yield "\n".join(map(_thread, threads))


def _thread(thread: SimilarThread) -> str:
    name = f"{thread.repo} {thread.number}"
    parts = [link(thread.url, label=name) if thread.url else code(name), prose(thread.state or "")]
    if thread.fix_url:
        parts.append(link(thread.fix_url, label="a comment that was confirmed to work"))
    return f"- {code(thread.title)} ({', '.join(filter(None, parts))})"


def _requests(answer: Answer, rules: Rules) -> Iterator[str]:
    # With no sign of a fault, this is a wish or a question, and a log is beside the point.
    if answer.verdict == "match" or not (answer.error or answer.matches):
        return
    if answer.log_request:
        yield prose(answer.log_request)
    if "doctor" not in answer.environment.origins.values():
        question = f"{prose(answer.question.text)} " if answer.question else ""
        url = rules.diagnostics_url
        tool = link(url, label="the diagnostic script") if url else "`fixbook doctor`"
        request = f"run {tool} in your app's folder, and attach its report here"
        yield f"{question}Facts about your machine would help: {request}."


def _cautions(answer: Answer) -> Iterator[str]:
    if answer.secrets:
        yield f"**This report holds a secret** ({prose(', '.join(answer.secrets))}). Revoke it now."
    for notice in answer.notices:
        yield f"<sub>Note: {code(notice)}</sub>"
