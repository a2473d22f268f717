"""A draft as the text of a case file. What a thread does not tell is marked, so that lint asks for it."""

import re
from datetime import date
from typing import Any

import tomli_w

from fixbook_kb.advice.lint import apps_named, system_needs
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.cases.model import CASE_FORMAT
from fixbook_kb.cases.unfinished import UNFINISHED
from fixbook_kb.diagnosis.addons import stem
from fixbook_kb.environment.read import read_environment
from fixbook_kb.logs.frames import addon_in
from fixbook_kb.threads.drafting import Draft, DraftFix
from fixbook_kb.threads.faults import read_text
from fixbook_kb.threads.merging import addon_needed
from fixbook_kb.threads.review import says_something
from fixbook_kb.threads.safety import without_links
from fixbook_kb.threads.signature import propose_signature

HEADER = "# A draft, in strangers' words. Check each fix against its source before you accept it.\n"
_MAX_UNCONFIRMED = 3
_GENERATED = "# Worded by a language model. Its commands and its quotes were found in the thread.\n"


def case_text(draft: Draft) -> str:
    signature, example, near_miss = proof_of(draft)
    case = {
        "format": CASE_FORMAT,
        "id": draft.id,
        "title": _literal(draft.title),
        "checked": date.today(),
        "cause": _literal(draft.cause or f"{UNFINISHED}: what happened, in a sentence or two"),
        "messages": [draft.error] if draft.error else [],
        "symptoms": [*filter(says_something, draft.symptoms)] or [draft.title],
        "conditions": _app_updated(draft),
        "sources": list(draft.sources) or [f"{UNFINISHED}: where it was reported, or who had it"],
        "example": example,
        "near_miss": near_miss,
    }
    # tomli-w would write short tables inline, which is awkward to edit.
    parts = [
        HEADER,
        _GENERATED * draft.is_generated,
        _machine(draft),
        tomli_w.dumps(case, multiline_strings=True),
    ]
    if signature:
        parts.append(f"\n[[signatures]]\n{tomli_w.dumps(signature)}")
    kept, ids = fixes_to_keep(draft), set[str]()
    for fix in kept:
        ids.add((table := fix_table(fix, draft, taken=ids))["id"])
        quote = comment(f'Confirmed with: "{fix.quote}"') if fix.quote else ""
        said = comment(f'Made from: "{fix.said}"') if fix.said not in (fix.quote or "") + fix.text else ""
        parts.append(f"\n[[fixes]]\n{said}{quote}{tomli_w.dumps(table)}")
    if not kept:
        parts.append('\n[[fixes]]\nid = "fix"\nkind = "setting"\ntext = ""\noutcome = "suggested"\n')
    rest = [
        comment(f"Left out ({fix.outcome}): {fix.text} {fix.sources[0]}")
        for fix in draft.fixes
        if fix not in kept
    ]
    return "".join([*parts, "\n" * bool(rest), *rest])


def fixes_to_keep(draft: Draft) -> list[DraftFix]:
    """Beside a confirmed fix, loose talk would only be more for the reviewer to delete."""
    usable = [fix for fix in draft.fixes if fix.step.is_usable]
    if not draft.confirmed:
        usable.sort(key=lambda fix: (fix.outcome == "failed", not (fix.step.do or fix.commands)))
        return usable[:_MAX_UNCONFIRMED] or list(draft.fixes[:1])
    cures = [fix for fix in usable if fix.outcome == "confirmed"]
    best = cures[0] if cures else draft.confirmed[0]
    others = (fix for fix in usable if fix.step.do or (fix in cures and fix.commands))
    return [best, *(fix for fix in others if fix is not best)]


def fix_table(fix: DraftFix, draft: Draft, *, taken: set[str]) -> dict[str, Any]:
    step = fix.step
    name: str = step.do or step.kind
    id = next(
        each for each in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if each not in taken
    )
    field = {"add-flag": "flag", "remove-flag": "flag", "set-variable": "variable"}.get(
        step.do or "", "target"
    )
    table = {
        "id": id,
        **({"do": step.do} if step.do else {"kind": step.kind, "text": _literal(step.text)}),
        field: step.target and _literal(step.target),
        "outcome": fix.outcome,
        "commands": [_literal(command) for command in step.commands],
        "conditions": [] if step.do else _conditions(fix, draft),
        "sources": list(fix.sources),
    }
    return {key: value for key, value in table.items() if value}


def comment(text: str) -> str:
    return f"# {' '.join(''.join(c if c.isprintable() else ' ' for c in text).split())}\n"


def proof_of(draft: Draft) -> tuple[dict[str, Any] | None, str, str]:
    """The signature, the example and the near miss."""
    if not draft.error:
        return None, draft.title, "Something else went wrong"
    proposed = propose_signature(draft.error)
    frame = draft.scene.frame if draft.scene and addon_needed(draft) else None
    if frame and (folder := addon_in(frame)):
        # However the folder is spelled. The same error without the add-on is then a true near miss.
        name = ".?".join(re.findall(r"[^\W_]+", _core(folder)))
        example = f"Traceback (most recent call last):\n  {without_links(frame)}\n{draft.error}\n"
        near_miss = proposed.near_miss if re.search(name, draft.error, re.IGNORECASE) else draft.error
        return {"pattern": proposed.pattern, "also": [name]}, example, near_miss
    # Many add-ons miss the same module, and a fix for this one is none for the others.
    is_shared = "No module named" in draft.error and any(
        fix.step.do and fix.step.target for fix in draft.fixes
    )
    is_weak = proposed.weak or proposed.is_generic or is_shared
    return {"pattern": proposed.pattern, "weak": is_weak}, draft.error, proposed.near_miss


def _app_updated(draft: Draft) -> list[str]:
    """An update of one app says nothing for the users of another."""
    app = draft.scene and draft.scene.app
    is_update = any(fix.step.do == "update-app" for fix in draft.confirmed)
    return [f"app == {app.id}"] if app and is_update else []


def _core(folder: str) -> str:
    name = re.sub(r"(?i)[-_](?:main|master)$", "", folder.partition("@")[0])
    short = re.sub(r"(?i)^(?:comfy_?ui|sd[-_]webui)[-_]", "", name)
    return short if len(stem(short)) > 7 else name


def _conditions(fix: DraftFix, draft: Draft) -> list[str]:
    """A step that names an app, its flags or a system's files is for those alone."""
    apps, app = bundled_apps(), draft.scene and draft.scene.app
    named = apps_named(fix.text, apps)
    if app and any(flag in app.flags for flag in re.findall(r"--[\w-]+", fix.text)):
        named = {app.id}
    systems = system_needs("\n".join([fix.text, *fix.commands]))
    return [
        " or ".join(f"{fact} == {value}" for value in sorted(values))
        for fact, values in (("app", named), ("os", systems if len(systems) < 3 else ()))
        if values
    ]


def _literal(text: str) -> str:
    """In a case, a word in braces names something to fill in."""
    return re.sub(r"(?<!\$)\{([a-z_][^{}]*)\}", r"<\1>", text)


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
