"""fixbook doctor: write down the facts about this computer that explain an error.

    python fixbook_doctor.py [APP_FOLDER]

It writes one small report file, changes nothing else and sends nothing. User names and keys are left out.
It is one file for Python 3.8 or later, and needs nothing but the standard library.
"""

from __future__ import annotations

import argparse
import contextlib
import csv
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from pathlib import Path
from typing import Any, Dict, Iterable, Mapping, NamedTuple, Sequence

Facts = Dict[str, Any]

FORMAT = 1
START = "--- fixbook doctor report ---"
END = "--- end of fixbook doctor report ---"
REPORT_NAME = "fixbook-report.txt"
TORCH_SECONDS = 60.0
TOOL_SECONDS = 15.0
MB = 1024 * 1024
OS = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


PACKAGES = words("""
    accelerate albumentations bitsandbytes bitsandbytes-windows clip comfyui-frontend-package dadaptation
    datasets deepspeed diffusers einops fastapi flash-attn gguf gradio gradio-client httpcore httpx
    huggingface-hub insightface intel-extension-for-pytorch invokeai jax kornia lion-pytorch lycoris-lora
    mediapipe numba numpy nunchaku nvidia-cudnn-cu11 nvidia-cudnn-cu12 nvidia-cudnn-cu13 nvidia-nccl-cu12
    nvidia-nccl-cu13 onnx onnxruntime onnxruntime-directml onnxruntime-gpu open-clip-torch
    opencv-contrib-python opencv-python opencv-python-headless optimum-quanto packaging peft pillow pip
    prodigyopt protobuf pydantic pytorch-lightning pytorch-triton-rocm rocm safetensors sageattention
    scikit-image scipy sentencepiece setuptools simpletuner starlette tensorboard tensorflow timm tokenizers
    torch torch-directml torchao torchaudio torchmetrics torchsde torchvision transformers triton
    triton-windows wandb xformers
""")
VISIBLE_DEVICES = words("CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL")
VARIABLES = VISIBLE_DEVICES + words("""
    ACCELERATE_USE_CPU COMMANDLINE_ARGS CUDA_DEVICE_ORDER CUDA_HOME CUDA_LAUNCH_BLOCKING CUDA_PATH
    DISABLE_ADDMM_CUDA_LT HF_HUB_ENABLE_HF_TRANSFER HF_HUB_OFFLINE HIP_PATH HSA_OVERRIDE_GFX_VERSION
    KMP_DUPLICATE_LIB_OK MIOPEN_FIND_MODE NCCL_IB_DISABLE NCCL_P2P_DISABLE NVIDIA_VISIBLE_DEVICES
    ONEAPI_DEVICE_SELECTOR PYTHONIOENCODING PYTHONUTF8 PYTORCH_ALLOC_CONF PYTORCH_CUDA_ALLOC_CONF
    PYTORCH_ENABLE_MPS_FALLBACK PYTORCH_HIP_ALLOC_CONF PYTORCH_MPS_HIGH_WATERMARK_RATIO PYTORCH_ROCM_ARCH
    ROCM_PATH TORCH_CUDA_ARCH_LIST TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL TRANSFORMERS_OFFLINE USE_LIBUV
    ZLUDA_COMGR_LOG_LEVEL
""")
ENVIRONMENT_VARIABLES = words("VENV_DIR venv_dir OT_PYTHON_VENV OT_CONDA_ENV")
ENVIRONMENTS = words("""
    venv .venv python_embeded ../python_embeded system/python ../system/python conda_env env python
    installer_files/env
""")
LAUNCHERS = words("""
    webui-user webui/webui-user run_nvidia_gpu run_amd_gpu comfyui-user comfyui start-ui gui gui-uv webui run
""")
# Each app, with a file that only it has. Forks come before what they were forked from.
APPS = (
    ("forge", "modules_forge"),
    ("sdnext", "modules/sd_models_compile.py"),
    ("a1111", "modules/launch_utils.py"),
    ("fooocus", "fooocus_version.py"),
    ("comfyui", "comfy/model_management.py"),
    ("kohya_ss", "kohya_gui.py"),
    ("kohya_ss", "sdxl_train_network.py"),
    ("onetrainer", "scripts/train_ui.py"),
    ("musubi-tuner", "hv_train_network.py"),
    ("simpletuner", "simpletuner/train.py"),
    ("simpletuner", "helpers/training/trainer.py"),
    ("ai-toolkit", "toolkit/job.py"),
    ("invokeai", "invokeai.yaml"),
    ("swarmui", "SwarmUI.sln"),
)


# Redaction. Every repeat is bounded or anchored, so that time stays linear in a log of any shape.

