"""One fix of a case, fitted to one machine and one error."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from fixbook_kb.advice.commands import AgainstPins, fit_commands
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.pip import parse_pip
from fixbook_kb.advice.placeholders import Captures, Filler
from fixbook_kb.advice.provisos import is_stated, proviso, with_provisos
from fixbook_kb.advice.recipe import Recipe, recipe_for
from fixbook_kb.advice.ways import Instruction, instruction
from fixbook_kb.cases.conditions import check, is_about_fault, parse_condition
from fixbook_kb.cases.identity import fix_id
from fixbook_kb.cases.model import Case, Fix
from fixbook_kb.cases.patterns import compile_pattern
from fixbook_kb.environment.shell import differ_by_shell, is_shell_known

MAX_STEP_LENGTH = 300
_MOST_PROVISOS = 3
_ROOM_FOR_A_PROVISO = 30
# What to ask for when a placeholder cannot be filled.
_FACTS_FOR = {
    "gpu_torch": ["gpu.capability", "os"],
    "gpu_torch_index": ["gpu.capability", "os"],
    "gfx": ["gpu.arch"],
    "gfx_override": ["gpu.arch"],
    "gpu_count": ["gpu.count"],
}
# Advice for the wrong one of these replaces a working torch, so a case that is only possible says them.
_RISKY_TO_ASSUME = ("gpu.vendor", "backend", "os", "container", "wsl")
_ONE_OF_MANY = ("app", "edition", "distro", "wsl", "container", "gpu.arch")


@dataclass(frozen=True)
class Advice:
    fix: Fix
    step_id: str
    target: str | None
    text: str
    commands: list[str]
    warning: str | None
    unconfirmed: list[str]  # The facts that the text supposes with an "If".
    doubts: list[str]  # Those, and facts with which it could be more exact.
    recipe: Recipe | None = None
    is_long_shot: bool = False  # It supposes one app, edition or the like among many.


@dataclass(frozen=True)
class Fitter:
    """`error` is what `when` and `unless` read. With None, a case is shown whole, as in a catalogue."""

    machine: Machine
    captures: Captures = field(default_factory=dict)
    error: str | None = ""
    is_proven: bool = True  # The report shows that the case applies, so its conditions hold.
    fault: Mapping[str, str] = field(default_factory=dict)  # The facts for conditions on `fault.`.

    def text(self, text: str) -> str:
        return Filler(self.machine, self.captures).text(text)

    def fit(self, case: Case, fix: Fix) -> Advice | None:
        """None if the fix is not for this machine or this error."""
        if not self._fits_error(fix):
            return None
        supposed = [] if self.is_proven else [each for each in case.conditions if _is_risky(each)]
        base = self.machine.assuming(each for each in case.conditions if each not in supposed)
        if any(check(each, base.environment, self.fault).state == "holds" for each in fix.not_for):
            return None
        if (implied := _implied(fix, case, base)) is None:
            return None
        conditions = [*supposed, *(each for each in fix.conditions if not is_about_fault(each)), *implied]
        checks = {condition: check(condition, base.environment) for condition in conditions}
        if any(checks[each].state == "contradicted" for each in conditions if each not in supposed):
            return None
        is_given = set(case.conditions) - set(supposed)
        open_ones = [each for each in checks if checks[each].state != "holds" and each not in is_given]
        if base.has_no_card and _needs_a_card(fix, case):
            return None
        machine = base.assuming(open_ones)
        if not (filler := _with_values(fix, Filler(machine, self.captures))) or not (
            what := _what(fix, filler)
        ):
            return None
        whole = _with_remark(what.text, filler.text(fix.text)) if fix.do else what.text
        unstated = [each for each in _essential(open_ones, base) if not is_stated(each, whole, machine.apps)]
        if len(unstated) > _MOST_PROVISOS:
            return None
        provisos = [proviso(each, machine.apps) for each in unstated if fix.is_to_try]
        unconfirmed = [fact for each in open_ones for fact in checks[each].unknown_facts]
        target = _target(fix, filler)
        text = with_provisos(provisos, whole)
        return Advice(
            fix=fix,
            step_id=what.same_as or _step_id(case, fix, target),
            target=target,
            text=text if len(text) <= MAX_STEP_LENGTH else with_provisos(provisos, what.text),
            commands=what.commands,
            warning=" ".join(filter(None, [filler.text(fix.warning or ""), what.warning])) or None,
            unconfirmed=unconfirmed,
            doubts=[*unconfirmed, *what.doubts],
            # A program acts on no supposition, and on no commands that the user would not get.
            recipe=recipe_for(case, fix, filler) if (fix.do or what.commands) and not open_ones else None,
            is_long_shot=any(_is_long_shot(each) for each in open_ones),
        )

    def _fits_error(self, fix: Fix) -> bool:
        if self.error is None:
            return True
        of_fault = filter(is_about_fault, fix.conditions)
        if any(check(each, self.machine.environment, self.fault).state != "holds" for each in of_fault):
            return False
        error = self.error.encode(errors="replace")
        if fix.when and not compile_pattern(fix.when).search(error):
            return False
        return not (fix.unless and compile_pattern(fix.unless).search(error))


def _is_risky(condition: str) -> bool:
    return any(clause.fact in _RISKY_TO_ASSUME for clause in parse_condition(condition))


def _essential(conditions: Sequence[str], machine: Machine) -> list[str]:
    """Without the denials that follow from the rest: whoever is on Windows is not on a Mac."""
    kept = list(conditions)
    for condition in conditions:
        rest = [each for each in kept if each != condition]
        if (
            rest
            and "!=" in condition
            and check(condition, machine.assuming(rest).environment).state == "holds"
        ):
            kept = rest
    return kept


def _is_long_shot(condition: str) -> bool:
    return all(
        (clause.fact in _ONE_OF_MANY or clause.values == ("macos",))
        and clause.operator in ("==", "in")
        and clause.values != ("no",)
        for clause in parse_condition(condition)
    )


def _with_remark(action: str, remark: str) -> str:
    refers_back = remark.startswith(("This ", "That ", "It ", "Its ", "They "))
    return (f"{action} {remark}" if refers_back else f"{remark} {action}").strip()


def _needs_a_card(fix: Fix, case: Case) -> bool:
    return any("{gpu_torch" in command for command in fix.commands) or any(
        all(each.fact.startswith("gpu.") and each.operator in ("==", "in", "has") for each in clauses)
        for clauses in map(parse_condition, [*case.conditions, *fix.conditions])
        if clauses[0].fact != "gpu.count"
    )


def _implied(fix: Fix, case: Case, machine: Machine) -> list[str] | None:
    """A flag is only for the apps that have it. None if this app lacks it, or every app."""
    if fix.do != "add-flag" or not fix.flag or not fix.flag.startswith("-") or "{" in fix.flag:
        return []
    flags = re.findall(r"(?<!\S)-[\w-]+", fix.flag)
    having = [app.id for app in machine.apps if all(flag in app.flags for flag in flags)]
    if machine.environment.app:
        return [] if machine.environment.app in having else None
    allowed = [
        id
        for id in apps_allowed([*case.conditions, *fix.conditions], machine)
        if not machine.apps.of(id).runs
    ]
    if not (having := [id for id in having if id in allowed]):
        return None
    return [] if having == allowed else [f"app {'in' if len(having) > 1 else '=='} {', '.join(having)}"]


def apps_allowed(conditions: Sequence[str], machine: Machine) -> list[str]:
    """The apps that these conditions do not rule out."""
    return [
        app.id
        for app in machine.apps
        if (environment := machine.environment.model_copy(update={"app": app.id}))
        and all(check(each, environment).state != "contradicted" for each in conditions)
    ]


def _with_values(fix: Fix, filler: Filler) -> Filler | None:
    """The filler with the fix's flag, variable and version, or None where the app has no use for the fix."""
    machine, given = filler.machine, {}
    if fix.do and "addon" in fix.do and machine.environment.app and not machine.profile.addons:
        return None
    if fix.flag:
        flag = filler.exactly(fix.flag) if fix.flag[0] in "-{" else machine.profile.flag_for.get(fix.flag)
        if not flag:
            return None
        given["flag"] = flag
    if fix.variable:
        if not (variable := filler.exactly(fix.variable)):
            return None
        given["variable"], _, given["value"] = variable.partition("=")
    if fix.version and (version := filler.exactly(fix.version)):
        given["version"] = version
    if fix.do and "addon" in fix.do and fix.target and "{" not in fix.target:
        given["addon"] = fix.target
    # A signature's capture of the same name is not what the profile's words mean.
    captures = {name: value for name, value in filler.captures.items() if not (fix.do and name == "version")}
    if fix.do and "addon" in fix.do and fix.target and "{" not in fix.target:
        captures |= {"addon": fix.target, "folder": ""}
    return replace(filler, captures=captures, given=given)


