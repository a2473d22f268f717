"""What a workflow needs and what a config says, with what could not be checked."""

from collections.abc import Iterator

from fixbook.answer.outline.model import Passage, Section
from fixbook_kb.diagnosis.names import is_core_node
from fixbook_kb.environment.findings.install.flaw import some_of
from fixbook_kb.environment.findings.install.workflow import pack_name
from fixbook_kb.environment.install import Install
from fixbook_kb.environment.model import Environment
from fixbook_kb.logs.documents import Workflow

_MOST_LISTED = 12
_ON_THE_MACHINE = "`fixbook doctor APP_DIR --workflow FILE`"


def document_sections(environment: Environment) -> Iterator[Section]:
    if workflow := environment.workflow:
        yield Section("machine", "What the workflow needs", list(_needs(workflow, environment.install)))
    if config := environment.config:
        shown = [f"{key} = {value}" for key, value in config.settings.items() if value not in ("false", "0")]
        passages = [Passage("theirs", "; ".join(shown[:_MOST_LISTED]))] if shown else []
        if not (environment.install and environment.install.training):
            how = (
                "Only the doctor can check its paths and pictures: `fixbook doctor APP_DIR --training FILE`."
            )
            passages.append(Passage("aside", how))
        yield Section("machine", "Your config", passages)


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _needs(workflow: Workflow, install: Install | None) -> Iterator[Passage]:
    unplaced = [type for type in workflow.unplaced if not is_core_node(type)]
    if workflow.packs:
        yield Passage(
            "theirs", f"Node packs: {_listed([pack_name(each, install) for each in workflow.packs])}"
        )
    elif not unplaced:
        yield Passage("text", "No node packs: all its nodes are ComfyUI's own.")
    if workflow.models:
        yield Passage("theirs", f"Models: {_listed([model.name for model in workflow.models])}")
    if unplaced:
        yield Passage("theirs", f"Nodes that may be ComfyUI's own or a pack's: {some_of(unplaced)}")
    if doubts := list(_doubts(workflow, install, has_unplaced=bool(unplaced))):
        yield Passage("aside", " ".join(doubts))


def _doubts(workflow: Workflow, install: Install | None, *, has_unplaced: bool) -> Iterator[str]:
    if workflow.is_partial:
        yield "It needs more than fixbook keeps count of."
    if not install:
        yield f"To learn what you lack, add the doctor's report, or run {_ON_THE_MACHINE}."
        return
    if workflow.packs and install.left_out.get("addons"):
        yield "The doctor's report does not list all your packs, so none is called missing."
    if workflow.models and not install.lists_all_models:
        yield "The doctor could not list all your model files, so none is called missing."
    elif workflow.models:
        yield "Model files were looked for by name, in any subfolder."
    if has_unplaced:
        yield "If a node is red, the Manager's Install Missing Custom Nodes finds its pack."