SECRETS = (
    (r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,20}KEY-----|\Z)", "<secret>"),
    (r"\b(?:hf_|gh[pousr]_|github_pat_|sk-|xox[abprs]-|glpat-|wandb_v1_|AIza)(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}",
     "<secret>"),
    (r"\bAKIA[A-Z\d]{16}\b|(?<![\w-])[\w-]{23,200}\.[\w-]{6,2000}\.[\w-]{27,}", "<secret>"),
    (r"(?i)\b((?:Bearer|Authorization: Basic) )[\w.~+/=-]{12,}", r"\1<secret>"),
    (r"(?<=://)[^\s/@]{1,300}@", "<secret>@"),
    (r"(?i)((?<![\w-])--[\w-]{0,40}(?:token|key|password|secret|auth|ngrok)"
     r"(?:=|['\"]?,? +['\"]?))(?!-)[^\s'\"]+", r"\1<secret>"),
    (r"(?i)((?:(?<![a-z])token|authtoken|api[_-]?key|access[_-]?key|passw(?:or)?d|secret|signature)"
     r"['\"]? ?[=:] ?['\"]?)(?!None\b|True\b|False\b)[^\s'\"&,)]{4,}", r"\1<secret>"),
    (r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z][\w-]{0,60}(?:\.[\w-]{1,60}){0,4}\.[A-Za-z]{2,10}\b", "<email>"),
    (r"(?<![\w-])[\w-]{1,63}(?=\.(?:gradio\.live|ngrok[\w-]{0,10}\.\w|trycloudflare\.com))", "<private>"),
    (r"(?<=://)(?!127\.|0\.0\.0\.0)\d{1,3}(?:\.\d{1,3}){3}", "<address>"),
    (r"(?i)((?:\b[a-z]:|/mnt/[a-z])[\\/]{1,4}Users[\\/]{1,4})"
     r"(?:[^\\/:*?\"<>|\r\n]{1,64}(?=[\\/])|[^\\/\s\"'<>]{1,64})", r"\1<user>"),
    (r"((?<![\w.])(?:/var)?/(?:home|Users)/)[^/\s\"':<>]{1,64}", r"\1<user>"),
)  # fmt: skip


def redact(text: str) -> str:
    """Remove user names, keys and passwords, and the colour codes that could hide them."""
    text = re.sub(r"\x1b\[[\d;]{0,40}m", "", text)
    for name, value in os.environ.items():
        if len(value) >= 12 and re.search(r"(?i)(TOKEN|KEY|SECRET|PASSWORD)$", name):
            text = text.replace(value, "<secret>")
    for pattern, replacement in SECRETS:
        text = re.sub(pattern, replacement, text)
    home = home_folder()
    if len(home.parts) > 2:  # A home folder in an unusual place.
        text = re.sub(re.escape(str(home)) + r"(?![\w-])", "~", text)
    return text


def tidy(value: Any) -> Any:
    """Redact and shorten every string, and drop what is unknown."""
    if isinstance(value, dict):
        items = ((key, tidy(item)) for key, item in value.items())
        return {key: item for key, item in items if item not in (None, [], {})}
    if isinstance(value, list):
        return [tidy(item) for item in value]
    if isinstance(value, str):
        # Chat programs eat backslashes, so the JSON must need none.
        return " ".join(redact(value).split())[:300].replace("\\", "/").replace('"', "'")
    return value


# Files and child processes.


def home_folder() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111  (Path.home raises where there is none.)


def absolute(path: str | Path) -> Path:
    """Links are not followed: a venv's python is a link to another Python, which has other packages."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def exists(path: Path) -> bool:
    return os.path.lexists(path)


def children(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except OSError:
        return []


def decode(data: bytes) -> str:
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("oem" if OS == "windows" else "utf-8", "replace")


def read(path: Path) -> str:
    try:
        if not path.is_file():  # Reading a pipe could wait for ever.
            return ""
        with path.open("rb") as file:
            return decode(file.read(MB))
    except OSError:
        return ""


def find(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text, re.MULTILINE)
    return found.group(1).strip() if found else None


def megabytes(amount: str | None, unit: str = "MB") -> int | None:
    scale = {"B": 1 / MB, "KB": 1 / 1024, "MB": 1, "GB": 1024}[unit]
    return int(float(amount) * scale) if amount and re.fullmatch(r"\d+(\.\d+)?", amount) else None


class Completed(NamedTuple):
    code: int | None  # None: it ran out of time.
    output: str

    @property
    def problem(self) -> str:
        if self.code is None:
            return "no answer in time"
        return self.output.strip()[-250:] or describe_exit(self.code)


def describe_exit(code: int) -> str:
    """The words of Python's own launchers, which cases know."""
    if code < 0 and OS != "windows":
        with contextlib.suppress(ValueError):
            return f"died with {signal.Signals(-code)!r}"
    return f"returned non-zero exit status {code}"


def descendants(pid: int) -> list[int]:
    """Where /proc tells, those too that have left the process group."""
    listed = " ".join(read(path) for path in children(Path(f"/proc/{pid}/task"), "*/children"))
    return [each for child in map(int, listed.split()) for each in (child, *descendants(child))]


