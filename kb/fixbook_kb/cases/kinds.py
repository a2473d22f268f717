"""The kinds of step that cure faults."""

from typing import Literal

StepKind = Literal[
    "update-app",
    "roll-back-app",
    "update-addon",
    "roll-back-addon",
    "disable-addon",
    "install-addon",
    "install-requirements",
    "install-package",
    "change-package-version",
    "rebuild-environment",
    "driver-or-system",
    "setting",
    "model-file",
    "input-data",
    "less-memory",
    "network",
    "edit-code",
    "report-upstream",
]
