"""What can be seen of a fault without starting the app."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from fixbook.answer.findings import Examined
from fixbook.answer.model import Step
from fixbook.doctor.probes.interpreter import ask_python
from fixbook.doctor.probes.processes import TOOL_SECONDS
from fixbook.doctor.repair.model import RepairPlan
from fixbook.doctor.repair.programs import clean_variables
from fixbook_kb.diagnosis.model import Fault
from fixbook_kb.environment.findings.install.addons import addon_key
from fixbook_kb.history import missing_name

Cure = Literal["gone", "remains", "unknown"]

# For a name without a dot, this only looks at folders. Nothing that a log names is imported.
_FIND = """
import importlib.util
tell(found=[name for name in sys.argv[1:] if name in sys.modules or importlib.util.find_spec(name)])
"""


class FaultSigns(NamedTuple):
    flaws: Sequence[Examined]
    modules: dict[str, bool]  # Those that the faults lack, and whether the app's Python finds each.


def lacking_module(fault: Fault) -> str | None:
    missing = missing_name(fault.error or "")
    return missing.name if missing and missing.kind == "module" and "." not in missing.name else None


def modules_found(faults: Sequence[Fault], python: Path | None) -> dict[str, bool]:
    if not python or not (names := list(filter(None, map(lacking_module, faults)))):
        return {}
    facts, _ = ask_python(python, _FIND, TOOL_SECONDS, clean_variables(), *names)
    return {name: name in facts["found"] for name in names} if "found" in facts else {}


def judge(
    step: Step, changes: RepairPlan, faults: Sequence[Fault], before: FaultSigns, after: FaultSigns
) -> tuple[Cure, list[str]]:
    """Whether the step's fault is gone, and what shows it. Without `faults`, the fault is the step's flaw."""
    still = {(each.flaw.name, each.flaw.subject): each for each in after.flaws}
    target = addon_key(step.target or "")
    own = {n for n, fault in enumerate(faults) if fault.addon and addon_key(fault.addon.name) == target} or {
        0
    }
    mended, left = list[str](), list[str]()
    for each in before.flaws:
        is_its = each.is_cause and each.fault in own if faults else step.id in [one.id for one in each.steps]
        if is_its and (now := still.get((each.flaw.name, each.flaw.subject))):
            left.append(now.suspect.why)
        elif is_its:
            mended.append(f"This no longer holds: {each.suspect.why}")
    for module in (lacking_module(fault) for n, fault in enumerate(faults) if n in own):
        if module and before.modules.get(module) is False:
            if after.modules.get(module):
                mended.append(f"The app's Python now finds {module}.")
            elif changes.packages and not changes.git:  # Other code may do without it.
                left.append(f"The app's Python still does not find {module}.")
    return ("remains", left) if left else ("gone" if mended else "unknown", mended)