def _what(fix: Fix, filler: Filler) -> Instruction | None:
    if fix.do:
        return instruction(fix.do, filler)
    text = filler.text(_without_path(fix.text) if fix.commands else fix.text)
    try:
        commands = fit_commands(fix.commands, filler, beyond_pins=fix.beyond_pins or not fix.is_to_try)
    except AgainstPins:
        return None
    if commands is None:
        doubts = [fact for name in filler.unknown(fix.commands) for fact in _FACTS_FOR.get(name, [])]
        words = fix.otherwise or fix.text
        if any("{gpu_torch}" in command for command in fix.commands):
            return Instruction(filler.text(_without_path(words)), [], _torch_by_hand(filler.machine), doubts)
        has_room = len(filler.text(words)) <= MAX_STEP_LENGTH - _ROOM_FOR_A_PROVISO
        return Instruction(filler.text(words if has_room else _without_path(words)), [], None, doubts)
    if not is_shell_known(filler.machine.environment) and (both := _in_both_shells(fix.commands, filler)):
        return Instruction(f"{text} {both}", [], None, ["os"])
    doubts = ["app"] if commands.warnings and not filler.machine.environment.app else []
    return Instruction(text, commands.lines, " ".join(commands.warnings) or None, doubts)


def _torch_by_hand(machine: Machine) -> str:
    python = machine.python or "python"
    return (
        "pip changes nothing while the old PyTorch is there. Once you have the install line, run "
        f"`{python} -m pip uninstall torch torchvision torchaudio`, then that line with `{python} -m pip` "
        "in place of its `pip` or `pip3`."
    ) + ("" if machine.python else " For `python`, type the app's own.")


