"""What makes a fix unsafe to follow, or wrong for some of those who would see it."""

import re
from collections.abc import Iterator

from fixbook_kb.advice.fit import MAX_STEP_LENGTH, Fitter, apps_allowed
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.pip import parse_pip
from fixbook_kb.advice.placeholders import NEVER_UNKNOWN, placeholders
from fixbook_kb.apps.library import Apps
from fixbook_kb.cases.conditions import check
from fixbook_kb.cases.model import Case, Fix
from fixbook_kb.environment.model import Environment, Os

# What only some systems have, and those systems.
_OF_SYSTEMS: tuple[tuple[str, tuple[Os, ...]], ...] = (
    (
        r"\.(?:bat|exe|ps1)\b|PowerShell|\bExplorer\b|Notepad|Start menu|Task Manager"
        r"|Control Panel|Device Manager|\b[A-Z]:\\|%\w+%|^(?:setx?|reg|winget|py) |\\Scripts\b"
        r"|python_embeded",
        ("windows",),
    ),
    (r"\.sh\b|^(?:sudo|chmod|source|ulimit|bash) |\$\(|/bin/", ("linux", "macos")),
    (r"\b(?:apt|apt-get|dnf|systemctl|modprobe) |LD_LIBRARY_PATH", ("linux",)),
    (r"\bbrew |xcode-select|\bFinder\b", ("macos",)),
)
_SYSTEMS: tuple[Os, ...] = ("windows", "linux", "macos")
_READS_THE_MESSAGE = (
    r"(?i)\b(?:if|when|where|unless) (?:the|your|its) (?:\w+ )?(?:message|error|line|traceback|name)"
    r" (?:line |text )?(?:says|said|names|mentions|shows|speaks|contains|is about|ends|reads|has)\b"
)
_MUST_COME_BACK = r"torch(?:vision|audio)?|numpy|triton|bitsandbytes|onnxruntime|opencv"
_OF_THE_MACHINE = ("gpu_torch", "gpu_torch_index", "torch_index", "gfx", "gfx_override", "gpu_index")
# Each app does these in its own way.
_FROM_THE_PROFILE = ("update-app", "update-addon", "disable-addon", "rebuild-environment")


def system_needs(text: str) -> set[Os]:
    """The systems on which all that this text names exists."""
    systems = set(_SYSTEMS)
    for pattern, having in _OF_SYSTEMS:
        if re.search(pattern, text, re.MULTILINE):
            systems &= set(having)
    return systems


def apps_named(text: str, apps: Apps) -> set[str]:
    return {
        app.id
        for app in apps
        if re.search(rf"(?i)(?<![\w/.-])(?:{re.escape(app.name)}|{re.escape(app.id)})(?![\w/])", text)
    }


def step_problems(case: Case, apps: Apps) -> Iterator[str]:
    """Each as `field: what is wrong`."""
    machine = Machine(Environment(), apps)
    for number, fix in enumerate(case.fixes):
        problems = [*_unsafe(fix)] if fix.is_to_try else []
        if case.format > 1:
            problems += _unnamed(fix, case.fixes[:number])
        if case.format > 1 and fix.is_to_try:
            problems += [*_incomplete(case, fix, machine), *_for_others(case, fix, machine)]
            later = {each.step_kind for each in case.fixes[number:] if each.is_to_try and not each.conditions}
            if fix.step_kind == "edit-code" and later & {"update-app", "update-addon"}:
                problems.append("kind: put the update above the edit by hand")
        yield from (f"fixes[{number}].{problem}" for problem in problems)