def end_tree(process: subprocess.Popen[bytes]) -> None:
    running = process.poll() is None
    if sys.platform == "win32":
        if running:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
                subprocess.run(command, capture_output=True, timeout=TOOL_SECONDS, check=False)
    else:
        for pid in [*(descendants(process.pid) if running else []), -process.pid]:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
    # A process that is stuck in a driver cannot be ended, so the wait is bounded.
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        process.kill()
        process.wait(2)


def probe(command: Sequence[str], seconds: float, variables: Mapping[str, str]) -> Completed:
    """Run a program apart. Its output goes to a file, which, unlike a pipe, cannot block anybody."""
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**variables, "PYTHONDONTWRITEBYTECODE": "1", "CUDA_CACHE_DISABLE": "1"},
                start_new_session=True,
            )
        except OSError as error:
            return Completed(127, f"cannot start: {error.strerror}")
        try:
            code: int | None = process.wait(seconds)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            end_tree(process)
        output.seek(max(0, output.seek(0, os.SEEK_END) - MB))
        return Completed(code, "".join(map(decode, output.read(MB).splitlines(keepends=True))))


class Tools:
    """Runs the system's tools, and notes which of them failed."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.problems: dict[str, str] = {}
        self.hung: set[str] = set()

    def output(self, name: str, *arguments: str, folders: Iterable[Path] = ()) -> str | None:
        program = shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
        if program is None or name in self.hung:
            return None
        # These would hide cards from the tools, or disguise them.
        masks = (*VISIBLE_DEVICES, "HSA_OVERRIDE_GFX_VERSION")
        variables = {key: value for key, value in os.environ.items() if key not in masks}
        outcome = probe([program, *arguments], self.seconds, {**variables, "LC_ALL": "C"})
        if outcome.code == 0:
            self.problems.pop(name, None)
            return outcome.output.replace("\r\n", "\n")
        if outcome.code is None:
            self.hung.add(name)
        self.problems[name] = outcome.problem
        return None


def json_in(text: str | None) -> Facts:
    """The object in a tool's output, which may have warnings around it."""
    with contextlib.suppress(ValueError):
        if text:
            return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    return {}


# The system.

WINDOWS_QUERY = (
    "$ErrorActionPreference = 'SilentlyContinue'; [Console]::OutputEncoding = [Text.Encoding]::UTF8; "
    "@{adapters = @(Get-CimInstance Win32_VideoController | Select-Object Name, PNPDeviceID, AdapterRAM, "
    "DriverVersion); memory = @(Get-ItemProperty 'HKLM:\\SYSTEM\\CurrentControlSet\\Control\\Class\\"
    "{4d36e968-e325-11ce-bfc1-08002be10318}\\0*' | "
    "Select-Object DriverDesc, 'HardwareInformation.qwMemorySize')} | ConvertTo-Json -Compress -Depth 3"
)


