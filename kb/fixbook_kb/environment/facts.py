"""The facts that a condition can name."""

from dataclasses import dataclass
from typing import Literal, get_args

from fixbook_kb.environment.model import AppRole, Backend, Distro, EditionId, Os, Vendor

YES_NO = ("yes", "no")


@dataclass(frozen=True)
class FactType:
    kind: Literal["choice", "version", "text"]  # Plain numbers compare as versions do.
    choices: tuple[str, ...] = ()


FACT_TYPES = {
    "os": FactType("choice", get_args(Os)),
    "distro": FactType("choice", get_args(Distro)),
    "wsl": FactType("choice", YES_NO),
    "container": FactType("choice", YES_NO),
    "app": FactType("choice"),  # Its choices are the profiles.
    "app.role": FactType("choice", get_args(AppRole)),
    "edition": FactType("choice", get_args(EditionId)),
    "app.version": FactType("version"),
    "backend": FactType("choice", get_args(Backend)),
    "python": FactType("version"),
    "driver": FactType("version"),
    "hip": FactType("version"),
    "ram_mb": FactType("version"),
    "torch.build": FactType("choice", ("cuda", "rocm", "xpu", "cpu")),
    "torch.cuda": FactType("version"),
    "gpu.vendor": FactType("choice", get_args(Vendor)),
    "gpu.name": FactType("text"),
    "gpu.arch": FactType("text"),
    "gpu.capability": FactType("version"),
    "gpu.vram_mb": FactType("version"),
    "gpu.count": FactType("version"),
}


def fact_type(name: str) -> FactType | None:
    if name.startswith("packages."):
        return FactType("version")
    if name.startswith("env."):
        return FactType("text")
    return FACT_TYPES.get(name)