def _unsafe(fix: Fix) -> Iterator[str]:
    if re.search(_READS_THE_MESSAGE, f"{fix.text} {fix.otherwise}"):
        yield "text: fixbook has the message, so choose the fix with `when` or `unless`"
    pips = list(filter(None, map(parse_pip, fix.commands)))
    removed = {name for pip in pips if pip.verb == "uninstall" for name in pip.names}
    if any(re.match(_MUST_COME_BACK, name) for name in removed) and pips[-1].verb != "install":
        yield "commands: what is removed must be installed again in the same fix"
    if any(
        "torch" in pip.names and "--force-reinstall" in pip.words and "--no-deps" not in pip.words
        for pip in pips
    ):
        yield "commands: --force-reinstall replaces NumPy too; uninstall torch, then install {gpu_torch}"
    for name, has_fallback in (each for text in _filled_exactly(fix) for each in placeholders(text)):
        if has_fallback and name in _OF_THE_MACHINE:
            yield f"commands: a fallback for {{{name}}} guesses at the machine; write `otherwise`"
    if fix.variable and " " in re.sub(r"\{.*?\}", "", fix.variable):
        yield "variable: shells quote a value with spaces differently; write a fix for each system"
    if fix.beyond_pins and not fix.warning:
        yield "warning: going beyond the app's pins needs one"


def _unnamed(fix: Fix, earlier: list[Fix]) -> Iterator[str]:
    if not fix.id:
        yield "id: write one, so that rewording the fix keeps its votes"
    elif fix.id in (each.id for each in earlier):
        yield f"id: another fix of this case is {fix.id} too"
    if not fix.kind and not fix.do:
        yield "kind: write one, or `do`"


def _incomplete(case: Case, fix: Fix, machine: Machine) -> Iterator[str]:
    names = {name for command in fix.commands for name, fallback in placeholders(command) if not fallback}
    if names - NEVER_UNKNOWN - {"python"} and not fix.otherwise:
        yield "otherwise: say in words what to do when the commands cannot be filled in"
    if fix.flag and fix.flag[0] not in "-{" and not any(fix.flag in app.flag_for for app in machine.apps):
        yield f"flag: no profile has a flag for {fix.flag}"
    if fix.kind in _FROM_THE_PROFILE and not fix.do and not fix.target:
        yield "do: the profile has the words and commands for this; or name a `target` that it does not know"
    advice = Fitter(machine, error=None, is_proven=False).fit(case, fix)
    if (length := max(len(advice.text) if advice else 0, len(fix.text))) > MAX_STEP_LENGTH:
        yield f"text: with its conditions it has {length} characters, and the limit is {MAX_STEP_LENGTH}"


def _for_others(case: Case, fix: Fix, machine: Machine) -> Iterator[str]:
    conditions = [*case.conditions, *fix.conditions]
    words = "\n".join([fix.text, fix.otherwise or "", fix.warning or ""])
    for system in sorted(set(_SYSTEMS) - system_needs("\n".join([words, *_filled_exactly(fix)]))):
        if all(check(each, Environment(os=system)).state != "contradicted" for each in conditions):
            yield f"conditions: it names what {system} lacks, and would be shown there"
    named = apps_named(words, machine.apps)
    flags = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", f"{fix.text} {fix.otherwise}"))
    added = re.match(r"-[\w-]+", fix.flag or "") if fix.do == "add-flag" else None
    if added and not any(added[0] in app.flags for app in machine.apps):
        yield f"flag: no profile lists {added[0]}"
    if not named and not flags:
        return
    allowed = [app for id in apps_allowed(conditions, machine) if (app := machine.apps.get(id))]
    if named and (others := [app.id for app in allowed if not named & {app.id, app.runs}]):
        yield f"conditions: it names {', '.join(sorted(named))}, and would be shown in {others[0]}"
    for flag in sorted(flag for flag in flags if any(flag in app.flags for app in machine.apps)):
        if lacking := [
            app.id for app in allowed if flag not in app.flags and flag not in machine.apps.of(app.runs).flags
        ]:
            yield f"conditions: {lacking[0]} has no {flag}, and would be shown it"


def _filled_exactly(fix: Fix) -> list[str]:
    return [*fix.commands, *filter(None, [fix.variable])]
