"""A build of torch that does not suit the card or its driver."""

from collections.abc import Iterator

from fixbook_kb.environment.cards import capability, gfx_override, main_card
from fixbook_kb.environment.compatibility import cuda_targets, driver_is_too_old, oldest_driver, runs_on
from fixbook_kb.environment.findings.evidence import (
    REINSTALL_TORCH,
    installed,
    is_firm,
    name_of,
    uses_directml,
    uses_zluda,
)
from fixbook_kb.environment.merge import origin_of
from fixbook_kb.environment.model import Environment, Finding, Gpu, TorchBuild
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import numbers, release

_CASE_OF_A_CPU_BUILD = {"nvidia": "cpu-only-torch", "amd": "cuda-torch-on-amd", "intel": "xpu-torch-missing"}
# With these, a CPU build of torch is meant: they drive the card themselves.
_OTHER_WAYS_TO_THE_CARD = {"intel-extension-for-pytorch", "openvino", "onnxruntime-directml"}


def _card_with(environment: Environment, build: TorchBuild) -> Gpu | None:
    """The main card, where torch is known to be of this build and has not been seen to work."""
    if environment.torch_build != build or not is_firm(environment, "torch_build"):
        return None
    if environment.os == "macos" or environment.torch_status == "computed" or uses_directml(environment):
        return None
    return main_card(environment.gpus)


def cpu_build_beside_a_gpu(environment: Environment) -> Iterator[Finding]:
    card = _card_with(environment, "cpu")
    if not card or card.integrated or card.vendor not in _CASE_OF_A_CPU_BUILD:
        return
    if card.vendor != "nvidia" and (
        card.integrated is None or _OTHER_WAYS_TO_THE_CARD & environment.packages.keys()
    ):
        return
    yield Finding(
        case=_CASE_OF_A_CPU_BUILD[card.vendor],
        text=f"Your PyTorch is a CPU-only build, so it cannot use your {name_of(card)}.",
        commands=REINSTALL_TORCH,
    )


def cuda_build_on_amd(environment: Environment) -> Iterator[Finding]:
    card = _card_with(environment, "cuda")
    if not card or card.vendor != "amd" or card.integrated is not False or uses_zluda(environment):
        return
    # On Windows this is how ZLUDA looks, so it must be known to be absent.
    without_zluda = environment.os == "linux" or environment.zluda is False
    if without_zluda and all(other.vendor != "nvidia" for other in environment.gpus):
        yield Finding(
            case="cuda-torch-on-amd",
            text=f"Your PyTorch is built for NVIDIA cards, so it cannot use your {name_of(card)}.",
            commands=REINSTALL_TORCH,
        )


def cuda_build_lacks_the_card(environment: Environment) -> Iterator[Finding]:
    # On Linux a torch without a suffix is some CUDA build.
    unmarked = (
        environment.torch_build is None
        and environment.os == "linux"
        and environment.torch_status != "computed"
    )
    card = main_card(environment.gpus) if unmarked else _card_with(environment, "cuda")
    if not card or card.vendor != "nvidia" or not (number := capability(card.arch)):
        return
    targets = [target for arch in environment.torch_archs if (target := capability(arch))]
    if not targets and any(runs_on(row["targets"], number) for row in table("builds")["cuda"]):
        targets = cuda_targets(installed(environment, "torch"), environment.torch_cuda, environment.os)
    if not targets or runs_on(targets, number):
        return
    age = "new" if number > max(targets) else "old"
    yield Finding(
        case=f"gpu-too-{age}-for-torch",
        text=f"Your {name_of(card)} (sm_{number}) is too {age} for this build of PyTorch, "
        f"which runs on sm_{min(targets)} to sm_{max(targets)}.",
        commands=REINSTALL_TORCH,
    )


def rocm_build_lacks_the_card(environment: Environment) -> Iterator[Finding]:
    card = _card_with(environment, "rocm")
    if not card or card.vendor != "amd" or not card.arch or environment.os == "windows":
        return
    # An app that is seen on the card may have an override from its launcher.
    seen_running = (
        environment.backend and not environment.backend_assumed and origin_of(environment, "backend") == "log"
    )
    if seen_running or "HSA_OVERRIDE_GFX_VERSION" in environment.env or not _lacks(environment, card.arch):
        return
    override = gfx_override(card.arch)
    yield Finding(
        case="rocm-unsupported-gfx",
        text=f"This build of PyTorch has no code for your {name_of(card)} ({card.arch})."
        + (" The app's launcher must present it as a close relative." if override else ""),
        commands=[f"export HSA_OVERRIDE_GFX_VERSION={override}"] if override else [],
    )


def _lacks(environment: Environment, arch: str) -> bool:
    if targets := [
        target.partition(":")[0] for target in environment.torch_archs if target.startswith("gfx")
    ]:
        return arch not in targets and not any("generic" in target for target in targets)
    torch, rocm = installed(environment, "torch") or "", table("builds")["rocm"]
    version = numbers(torch.partition("+rocm")[2])[:2]
    known = release(torch) in table("torch")["releases"] and () < version <= numbers(rocm["newest"])
    return known and arch in rocm["lacking"].split()


def driver_too_old(environment: Environment) -> Iterator[Finding]:
    card = _card_with(environment, "cuda")
    cuda = environment.torch_cuda
    if (
        (card and card.vendor != "nvidia")
        or uses_zluda(environment)
        or environment.torch_status == "computed"
    ):
        return
    if not is_firm(environment, "driver", "driver_cuda", "torch_cuda") or not driver_is_too_old(
        environment, cuda
    ):
        return
    driver = f"NVIDIA driver {environment.driver or ''}".strip()
    last = table("builds")["last_driver"]
    is_old_card = card and (capability(card.arch) or last["below"]) < last["below"]
    yield Finding(
        case="nvidia-driver-too-old",
        text=f"Your {driver} is too old for this PyTorch, which is built for CUDA {cuda}. "
        f"Install driver {oldest_driver(cuda, environment.os)} or newer"
        + (f", up to {last['branch']}: later ones drop your card." if is_old_card else "."),
    )