def windows_system() -> Facts:
    facts: Facts = {}
    if sys.platform == "win32":
        version = sys.getwindowsversion()
        release = 11 if version.build >= 22000 else version.major
        facts["os_version"] = f"{release} (build {version.build})"
        with contextlib.suppress(ImportError):
            import ctypes

            # MEMORYSTATUSEX: its size, then total RAM, free RAM, and RAM plus page file.
            status = (ctypes.c_uint64 * 8)(64)
            if ctypes.windll.kernel32.GlobalMemoryStatusEx(status):
                facts.update(ram_mb=status[1] // MB, page_file_mb=max(0, status[3] - status[1]) // MB)
    return facts


def linux_system(root: Path = Path("/")) -> Facts:
    memory = read(root / "proc/meminfo")
    ram = megabytes(find(r"^MemTotal:\s+(\d+)", memory), "KB")
    limits = ("sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes")
    sizes = [ram, *(megabytes(read(root / limit).strip(), "B") for limit in limits)]
    return {
        "os_version": find(r'^PRETTY_NAME="?([^"\n]+)', read(root / "etc/os-release")),
        "wsl": "microsoft" in read(root / "proc/sys/kernel/osrelease").lower(),
        "container": exists(root / ".dockerenv")
        or exists(root / "run/.containerenv")
        or bool(re.search("docker|kubepods|containerd", read(root / "proc/1/cgroup"))),
        "ram_mb": min(filter(None, sizes), default=None),
        "page_file_mb": megabytes(find(r"^SwapTotal:\s+(\d+)", memory), "KB"),
    }


def macos_system(tools: Tools) -> Facts:
    # Swap is left out: macOS grows it on demand, so its present size says nothing.
    memory = tools.output("sysctl", "-n", "hw.memsize", folders=[Path("/usr/sbin")]) or ""
    return {"os_version": platform.mac_ver()[0], "ram_mb": megabytes(memory.strip(), "B")}


def system(folder: Path, tools: Tools) -> Facts:
    facts: Facts = {"os": OS, "machine": platform.machine(), "shell": "posix"}
    if OS == "windows":
        # Only cmd sets PROMPT.
        facts.update(windows_system(), shell="cmd" if "PROMPT" in os.environ else "powershell")
    else:
        facts.update(macos_system(tools) if OS == "macos" else linux_system())
    with contextlib.suppress(OSError):
        facts["free_disk_mb"] = shutil.disk_usage(folder).free // MB
    return facts


# Graphics cards.

PCI_VENDORS = {"10de": "nvidia", "1002": "amd", "8086": "intel"}
VENDOR_NAMES = {
    "amd": r"\bAMD\b|Radeon|ZLUDA",
    "nvidia": r"NVIDIA|GeForce|Quadro|Tesla",
    "intel": r"Intel",
    "apple": r"Apple",
}
INTEGRATED_TARGETS = words(
    "gfx902 gfx90c gfx1033 gfx1035 gfx1036 gfx1037 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"
)
INTEGRATED_AMD = (
    r"Radeon(\(TM\))? (Graphics|\d{3}M|80\d0S)|Vega \d{1,2} Graphics|Raven|Picasso|Renoir|Lucienne|Cezanne"
    r"|Barcelo|Rembrandt|Raphael|Mendocino|Phoenix|Granite Ridge|Strix|Krackan|Van ?Gogh|Hawk ?Point"
)


def vendor_of(name: str) -> str | None:
    return next((vendor for vendor, names in VENDOR_NAMES.items() if re.search(names, name, re.I)), None)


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


# The app.


def identify_app(folder: Path) -> tuple[str | None, Path]:
    """The app and the folder of its code, which portable packages keep one level down."""
    for code in (folder, folder / "ComfyUI", folder / "webui", folder / "Fooocus"):
        for name, marker in APPS:
            if exists(code / marker):
                return name, code
    return ("comfyui" if exists(folder / "custom_nodes") else None), folder


def git_commit(folder: Path) -> str | None:
    """Read from the files: git itself is often not installed."""
    git = folder / (find(r"^gitdir: (.+)", read(folder / ".git")) or ".git")
    head = read(git / "HEAD")
    branch = find(r"^ref: (.+)", head)
    if branch:
        head = read(git / branch) or find(rf"^(\w+) {re.escape(branch)}\s*$", read(git / "packed-refs")) or ""
    return find(r"^([0-9a-f]{12})", head)


def launchers(folder: Path) -> list[Path]:
    paths = (folder / (name + (".bat" if OS == "windows" else ".sh")) for name in LAUNCHERS)
    return [path for path in paths if exists(path)]


def parse_launcher(text: str) -> dict[str, str]:
    """What a launcher surely sets. An indented line hangs on a condition, and `%X%` or `$X` on its past."""
    variables = {}
    for line in text.splitlines():
        batch = re.match(r'(?i)@?set +(?:"(\w+)=(.*)"|(\w+)=(.*))', line)
        shell = re.match(r"""(?:export +|\$env:|(?=venv_dir))(\w+) ?= ?(?:"([^"]*)"|'([^']*)'|(\S*))""", line)
        found = batch or shell
        if found:
            name, value = (group for group in found.groups() if group is not None)
            if not re.search(r"[%$`]", value):
                variables[name.upper() if batch else name] = value.strip()
    wanted = (*VARIABLES, *ENVIRONMENT_VARIABLES, "HF_HOME", "XDG_CACHE_HOME", "ZLUDA")
    return {name: value for name, value in variables.items() if name in wanted}


def python_in(environment: Path) -> Path | None:
    names = ("Scripts/python.exe", "python.exe") if OS == "windows" else ("bin/python", "bin/python3")
    return next((environment / name for name in names if exists(environment / name)), None)


def find_python(folder: Path, variables: Mapping[str, str]) -> Path | None:
    chosen = [variables[name].strip('"') for name in ENVIRONMENT_VARIABLES if variables.get(name)]
    places = [folder / name for name in (*chosen, *ENVIRONMENTS)]
    places += [path.parent for path in children(folder, "*/pyvenv.cfg")]
    if exists(folder / "pyvenv.cfg") or exists(folder / "conda-meta"):
        places.append(folder)
    found = [absolute(python) for python in map(python_in, places) if python]
    # Beside an abandoned environment, the one with torch is the app's.
    with_torch = [python for python in found if any(exists(site / "torch") for site in site_folders(python))]
    return next(iter(found if chosen else with_torch + found), None)


def environment_of(python: Path) -> Path:
    return python.parent.parent if python.parent.name.lower() in ("bin", "scripts") else python.parent


def site_folders(python: Path) -> list[Path]:
    root = environment_of(python)
    return [*children(root, "Lib/site-packages"), *children(root, "lib/python*/site-packages")]


def shown_path(python: Path, folder: Path | None) -> str:
    """As a command can name it without the user's name: from the app's folder, or from home."""
    bases = [(folder, "")] if folder and identify_app(folder)[0] else []
    if folder and bases and environment_of(python).name == "python_embeded":
        bases.append((folder.parent, "../"))
    if len(home_folder().parts) > 2:
        bases.append((home_folder(), "%USERPROFILE%/" if OS == "windows" else "~/"))
    for base, prefix in bases:
        if base in python.parents:
            return prefix + python.relative_to(base).as_posix()
    return str(python)


def accelerate_file(folder: Path, variables: Mapping[str, str]) -> Path:
    cache = folder / (variables.get("XDG_CACHE_HOME") or home_folder() / ".cache")
    return folder / (variables.get("HF_HOME") or cache / "huggingface") / "accelerate/default_config.yaml"


def parse_accelerate(text: str) -> Facts:
    config: Facts = {}
    for key in words("distributed_type num_processes num_machines gpu_ids mixed_precision use_cpu"):
        # accelerate writes either YAML or JSON under this name.
        value = (find(rf'^(?: *"{key}"|{key}): *([^#\n]+)', text) or "").rstrip(",").strip("'\"")
        if key.startswith("num_"):
            config[key] = int(value) if value.isdecimal() else None
        elif value not in ("", "null"):
            config[key] = value.lower() == "true" if key == "use_cpu" else value
    return config


# The app's Python. These two programs run in it, so they suit any version.

PRELUDE = """
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import json, os
def tell(**facts):
    os.write(1, ("\\nfixbook:" + json.dumps(facts) + "\\n").encode())
"""
PYTHON_PROBE = """
tell(version="%d.%d.%d" % sys.version_info[:3], bits=64 if sys.maxsize > 2 ** 32 else 32, path=sys.path)
"""
TORCH_PROBE = """
import faulthandler
faulthandler.dump_traceback_later(float(sys.argv[1]) + 10, exit=True)  # In case the doctor is ended first.
try:
    if os.name == "nt":
        import ctypes
        ctypes.windll.kernel32.SetErrorMode(0x8003)  # A crash must not open a dialog.
    else:
        import resource
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
except Exception:
    pass

def cuda(torch):
    devices = []
    for index in range(torch.cuda.device_count()):
        card = torch.cuda.get_device_properties(index)
        arch = "sm_%d%d" % (card.major, card.minor)
        if getattr(torch.version, "hip", None):
            arch = getattr(card, "gcnArchName", "").split(":")[0] or None
        devices.append({"name": card.name, "vram_mb": card.total_memory >> 20, "arch": arch})
    tell(devices=devices, archs=torch.cuda.get_arch_list())
    if any("ZLUDA" in device["name"] for device in devices):
        return "zluda", "cuda"
    return "rocm" if getattr(torch.version, "hip", None) else "cuda", "cuda"

def choose(torch):
    if torch.cuda.is_available():
        return cuda(torch)
    if hasattr(torch, "xpu") and torch.xpu.is_available():
        tell(devices=[{"name": torch.xpu.get_device_name(i)} for i in range(torch.xpu.device_count())])
        return "xpu", "xpu"
    if hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
        return "mps", "mps"
    if "directml" in sys.argv:
        import torch_directml
        return "directml", torch_directml.device()
    if torch.version.cuda or getattr(torch.version, "hip", None):
        torch.cuda.init()  # It raises the reason.
    return None, None

failure = "broken"
try:
    tell(step="import")
    import torch
    tell(version=str(torch.__version__), step="find-gpu")
    failure = "no-gpu"
    backend, device = choose(torch)
    if backend:
        failure = "cannot-compute"
        tell(backend=backend, step="compute")
        ones = torch.ones(8, 8, device=device)
        total = (ones @ ones + 1).sum().item()
        if total != 576:
            raise ArithmeticError("the GPU computed %r instead of 576" % total)
    tell(status="computed" if backend else "no-gpu", step=None)
except BaseException as error:
    if isinstance(error, ImportError) and str(error) == "No module named 'torch'":
        tell(status="absent", step=None)
    else:
        tell(status=failure, error=type(error).__name__ + ": " + str(error).strip().split("\\n")[0][:1000])
os._exit(0)  # Some drivers hang on the way out.
"""


def ask_python(
    python: Path, program: str, seconds: float, variables: Mapping[str, str], *arguments: str
) -> tuple[Facts, Completed]:
    root = environment_of(python)
    if exists(root / "conda-meta") and OS == "windows":  # What activating it would do.
        variables = {**variables, "PATH": f"{root};{root / 'Library/bin'};{variables.get('PATH', '')}"}
    flags = ["-B", "-s"] if root.name == "python_embeded" else ["-B"]
    outcome = probe([str(python), *flags, "-c", PRELUDE + program, *arguments], seconds, variables)
    facts: Facts = {}
    for line in re.findall(r"(?m)^fixbook:(.*)", outcome.output):
        facts.update(json_in(line))
    return facts, outcome


def installed_packages(folders: Sequence[Path]) -> dict[str, str]:
    packages = {}
    for folder in reversed(folders):  # Earlier folders win, as they do on import.
        records = [record for record in children(folder, "*-info") if record.exists()]
        # A broken upgrade leaves the old record beside the new one.
        for record in sorted(records, key=lambda record: record.stat().st_mtime):
            name, _, rest = record.stem.partition("-")
            name = re.sub(r"[_.]+", "-", name).lower()
            if name in PACKAGES:
                metadata = read(record / "METADATA") or read(record / "PKG-INFO")
                packages[name] = find(r"^Version: *(\S+)", metadata) or rest.partition("-")[0]
        for name in ("torch", "torchvision", "torchaudio"):
            # This file is there without metadata too, and names the build.
            version = find(r"""^__version__\b.*= *['"](\d[^'"]*)""", read(folder / name / "version.py"))
            if version:
                packages[name] = version
    return {name: version for name, version in sorted(packages.items()) if version}


def torch_build(folders: Sequence[Path]) -> Facts:
    text = next(filter(None, (read(folder / "torch/version.py") for folder in folders)), "")
    facts = {key: find(rf"""^{key}\b.*= *['"]([^'"]+)""", text) for key in ("cuda", "hip", "xpu")}
    if facts["hip"] or facts["cuda"]:
        return {**facts, "build": "rocm" if facts["hip"] else "cuda"}
    if facts["xpu"] or "+xpu" in text:
        return {"build": "xpu"}
    return {"build": "cpu"} if re.search(r"(?m)^cuda\b.*= *None", text) else {}


def try_torch(python: Path, seconds: float, variables: Mapping[str, str], *, directml: bool) -> Facts:
    arguments = [str(seconds), *(["directml"] if directml else [])]
    facts, outcome = ask_python(python, TORCH_PROBE, seconds, variables, *arguments)
    if "status" in facts:
        return facts
    if outcome.code is None:
        return {**facts, "status": "hung", "error": f"no answer in {seconds:g} seconds"}
    last_words = [line for line in outcome.output.splitlines() if line.strip() and line[:8] != "fixbook:"]
    error = ": ".join([describe_exit(outcome.code), *last_words[-1:]])
    return {**facts, "status": "crashed", "error": error}


def inspect_python(python: Path, seconds: float, variables: Mapping[str, str]) -> tuple[Facts, Facts, Facts]:
    """Facts about the interpreter, its packages and its torch."""
    facts, outcome = ask_python(python, PYTHON_PROBE, min(max(seconds, 5), TOOL_SECONDS), variables)
    folders = [Path(entry) for entry in facts.pop("path", [])] or site_folders(python)
    packages, torch = installed_packages(folders), torch_build(folders)
    if not facts:
        return {"problem": outcome.problem}, packages, torch
    torch.update(try_torch(python, seconds, variables, directml="torch-directml" in packages))
    if "version" in torch:
        packages["torch"] = torch.pop("version")
    return facts, packages, torch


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


# The report.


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


def examine(
    folder: Path,
    *,
    python: Path | None = None,
    fallback: Path | None = None,
    launcher: Path | None = None,
    variables: Mapping[str, str] | None = None,
    seconds: float = TORCH_SECONDS,
    from_here: bool = False,
) -> Facts:
    """Probe the machine and the app in `folder`.

    `fallback` is examined if the app has no Python. With `from_here`, the Python's path suits a command
    typed in the current folder, and not only one typed in the app's.
    """
    folder = absolute(folder)
    if python and not identify_app(folder)[0] and identify_app(environment_of(python).parent)[0]:
        folder = environment_of(python).parent
    app, code = identify_app(folder)
    launcher = launcher or next(iter(launchers(folder)), None)
    from_launcher = parse_launcher(read(launcher)) if launcher else {}
    variables = {**os.environ, **from_launcher, **(variables or {})}
    if OS == "windows":  # `set NAME=` removes the variable.
        variables = {name: value for name, value in variables.items() if value}
    python = python or find_python(folder, variables) or find_python(code, variables)
    used = absolute(python or fallback or sys.executable)
    interpreter, packages, torch = inspect_python(used, seconds, variables)
    tools = Tools(min(max(seconds, 5), TOOL_SECONDS))
    shown = shown_path(used, None if from_here and folder != absolute(".") else folder)
    report = {
        "fixbook_doctor": FORMAT,
        "system": system(folder, tools),
        **hardware(code, torch, variables, tools),
        "app": {"name": app, "commit": app and git_commit(code), "launcher": launcher and launcher.name},
        "python": {**interpreter, "interpreter": shown, "guessed": python is None},
        "torch": torch,
        "packages": packages,
        "env": {name: variables[name] for name in VARIABLES if name in variables},
        "set_by_launcher": [name for name in from_launcher if name in VARIABLES and name in variables],
        "accelerate": parse_accelerate(read(accelerate_file(folder, variables))),
        "problems": tools.problems,
    }
    return dict(tidy(report))


def as_json(report: Facts) -> str:
    """A line for each section: short enough to paste, and still easy to read."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in report.items())
    return "{" + ",\n ".join(lines) + "}"


def as_block(report: Facts) -> str:
    return f"{START}\n{as_json(report)}\n{END}\n"


TORCH_WORDS = {
    "absent": "not installed",
    "broken": "cannot be imported",
    "crashed": "crashed",
    "hung": "hung",
    "no-gpu": "works, but sees no GPU",
    "cannot-compute": "sees a GPU, but cannot compute on it",
    "computed": "computes on the GPU",
}


def summary(report: Facts) -> list[str]:
    python, torch = report["python"], report.get("torch", {})
    names = [gpu.get("name") or gpu.get("vendor", "unknown") for gpu in report.get("gpus", [])]
    lines = [
        "GPU: " + (", ".join(names) or "none found"),
        f"Python {python.get('version', 'does not start')}: {python['interpreter']}",
    ]
    if "status" in torch:
        name = f"torch {report.get('packages', {}).get('torch', '')}".strip()
        lines.append(f"{name}: {TORCH_WORDS[torch['status']]}")
    lines += ["  " + detail for detail in (python.get("problem"), torch.get("error")) if detail]
    if report["drivers"]["zluda"] and torch.get("status") not in (None, "absent", "computed"):
        lines.append("  That may be no fault: ZLUDA often works only when the app itself loads it.")
    lines += [f"{tool} failed: {problem}" for tool, problem in report.get("problems", {}).items()]
    if python["guessed"]:
        lines.append(
            "No app's own Python was found here. If that is the wrong one, run this in the app's folder."
        )
    return lines


def save(text: str, path: Path | None, folder: Path) -> Path:
    """Write to `path`, or else to the first usual place that allows it."""
    places = [path] if path else [place / REPORT_NAME for place in (folder, home_folder())]
    for place in places[:-1]:
        with contextlib.suppress(OSError):
            return save(text, place, folder)
    places[-1].write_text(text, encoding="utf-8", errors="replace")
    return absolute(places[-1])


def where_it_is(path: Path) -> str:
    return (
        f"The report is saved as {path}\nAttach that file where you ask for help. Nothing was sent anywhere."
    )


# Running a launcher.


class Log:
    """The start and the end of a program's output: the first has the versions, the second the error."""

    def __init__(self, *, head: int = 64 * 1024, tail: int = MB) -> None:
        self._room, self._tail_limit = head, tail
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = 0
        self._cut = False
        self._lock = threading.Lock()

    def add(self, data: bytes) -> None:
        with self._lock:
            room = self._room - len(self._head)
            self._head += data[:room]
            if data[room:]:
                self._tail.append(data[room:])
                self._tail_size += len(self._tail[-1])
            while self._tail and self._tail_size - len(self._tail[0]) >= self._tail_limit:
                self._tail_size -= len(self._tail.popleft())
                self._cut = True

    def text(self) -> str:
        with self._lock:
            head, tail = bytes(self._head), b"".join(self._tail)
            if self._cut:  # Half a line could be half a key, which redaction would miss.
                head = b"".join(head.splitlines(keepends=True)[:-1]) + b"[...]\n"
                tail = b"".join(tail.splitlines(keepends=True)[1:])
        return "".join(map(decode, (head + tail).splitlines(keepends=True))).replace("\r\n", "\n")


def start_launcher(launcher: Path) -> subprocess.Popen[bytes]:
    command: str | list[str] = [str(launcher)] if os.access(launcher, os.X_OK) else ["bash", str(launcher)]
    if OS == "windows":
        command = f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c ""%DOCTOR_LAUNCHER%""'
    # With no keyboard a `pause` passes at once, but a launcher with a menu needs one.
    asks = re.search(r"(?im)^\W*(set +/p|choice|read)\b", read(launcher))
    # Into a pipe, Python would hold its output back and fail on characters that a console can show.
    variables = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", "DOCTOR_LAUNCHER": str(launcher)}
    return subprocess.Popen(
        command,
        cwd=launcher.parent,
        stdin=None if asks else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, **variables},
    )


