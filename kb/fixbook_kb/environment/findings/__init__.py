"""What is wrong with an environment, found without any error. Doubt means silence."""

from fixbook_kb.advice.commands import AgainstPins, fit_commands
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.apps.library import Apps, bundled_apps
from fixbook_kb.environment.findings import builds, devices, packages, trial
from fixbook_kb.environment.model import Environment, Finding

_RULES = (
    builds.cpu_build_beside_a_gpu,
    builds.cuda_build_on_amd,
    builds.cuda_build_lacks_the_card,
    builds.rocm_build_lacks_the_card,
    builds.driver_too_old,
    devices.card_hidden,
    devices.built_in_graphics_first,
    devices.more_processes_than_cards,
    packages.companions_of_another_torch,
    packages.xformers_under_zluda,
    packages.numpy_too_new,
    packages.python_out_of_range,
    packages.break_points,
)


def findings(environment: Environment, apps: Apps | None = None) -> list[Finding]:
    found = [finding for rule in _RULES for finding in rule(environment)]
    filler = Filler(Machine(environment, apps or bundled_apps()), {})
    return [
        finding.model_copy(update={"commands": _fitted(finding.commands, filler)})
        for finding in (*found, *trial.failure(environment, explained=bool(found)))
    ]


def _fitted(commands: list[str], filler: Filler) -> list[str]:
    """None where the app requires another version: the finding's case then says what to do."""
    # A companion of the installed torch is right whatever the app would have installed.
    is_companion = any("--no-deps" in command for command in commands)
    try:
        fitted = fit_commands(commands, filler, beyond_pins=is_companion)
    except AgainstPins:
        return []
    return fitted.lines if fitted else []
