"""Facts about a user's machine. `None` and a missing key mean that nobody said."""

from typing import Literal

from fixbook_kb.environment.install import Install
from fixbook_kb.logs.documents import TrainerConfig, Workflow
from fixbook_kb.record import Record

# In falling order of trust: measured by the doctor, a reply to a question, printed in a log, said in prose.
Origin = Literal["doctor", "reply", "log", "prose"]
Os = Literal["windows", "linux", "macos"]
Distro = Literal["debian", "fedora", "arch", "other"]  # With those that are built on it.
Backend = Literal["cuda", "rocm", "zluda", "directml", "mps", "xpu", "cpu"]
Vendor = Literal["nvidia", "amd", "intel", "apple"]
Shell = Literal["cmd", "powershell", "posix"]
AppRole = Literal["generator", "trainer"]
EditionId = Literal[
    "git", "zip", "portable", "desktop", "pip", "uv", "scripts", "docker", "stability-matrix", "pinokio"
]
TorchBuild = Literal["cuda", "rocm", "xpu", "cpu"]  # A Mac's torch is a `cpu` build.
# How far a trial got: `broken` raised an exception on import, `no-gpu` imported and saw no GPU,
# `cannot-compute` saw one and failed a small calculation on it, and `computed` passed that.
TorchStatus = Literal["absent", "broken", "crashed", "hung", "no-gpu", "cannot-compute", "computed"]


class Gpu(Record):
    vendor: Vendor | None = None
    name: str | None = None
    vram_mb: int | None = None
    arch: str | None = None  # `sm_89` or `gfx1030`.
    integrated: bool | None = None
    # Its number in CUDA_VISIBLE_DEVICES or HIP_VISIBLE_DEVICES, as nvidia-smi, hipInfo or rocminfo list it.
    # The system's list of adapters has another order, and gives none.
    index: int | None = None
    in_use: bool | None = None  # Whether a log shows the app on it.


class AccelerateConfig(Record):
    distributed_type: str | None = None
    num_processes: int | None = None
    num_machines: int | None = None
    gpu_ids: str | None = None
    mixed_precision: str | None = None
    use_cpu: bool | None = None


class Environment(Record):
    os: Os | None = None
    os_version: str | None = None
    distro: Distro | None = None
    wsl: bool | None = None
    container: bool | None = None
    shell: Shell | None = None
    ram_mb: int | None = None
    page_file_mb: int | None = None  # Swap, outside Windows.
    free_disk_mb: int | None = None

    app: str | None = None  # The id of a profile.
    app_role: AppRole | None = None  # This and the next are copied from the profile, for conditions.
    app_runs: str | None = None
    edition: str | None = None  # How it was installed: an edition in its profile.
    app_version: str | None = None
    app_commit: str | None = None
    python: str | None = None
    interpreter: str | None = None  # The app's python program: a full path, or one from the app's folder.
    packages: dict[str, str] = {}  # Names are lower case with hyphens; versions keep their `+cu118`.
    env: dict[str, str] = {}
    accelerate: AccelerateConfig | None = None
    install: Install | None = None  # Only from the doctor.
    workflow: Workflow | None = None  # The one that came with the report.
    config: TrainerConfig | None = None

    gpus: list[Gpu] = []
    gpu_count: int | None = None  # Cards that can train. Only where a source lists or counts them all.
    backend: Backend | None = None
    backend_assumed: bool = False  # Only torch's build suggests it: nothing showed the device in use.
    driver: str | None = None  # NVIDIA's driver, or the amdgpu module.
    driver_cuda: str | None = None  # The newest CUDA that the driver supports.
    hip: str | None = None
    zluda: bool | None = None  # Whether ZLUDA is installed, even if it did not load.
    dlls: list[str] = []  # File names of the HIP and ZLUDA libraries that were found.

    torch_build: TorchBuild | None = None
    torch_cuda: str | None = None  # The CUDA version that torch was built with.
    torch_archs: list[str] = []  # `torch.cuda.get_arch_list()`.
    torch_status: TorchStatus | None = None
    torch_error: str | None = None  # One line: the exception, or the exit code of a crash.

    # By field name. A finer key, such as `packages.torch` or `gpus.arch`, marks a part from elsewhere.
    origins: dict[str, Origin] = {}


class Finding(Record):
    """Something wrong with the environment, found without any error."""

    case: str | None
    text: str
    commands: list[str] = []


class Question(Record):
    fact: str
    text: str
    choices: list[str]
    labels: list[str] = []  # What to show for each choice.