def record_launcher(launcher: Path, block: str, path: Path) -> None:
    """Show the launcher's output, and keep the file up to date: the window may be closed at any time."""
    process, log, changed = start_launcher(launcher), Log(), threading.Event()

    def copy() -> None:
        while process.stdout and (data := os.read(process.stdout.fileno(), 65536)):
            log.add(data)
            changed.set()
            print(decode(data), end="", flush=True)

    def write(ending: str = "") -> None:
        changed.clear()
        save(f"{redact(log.text()).rstrip()}\n{ending}\n{block}", path, path.parent)

    copier = threading.Thread(target=copy, daemon=True)
    copier.start()
    ending = ""
    try:
        # The output, not the launcher, has the last word: some start the app and leave.
        while copier.is_alive():
            copier.join(2)
            if changed.is_set():
                with contextlib.suppress(OSError):  # A virus scanner may hold the file for a moment.
                    write()
        if process.wait():
            ending = f"Command '{redact(launcher.name)}' {describe_exit(process.returncode)}.\n"
    except KeyboardInterrupt:
        ending = "Stopped with Ctrl+C.\n"
        copier.join(2)
        end_tree(process)
    write(ending)


def dropped_path(variables: Mapping[str, str]) -> tuple[Path | None, bool]:
    """What was dropped on the .bat, and whether cmd has cut it at an `&`."""
    dropped = variables.get("DOCTOR_DROPPED")
    if not dropped:
        return None, False
    whole = variables.get("DOCTOR_LINE", "").rpartition(variables["DOCTOR_BAT"])[2].strip('" ')
    if whole != dropped and "&" in whole and exists(Path(whole)):
        return Path(whole), True
    return Path(dropped), False


