"""What is wrong with an install that the doctor examined, and with the workflow or config beside it."""

from collections.abc import Sequence

from fixbook_kb.environment.findings.install.addons import addon_flaws
from fixbook_kb.environment.findings.install.app import app_flaws
from fixbook_kb.environment.findings.install.config import config_flaws
from fixbook_kb.environment.findings.install.files import model_flaws, training_flaws
from fixbook_kb.environment.findings.install.flaw import Flaw, install_checks
from fixbook_kb.environment.findings.install.requirements import package_flaws
from fixbook_kb.environment.findings.install.workflow import workflow_flaws
from fixbook_kb.environment.model import Environment


def flaws(environment: Environment, mentioned: Sequence[str] = ()) -> list[Flaw]:
    """The gravest first. `mentioned` are the names of the model files that an error speaks of."""
    found = list(config_flaws(environment.config, environment)) if environment.config else []
    if install := environment.install:
        found += [
            *app_flaws(install),
            *package_flaws(install, environment),
            *addon_flaws(install),
            *model_flaws(install, environment.app, mentioned),
            *training_flaws(install),
        ]
        if environment.workflow and environment.app == "comfyui":
            found += workflow_flaws(environment.workflow, install)
    order = list(install_checks())
    return sorted(found, key=lambda flaw: order.index(flaw.name))
