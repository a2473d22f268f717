"""What is found wrong with a machine, and the healthy machines that must get nothing."""

import pytest

from fixbook_kb.cases.conditions import parse_condition
from fixbook_kb.environment.findings import findings
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.model import Environment, Gpu
from fixbook_kb.environment.read import read_environment
from fixbook_kb.environment.tables import table
from tests.support import shared

IGPU = Gpu(name="AMD Radeon(TM) Graphics", index=0)
ZLUDA = {"card": "Radeon RX 6800", "torch": "2.3.1+cu118", "backend": "zluda", "zluda": True}
ROCM = {"card": "Radeon RX 6700 XT", "torch": "2.7.1+rocm6.3", "os": "linux"}


def machine(card="RTX 4090", torch="2.5.1+cu124", packages=None, **fields):
    fields = {"os": "windows", "gpus": [Gpu(name=card)] if card else [], "gpu_count": 1, **fields}
    fields["packages"] = {"torch": torch, **(packages or {})}
    return merge(Environment(**fields, origins=dict.fromkeys(fields, "doctor")))


BROKEN = [
    ("torchvision-mismatch", {"packages": {"torchvision": "0.18.1"}}, "torchvision==0.20.1 --index-url https://download.pytorch.org/whl/cu124"),
    ("torchvision-mismatch", {"packages": {"torchvision": "0.20.1+cpu"}}, "torchvision==0.20.1"),
    ("torchaudio-mismatch", {"packages": {"torchaudio": "2.11.0"}}, "torchaudio==2.5.1"),
    ("torchaudio-mismatch", {"packages": {"torchaudio": "2.5.1+cu121"}}, "torchaudio==2.5.1"),
    ("xformers-built-for-other-torch", {"packages": {"xformers": "0.0.23.post1"}}, "xformers==0.0.29.post1"),
    ("numpy2-abi", {"torch": "2.3.1+cu121", "packages": {"numpy": "2.1.0"}}, '"numpy<2"'),
    ("python-too-new-for-torch", {"torch": "2.1.2+cu121", "python": "3.12.4"}, None),
    ("cpu-only-torch", {"torch": "2.5.1+cpu", "torch_status": "no-gpu"}, "/cu128"),
    ("xpu-torch-missing", {"card": "Intel Arc A770", "torch": "2.7.0+cpu"}, "/xpu"),
    ("cuda-torch-on-amd", ROCM | {"torch": "2.5.1+cu124"}, "/rocm"),
    ("gpu-too-new-for-torch", {"card": "RTX 5080", "torch": "2.9.1+cu126"}, "/cu128"),
    ("gpu-too-new-for-torch", {"card": "RTX 5080", "torch": "2.5.1", "os": "linux"}, "/cu128"),
    ("gpu-too-old-for-torch", {"card": "GTX 1070", "torch": "2.8.0+cu128"}, "/cu126"),
    ("gpu-too-old-for-torch", {"card": "GTX 1070", "torch": "2.7.1+cu128", "os": "linux"}, "/cu126"),
    ("gpu-too-old-for-torch", {"card": "GTX 1070", "torch": "2.30.0+cu150", "torch_archs": ["sm_80"]}, "/cu126"),
    ("rocm-unsupported-gfx", ROCM, "export HSA_OVERRIDE_GFX_VERSION=10.3.0"),
    ("nvidia-driver-too-old", {"torch": "2.9.1+cu130", "driver": "566.36"}, None),
    ("zluda-xformers-named-symbol", ZLUDA | {"packages": {"xformers": "0.0.20"}}, "uninstall -y xformers"),
    ("amd-igpu-selected", ZLUDA | {"gpus": [IGPU, Gpu(name="RX 7900 XT", index=1)]}, "set HIP_VISIBLE_DEVICES=1"),
    ("visible-devices-hides-gpu", {"env": {"CUDA_VISIBLE_DEVICES": "1"}}, "set CUDA_VISIBLE_DEVICES=0"),
    ("visible-devices-hides-gpu", {"env": {"CUDA_VISIBLE_DEVICES": ""}, "os": "linux"}, "export CUDA_VISIBLE_DEVICES=0"),
    ("visible-devices-hides-gpu", {"accelerate": {"gpu_ids": "1"}}, "config"),
    ("more-processes-than-gpus", {"accelerate": {"num_processes": 2, "distributed_type": "MULTI_GPU"}}, "config"),
    ("hub-cached-download-removed", {"packages": {"diffusers": "0.25.0", "huggingface-hub": "0.26.2"}}, "0.25.2"),
    ("peft-needs-newer-accelerate", {"packages": {"peft": "0.15.2", "accelerate": "0.21.0"}}, "accelerate>=0.32"),
    *((None, {"torch_status": status}, None) for status in ("absent", "broken", "crashed", "hung", "no-gpu", "cannot-compute")),
]  # fmt: skip