def offer_launcher(folder: Path) -> Path | None:
    found = launchers(folder)
    if not found or not sys.stdin.isatty():
        return None
    print(f"To record your error as well, I can start {found[0].name} after the check.")
    with contextlib.suppress(EOFError):
        if input("Type y and press Enter to start it, or just press Enter not to: ").lower().startswith("y"):
            return found[0]
    return None


# The command line.


def positive_seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= 86400:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds between 0 and 86400")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    target = parser.add_mutually_exclusive_group()
    target.add_argument("folder", nargs="?", metavar="APP_DIR", help="the app's folder (default: this one)")
    target.add_argument("--python", metavar="EXE", help="examine this Python instead of finding the app's")
    parser.add_argument("--json", action="store_true", help="print only the report, as JSON")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help=f"where to save it (default: {REPORT_NAME})"
    )
    parser.add_argument(
        "--timeout",
        type=positive_seconds,
        default=TORCH_SECONDS,
        metavar="SECONDS",
        help="how long torch may take to start (default: %(default)g)",
    )


def chosen_targets(arguments: argparse.Namespace) -> tuple[Path, Path | None]:
    """The folder and the Python that the user named. Raises ValueError if either is not there."""
    folder = absolute(arguments.folder or ".")
    if not os.path.isdir(folder):  # noqa: PTH112  (Path.is_dir raises on an unusable name.)
        raise ValueError(f"{arguments.folder} is not a folder")
    if arguments.python is None:
        return folder, None
    named = Path(shutil.which(arguments.python) or arguments.python)
    python = python_in(named) or named
    if not exists(python) or python.is_dir():
        raise ValueError(f"there is no Python at {arguments.python}")
    return folder, absolute(python)


