"""The script's probes against recorded output."""

import json

import pytest

from fixbook.doctor import script as doctor
from tests.bot.doctor.machines import add_tool, posix_only, write
from tests.support import shared


def cards(gpus, *keys):
    return [tuple(gpu.get(key) for key in keys) for gpu in gpus]


def adapter(name, vendor, ram=4293918720, driver="32.0.15.6094"):
    device = f"PCI\\VEN_{vendor}&DEV_2684" if vendor else "ROOT\\DISPLAY\\0000"
    return {"Name": name, "PNPDeviceID": device, "AdapterRAM": ram, "DriverVersion": driver}


@pytest.mark.parametrize(
    ("sample", "parse"),
    [
        ("nvidia-smi-csv-1", doctor.parse_nvidia_smi),
        ("nvidia-smi-csv-2", doctor.parse_nvidia_smi),
        ("hipinfo-1", doctor.parse_hipinfo),
        ("hipinfo-3", doctor.parse_hipinfo),
        ("rocminfo-1", doctor.parse_rocminfo),
        ("rocminfo-2", doctor.parse_rocminfo),
        ("system-profiler-1", doctor.parse_system_profiler),
        ("system-profiler-2", doctor.parse_system_profiler),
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
    assert doctor.parse_driver_cuda(header) == version


@posix_only
def test_an_old_driver_that_rejects_compute_cap_is_asked_again(tmp_path, monkeypatch):
    body = """case "$1" in
*compute_cap*) echo 'Field "compute_cap" is not a valid field to query.'; exit 2;;
--query*) echo 'name, memory.total [MiB], driver_version'; echo 'Tesla K80, 11441 MiB, 470.82.01';;
*) echo 'CUDA Version: 11.4';;
esac"""
    monkeypatch.setenv("PATH", add_tool(tmp_path, "nvidia-smi", body))
    tools = doctor.Tools(30)
    gpus, cuda = doctor.nvidia_cards(tools)
    assert cards(gpus, "name", "vram_mb", "arch", "driver") == [("Tesla K80", 11441, None, "470.82.01")]
    assert (cuda, tools.problems) == ("11.4", {})


@posix_only
@pytest.mark.parametrize(
    ("body", "seconds", "problem"),
    [
        ("echo Driver/library version mismatch; exit 18", 30, "version mismatch"),
        ("sleep 600", 0.3, "no answer"),
    ],
)
def test_a_tool_that_fails_is_a_fact(tmp_path, monkeypatch, body, seconds, problem):
    monkeypatch.setenv("PATH", add_tool(tmp_path, "nvidia-smi", body))
    tools = doctor.Tools(seconds)
    assert doctor.nvidia_cards(tools) == ([], None)
    assert problem in tools.problems["nvidia-smi"]


@posix_only
def test_tools_see_cards_that_variables_hide(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", add_tool(tmp_path, "rocminfo", 'echo "[$HSA_OVERRIDE_GFX_VERSION]"'))
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", "10.3.0")
    assert doctor.Tools(30).output("rocminfo") == "[]\n"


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
    assert cards(
        doctor.parse_windows_adapters(json.dumps(listing)), "vendor", "name", "vram_mb", "driver"
    ) == [
        ("nvidia", "NVIDIA GeForce RTX 4090", 24576, "560.94"),
        ("amd", "AMD Radeon RX 6800", None, None),
        ("intel", "Intel(R) UHD Graphics 770", 1024, None),
        ("nvidia", None, None, None),
    ]


def test_one_windows_adapter_comes_as_an_object():
    text = "WARNING: slow\n" + json.dumps({"adapters": adapter("AMD Radeon RX 7600", "1002")})
    assert cards(doctor.parse_windows_adapters(text), "name") == [("AMD Radeon RX 7600",)]


LSPCI = """\
00:1f.3 "Audio device [0403]" "Intel Corporation [8086]" "Alder Lake HD Audio [7ad0]" -r11 "" ""
03:00.0 "VGA compatible controller [0300]" "Advanced Micro Devices, Inc. [AMD/ATI] [1002]" "Navi 31 [Radeon RX 7900 XT/7900 XTX] [744c]" -rc8 "" ""
07:00.0 "VGA compatible controller [0300]" "ASPEED Technology, Inc. [1a03]" "ASPEED Graphics Family [2000]" "" ""
12:00.0 "VGA compatible controller [0300]" "Advanced Micro Devices, Inc. [AMD/ATI] [1002]" "Raphael [164e]" -rc1 "" ""
"""


def test_a_card_that_two_sources_name_differently_is_listed_once():
    by_tool = [{"vendor": "amd", "name": "Radeon RX 7900 XTX", "arch": "gfx1100", "index": 0}]
    gpus = doctor.merge_gpus(by_tool, [{"vendor": "amd", "name": "x"}], doctor.parse_lspci(LSPCI))
    assert cards(gpus, "name", "integrated", "index") == [
        ("Radeon RX 7900 XTX", False, 0),
        ("Raphael", True, None),
    ]


def test_a_containers_host_cards_are_not_counted():
    card = {"vendor": "nvidia", "name": "NVIDIA A40"}
    assert len(doctor.merge_gpus([card], [], [{"vendor": "nvidia"}] * 8)) == 1


def test_a_linux_without_lspci_still_finds_the_card(tmp_path):
    for slot, kind in (("01.0", "0x030000"), ("01.1", "0x040300")):
        write(tmp_path / slot / "class", kind)
        write(tmp_path / slot / "vendor", "0x10de\n")
    assert cards(doctor.read_pci_bus(tmp_path), "vendor") == [("nvidia",)]


@pytest.mark.parametrize(
    ("name", "arch", "integrated"),
    [
        ("AMD Radeon(TM) Graphics", None, True),
        ("AMD Radeon 780M Graphics", None, True),
        ("AMD Radeon Graphics", "gfx1201", False),
        ("AMD Radeon RX 6800M", None, False),
        ("Radeon RX Vega", None, False),
        ("Radeon RX Vega 11 Graphics", None, True),
        ("Intel(R) Arc(TM) Graphics", None, True),
        ("Intel(R) Arc(TM) A770 Graphics", None, False),
        ("Apple M2", None, None),
    ],
)
def test_integrated_cards_are_marked(name, arch, integrated):
    assert doctor.is_integrated({"vendor": doctor.vendor_of(name), "name": name, "arch": arch}) is integrated


def test_a_container_under_wsl_has_the_memory_of_its_limit(tmp_path):
    write(tmp_path / "proc/meminfo", "MemTotal:  33554432 kB\nSwapTotal:  2097152 kB\n")
    write(tmp_path / "proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2")
    write(tmp_path / "sys/fs/cgroup/memory.max", f"{8 << 30}\n")
    write(tmp_path / ".dockerenv", "")
    assert doctor.tidy(doctor.linux_system(tmp_path)) == {
        "wsl": True,
        "container": True,
        "ram_mb": 8192,
        "page_file_mb": 2048,
    }


def test_hip_sdks_and_zluda_with_their_dlls(tmp_path):
    for path in (
        "AMD/ROCm/5.7/bin/hiprtc0507.dll",
        "AMD/ROCm/6.2/bin/amdhip64_6.dll",
        "app/.zluda/nvcuda.dll",
    ):
        write(tmp_path / path, "")
    variables = {"PROGRAMFILES": str(tmp_path), "HIP_PATH": str(tmp_path / "AMD/ROCm/5.7")}
    assert doctor.libraries(tmp_path / "app", doctor.hip_folders(variables)[:2], variables) == {
        "hip": "5.7",
        "hip_installed": ["5.7", "6.2"],
        "zluda": True,
        "dlls": ["amdhip64_6.dll", "hiprtc0507.dll", "nvcuda.dll"],
    }


def test_a_launcher_gives_only_what_it_surely_sets():
    launcher = """@echo off\r
set COMMANDLINE_ARGS=--xformers --medvram\r
set "hip_visible_devices=1"\r
rem set CUDA_VISIBLE_DEVICES=5\r
if exist x (\r
    set CUDA_LAUNCH_BLOCKING=1\r
)\r
set HIP_PATH=%HIP_PATH_57%\r
set HF_TOKEN=abc\r
export HSA_OVERRIDE_GFX_VERSION="10.3.0" # for the 6700
#export PYTHONUTF8=1
"""
    assert doctor.parse_launcher(launcher) == {
        "COMMANDLINE_ARGS": "--xformers --medvram",
        "HIP_VISIBLE_DEVICES": "1",
        "HSA_OVERRIDE_GFX_VERSION": "10.3.0",
    }


@pytest.mark.parametrize(
    "text",
    [
        "deepspeed_config:\n  num_processes: 9\ngpu_ids: 0,1\nmixed_precision: 'no'\nnum_processes: 2\nuse_cpu: false\n",
        json.dumps(
            {"gpu_ids": "0,1", "mixed_precision": "no", "num_processes": 2, "use_cpu": False}, indent=2
        ),
    ],
)
def test_the_accelerate_config_as_yaml_or_json(text):
    expected = {"gpu_ids": "0,1", "mixed_precision": "no", "num_processes": 2, "use_cpu": False}
    assert doctor.tidy(doctor.parse_accelerate(text)) == expected


@pytest.mark.parametrize("ref_file", ["refs/heads/main", "packed-refs"])
def test_the_commit_is_read_without_git(tmp_path, ref_file):
    write(tmp_path / ".git/HEAD", "ref: refs/heads/main\n")
    write(
        tmp_path / ".git" / ref_file,
        "ab12" * 10 + (" refs/heads/main\n" if ref_file == "packed-refs" else "\n"),
    )
    assert doctor.git_commit(tmp_path) == "ab12ab12ab12"


@pytest.mark.parametrize(
    ("text", "private"),
    [
        (r"C:\Users\Jane Doe\sd\x.py", "Doe"),
        ("\x1b[31mC:\\\\Users\\\\Иван\\\\x", "Иван"),
        ("/home/jane/x /Users/jane /mnt/c/Users/jane/x", "jane"),
        ("hf_" + "aB1" * 12, "aB1"),
        ("--gradio-auth jane:hunter2", "hunter2"),
        ("['--wandb_api_key', '0123abcd']", "0123abcd"),
        ("https://jane:hunter2@example.com/x", "hunter2"),
        ("https://example.com/x?token=0123abcd&a=1", "0123abcd"),
        ('"huggingface_token": "0123abcd"', "0123abcd"),
        ("mail jane@example.com", "jane"),
        ("https://0123abcd.gradio.live", "0123abcd"),
    ],
)
def test_private_things_are_removed(text, private):
    assert private not in doctor.redact(text)


def test_what_explains_an_error_is_kept():
    text = (
        "hf_hub_download_with_retries --keep_tokens 1 token=None http://127.0.0.1:7860 opencv 4.10.0.84 a@b"
    )
    assert doctor.redact(text) == text


def test_a_long_log_keeps_whole_lines_of_its_start_and_end():
    log = doctor.Log(head=20, tail=30)
    for number in range(1000):
        log.add(b"line %d\n" % number)
    assert log.text() == "line 0\nline 1\n[...]\nline 997\nline 998\nline 999\n"


def test_a_dropped_path_that_cmd_cut_at_an_ampersand_is_recovered(tmp_path):
    launcher = write(tmp_path / "R&D/run.bat", "")
    bat = r"C:\x\fixbook-doctor.bat"
    variables = {
        "DOCTOR_BAT": bat,
        "DOCTOR_DROPPED": str(tmp_path / "R"),
        "DOCTOR_LINE": f'cmd.exe /c ""{bat}" {launcher}"',
    }
    assert doctor.dropped_path(variables) == (launcher, True)
