"""What is kept of a workflow and of a trainer's config. Neither holds a prompt or a path."""

from fixbook_kb.record import Record


class NeededPack(Record):
    id: str | None = None  # In the Comfy registry.
    repository: str | None = None  # `owner/name` on GitHub.
    rivals: list[str] = []  # Other repositories that the Manager's map lists for all of its nodes.
    nodes: list[str] = []  # Their types.
    node_ids: list[str] = []
    from_map: bool = False

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2] if self.repository else self.id or ""


class NeededModel(Record):
    name: str
    folder: str | None = None  # In ComfyUI's `models`.
    address: str | None = None  # Only ever one of ComfyUI's makers.


class Workflow(Record):
    """What its active nodes need."""

    packs: list[NeededPack] = []
    unplaced: list[str] = []  # Types of node of which nothing says whose they are.
    models: list[NeededModel] = []
    is_partial: bool = False  # It names more than is kept.


class TrainerConfig(Record):
    app: str | None = None  # Several trainers share the form of a dataset's file.
    settings: dict[str, str] = {}  # Those of a fixed list, in lower case.
    backslashes: str | None = None  # The key of a Windows path that the file's syntax garbles.
    placeholder: str | None = None  # The key of a path that is still an example's.
    broken_line: int | None = None  # Where it stops being JSON.


Document = Workflow | TrainerConfig