def _without_path(text: str) -> str:
    """With words in place of the interpreter's path."""
    return re.sub(r"\{python\|([^{}]*)\}", r"\1", text)


def _in_both_shells(commands: Sequence[str], filler: Filler) -> str | None:
    """Words for commands that differ between systems."""
    if not differ_by_shell(commands):
        return None
    forms = [
        fit_commands(commands, replace(filler, machine=filler.machine.assuming([f"os == {system}"])))
        for system in ("windows", "linux")
    ]
    windows, others = (", then ".join(form.lines if form else []) for form in forms)
    return f"On Windows, type: {windows}. On Linux or a Mac, type: {others}"


def _target(fix: Fix, filler: Filler) -> str | None:
    if fix.target:
        return filler.exactly(fix.target)
    if fix.do:
        if fix.do == "start-without-addons":
            return None
        if "addon" in fix.do:
            return filler.value("addon")
        given = filler.given.get("flag") or filler.given.get("variable")
        return given or (filler.machine.profile.name if filler.machine.environment.app else None)
    if any("{gpu_torch" in command for command in fix.commands):
        return "torch"
    pips = (parse_pip(filler.exactly(command) or "") for command in reversed(fix.commands))
    return next((pip.wanted[0].name for pip in pips if pip and pip.wanted), None)


def _step_id(case: Case, fix: Fix, target: str | None) -> str:
    """One action has one id, whichever case proposes it, so that it is neither shown nor tried twice."""
    name = re.sub(r"[^a-z0-9.=_-]+", "-", (target or "").lower()).strip("-")
    if fix.do:
        return f"{fix.do}:{name}" if name and ("addon" in fix.do or fix.flag or fix.variable) else fix.do
    if any("{gpu_torch" in command for command in fix.commands):
        return "change-package-version:gpu-torch"
    if fix.step_kind == "install-package" and name:
        return f"install-package:{name}"
    depends_on_report = "{" in (fix.target or "")
    # Rules share their steps: those with one id are one step.
    own = fix.id if case.basis != "case" and fix.id else fix_id(case, fix)
    return f"{fix.step_kind}:{own}" + (f":{name}" if name and depends_on_report else "")
