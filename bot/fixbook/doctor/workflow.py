"""A workflow checked on the machine, where the Manager's map can name the packs that it does not."""

from pathlib import Path

from fixbook.doctor.probes.files import decode
from fixbook_kb.environment.model import Environment
from fixbook_kb.limits import MAX_WORKFLOW_BYTES
from fixbook_kb.logs.intake.node_map import placed
from fixbook_kb.logs.intake.recognise import node_map_in
from fixbook_kb.problems import BadInput


def with_node_map(environment: Environment, code: Path) -> Environment:
    """`environment` must be of the doctor's own look at `code`, since it names a file there."""
    workflow, install = environment.workflow, environment.install
    if not (workflow and workflow.unplaced and install and install.node_map):
        return environment
    try:
        with (code / install.node_map).open("rb") as file:
            node_map = node_map_in(decode(file.read(MAX_WORKFLOW_BYTES + 1)))
    except (OSError, BadInput):
        node_map = None  # The answer then says that those nodes could not be placed.
    return environment.model_copy(update={"workflow": placed(workflow, node_map or {})})
