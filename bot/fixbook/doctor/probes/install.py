"""The app's folder as a whole: its code, packages, add-ons, model files and settings."""

from __future__ import annotations

import contextlib
import json
from itertools import accumulate
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from fixbook.doctor.probes.addons import addons
from fixbook.doctor.probes.app import profile_of
from fixbook.doctor.probes.app_log import latest_log
from fixbook.doctor.probes.checkout import day, local_changes
from fixbook.doctor.probes.dependencies import Demands, clashes, conflicts, distributions, twins, unmet
from fixbook.doctor.probes.files import Facts, children
from fixbook.doctor.probes.flags import options
from fixbook.doctor.probes.models import model_files
from fixbook.doctor.probes.ports import listening_ports
from fixbook.doctor.probes.processes import Tools
from fixbook.doctor.probes.requirements import read_requirements
from fixbook.doctor.probes.survey import Survey

# A report must stay below the 100,000 characters that are read of it.
MAX_LISTED, MAX_ADDONS, ADDON_CHARACTERS = 30, 200, 50_000
# The Manager's map from node types to packs: the newest download, else the one that came with it.
_NODE_MAPS = (
    "user/*/cache/*extension-node-map.json",
    "user/*/*/cache/*extension-node-map.json",
    "custom_nodes/*/extension-node-map.json",
)


class Packages(NamedTuple):
    """Where the app's own Python looks for packages, and what their markers are compared with."""

    folders: Sequence[Path]
    markers: Mapping[str, str]


def _requirements(code: Path, profile: Facts, found: list[Facts], packages: Packages) -> Facts:
    installed, leftovers = distributions(*packages)
    own = [code / name for name in profile.get("requirements", ()) if name.endswith(".txt")]
    demands: Demands = {"": read_requirements(own, packages.markers)}
    for addon in found:
        if not addon["disabled"] and not addon["inner"]:
            path = code / profile["addons"] / addon["folder"] / "requirements.txt"
            demands[addon["folder"]] = read_requirements([path], packages.markers)
            addon["unmet"] = unmet(demands[addon["folder"]], installed)[:5]
    return {
        "unmet": unmet(demands[""], installed),
        "clashes": clashes(demands, installed),
        "conflicts": conflicts(installed),
        "twins": twins(installed),
        "leftovers": leftovers,
    }


def _log(code: Path, profile: Facts, survey: Survey) -> Facts:
    path = latest_log(code, profile.get("logs", ()))
    with contextlib.suppress(OSError):
        if path:
            return {"path": survey.shown(path), "date": day(path.stat().st_mtime)}
    return {}


def install_facts(
    app: str | None, code: Path, packages: Packages | None, arguments: str, survey: Survey, tools: Tools
) -> Facts:
    profile = profile_of(app)
    found = addons(code / profile["addons"], survey) if profile.get("addons") else []
    survey.progress("Packages")
    facts = _requirements(code, profile, found, packages) if packages else {}
    if app:
        survey.progress("The app's own files")
        unknown, port = options(code, arguments)
        maps = [path for pattern in _NODE_MAPS for path in children(code, pattern)]
        facts.update(
            local_changes(code),
            unknown_flags=unknown,
            busy_port=port if port and port in listening_ports(tools) else None,
            log=_log(code, profile, survey),
            node_map=survey.shown(maps[0]) if maps else None,
            **model_files(code, survey),
        )
    return {**facts, "addons": found}


def shortened(facts: Facts) -> Facts:
    """With `left_out`, which counts what each list has lost."""
    lists = {key: value for key, value in facts.items() if isinstance(value, list)}
    kept = {key: value[:MAX_LISTED] for key, value in lists.items()}
    ordered = sorted(facts["addons"], key=lambda addon: not (addon.get("unmet") or addon["inner"]))
    sizes = accumulate(
        len(json.dumps({key: each for key, each in addon.items() if each})) for addon in ordered
    )
    kept["addons"] = [addon for addon, size in zip(ordered[:MAX_ADDONS], sizes) if size < ADDON_CHARACTERS]
    left_out = {key: len(lists[key]) - len(value) or None for key, value in kept.items()}
    return {**facts, **kept, "left_out": left_out}
