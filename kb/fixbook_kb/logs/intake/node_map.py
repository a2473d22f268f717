"""Naming a workflow's packs by the user's own copy of the Manager's `extension-node-map.json`."""

import re
from collections import Counter
from typing import Any

from fixbook_kb.diagnosis.addons import known_addon
from fixbook_kb.logs.documents import NeededPack, Workflow
from fixbook_kb.logs.intake.workflows import MOST_PACKS

_REPOSITORY = r"https://github\.com/([A-Za-z0-9][\w.-]{0,79}/[A-Za-z0-9][\w.-]{0,79}?)(?:\.git|/)?"
_CORE = ("comfyanonymous/comfyui", "comfy-org/comfyui")
_MOST_RIVALS = 8
NodeMap = dict[str, list[Any]]  # By address: the types of its nodes, and a table of other facts.


def is_node_map(value: Any) -> bool:
    return isinstance(value, dict) and 2 * sum(map(_is_entry, value.items())) > len(value)


def _is_entry(item: tuple[str, Any]) -> bool:
    address, entry = item
    is_pair = isinstance(entry, list) and [type(each) for each in entry] == [list, dict]
    return is_pair and address.startswith("http")


def placed(workflow: Workflow, node_map: NodeMap) -> Workflow:
    """What the workflow itself says of a node stands."""
    offers = _offers(set(workflow.unplaced), node_map)
    of_packs = {type: each for type, each in offers.items() if not any(one.lower() in _CORE for one in each)}
    counts = Counter(each for repositories in of_packs.values() for each in repositories)
    named = {pack.name.lower() for pack in workflow.packs}

    def likelihood(repository: str) -> tuple[bool, bool, int]:
        name = repository.partition("/")[2]
        return name.lower() in named, known_addon(name, "comfyui") is not None, counts[repository]

    types: dict[str, list[str]] = {}
    for type in workflow.unplaced:
        if type in of_packs:
            types.setdefault(max(offers[type], key=likelihood), []).append(type)
    packs = list(workflow.packs)
    for repository, own in types.items():
        rivals = set.intersection(*(set(offers[type]) for type in own)) - {repository}
        pack = NeededPack(
            repository=repository, rivals=sorted(rivals)[:_MOST_RIVALS], nodes=own, from_map=True
        )
        if same := next((each for each in packs if each.name.lower() == pack.name.lower()), None):
            packs[packs.index(same)] = same.model_copy(update={"nodes": [*same.nodes, *own]})
        else:
            packs.append(pack)
    return workflow.model_copy(
        update={
            "packs": packs[:MOST_PACKS],
            "unplaced": [type for type in workflow.unplaced if type not in offers],
            "is_partial": workflow.is_partial or len(packs) > MOST_PACKS,
        }
    )


def _offers(types: set[str], node_map: NodeMap) -> dict[str, list[str]]:
    """The repositories that have each type. A pack may claim a type outright, or by how its name ends."""
    claimed: dict[str, list[str]] = {}
    listed: dict[str, list[str]] = {}
    endings: dict[str, str] = {}
    for address, (nodes, facts) in filter(_is_entry, node_map.items()):
        if not (found := re.fullmatch(_REPOSITORY, address[:200], re.ASCII)):
            continue
        for names, owners in ((nodes, listed), (facts.get("preemptions"), claimed)):
            for name in names if isinstance(names, list) else ():
                if isinstance(name, str) and name in types:
                    owners.setdefault(name, []).append(found[1])
        # The map's patterns are never run: those that are a plain ending are read as one.
        if isinstance(pattern := facts.get("nodename_pattern"), str) and pattern.endswith("$"):
            endings.setdefault(pattern[:-1].replace("\\", ""), found[1])
    by_ending = {
        type: [endings[type[start:]]]
        for type in types
        for start in range(len(type) - 3)
        if type[start:] in endings
    }
    core = {type: each for type, each in listed.items() if any(one.lower() in _CORE for one in each)}
    return by_ending | listed | claimed | core
