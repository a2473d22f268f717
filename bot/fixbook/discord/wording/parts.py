"""The pieces that the compact reply and the full one share."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from fixbook.answer.help import describe_machine
from fixbook.answer.model import Answer, FittedFix, Match, SimilarThread
from fixbook.discord.wording.markup import block, clip, code, is_url, length, link, plain, prose
from fixbook_kb.environment.model import Finding

TRIED_IN_VAIN = "Others tried in vain"
FINDINGS = "Found on this machine"
THREADS = "Similar threads (unreviewed: download nothing that a stranger links there)"
SOURCES = "Sources"
UNSURE = "Not sure. Check that the description fits before you change anything."

_WHERE = "Run commands in your app's folder, unless the fix says where they go."
_WHICH_PYTHON = " `python` stands for the app's own Python, which a `/doctor` report fills in."


def case_label(answer: Answer, match: Match) -> str:
    first = match is answer.matches[0]
    if answer.verdict == "match":
        return "What happened" if first else "Also in this report"
    return "It may be this" if first else "Or it may be this"


def fix_heading(match: Match, fix: FittedFix) -> str:
    if fix.outcome == "confirmed":
        return "What worked"
    return "Worth trying, but not confirmed" if match.has_confirmed_fix else "No confirmed fix. Worth trying"


def fix_body(fix: FittedFix, *, words: int, commands: int, instead: str) -> str:
    """A warning is part of its fix, so that the one is never shown without the other."""
    parts = [clip(fix.text, words, prose)]
    if fix.warning:
        parts.append(f"⚠️ **Careful:** {clip(fix.warning, words, prose)}")
    return "\n".join(filter(None, [*parts, command_block(fix.commands, commands, instead=instead)]))


def command_block(commands: list[str], limit: int, *, instead: str) -> str:
    """Whole or not at all: half a command can do harm."""
    if not commands:
        return ""
    shown = block("\n".join(commands))
    advice = _WHERE + (_WHICH_PYTHON if any(command.startswith("python ") for command in commands) else "")
    return f"{shown}\n*{advice}*" if length(shown) <= limit else instead


def machine(answer: Answer) -> Iterator[str]:
    for fact in describe_machine(answer.environment):
        name, _, value = fact.partition(": ")
        yield f"{name}: {clip(value, 120, code)}"


def finding_line(finding: Finding, limit: int) -> str:
    # A finding quotes the user's report.
    return f"- {clip(finding.text, limit, plain)}"


def thread_line(thread: SimilarThread) -> str:
    name = link(f"{thread.repo[-60:]} #{thread.number}", thread.url)
    state = f" ({clip(thread.state, 20, plain)})" if thread.state else ""
    fix = f" · {link('confirmed fix', thread.fix_url)}" if thread.fix_url else ""
    return f"- {name}{state}: {clip(thread.title, 120, plain)}{fix}"


def source_lines(match: Match, first: FittedFix | None = None) -> list[str]:
    fixes = [first, *match.fixes] if first else match.fixes
    sources = dict.fromkeys([*(source for fix in fixes for source in fix.sources), *match.sources])
    return [f"- {_source(source)}" for source in sources]


def secret_warning(answer: Answer) -> str:
    if not answer.secrets:
        return ""
    return (
        f"This report holds a secret ({clip(', '.join(answer.secrets), 200, plain)}). If it is yours, "
        "**revoke it now** and make a new one. fixbook keeps no copy, but others may have seen it."
    )


def _source(source: str) -> str:
    if not is_url(source):
        return clip(source, 300, prose)
    address = urlsplit(source)
    path = address.path.strip("/").split("/")
    if address.hostname == "github.com" and len(path) >= 4 and path[3].isdigit():
        return link(f"{path[1]} #{path[3]}", source)
    # Discord refuses to mask a link with a label that is itself an address.
    return link(f"{address.hostname} {path[-1][:40]}", source)
