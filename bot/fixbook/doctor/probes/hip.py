"""AMD's HIP SDK, ROCm and ZLUDA."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Mapping, Sequence

from fixbook.doctor.probes.files import Facts, children, exists, find, read


def hip_folders(variables: Mapping[str, str]) -> list[Path]:
    """Each HIP SDK or ROCm: the one that the variables choose, then the newest first."""
    chosen = [Path(variables[name]) for name in ("HIP_PATH", "ROCM_PATH") if variables.get(name)]
    installed = children(Path(variables.get("PROGRAMFILES", "C:/Program Files"), "AMD/ROCm"), "[0-9]*")
    folders = [*chosen, *reversed(installed), Path("/opt/rocm")]
    return list(dict.fromkeys(folder for folder in folders if exists(folder / "bin")))


def hip_version(folder: Path) -> str | None:
    return find(r"^(\d+\.\d+(?:\.\d+)?)", read(folder / ".info/version") or folder.name)


def libraries(app: Path, sdks: Sequence[Path], variables: Mapping[str, str]) -> Facts:
    on_path = [Path(each) for each in variables.get("PATH", "").split(os.pathsep) if each]
    places = [app / ".zluda", app / "zluda", *([Path(variables["ZLUDA"])] if variables.get("ZLUDA") else [])]
    zluda = [place for place in places if children(place, "*cuda.*") or children(place, "zluda*")]
    zluda += [place for place in on_path if exists(place / "zluda.exe")]
    dlls = [dll for place in zluda for dll in children(place, "*.dll")]
    for pattern in ("amdhip64*.dll", "hiprtc0*.dll", "rocblas.dll", "hipblaslt.dll", "MIOpen.dll"):
        dlls += [dll for sdk in sdks for dll in children(sdk / "bin", pattern)]
    versions = [version for version in map(hip_version, sdks) if version]
    return {
        "hip": versions[0] if versions else None,
        "hip_installed": versions,
        "zluda": bool(zluda),
        "dlls": sorted({dll.name for dll in dlls})[:40],
    }