def diagnose(arguments: argparse.Namespace, home: Path) -> None:
    launcher = arguments.launcher and absolute(arguments.launcher)
    if launcher:
        runnable = OS != "windows" or launcher.suffix.lower() in (".bat", ".cmd", ".exe")
        if not (launcher.is_file() and runnable):
            raise ValueError(f"{launcher} is not a launcher. Use the file that starts the app")
        arguments.folder = arguments.folder or launcher.parent
    folder, python = chosen_targets(arguments)
    print("Checking this computer. That can take a minute.", file=sys.stderr, flush=True)
    report = examine(folder, python=python, launcher=launcher, seconds=arguments.timeout)
    if arguments.json:
        print(as_json(report))
        if arguments.output:
            save(as_block(report), arguments.output, home)
        return
    path = save(as_block(report), arguments.output, home)
    print("\n".join(summary(report)))
    if launcher:
        print(f"\nStarting {launcher.name}. Make the error happen, then close the app or press Ctrl+C here.")
        print(f"Everything is saved as it comes, in {path}\n", flush=True)
        record_launcher(launcher, as_block(report), path)
    print("\n" + where_it_is(path))


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    parser = argparse.ArgumentParser(prog="fixbook_doctor.py", description="Write a report on this computer.")
    add_arguments(parser)
    parser.add_argument("--launcher", metavar="FILE", help="also run this launcher, and save its output")
    parser.add_argument("--from-bat", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    home, cut, status = Path(), False, 0
    try:
        if arguments.from_bat:
            home = Path(os.environ["DOCTOR_BAT"]).parent
            dropped, cut = dropped_path(os.environ)
            if dropped and not dropped.is_dir():
                arguments.launcher = dropped
            else:
                arguments.folder = dropped or home
                arguments.launcher = offer_launcher(arguments.folder)
        diagnose(arguments, home)
    except (OSError, ValueError) as error:
        print(f"The doctor could not finish: {error}.", file=sys.stderr)
        status = 1 if isinstance(error, OSError) else 2
    except KeyboardInterrupt:
        status = 130
    return 3 if cut else status  # The .bat acts on 3.


if __name__ == "__main__":
    sys.exit(main())
