"""Formats and hints beyond the samples, and what must not be taken for a fact."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.environment import read as reading
from fixbook_kb.environment.cards import identify, main_card
from fixbook_kb.environment.findings import findings
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.read import read_environment
from fixbook_kb.environment.shell import python_command
from fixbook_kb.problems import BadInput


def facts(environment):
    found = environment.model_dump(exclude_defaults=True)
    card = main_card(environment.gpus)
    return found | environment.packages | environment.env | (card.model_dump() if card else {})


def said(prose):
    return read_environment([prose], prose=prose)


PRINTED = [
    ("GPU 0: NVIDIA A100-SXM4-80GB (UUID: GPU-1)\nGPU 1: NVIDIA A100-SXM4-80GB (UUID: GPU-2)", {"name": "NVIDIA A100-SXM4-80GB", "arch": "sm_80", "gpu_count": 2}),
    ("| NVIDIA-SMI 460.32.03    Driver Version: 460.32.03    CUDA Version: 11.2     |\n|   0  Tesla T4            Off  | 00000000:00:04.0 Off |   0 |\n| N/A   38C    P8     9W /  70W |      0MiB / 15109MiB |  0%  Default |", {"driver": "460.32.03", "driver_cuda": "11.2", "name": "Tesla T4", "vram_mb": 15109}),
    ("name, memory.total [MiB], driver_version\nNVIDIA GeForce RTX 3080, 10240 MiB, 551.23", {"vram_mb": 10240, "driver": "551.23"}),
    ("GPU models and configuration: AMD Radeon RX 5700 XT (gfx1010:xnack-)\nHIP runtime version: 6.3.42131", {"name": "AMD Radeon RX 5700 XT", "arch": "gfx1010", "hip": "6.3.42131"}),
    ("GPU models and configuration: AMD Radeon Graphics (gfx1201)", {"arch": "gfx1201", "integrated": False}),
    ("- `transformers` version: 4.44.2\n- Platform: Linux-5.15.153.1-microsoft-standard-WSL2-x86_64\n- Python version: 3.10.12", {"transformers": "4.44.2", "os": "linux", "wsl": True, "python": "3.10.12"}),
    ("GPU[0]\t\t: Card Series: \t\tRadeon RX 7800 XT\nGPU[0]\t\t: GFX Version: \t\tgfx1101", {"name": "Radeon RX 7800 XT", "arch": "gfx1101"}),
    ("Get-CimInstance Win32_VideoController | fl\n\nName       : AMD Radeon(TM) Graphics\nAdapterRAM : 536870912\n\nName       : NVIDIA GeForce RTX 4070 Laptop GPU\nAdapterRAM : 4293918720", {"os": "windows", "vendor": "nvidia", "vram_mb": None}),
    ("> wmic path win32_VideoController get name\nName\nAMD Radeon RX 6600\nParsec Virtual Display Adapter", {"arch": "gfx1032"}),
    ("03:00.0 VGA compatible controller: NVIDIA Corporation GA106 [GeForce RTX 3060 Lite Hash Rate] (rev a1)", {"arch": "sm_86"}),
    ("=== GPU Information ===\nWindows GPU 0: AMD Radeon RX 7900 GRE [AMD]\n\n=== Python Environment ===", {"name": "AMD Radeon RX 7900 GRE"}),
    ("Total VRAM 32768 MB, total RAM 32768 MB\npytorch version: 2.6.0\nSet vram state to: SHARED\nDevice: mps", {"backend": "mps", "os": "macos", "gpus": None, "ram_mb": 32768}),
    ("Using directml with device: \nTotal VRAM 1024 MB, total RAM 16000 MB\npytorch version: 2.4.1+cpu\nDevice: privateuseone", {"backend": "directml", "gpus": None}),
    ("Total VRAM 15931 MB, total RAM 32000 MB\npytorch version: 2.7.0+xpu\nDevice: xpu:0 Intel(R) Arc(TM) A770 Graphics", {"backend": "xpu", "vendor": "intel", "integrated": False}),
    ("Total VRAM 12272 MB, total RAM 32000 MB\npytorch version: 2.7.0+rocm6.3\nAMD arch: gfx1030\nROCm version: (6, 3)\nDevice: cuda:0 AMD Radeon RX 6700 XT : native", {"backend": "rocm", "hip": "6.3", "name": "AMD Radeon RX 6700 XT", "arch": "gfx1030"}),
    ("version: v1.7.0  •  python: 3.10.6  •  torch: 2.0.1+cu118  •  xformers: 0.0.20  •  gradio: 3.41.2", {"python": "3.10.6", "xformers": "0.0.20"}),
    ("Tesla K80 with CUDA capability sm_37 is not compatible with the current PyTorch installation.\nThe current PyTorch install supports CUDA capabilities sm_50 sm_60.", {"name": "Tesla K80", "arch": "sm_37", "torch_archs": ["sm_50", "sm_60"]}),
    ("CUDA out of memory. Tried to allocate 20.00 MiB. GPU 0 has a total capacty of 8.00 GiB of which", {"vram_mb": 8192, "vendor": None}),
    ("Requirement already satisfied: numpy<3 in ./venv/lib (from x) (1.26.4)\nSuccessfully installed numpy-2.1.0 open-clip-torch-2.20.0", {"numpy": "2.1.0", "open-clip-torch": "2.20.0"}),
    (" - torch==2.4.0\n + numpy==1.26.4\n + torch==2.5.1", {"torch": "2.5.1"}),
    (">>> torch.__version__\n'2.5.1+rocm6.2'", {"torch": "2.5.1+rocm6.2"}),
    ('me@box:~$ HSA_OVERRIDE_GFX_VERSION="10.3.0" ./webui.sh', {"HSA_OVERRIDE_GFX_VERSION": "10.3.0"}),
    ('File "C:\\Users\\Ann Lee\\OneTrainer\\venv\\lib\\site-packages\\torch\\a.py", line 1', {"os": "windows", "app": "onetrainer", "interpreter": "~\\OneTrainer\\venv\\Scripts\\python.exe"}),
    ('File "/Users/ann/stable-diffusion-webui/venv/lib/python3.10/site-packages/a.py", line 1', {"os": "macos", "app": "a1111", "python": "3.10"}),
    ('File "D:\\stable-diffusion-webui\\ComfyUI\\custom_nodes\\kohya-nodes\\a.py", line 1', {"app": "comfyui"}),
    ('File "D:\\ComfyUI_windows_portable\\ComfyUI\\main.py", line 1', {"interpreter": "D:\\ComfyUI_windows_portable\\python_embeded\\python.exe"}),
    ("pytorch version: 2.1.2+cu118\nlater\npytorch version: 2.6.0+cu124", {"torch": "2.6.0+cu124", "torch_cuda": "12.4"}),
]  # fmt: skip

NOT_FACTS = [
    "ERROR: Could not find a version that satisfies the requirement torch==2.3.0 (from versions: 2.6.0+cu118)",
    "pip install torch==2.1.2 torchaudio==2.1.2 torchvision==0.16.2",
    "my requirements.txt:\naccelerate==0.25.0\ndiffusers==0.25.0\ntorch==2.1.2",
    "The user requested torch==2.3.0\n    torchvision 0.18.1 depends on torch==2.3.1",
    "Collecting torch==2.1.2\n  Downloading torch-2.1.2+cu118-cp310-cp310-win_amd64.whl",
    "  Installing build dependencies ...\n      Successfully installed numpy-2.0.0 setuptools-70.0.0",
    "Successfully installed torch-2.0.1\n  Successfully uninstalled torch-2.0.1",
    "DynamicVRAM requires Pytorch version 2.8 or later, and Python 3.10 is recommended",
    "If memory is large try setting PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True to avoid fragmentation.",
    "# export CUDA_VISIBLE_DEVICES=1\nREM set HIP_VISIBLE_DEVICES=1",
    "build.python_version:   3.9.16\nbuild.torch_version:   1.13.1+cu117",
    "Building PyTorch for GPU arch: gfx900;gfx906",
    "Error at /home/runner/work/pytorch/aten/src/a.cpp:12 and /Users/runner/work/b.mm",
    "CPU: AMD Ryzen 7 5700G with Radeon Graphics (Cores: 8)",
    "Found no NVIDIA driver on your system. Please check that you have an NVIDIA GPU and installed a driver",
    "requires device with capability > (9, 0) but your GPU has capability (8, 8)",
    "  char        16\n  short       16",
    "lr 0.0001\nloss 0.12\nstep 3.0",
]

SAID = [
    ("My server has no GPU at all, only a CPU.", {"gpu_count": 0}),
    ("7900xtx on win11, zluda", {"arch": "gfx1100", "os": "windows", "backend": "zluda"}),
    ("GTX2080", {"arch": "sm_75"}),
    ("显卡是4060ti 16g，系统win10，python版本3.10.11", {"name": "RTX 4060 Ti", "vram_mb": 16384, "os": "windows", "python": "3.10.11"}),
    ("У меня rx580 и винда", {"arch": "gfx803", "os": "windows"}),
    ("I upgraded from a GTX 1070 to a 5070ti", {"name": "RTX 5070 Ti"}),
    ("It works on my friend's 4090 but not with my rx 6700 xt... mine is an rx 6700 xt", {"arch": "gfx1031"}),
    ("works on my friend's 4090 but fails with my RX 6700 XT", {"arch": "gfx1031"}),
    ("my brother has a 4090 and it does not work on my 3060", {"name": "RTX 3060"}),
    ("Ryzen 9 5900XT, 3080 10GB, 32 GB RAM", {"name": "RTX 3080", "vram_mb": 10240, "ram_mb": 32768}),
    ("laptop with radeon 780m and an rtx 4070", {"vendor": "nvidia"}),
    ("Windows 11 with WSL2", {"os": "linux", "wsl": True}),
    ("macbook m3 pro 36gb", {"os": "macos", "name": "Apple M3 Pro", "vram_mb": None}),
    ("new 50 series card", {"arch": "sm_120"}),
    ("- [ ] Windows\n- [x] Linux", {"os": "linux"}),
    ("RTX 3090 + 64GB RAM, python 3.10 + torch 2.1", {"name": "RTX 3090", "python": "3.10", "torch": "2.1"}),
]  # fmt: skip

NOT_SAID = [
    "It says that I have no GPU.",
    "I have no GPU in the list of devices",
    "It stops at step 3060 with 1080 pictures, 4090 MB used",
    "My friend has an RTX 4090",
    "I used to have a 1080 ti",
    "Should I buy a 5090?",
    "The readme says it needs python 3.10 and torch 2.4 or newer",
    "I don't have an nvidia card",
    "AMD Ryzen 5 5600X, installed from conda-forge with triton-windows",
    "the model is on an m2 ssd",
]


@pytest.mark.parametrize(("text", "expected"), PRINTED)
def test_what_a_program_prints_is_read_as_a_log(text, expected):
    environment = read_environment([text])
    assert {name: facts(environment).get(name) for name in expected} == expected
    assert set(environment.origins.values()) == {"log"}


@pytest.mark.parametrize("text", NOT_FACTS)
def test_what_is_asked_for_or_belongs_elsewhere_is_no_fact(text):
    assert read_environment([text]) == Environment()


@pytest.mark.parametrize(("prose", "expected"), SAID)
def test_sloppy_prose_is_read_as_prose(prose, expected):
    environment = said(prose)
    assert {name: facts(environment).get(name) for name in expected} == expected
    assert set(environment.origins.values()) == {"prose"}


@pytest.mark.parametrize("prose", NOT_SAID)
def test_numbers_and_other_peoples_machines_are_no_fact(prose):
    assert said(prose) == Environment()


def test_a_cuda_suffix_neither_overrides_zluda_nor_names_a_card():
    environment = read_environment(["on zluda\npytorch version: 2.3.0+cu118"], prose="on zluda")
    assert (environment.backend, environment.gpus) == ("zluda", [])


def test_the_log_beats_prose_and_prose_fills_its_gaps():
    prose = "my 3060, torch 2.4.0, numpy 1.26.4"
    environment = read_environment(
        [f"{prose}\nTotal VRAM 12288 MB, total RAM 1000 MB\npytorch version: 2.1.2"], prose=prose
    )
    assert environment.packages == {"torch": "2.1.2", "numpy": "1.26.4"}
    assert (environment.gpus[0].name, environment.gpus[0].vram_mb) == ("RTX 3060", 12288)
    assert environment.origins["gpus"] == environment.origins["packages"] == "log"
    assert environment.origins["gpus.vendor"] == environment.origins["packages.numpy"] == "prose"


def test_a_line_of_specifications_counts_even_where_it_was_not_taken_for_prose():
    environment = read_environment(["RuntimeError: boom\nGPU: 6800 xt\nOS: Fedora 41"])
    assert (environment.os, environment.gpus[0].arch, environment.origins["os"]) == (
        "linux",
        "gfx1030",
        "prose",
    )


def test_built_in_graphics_under_an_override_stay_one_device_however_often_they_are_listed():
    agent = "Agent 2\n  Name: gfx1030\n  Marketing Name: AMD Radeon 680M\n  Node: 1\n"
    environment = read_environment([f"{agent}{agent}AMD arch: gfx1030"])
    assert [(card.name, card.integrated) for card in environment.gpus] == [("AMD Radeon 680M", True)]


def test_the_doctor_beats_the_log_and_its_report_is_not_read_twice():
    report = '{"fixbook_doctor": 1, "system": {"os": "linux"}, "gpus": [{"name": "NVIDIA GeForce GTX 1080"}], "packages": {"torch": "2.8.0"}}'
    environment = read_environment(["[WinError 5]\npytorch version: 2.1.2+cu118", report])
    assert (environment.os, environment.packages["torch"], environment.torch_cuda) == ("linux", "2.8.0", None)
    assert (environment.gpus[0].arch, environment.origins["gpus"]) == ("sm_61", "doctor")


def test_secrets_and_user_names_are_not_stored():
    token = "hf_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3h"
    text = (
        f"set COMMANDLINE_ARGS=--token {token}\npip freeze\n{token}==1.0\nnvidia-cublas-cu12==12.4.5.8\n"
        'venv "D:\\Users\\annlee\\webui\\venv\\Scripts\\Python.exe"\nDevice: cuda:0 NVIDIA GeForce RTX 3060 annlee'
    )
    environment = read_environment([text])
    assert token not in environment.model_dump_json()
    assert "annlee" not in environment.model_dump_json()
    assert environment.packages == {"nvidia-cublas-cu12": "12.4.5.8"}


@pytest.mark.parametrize(
    ("name", "arch", "integrated"),
    [
        ("Quadro RTX 5000", "sm_75", False),
        ("NVIDIA RTX 5000 Ada Generation", "sm_89", False),
        ("NVIDIA RTX PRO 5000 Blackwell", "sm_120", False),
        ("RTX 5000", None, False),
        ("NVIDIA GeForce GTX 960M", "sm_50", False),
        ("NVIDIA A10G", "sm_86", False),
        ("AMD Radeon RX 6800M", "gfx1031", False),
        ("AMD Radeon RX 7700S", "gfx1102", False),
        ("AMD Radeon HD 7900 Series", None, False),
        ("AMD Radeon 680M", "gfx1035", True),
        ("AMD Radeon(TM) Vega 8 Graphics", None, True),
        ("Vega 20", None, False),
        ("AMD Radeon Graphics", None, None),
        ("Intel(R) Arc(TM) Graphics", None, True),
    ],
)
def test_names_that_look_alike_get_their_own_architecture(name, arch, integrated):
    assert (identify(name).arch, identify(name).integrated) == (arch, integrated)


PIECES = [
    *(statement.cue for reader in reading._READERS for statement in reader.statements),
    *(word for text, _ in PRINTED + SAID for word in text.split(" ")),
    *(text for text, _ in PRINTED),
    *(
        "\n",
        " ",
        "٣",
        "²",
        "9" * 30,
        "device# 0",
        "compute_environment:",
        "num_processes: 2",
        "device,a\ncard0,",
    ),
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30), st.sampled_from(["", " "]))
def test_no_jumble_of_formats_breaks_reading_or_what_follows(pieces, glue):
    text = glue.join(pieces)
    with contextlib.suppress(BadInput):
        environment = read_environment([text], prose=text[: len(text) // 2])
        assert Environment.model_validate_json(environment.model_dump_json()) == environment
        assert all(finding.text for finding in findings(environment))
        assert "python" in (python_command(environment) or "python").lower()


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.sampled_from([text for text, _ in PRINTED]),
    st.sampled_from(["> ", "[rank0]: ", "app-1  | ", "[2026-01-02 10:11:12.123] ", "\x1b[0m"]),
    st.sampled_from(["\n", "\r\n", " " * 120 + "\n"]),
)
def test_prefixes_and_line_ends_change_nothing(text, prefix, end):
    noisy = "".join(f"{prefix}{line}{end}" for line in text.split("\n"))
    assert read_environment([noisy]) == read_environment([text])
