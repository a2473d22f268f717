"""Each add-on, read from its files. None is imported."""

from __future__ import annotations

import contextlib
from pathlib import Path

from fixbook.doctor.probes.checkout import checkout, day, public_address
from fixbook.doctor.probes.files import Facts, exists, find, json_in, read, words
from fixbook.doctor.probes.survey import Survey

# By the add-ons' folder: the app looks for one of these in each.
_ENTRY_POINTS = {
    "custom_nodes": words("__init__.py"),
    "extensions": words("scripts javascript install.py preload.py style.css localizations"),
}


def _project(folder: Path) -> Facts:
    text = read(folder / "pyproject.toml")
    table = text.partition("[project]")[2].partition("\n[")[0]
    name = find(r"""^name *= *['"]([\w.-]+)""", table)
    return {
        "version": find(r"""^version *= *['"](\d[\w.+-]*)""", table),
        "id": name.lower() if name and "[tool.comfy]" in text else None,
        "origin": public_address(find(r"""^Repository *= *['"]([^'"]+)""", text)),
    }


def _addon(folder: Path, survey: Survey) -> Facts:
    def loads(place: Path) -> bool:
        return any(exists(place / name) for name in _ENTRY_POINTS.get(folder.parent.name, ()))

    entries = survey.entries(folder)
    inside = [] if loads(folder) else [Path(each.path) for each in entries if survey.is_folder(each)]
    inner = inside[0] if len(inside) == 1 and loads(inside[0]) else None
    facts = _project(inner or folder)
    facts.update({key: value for key, value in checkout(inner or folder).items() if value})
    if "commit" not in facts:  # Unpacked from an archive: all that is known is when.
        with contextlib.suppress(OSError, ValueError, OverflowError):
            facts["installed"] = day(min(each.stat().st_mtime for each in entries))
    return {"folder": folder.name, **facts, "inner": inner and inner.name}


def addons(folder: Path, survey: Survey) -> list[Facts]:
    """Those in `folder`, and those that ComfyUI's Manager has moved aside."""
    switched_off = json_in(read(folder.parent / "config.json")).get("disabled_extensions")
    entries = [*survey.entries(folder), *survey.entries(folder / ".disabled")]
    paths = [Path(each.path) for each in entries if each.name[0] != "." and survey.is_folder(each)]
    found = []
    for number, path in enumerate(paths, 1):
        survey.progress(f"Add-ons: {number} of {len(paths)}")
        if path.name != "__pycache__":
            listed = isinstance(switched_off, list) and path.name in switched_off
            disabled = listed or path.name.endswith(".disabled") or path.parent != folder
            found.append({**_addon(path, survey), "disabled": disabled or None})
    return found
