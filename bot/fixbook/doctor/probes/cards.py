"""The graphics cards and their drivers."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Mapping

from fixbook.doctor.probes.files import OS, Facts, children, find, json_in, read, words
from fixbook.doctor.probes.hip import hip_folders, libraries
from fixbook.doctor.probes.listings import (
    parse_driver_cuda,
    parse_hipinfo,
    parse_lspci,
    parse_nvidia_smi,
    parse_rocminfo,
    parse_system_profiler,
    parse_windows_adapters,
    read_pci_bus,
)
from fixbook.doctor.probes.processes import Tools
from fixbook.doctor.probes.variables import VISIBLE_DEVICES

WINDOWS_QUERY = (
    "$ErrorActionPreference = 'SilentlyContinue'; [Console]::OutputEncoding = [Text.Encoding]::UTF8; "
    "@{adapters = @(Get-CimInstance Win32_VideoController | Select-Object Name, PNPDeviceID, AdapterRAM, "
    "DriverVersion); memory = @(Get-ItemProperty 'HKLM:\\SYSTEM\\CurrentControlSet\\Control\\Class\\"
    "{4d36e968-e325-11ce-bfc1-08002be10318}\\0*' | "
    "Select-Object DriverDesc, 'HardwareInformation.qwMemorySize')} | ConvertTo-Json -Compress -Depth 3"
)
INTEGRATED_TARGETS = words(
    "gfx902 gfx90c gfx1033 gfx1035 gfx1036 gfx1037 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"
)
INTEGRATED_AMD = (
    r"Radeon(\(TM\))? (Graphics|\d{3}M|80\d0S)|Vega \d{1,2} Graphics|Raven|Picasso|Renoir|Lucienne|Cezanne"
    r"|Barcelo|Rembrandt|Raphael|Mendocino|Phoenix|Granite Ridge|Strix|Krackan|Van ?Gogh|Hawk ?Point"
)


def is_integrated(gpu: Facts) -> bool | None:
    name = gpu.get("name") or ""
    if gpu["vendor"] == "nvidia":
        return False
    if gpu["vendor"] == "intel" and name:
        return not re.search(r"\b[AB]\d{2,3}M?\b|DG[12]|Battlemage|Data Center|Xe MAX", name)
    if gpu["vendor"] == "amd":
        if gpu.get("arch") in INTEGRATED_TARGETS or re.search(INTEGRATED_AMD, name, re.I):
            # With a target, the generic name is a new card that the driver has no name for.
            return gpu.get("arch") in (None, *INTEGRATED_TARGETS)
        if gpu.get("arch") or re.search(r"\b(RX|PRO|Instinct|VII|Navi)\b", name, re.I):
            return False
    return None


def adapters(tools: Tools) -> list[Facts] | None:
    """The cards that the operating system knows, with or without a driver. None where it would not say."""
    if OS == "windows":
        folders = [Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32/WindowsPowerShell/v1.0")]
        text = tools.output("powershell", "-NoProfile", "-Command", WINDOWS_QUERY, folders=folders)
        return parse_windows_adapters(text) if text and json_in(text).get("adapters") else None
    if OS == "macos":
        text = tools.output("system_profiler", "SPDisplaysDataType", folders=[Path("/usr/sbin")])
        return parse_system_profiler(text or "") or None
    text, bus = tools.output("lspci", "-mm", "-nn"), Path("/sys/bus/pci/devices")
    if text:
        return parse_lspci(text)
    return read_pci_bus(bus) if children(bus, "*") else None


def nvidia_cards(tools: Tools) -> tuple[list[Facts], str | None]:
    """The cards, and the newest CUDA that their driver supports."""
    folders = [Path("/usr/lib/wsl/lib"), Path("C:/Program Files/NVIDIA Corporation/NVSMI")]
    query = "--query-gpu=name,memory.total,driver_version"
    for fields in (query + ",compute_cap", query):  # Old drivers reject compute_cap.
        text = tools.output("nvidia-smi", fields, "--format=csv", folders=folders)
        if text:
            table = tools.output("nvidia-smi", folders=folders)
            return parse_nvidia_smi(text), parse_driver_cuda(table or "")
    return [], None


def merge_gpus(by_tools: list[Facts], by_torch: list[Facts], by_system: list[Facts]) -> list[Facts]:
    """Each card once: as its maker's tool lists it, else as torch does, then what only the system knows."""

    def key(gpu: Facts) -> str:
        return re.sub(r"\(tm\)|\(r\)|\W", "", (gpu.get("name") or "").lower())

    gpus = by_tools + [gpu for gpu in by_torch if gpu["vendor"] not in {each["vendor"] for each in by_tools}]
    for vendor in dict.fromkeys(gpu["vendor"] for gpu in by_system):
        known = [gpu for gpu in gpus if gpu["vendor"] == vendor]
        others = [gpu for gpu in by_system if gpu["vendor"] == vendor]
        missed = len(others) - len(known)
        for gpu in known:
            same = [each for each in others if key(each) == key(gpu)]
            same = same or [each for each in others if is_integrated(each) == is_integrated(gpu)]
            if same:
                others.remove(same[0])
        # In a container the bus shows the host's cards too, so nvidia-smi has the last word.
        if missed > 0 and not (vendor == "nvidia" and any(gpu in by_tools for gpu in known)):
            gpus += others[:missed]
    return [{**gpu, "integrated": gpu.get("integrated") or is_integrated(gpu)} for gpu in gpus]


def torch_cards(torch: Facts, variables: Mapping[str, str]) -> list[Facts]:
    renumbered = any(name in variables for name in VISIBLE_DEVICES)
    vendor = {"cuda": "nvidia", "rocm": "amd", "xpu": "intel"}.get(torch.get("build", ""))
    cards = []
    for index, device in enumerate(torch.get("devices", [])):
        card = {"vendor": vendor, **device, "index": None if renumbered else index}
        if "ZLUDA" in card["name"]:  # It poses as an NVIDIA card.
            card.update(vendor="amd", name=card["name"].replace("[ZLUDA]", "").strip(), arch=None)
        cards.append(card)
    return cards


def hardware(code: Path, torch: Facts, variables: Mapping[str, str], tools: Tools) -> Facts:
    sdks = hip_folders(variables)
    nvidia, cuda = nvidia_cards(tools)
    name, parse = ("hipInfo", parse_hipinfo) if OS == "windows" else ("rocminfo", parse_rocminfo)
    amd = parse(tools.output(name, folders=[sdk / "bin" for sdk in sdks]) or "")
    by_system = adapters(tools)
    gpus = merge_gpus(nvidia + amd, torch_cards(torch, variables), by_system or [])
    versions = [gpu.pop("driver", None) for gpu in gpus]
    versions.append(find(r"^(\d[\d.]+)", read(Path("/sys/module/amdgpu/version"))))
    driver = next(filter(None, versions), None)
    return {
        "gpus": gpus,
        "all_gpus_listed": bool(nvidia or amd) or by_system is not None,
        "drivers": {"driver": driver, "cuda": cuda, **libraries(code, sdks, variables)},
    }
