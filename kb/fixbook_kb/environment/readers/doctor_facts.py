"""Turn the doctor's report into facts. Anybody can write such a report, so no value is taken on trust.

A value of the wrong type means that the report is damaged. One of an unknown shape is left out.
"""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.environment.install import Install
from fixbook_kb.environment.model import (
    AccelerateConfig,
    Backend,
    Environment,
    Gpu,
    Os,
    Shell,
    TorchBuild,
    TorchStatus,
    Vendor,
)
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput
from fixbook_kb.record import Record, describe_invalid

MAX_LISTED = 200


def _text(value: str) -> str:
    return redact("".join(filter(str.isprintable, value[:1000])))[:300]


def _shaped(pattern: str) -> AfterValidator:
    def check(value: str | None) -> str | None:
        return value if value and re.fullmatch(pattern, value, re.ASCII) and _text(value) == value else None

    return AfterValidator(check)


Printable = Annotated[str, AfterValidator(_text)]
Count = Annotated[int, Field(ge=0, le=2**40, strict=True)]
Version = Annotated[str | None, _shaped(r"\d[\w.+!-]{0,63}")]
Name = Annotated[str | None, _shaped(r"\w[\w.,+-]{0,63}")]
Arch = Annotated[str | None, _shaped(r"(sm_|compute_|gfx)\d[\da-z]{1,4}")]
_Group = Annotated[str | None, _shaped(r"[a-z-]{0,20}/[a-z-]{0,20}/[a-z\d-]{0,20}")]
_Hashes = Annotated[str, Field(pattern=r"^[0-9a-f]*$")]


class _Section(Record):
    # A later doctor may add keys without changing the format's number.
    model_config = ConfigDict(extra="ignore")


class _System(_Section):
    os: Os
    os_version: Printable | None = None
    wsl: bool | None = None
    container: bool | None = None
    shell: Shell | None = None
    ram_mb: Count | None = None
    page_file_mb: Count | None = None
    free_disk_mb: Count | None = None


class _Gpu(_Section):
    vendor: Vendor | None = None
    name: Printable | None = None
    vram_mb: Count | None = None
    arch: Arch = None
    integrated: bool | None = None
    index: Count | None = None


class _Drivers(_Section):
    driver: Version = None
    cuda: Version = None
    hip: Version = None
    zluda: bool | None = None
    dlls: list[Name] = Field(default=[], max_length=100)


class _App(_Section):
    name: Name = None
    version: Version = None
    edition: Name = None
    branch: str | None = None
    date: str | None = None
    unfinished: str | None = None
    commit: Annotated[str | None, _shaped(r"[\da-f]{7,40}")] = None


class _Python(_Section):
    version: Version = None
    interpreter: Printable | None = None
    guessed: bool = False


class _Torch(_Section):
    status: TorchStatus | None = None
    error: Printable | None = None
    backend: Backend | None = None
    build: TorchBuild | None = None
    cuda: Version = None
    hip: Version = None
    archs: list[Arch] = Field(default=[], max_length=100)


class _Accelerate(_Section):
    distributed_type: Name = None
    num_processes: Count | None = None
    num_machines: Count | None = None
    gpu_ids: Annotated[str | None, _shaped(r"all|[\d, \[\]]{1,100}")] = None
    mixed_precision: Name = None
    use_cpu: bool | None = None


class _Report(_Section):
    system: _System
    gpus: list[_Gpu] = Field(default=[], max_length=100)
    all_gpus_listed: bool = False
    drivers: _Drivers = Field(default_factory=_Drivers)
    app: _App = Field(default_factory=_App)
    python: _Python = Field(default_factory=_Python)
    torch: _Torch = Field(default_factory=_Torch)
    packages: dict[Name, Version] = Field(default={}, max_length=1000)
    env: dict[Name, str] = Field(default={}, max_length=200)
    accelerate: _Accelerate | None = None
    install: Install | None = None
    models: dict[_Group, _Hashes] = Field(default={}, max_length=500)


