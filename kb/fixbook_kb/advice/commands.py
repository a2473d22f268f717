"""A fix's commands for one machine: all of them, or none."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fixbook_kb.advice.apt import for_their_distro, note_on_apt
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.pip import PipCommand, against_pins, guarded, parse_pip, within_pins
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.advice.provisos import listed
from fixbook_kb.advice.torch import choose_torch

_MOST_APPS_NAMED = 4


class AgainstPins(Exception):
    """The app requires another version than the fix would install."""


class Commands(NamedTuple):
    lines: list[str]
    warnings: list[str]


def fit_commands(
    commands: Sequence[str], filler: Filler, *, beyond_pins: bool = False, trusted: bool = False
) -> Commands | None:
    """None if any has an unknown part. Raises `AgainstPins`. `trusted` ones may replace torch."""
    machine, lines, warnings = filler.machine, list[str](), list[str]()
    from_git = set(machine.profile.from_git)
    filled = [filler.exactly(command) for command in commands]
    for written, command in zip(commands, filled, strict=True):
        if command is None:
            # Its words would otherwise advise the very version that its command may not install.
            if not beyond_pins and (pip := parse_pip(written)) and against_pins(pip, machine.profile.pins):
                raise AgainstPins
            return None
        if not (pip := parse_pip(command)):
            lines.append(command)
            continue
        if "{gpu_torch" in written:
            choice = choose_torch(machine.environment, machine.profile)
            warnings += [choice.warning] if choice and choice.warning else []
        elif not beyond_pins:
            # A version that goes with the installed torch is right whatever the app would have installed.
            free = pip.names if "=={" in written else set()
            pins = {name: pin for name, pin in machine.profile.pins.items() if name not in free}
            if against_pins(pip, pins) or (pip.verb == "install" and pip.names & from_git):
                raise AgainstPins
            warnings += [] if machine.environment.app or free else _not_for(pip, machine)
            pip = within_pins(pip, pins)
        lines += [str(pip)] if trusted else guarded(pip, machine.environment)
    if (fitted := for_their_distro(_once(lines), machine.environment)) is None:
        return None
    warnings += note_on_apt(fitted, machine.environment)
    return Commands([machine.in_shell(line) for line in fitted], warnings)


def _once(lines: Iterable[str]) -> list[str]:
    """Two guarded installs need the guard's file written only once."""
    return list(dict.fromkeys(lines))


def _not_for(pip: PipCommand, machine: Machine) -> list[str]:
    clashes = {app.name: names for app in machine.apps if (names := against_pins(pip, app.pins))}
    if not clashes:
        return []
    packages = listed(sorted({name for names in clashes.values() for name in names}))
    if len(clashes) > _MOST_APPS_NAMED:
        return [f"Most of today's apps need another version of {packages}. Skip this unless yours is old."]
    return [f"Skip this in today's {listed(list(clashes))}: it needs another version of {packages}."]
