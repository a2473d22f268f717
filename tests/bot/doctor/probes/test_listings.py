import json

import pytest

from fixbook.doctor.probes.listings import (
    parse_driver_cuda,
    parse_hipinfo,
    parse_nvidia_smi,
    parse_rocminfo,
    parse_system_profiler,
    parse_windows_adapters,
    read_pci_bus,
)
from tests.bot.doctor.machines import cards, write
from tests.support import shared


def adapter(name, vendor, ram=4293918720, driver="32.0.15.6094"):
    device = f"PCI\\VEN_{vendor}&DEV_2684" if vendor else "ROOT\\DISPLAY\\0000"
    return {"Name": name, "PNPDeviceID": device, "AdapterRAM": ram, "DriverVersion": driver}


@pytest.mark.parametrize(
    ("sample", "parse"),
    [
        ("nvidia-smi-csv-1", parse_nvidia_smi),
        ("nvidia-smi-csv-2", parse_nvidia_smi),
        ("hipinfo-1", parse_hipinfo),
        ("hipinfo-3", parse_hipinfo),
        ("rocminfo-1", parse_rocminfo),
        ("rocminfo-2", parse_rocminfo),
        ("system-profiler-1", parse_system_profiler),
        ("system-profiler-2", parse_system_profiler),
    ],
)
def test_real_tool_output_gives_its_cards(sample, parse):
    text = shared(f"environments/{sample}.txt").read_text(encoding="utf-8")
    stated = json.loads(shared(f"environments/{sample}.facts.json").read_text())["facts"]["gpus"]
    keys = ("vendor", "name", "vram_mb", "arch")
    assert cards(parse(text), *keys) == cards(stated, *keys)


@pytest.mark.parametrize(
    ("header", "version"),
    [
        ("| NVIDIA-SMI 560.94   Driver Version: 560.94   CUDA Version: 12.6 |", "12.6"),
        ("| NVIDIA-SMI 610.57   KMD Version: 610.57   CUDA UMD Version: 13.3 |", "13.3"),
        ("| NVIDIA-SMI 545.46   Driver Version: 546.80   CUDA Version: ERR! |", None),
    ],
)
def test_the_drivers_cuda_version(header, version):
    assert parse_driver_cuda(header) == version


def test_windows_adapters_without_virtual_ones_or_capped_memory():
    listing = {
        "adapters": [
            adapter("Parsec Virtual Display Adapter", None),
            adapter("NVIDIA GeForce RTX 4090", "10DE"),
            adapter("AMD Radeon RX 6800", "1002"),
            adapter("Intel(R) UHD Graphics 770", "8086", ram=2**30),
            adapter("Microsoft Basic Display Adapter", "10DE", ram=None, driver="10.0.22621.1"),
        ],
        "memory": [
            {"DriverDesc": "NVIDIA GeForce RTX 4090", "HardwareInformation.qwMemorySize": 24 << 30},
            None,
        ],
    }
    assert cards(parse_windows_adapters(json.dumps(listing)), "vendor", "name", "vram_mb", "driver") == [
        ("nvidia", "NVIDIA GeForce RTX 4090", 24576, "560.94"),
        ("amd", "AMD Radeon RX 6800", None, None),
        ("intel", "Intel(R) UHD Graphics 770", 1024, None),
        ("nvidia", None, None, None),
    ]


def test_one_windows_adapter_comes_as_an_object():
    text = "WARNING: slow\n" + json.dumps({"adapters": adapter("AMD Radeon RX 7600", "1002")})
    assert cards(parse_windows_adapters(text), "name") == [("AMD Radeon RX 7600",)]


def test_a_linux_without_lspci_still_finds_the_card(tmp_path):
    for slot, kind in (("01.0", "0x030000"), ("01.1", "0x040300")):
        write(tmp_path / slot / "class", kind)
        write(tmp_path / slot / "vendor", "0x10de\n")
    assert cards(read_pci_bus(tmp_path), "vendor") == [("nvidia",)]