def environment_from(data: dict[str, Any]) -> Environment:
    try:
        report = _Report.model_validate(data)
    except ValidationError as invalid:
        reason = _text(describe_invalid(invalid).partition("; ")[0])
        raise BadInput(f"the doctor's report is damaged ({reason}): run the doctor again") from invalid
    facts = _machine(report)
    # A Python that the doctor fell back on, and that has no torch, is not the one that the app uses.
    if not report.python.guessed or "torch" in report.packages:
        facts |= _python(report)
    known = {name: value for name, value in facts.items() if value not in (None, [], {})}
    backend, torch = known.get("backend"), report.torch
    shown = backend in (None, "zluda", torch.backend) or (backend == "cpu" and torch.status == "no-gpu")
    return Environment(**known, backend_assumed=not shown, origins=dict.fromkeys(known, "doctor"))


def _machine(report: _Report) -> dict[str, Any]:
    return report.system.model_dump() | {
        "app": report.app.name if bundled_apps().get(report.app.name) else None,
        "app_commit": report.app.commit,
        "app_version": report.app.version,
        "edition": report.app.edition if _has_edition(report.app) else None,
        "install": _install(report),
        # The name is redacted with its value: it may be all that marks the value as a secret.
        "env": {
            name: _native(_text(f"{name}={value}").partition("=")[2], report)
            for name, value in report.env.items()
            if name
        },
        "accelerate": report.accelerate and AccelerateConfig(**report.accelerate.model_dump()),
        "gpus": [Gpu(**gpu.model_dump()) for gpu in report.gpus],
        "gpu_count": _gpu_count(report),
        "driver": report.drivers.driver,
        "driver_cuda": report.drivers.cuda,
        "hip": report.drivers.hip,
        "zluda": report.drivers.zluda or report.torch.backend == "zluda",
        "dlls": [name for name in report.drivers.dlls if name],
    }


def _has_edition(app: _App) -> bool:
    return bool(app.edition and bundled_apps().of(app.name).edition(app.edition))


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(each) for each in value[:MAX_LISTED]]
    # Braces would be taken for placeholders.
    return _text(value).replace("{", "(").replace("}", ")") if isinstance(value, str) else value


def _install(report: _Report) -> Install | None:
    if not report.install:
        return None
    facts = report.install.model_dump(exclude_defaults=True)
    facts |= report.app.model_dump(include={"branch", "date", "unfinished"})
    models = {group: hashes for group, hashes in report.models.items() if group}
    return Install.model_validate({**_cleaned(facts), "models": models})


def _python(report: _Report) -> dict[str, Any]:
    torch, backend, interpreter = report.torch, _backend(report), report.python.interpreter
    # Without the app's own loader, a trial of torch under ZLUDA can fail on a healthy machine.
    trusted = backend != "zluda" or torch.status == "computed"
    if interpreter and report.app.edition == "portable":  # Its commands are run beside python_embeded.
        interpreter = interpreter.removeprefix("../")
    if interpreter and report.system.os == "windows":
        interpreter = interpreter.replace("/", "\\")
    return {
        "python": report.python.version,
        "interpreter": interpreter,
        "packages": {
            re.sub(r"[_.]", "-", name.lower()): version
            for name, version in report.packages.items()
            if name and version
        },
        "backend": backend,
        # A ROCm build of torch brings its own HIP, whatever else is installed.
        "hip": ".".join(torch.hip.split(".")[:2]) if torch.hip else report.drivers.hip,
        "torch_build": torch.build,
        "torch_cuda": torch.cuda,
        "torch_archs": [arch for arch in torch.archs if arch],
        "torch_status": torch.status if trusted else None,
        "torch_error": torch.error if trusted else None,
    }


def _native(value: str, report: _Report) -> str:
    """The doctor writes every path with forward slashes."""
    is_path = report.system.os == "windows" and re.match(r"[A-Za-z]:/", value)
    return value.replace("/", "\\") if is_path else value


def _backend(report: _Report) -> Backend | None:
    if report.torch.backend:
        return report.torch.backend
    has_nvidia = any(gpu.vendor == "nvidia" for gpu in report.gpus)
    if report.torch.build == "cuda" and report.drivers.zluda and not has_nvidia:
        return "zluda"
    if report.packages.get("torch-directml"):
        return "directml"
    # A Mac's build is `cpu` by name, so only a finished trial says that it has no GPU to use.
    if report.system.os == "macos" and report.torch.status != "no-gpu":
        return None
    return report.torch.build


def _gpu_count(report: _Report) -> int | None:
    if not report.all_gpus_listed or (report.system.wsl and not report.gpus):
        return None
    cards = sum(not gpu.integrated for gpu in report.gpus)
    # Some integrated GPUs can train and some cannot.
    return cards if cards or not report.gpus else None
