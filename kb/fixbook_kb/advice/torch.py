"""The build of torch that suits the card, the driver and the app."""

from dataclasses import dataclass

from fixbook_kb.apps.model import Profile
from fixbook_kb.environment.cards import capability, main_card
from fixbook_kb.environment.compatibility import (
    companion,
    cuda_targets,
    driver_is_too_old,
    gpu_torch_index,
    oldest_driver,
    runs_on,
)
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import build_of, numbers, release

_COMPANIONS = ("torchvision", "torchaudio")


@dataclass(frozen=True)
class TorchChoice:
    index: str
    version: str | None = None  # The index's newest, unless the app pins one.
    warning: str | None = None

    @property
    def arguments(self) -> str:
        names = ["torch", *_COMPANIONS]
        if self.version:
            versions = [self.version, *(companion(name, self.version) for name in _COMPANIONS)]
            names = [f"{name}=={each}" if each else name for name, each in zip(names, versions, strict=True)]
        return f"{' '.join(names)} --index-url {self.index}"


def choose_torch(environment: Environment, profile: Profile) -> TorchChoice | None:
    """None where the card is unknown, or PyTorch has no index for it."""
    if not (index := gpu_torch_index(environment)):
        return None
    card = main_card(environment.gpus)
    if not card or card.vendor != "nvidia" or not (number := capability(card.arch)):
        return TorchChoice(index)
    pinned = release(profile.pins.get("torch", "").removeprefix("=="))
    newest = {row["cuda"]: row["targets"] for row in table("builds")["cuda"]}
    for build in profile.cuda:
        cuda = build_of(f"+{build}")[1] or ""
        targets = cuda_targets(pinned, cuda, environment.os) if pinned else newest.get(cuda, [])
        if runs_on(targets, number) and not driver_is_too_old(environment, cuda):
            return TorchChoice(table("builds")["index"] + build, pinned, _about_driver(environment, cuda))
    if not pinned:
        return TorchChoice(index)
    return TorchChoice(
        index,
        warning=f"{profile.name} asks for torch {pinned}, whose build does not suit your card or driver. "
        "Its setup may put that one back.",
    )


def _about_driver(environment: Environment, cuda: str) -> str | None:
    if environment.driver or environment.driver_cuda or numbers(cuda) < (13,):
        return None
    return f"This build needs NVIDIA driver {oldest_driver(cuda, environment.os)} or newer."
