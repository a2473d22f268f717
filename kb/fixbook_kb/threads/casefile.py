"""A draft as the text of a case file. What a thread does not tell is left empty, so that lint asks for it."""

import re
from datetime import date
from typing import Any

import tomli_w

from fixbook_kb.cases.kinds import guess_kind
from fixbook_kb.cases.model import CASE_FORMAT
from fixbook_kb.cases.unfinished import UNFINISHED
from fixbook_kb.environment.read import read_environment
from fixbook_kb.threads.drafting import Draft, DraftFix
from fixbook_kb.threads.faults import read_text
from fixbook_kb.threads.safety import without_links
from fixbook_kb.threads.signature import propose_signature

HEADER = "# A draft, in strangers' words. Check each fix against its source before you accept it.\n"


def case_text(draft: Draft) -> str:
    signature = propose_signature(draft.error) if draft.error else None
    case = {
        "format": CASE_FORMAT,
        "id": draft.id,
        "title": _literal(draft.title),
        "checked": date.today(),
        "cause": _literal(draft.cause or f"{UNFINISHED}: what happened, in a sentence or two"),
        "messages": [draft.error] if draft.error else [],
        "symptoms": [draft.title],
        "conditions": [],
        "sources": list(draft.sources) or [f"{UNFINISHED}: where it was reported, or who had it"],
        "example": draft.error or draft.title,
        "near_miss": signature.near_miss if signature else "Something else went wrong",
    }
    tables = [("signatures", {"pattern": signature.pattern, "weak": signature.weak})] if signature else []
    tables += [("fixes", _fix(fix, number)) for number, fix in enumerate(draft.fixes, 1)] or [
        ("fixes", {"id": "fix-1", "kind": "setting", "text": "", "outcome": "suggested"})
    ]
    # tomli-w would write short tables inline, which is awkward to edit.
    written = [f"\n[[{name}]]\n{tomli_w.dumps(table)}" for name, table in tables]
    return "".join([HEADER, _machine(draft), tomli_w.dumps(case), *written])


def _fix(fix: DraftFix, number: int) -> dict[str, Any]:
    commands = {"commands": [_literal(command) for command in fix.commands]} if fix.commands else {}
    return {
        "id": f"fix-{number}",
        "kind": guess_kind(fix.text, fix.commands),
        "text": _literal(fix.text),
        "outcome": fix.outcome,
        **commands,
        "sources": [fix.source],
    }


def _literal(text: str) -> str:
    """In a case, braces name something to fill in."""
    return re.sub(r"\$\{(\w+)\}", r"$\1", text).replace("{", "(").replace("}", ")")


def _machine(draft: Draft) -> str:
    """One machine does not show which of its facts matter, so they are offered and not imposed."""
    reading = read_text(draft.report)
    environment = read_environment([reading.text], prose=reading.prose)
    gpu = environment.gpus[0] if environment.gpus else None
    facts = {
        "os": environment.os,
        "app": environment.app,
        "backend": environment.backend,
        "gpu.vendor": gpu and gpu.vendor,
        "gpu.arch": gpu and gpu.arch,
        "python": environment.python,
        "hip": environment.hip,
        "packages.torch": environment.packages.get("torch"),
    }
    known = ", ".join(f'"{fact} == {value}"' for fact, value in facts.items() if value)
    line = " ".join(without_links(known).split())
    return (
        f"# The reporter's machine. Move what the fault depends on into `conditions`:\n# {line}\n"
        if line
        else ""
    )
