"""What a ComfyUI workflow needs, from its JSON in the editor's form or the API's."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fixbook_kb.environment.model_files import MODEL_SUFFIXES
from fixbook_kb.logs.documents import NeededModel, NeededPack, Workflow
from fixbook_kb.logs.redact import redact

MOST_PACKS, MOST_MODELS, MOST_TYPES = 40, 40, 200
_MOST_OF_A_PACK = 30
_OFF = (2, 4)  # The modes "muted" and "bypassed".
_OF_THE_EDITOR = ("Note", "MarkdownNote", "Reroute", "PrimitiveNode")
_ID = r"[A-Za-z0-9][\w.-]{0,79}"
_FOLDERS = {
    "CheckpointLoaderSimple": "checkpoints",
    "ImageOnlyCheckpointLoader": "checkpoints",
    "unCLIPCheckpointLoader": "checkpoints",
    "UNETLoader": "diffusion_models",
    "VAELoader": "vae",
    "LoraLoader": "loras",
    "LoraLoaderModelOnly": "loras",
    "CLIPLoader": "text_encoders",
    "DualCLIPLoader": "text_encoders",
    "TripleCLIPLoader": "text_encoders",
    "QuadrupleCLIPLoader": "text_encoders",
    "CLIPVisionLoader": "clip_vision",
    "ControlNetLoader": "controlnet",
    "UpscaleModelLoader": "upscale_models",
    "StyleModelLoader": "style_models",
}
_MAKERS_FILE = r"https://huggingface\.co/Comfy-Org/\w[\w.-]*/resolve/main/(?:\w[\w.-]*/){0,4}\w[\w.-]*"


class _Node(NamedTuple):
    id: str
    type: str
    properties: dict[str, Any]
    files: list[str]


def workflow_in(value: Any) -> Workflow | None:
    """None if this JSON is no workflow."""
    if not isinstance(value, dict):
        return None
    value = next((value[key] for key in ("workflow", "prompt") if isinstance(value.get(key), dict)), value)
    if "links" in value or "last_node_id" in value or "version" in value:
        is_graph = isinstance(value.get("nodes"), list) and all("type" in n for n in _dicts(value["nodes"]))
        return _needs(list(_drawn(value))) if is_graph else None
    # The API's form of a node that the editor did not know has inputs and no type.
    nodes = {id: node for id, node in value.items() if isinstance(node, dict) and "inputs" in node}
    if 2 * len(nodes) <= len(value) or not any("class_type" in node for node in nodes.values()):
        return None
    typed = ((id, node["class_type"], node) for id, node in nodes.items() if node.get("class_type"))
    return _needs(
        [
            _Node(id, type, {}, _files(node["inputs"]) if _loads(type) else [])
            for id, type, node in typed
            if isinstance(type, str)
        ]
    )


def _dicts(values: Any) -> list[dict[str, Any]]:
    return [each for each in values if isinstance(each, dict)] if isinstance(values, list) else []


def _table(owner: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := owner.get(key), dict) else {}


def _drawn(root: dict[str, Any]) -> Iterator[_Node]:
    """The nodes that run, with those of each subgraph or group node that is in use."""
    inner = {str(each.get("id")): each for each in _dicts(_table(root, "definitions").get("subgraphs"))}
    for name, group in _table(_table(root, "extra"), "groupNodes").items():
        inner |= {f"workflow{mark}{name}": group for mark in "/>" if isinstance(group, dict)}
    waiting, seen = [(root, "", True)], set()
    for graph, path, is_set_outside in waiting:
        for node in _dicts(graph.get("nodes")):
            type, id = node.get("type"), f"{path}{node.get('id')}"[:40]
            if not isinstance(type, str) or node.get("mode") in _OFF or type in _OF_THE_EDITOR:
                continue
            files = _files(node.get("widgets_values")) if type in inner or _loads(type) else []
            if is_set_outside and any(map(_is_wired_file, _dicts(node.get("inputs")))):
                files = []  # What it shows is left over from before it was wired.
            if type not in inner:
                yield _Node(id, type, _table(node, "properties"), files)
                continue
            yield _Node(id, "", {}, files)
            if type not in seen:
                seen.add(type)
                waiting.append((inner[type], f"{id}:", bool(files)))


def _is_wired_file(input: dict[str, Any]) -> bool:
    return "widget" in input and input.get("link") is not None and "name" in str(input.get("name"))


def _loads(type: str) -> bool:
    """Other nodes hold prompts, or fetch their files by themselves."""
    lower = type[:200].lower()
    return "download" not in lower and any(word in lower for word in ("load", "lora", "provider"))


def _files(values: Any) -> list[str]:
    found, waiting = [], [values]
    for value in waiting:
        if isinstance(value, dict):
            waiting += [] if value.get("on") is False else value.values()
        elif isinstance(value, list):
            waiting += value
        elif isinstance(value, str) and len(value) < 300 and value.lower().endswith(MODEL_SUFFIXES):
            name = value.replace("\\", "/").rpartition("/")[2]
            if name.isprintable() and not re.search(r", |[:<>|]", name):
                found.append(name)
    return found


def _needs(nodes: list[_Node]) -> Workflow:
    owners: dict[str, tuple[str | None, str | None]] = {}
    for node in nodes:
        id = _matching(_ID, node.properties.get("cnr_id"))
        repository = _matching(f"{_ID}/{_ID}", node.properties.get("aux_id"))
        if id or repository:
            owners.setdefault(node.type, (id, repository))
    members: dict[str, list[_Node]] = {}
    unplaced: dict[str, None] = {}
    for node in nodes:
        id, repository = owners.get(node.type, (None, None))
        if id or repository:
            members.setdefault((id or (repository or "").partition("/")[2]).lower(), []).append(node)
        elif node.type:
            unplaced[node.type] = None
    members.pop("comfy-core", None)
    models = _models(nodes)
    return Workflow(
        packs=[_pack(own, owners) for own in list(members.values())[:MOST_PACKS]],
        unplaced=[_shown(type) for type in list(unplaced)[:MOST_TYPES]],
        models=[each.model_copy(update={"name": _shown(each.name, 160)}) for each in models[:MOST_MODELS]],
        is_partial=len(members) > MOST_PACKS or len(unplaced) > MOST_TYPES or len(models) > MOST_MODELS,
    )


def _pack(nodes: list[_Node], owners: dict[str, tuple[str | None, str | None]]) -> NeededPack:
    types = list(dict.fromkeys(node.type for node in nodes))
    return NeededPack(
        id=next(filter(None, (owners[type][0] for type in types)), None),
        repository=next(filter(None, (owners[type][1] for type in types)), None),
        nodes=[_shown(type) for type in types[:_MOST_OF_A_PACK]],
        node_ids=[node.id for node in nodes[:_MOST_OF_A_PACK] if re.fullmatch(r"[\d:]+", node.id)],
    )


def _models(nodes: list[_Node]) -> list[NeededModel]:
    # A node's list of models is the template's, and stays when the user picks another file.
    listed = {str(each.get("name")): each for node in nodes for each in _dicts(node.properties.get("models"))}
    models: dict[str, NeededModel] = {}
    for node in nodes:
        for name in node.files:
            if len(models) <= MOST_MODELS and name not in models:
                about = listed.get(name, {})
                models[name] = NeededModel(
                    name=name,
                    folder=_FOLDERS.get(node.type) or _matching(r"\w{1,40}", about.get("directory")),
                    address=_matching(_MAKERS_FILE, str(about.get("url")).removesuffix("?download=true")),
                )
    return list(models.values())


def _matching(pattern: str, value: Any) -> str | None:
    is_fit = isinstance(value, str) and len(value) < 250 and re.fullmatch(pattern, value, re.ASCII)
    return value if is_fit else None


def _shown(name: str, length: int = 80) -> str:
    # Braces would be taken for placeholders, and backticks for code.
    printable = "".join(filter(str.isprintable, name[:300]))
    return redact(printable)[:length].translate(str.maketrans("{}`", "()'"))
