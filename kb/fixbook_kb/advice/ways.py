"""The words and commands that an app's profile has for an action."""

from typing import NamedTuple

from fixbook_kb.advice.commands import AgainstPins, fit_commands
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.apps.model import WayAction
from fixbook_kb.cases.conditions import check
from fixbook_kb.environment.shell import differ_by_shell, is_shell_known

# These install what the app itself asks for, torch and NumPy included.
_OWN_PACKAGES: tuple[WayAction, ...] = (
    "update-app",
    "roll-back-app",
    "install-requirements",
    "rebuild-environment",
)


class Instruction(NamedTuple):
    text: str
    commands: list[str]
    warning: str | None
    doubts: list[str]  # Facts with which it could be more exact.
    same_as: WayAction | None = None


def instruction(action: WayAction, filler: Filler) -> Instruction | None:
    machine, doubts = filler.machine, [] if filler.machine.environment.app else ["app"]
    for way in (*machine.profile.ways, *machine.apps.of(None).ways):
        if way.action != action or way.addon not in (None, (filler.value("addon") or "").lower()):
            continue
        checks = [check(condition, machine.environment) for condition in way.conditions]
        if all(each.state != "contradicted" for each in checks):
            doubts += [fact for each in checks for fact in each.unknown_facts]
        if any(check(condition, machine.as_usual).state != "holds" for condition in way.conditions):
            continue
        if differ_by_shell(way.commands) and not is_shell_known(machine.environment):
            doubts.append("os")
            continue
        try:
            commands = fit_commands(way.commands, filler, trusted=action in _OWN_PACKAGES)
        except AgainstPins:
            continue
        if commands:
            warning = " ".join(filter(None, [filler.text(way.warning or ""), *commands.warnings]))
            return Instruction(filler.text(way.text), commands.lines, warning or None, doubts, way.same_as)
    return None
