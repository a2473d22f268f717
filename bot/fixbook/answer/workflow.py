"""What a workflow adds to a diagnosis: the pack of the node that failed."""

import re

from fixbook_kb.diagnosis.addons import stem
from fixbook_kb.diagnosis.model import Diagnosis, Fault, Involved
from fixbook_kb.environment.findings.install.workflow import pack_name
from fixbook_kb.environment.model import Environment
from fixbook_kb.logs.documents import NeededPack, Workflow

_NODE_ID = r"(?:Node ID .?#|['\"]node_id['\"]: ['\"])([\d:]*\d)"


def with_workflow(diagnosis: Diagnosis, environment: Environment) -> Diagnosis:
    """A traceback that shows an add-on knows better."""
    fault = diagnosis.faults[0] if diagnosis.faults else None
    if not environment.workflow or not fault or diagnosis.subject == "healthy":
        return diagnosis
    is_traced = any(addon.part not in ("signed", "named", "guessed") for addon in fault.addons)
    if is_traced or not (pack := _pack_of(fault, environment.workflow)):
        return diagnosis
    name = pack_name(pack, environment.install)
    # A log that lists the pack shows its folder.
    name = next(
        (each.name for each in fault.addons if fault.is_loaded and stem(each.name) == stem(name)), name
    )
    others = [each for each in fault.addons if each.part == "named" and stem(each.name) != stem(name)]
    fault = fault.model_copy(
        update={"addons": [Involved(name=name, part="signed", by_workflow=True), *others]}
    )
    return diagnosis.model_copy(update={"faults": [fault, *diagnosis.faults[1:]], "subject": "fault"})


def _pack_of(fault: Fault, workflow: Workflow) -> NeededPack | None:
    if fault.node:
        return next((pack for pack in workflow.packs if fault.node in pack.nodes), None)
    error = fault.error or ""
    ids = set(re.findall(_NODE_ID, error))
    for pack in workflow.packs:
        # A short type, such as "Seed", may be any word of the message.
        types = (re.escape(type) for type in pack.nodes if len(type) > 9)
        if ids & set(pack.node_ids) or any(re.search(rf"(?<!\w){type}(?!\w)", error) for type in types):
            return pack
    return None
