"""Look-ups in the tables of torch's releases and builds."""

import re
from collections.abc import Iterable

from fixbook_kb.environment.cards import capability, main_card
from fixbook_kb.environment.model import Environment, Os
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import numbers, release


def companion(package: str, torch: str | None) -> str | None:
    """The version of torchvision, torchaudio, xformers or triton_windows to install with this torch."""
    versions: str = table("torch")["releases"].get(release(torch), {}).get(package, "")
    return versions.partition(" ")[0] or None


def is_mismatch(package: str, version: str, torch: str) -> bool:
    """Whether the tables know both, and pair the package with another series of torch."""
    fits: dict[tuple[int, ...], list[str]] = {}
    for name, row in table("torch")["releases"].items():
        fits.setdefault(numbers(name)[:2], []).extend(row.get(package, "").split())
    series, own = numbers(release(torch))[:2], release(version)
    return series in fits and own not in fits[series] and any(own in versions for versions in fits.values())


def python_range(torch: str | None) -> tuple[str, str] | None:
    row = table("torch")["releases"].get(release(torch))
    oldest, _, newest = row["python"].partition(" ") if row else ("", "", "")
    return (oldest, newest) if row else None


def newest_python() -> str:
    return str(list(table("torch")["releases"].values())[-1]["python"].split()[-1])


def cuda_targets(torch: str | None, cuda: str | None, system: Os | None) -> list[int]:
    """What this build runs on. With its CUDA version unknown, what any build of the release runs on."""
    series = numbers(release(torch))[:2]
    rows = [
        row
        for row in table("builds")["cuda"]
        if numbers(row["torch"][0]) <= series <= numbers(row["torch"][1])
        and cuda in (None, row["cuda"])
        and row.get("os", system) == system
    ]
    return sorted({target for row in (rows[:1] if cuda else rows) for target in row["targets"]})


def runs_on(targets: Iterable[int], card: int) -> bool:
    """Code for 8.6 also runs on 8.9, but not on 9.0."""
    return any(target // 10 == card // 10 and target <= card for target in targets)


def oldest_driver(cuda: str | None, system: Os | None) -> str | None:
    row = table("builds")["drivers"].get((cuda or "").partition(".")[0])
    return str(row["windows" if system == "windows" else "linux"]) if row else None


def driver_is_too_old(environment: Environment, cuda: str | None) -> bool:
    if not (oldest := oldest_driver(cuda, environment.os)):
        return False
    # Smaller numbers are AMD's, or the form that Windows' device manager shows.
    if (driver := numbers(environment.driver)) >= (100,):
        return driver < numbers(oldest)[: len(driver)]
    return bool(environment.driver_cuda) and numbers(environment.driver_cuda)[:1] < numbers(cuda)[:1]


def torch_index(environment: Environment) -> str | None:
    """The download index of the installed build."""
    torch = environment.packages.get("torch", "")
    if not release(torch):
        return None
    build = torch.partition("+")[2]
    if (
        not build
        and environment.torch_build == "cuda"
        and re.fullmatch(r"1[0-9]\.[0-9]", environment.torch_cuda or "")
    ):
        build = f"cu{environment.torch_cuda}".replace(".", "")
    elif not build and environment.torch_build == "cpu":
        build = "cpu"
    return f"{table('builds')['index']}{build}" if build else None


def gpu_torch_index(environment: Environment) -> str | None:
    """The download index of a build that suits the card and the driver."""
    builds, card = table("builds"), main_card(environment.gpus)
    vendor = card.vendor if card else None
    build = None
    if environment.os == "macos":
        return None
    if vendor == "nvidia" and card and (number := capability(card.arch)):
        build = _cuda_build(environment, number)
    elif vendor in ("amd", None) and (environment.zluda or environment.backend == "zluda"):
        build = builds["advised_zluda"]
    elif vendor == "amd" and environment.os == "linux":
        build = builds["advised_rocm"]
    elif vendor == "intel":
        build = "xpu"
    return f"{builds['index']}{build}" if build else None


def _cuda_build(environment: Environment, card: int) -> str | None:
    builds = table("builds")
    newest = {row["cuda"]: row["targets"] for row in builds["cuda"]}
    suitable = [cuda for cuda in builds["advised_cuda"] if runs_on(newest[cuda], card)]
    if not (environment.driver or environment.driver_cuda):
        suitable = [cuda for cuda in suitable if numbers(cuda) < (13,)]
    # Where the driver is too old for all of them, the driver has to change.
    usable = [cuda for cuda in suitable if not driver_is_too_old(environment, cuda)] or suitable[-1:]
    return "cu" + usable[0].replace(".", "") if usable else None
