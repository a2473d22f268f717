"""What is installed, against what the app, its add-ons and the packages themselves ask for."""

from __future__ import annotations

import re
from itertools import combinations
from pathlib import Path
from typing import Dict, Iterable, List, Mapping, NamedTuple, Sequence

from fixbook.doctor.probes.files import Facts, children, read, words
from fixbook.doctor.probes.requirements import Requirement, package_name, parse_requirements
from fixbook.doctor.probes.specifiers import exclude_each_other, satisfies

# Each group unpacks into one folder, so its members overwrite, and stand in for, each other.
TWINS = (
    words("onnxruntime onnxruntime-gpu onnxruntime-directml onnxruntime-rocm onnxruntime-openvino"),
    words("opencv-python opencv-python-headless opencv-contrib-python opencv-contrib-python-headless"),
)
STAND_INS = (*TWINS, words("triton triton-windows pytorch-triton pytorch-triton-rocm triton-rocm"))


class Distribution(NamedTuple):
    version: str
    requires: list[Requirement]


Installed = Dict[str, Distribution]
# By add-on's folder. The app's own are under the empty name.
Demands = Dict[str, List[Requirement]]


def distributions(folders: Sequence[Path], markers: Mapping[str, str]) -> tuple[Installed, list[str]]:
    """The installed packages, and what an interrupted pip has left among them."""
    installed, leftovers = {}, []
    for folder in reversed(folders):  # Earlier folders win, as they do on import.
        records: dict[str, list[Path]] = {}
        for entry in children(folder, "*"):
            if entry.name[0] in "~-" and folder.name.endswith("-packages"):
                leftovers.append(entry.name)
            elif entry.suffix in (".dist-info", ".egg-info") and entry.exists():
                records.setdefault(package_name(entry.stem.partition("-")[0]), []).append(entry)
        for name, found in records.items():
            *older, record = sorted(found, key=lambda each: each.stat().st_mtime)
            leftovers += [each.name for each in older if each.suffix == record.suffix == ".dist-info"]
            text = read(record / "METADATA") or read(record / "PKG-INFO") or read(record)
            head = text.replace("\r\n", "\n").partition("\n\n")[0]
            version = re.search(r"(?m)^Version: *(\S+)", head)
            needs = [line for line in re.findall(r"(?m)^Requires-Dist:(.*)", head) if "extra ==" not in line]
            installed[name] = Distribution(
                version[1] if version else record.stem.partition("-")[2].partition("-")[0],
                parse_requirements(needs, markers),
            )
    return installed, leftovers


def unmet(requirements: Iterable[Requirement], installed: Installed) -> list[Facts]:
    found = []
    for package, specifier in requirements:
        group = next((group for group in STAND_INS if package in group), ())
        if package not in installed:
            if not any(other in installed for other in group):
                found.append({"package": package, "wants": specifier or None})
        elif satisfies(installed[package].version, specifier) is False:
            found.append({"package": package, "wants": specifier, "has": installed[package].version})
    return found


def conflicts(installed: Installed) -> list[Facts]:
    return [
        {"by": name, **each}
        for name, distribution in sorted(installed.items())
        for each in unmet(distribution.requires, installed)
    ]


def twins(installed: Installed) -> list[dict[str, str]]:
    groups = ({name: installed[name].version for name in group if name in installed} for group in TWINS)
    return [group for group in groups if len(group) > 1]


def clashes(demands: Demands, installed: Installed) -> list[Facts]:
    """Pins that no version can meet together. `addon` is the one that has lost, or that fights the app."""
    pins: dict[str, dict[str, list[str]]] = {}
    for owner, requirements in demands.items():
        for package, specifier in requirements:
            if specifier:
                pins.setdefault(package, {}).setdefault(specifier, []).append(owner)
    found: dict[tuple[str, str], Facts] = {}
    for package, owners in pins.items():
        version = installed[package].version if package in installed else ""
        for pair in combinations(list(owners)[:50], 2):
            if not exclude_each_other(*pair):
                continue
            lost, won = sorted(pair, key=lambda pin: ("" in owners[pin], bool(satisfies(version, pin))))
            rival = min(owners[won])
            for addon in owners[lost]:
                if addon and addon != rival and (not rival or (addon, package) not in found):
                    facts = {"addon": addon, "package": package, "wants": lost, "rival_wants": won}
                    found[addon, package] = {**facts, "rival": rival or None}
    return list(found.values())