HEALTHY = [
    {"packages": {"torchvision": "0.20.1+cu124", "torchaudio": "2.5.1", "xformers": "0.0.28.post3", "numpy": "2.1.0"}, "driver": "531.14", "python": "3.12.1"},
    {"card": "GTX 1070", "torch": "2.7.1+cu128"},
    {"torch": "2.3.1+cu121", "os": "linux", "packages": {"numpy": "2.0.0"}},
    {"torch": "2.16.0+cu132", "packages": {"torchvision": "0.29.1", "torchaudio": "2.11.1+cu130", "xformers": "0.0.36"}},
    {"card": "RTX 5090", "torch": "2.30.0+cu150", "packages": {"torchvision": "0.20.1"}, "python": "3.19.0", "driver": "600.1"},
    {"packages": {"torchvision": "0.50.0", "xformers": "0.0.30+4cf69f0.d2025", "transformers": "9.0.0", "peft": "0.16.0"}},
    {"gpus": [Gpu(vendor="nvidia", arch="sm_140")], "torch": "2.16.0+cu132"},
    {"card": None, "torch": "2.5.1+cpu", "gpu_count": 0, "torch_status": "no-gpu"},
    {"card": "Intel(R) UHD Graphics 770", "torch": "2.5.1+cpu", "torch_status": "no-gpu"},
    {"card": "Apple M2", "os": "macos", "torch": "2.6.0", "torch_build": "cpu"},
    {"card": "Radeon RX 6800", "torch": "2.4.1+cpu", "packages": {"torch-directml": "0.2.5.dev240914"}, "torch_status": "no-gpu"},
    {"gpus": [IGPU, Gpu(name="RTX 4070", index=0)], "env": {"CUDA_VISIBLE_DEVICES": "0,1"}},
    {"accelerate": {"num_processes": 2, "num_machines": 2, "distributed_type": "MULTI_GPU"}},
    ZLUDA | {"torch_status": "no-gpu"},
    ZLUDA | {"gpus": [IGPU, Gpu(name="RX 7900 XT", index=1)], "env": {"HIP_VISIBLE_DEVICES": "1"}},
    ZLUDA | {"gpus": [IGPU, Gpu(name="RX 7900 XT", index=1, in_use=True)]},
    ROCM | {"env": {"HSA_OVERRIDE_GFX_VERSION": "10.3.0"}},
]  # fmt: skip


@pytest.mark.parametrize(("case", "fields", "command"), BROKEN)
def test_one_fault_gets_one_finding_with_its_command(case, fields, command):
    (finding,) = findings(machine(**fields))
    assert finding.case == case
    assert command in finding.commands[-1] if command else finding.commands == []


@pytest.mark.parametrize("fields", HEALTHY)
def test_a_healthy_machine_gets_none(fields):
    assert findings(machine(**fields)) == []


def test_versions_from_prose_raise_no_alarm():
    environment = read_environment([], prose="torch 2.1.2+cpu, torchvision 0.20.1, numpy 2.1.0, rtx 5090")
    assert len(environment.packages) == 3
    assert findings(environment) == []


def test_an_app_seen_on_built_in_graphics_beside_a_named_card():
    environment = read_environment(
        ["Device: cuda:0 AMD Radeon(TM) Graphics [ZLUDA] : native"], prose="7800xt"
    )
    assert [finding.case for finding in findings(environment)] == ["amd-igpu-selected"]


def test_of_the_real_samples_only_the_faulty_ones_get_findings():
    found = {
        path.stem: [
            finding.case for finding in findings(read_environment([path.read_text(encoding="utf-8")]))
        ]
        for path in shared("environments").glob("*.txt")
    }
    assert {name: cases for name, cases in found.items() if cases} == {
        "hipinfo-1": ["amd-igpu-selected"],
        "sdnext-startup-3": ["cuda-torch-on-amd"],
    }


def test_every_break_point_is_made_of_valid_conditions():
    assert all(parse_condition(line) for pair in table("break_points")["pairs"] for line in pair["when"])
