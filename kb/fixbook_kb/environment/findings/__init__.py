"""What is wrong with an environment, found without any error. Doubt means silence."""

from fixbook_kb.environment.findings import builds, devices, packages, trial
from fixbook_kb.environment.model import Environment, Finding
from fixbook_kb.environment.shell import in_their_shell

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


def findings(environment: Environment) -> list[Finding]:
    found = [finding for rule in _RULES for finding in rule(environment)]
    return [
        finding.model_copy(
            update={"commands": [in_their_shell(line, environment) for line in finding.commands]}
        )
        for finding in (*found, *trial.failure(environment, explained=bool(found)))
    ]
