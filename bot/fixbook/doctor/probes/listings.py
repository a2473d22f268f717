"""What the system's and the makers' tools print about graphics cards."""

from __future__ import annotations

import csv
import re
from pathlib import Path

from fixbook.doctor.probes.files import MB, Facts, children, find, json_in, megabytes, read

PCI_VENDORS = {"10de": "nvidia", "1002": "amd", "8086": "intel"}
VENDOR_NAMES = {
    "amd": r"\bAMD\b|Radeon|ZLUDA",
    "nvidia": r"NVIDIA|GeForce|Quadro|Tesla",
    "intel": r"Intel",
    "apple": r"Apple",
}


def vendor_of(name: str) -> str | None:
    return next((vendor for vendor, names in VENDOR_NAMES.items() if re.search(names, name, re.I)), None)


def parse_nvidia_smi(text: str) -> list[Facts]:
    """`--query-gpu` as CSV with its header."""
    rows = csv.reader((line for line in text.splitlines() if "," in line), skipinitialspace=True)
    header = next((row for row in rows if "name" in row), [])
    gpus: list[Facts] = []
    for row in (dict(zip(header, row)) for row in rows if len(row) == len(header)):
        capability = find(r"^(\d+\.\d)$", row.get("compute_cap", ""))
        gpus.append(
            {
                "vendor": "nvidia",
                "name": row["name"],
                "vram_mb": megabytes(find(r"^(\d+)", row.get("memory.total [MiB]", ""))),
                "arch": capability and "sm_" + capability.replace(".", ""),
                "index": len(gpus),
                "driver": find(r"^(\d[\d.]+)$", row.get("driver_version", "")),
            }
        )
    return gpus


def parse_driver_cuda(text: str) -> str | None:
    return find(r"CUDA (?:UMD )?Version *: *(\d+\.\d+)", text)


def parse_hipinfo(text: str) -> list[Facts]:
    return [
        {
            "vendor": "amd",
            "name": find(r"\bName: +(.+)", device),
            "vram_mb": megabytes(find(r"totalGlobalMem: +([\d.]+) GB", device), "GB"),
            "arch": find(r"gcnArchName: +(gfx\w+)", device),
            "integrated": True if find(r"isIntegrated: +(\d)", device) == "1" else None,
            "index": index,
        }
        for index, device in enumerate(re.split(r"device# +\d+", text)[1:])
    ]


def parse_rocminfo(text: str) -> list[Facts]:
    agents = [agent for agent in re.split(r"(?m)^Agent \d+", text) if re.search(r"Device Type: +GPU", agent)]
    return [
        {
            "vendor": "amd",
            "name": find(r"Marketing Name: +(\S.*)", agent),
            "vram_mb": megabytes(find(r"Segment: +GLOBAL.*\n +Size: +(\d+)", agent), "KB"),
            "arch": find(r"Name: +(gfx\w+)", agent),
            "index": index,
        }
        for index, agent in enumerate(agents)
    ]


def parse_windows_adapters(text: str) -> list[Facts]:
    def listed(key: str) -> list[Facts]:
        value = json_in(text).get(key) or []
        return [each for each in (value if isinstance(value, list) else [value]) if each]

    sizes = {
        each.get("DriverDesc"): each.get("HardwareInformation.qwMemorySize") for each in listed("memory")
    }
    gpus = []
    for adapter in listed("adapters"):
        # Virtual adapters are not on the PCI bus. A card without its driver is, under a stand-in name.
        vendor = PCI_VENDORS.get(find(r"^pci\\ven_(\w{4})", (adapter.get("PNPDeviceID") or "").lower()) or "")
        if vendor is None:
            continue
        name = adapter.get("Name") or ""
        size = sizes.get(name)
        if not isinstance(size, int):  # AdapterRAM has 32 bits, and stops just short of 4 GB.
            size = adapter.get("AdapterRAM") if (adapter.get("AdapterRAM") or 0) < 4000 * MB else None
        digits = (adapter.get("DriverVersion") or "").replace(".", "")[-5:]  # 32.0.15.6094 is 560.94.
        has_driver = vendor == "nvidia" and vendor_of(name) == "nvidia" and digits
        gpus.append(
            {
                "vendor": vendor,
                "name": name if vendor_of(name) else None,
                "vram_mb": size // MB if size else None,
                "driver": f"{digits[:3]}.{digits[3:]}" if has_driver else None,
            }
        )
    return gpus


def parse_lspci(text: str) -> list[Facts]:
    """`lspci -mm -nn`."""
    devices = re.findall(r'\[03\w\w\]" "[^"]*\[(\w{4})\]" "([^"]*) \[\w{4}\]"', text)
    return [
        {"vendor": PCI_VENDORS[vendor], "name": None if name == "Device" else name}
        for vendor, name in devices
        if vendor in PCI_VENDORS
    ]


def read_pci_bus(folder: Path) -> list[Facts]:
    """For a Linux without lspci: vendors, but no names."""
    return [
        {
            "vendor": PCI_VENDORS[read(device / "vendor")[2:6]],
            "vram_mb": megabytes(read(device / "mem_info_vram_total").strip(), "B"),
        }
        for device in children(folder, "*")
        if read(device / "class").startswith("0x03") and read(device / "vendor")[2:6] in PCI_VENDORS
    ]


def parse_system_profiler(text: str) -> list[Facts]:
    gpus = []
    for card in re.split(r"Chipset Model: +", text)[1:]:
        size = re.search(r"VRAM \(Total\): +(\d+) ([GM]B)", card)
        name = card.partition("\n")[0].strip()
        gpus.append(
            {"vendor": vendor_of(name), "name": name, "vram_mb": size and megabytes(size[1], size[2])}
        )
    return gpus
