"""The facts that findings may rest on. People misquote versions, so prose gives none."""

from fixbook_kb.environment.merge import origin_of
from fixbook_kb.environment.model import Environment, Gpu

REINSTALL_TORCH = [
    "python -m pip uninstall -y torch torchvision torchaudio",
    "python -m pip install {gpu_torch}",
]


def is_firm(environment: Environment, *keys: str) -> bool:
    return all(origin_of(environment, key) != "prose" for key in keys)


def installed(environment: Environment, package: str) -> str | None:
    return environment.packages.get(package) if is_firm(environment, f"packages.{package}") else None


def uses_zluda(environment: Environment) -> bool:
    has_nvidia = any(card.vendor == "nvidia" for card in environment.gpus)
    return environment.backend == "zluda" or (
        bool(environment.zluda) and environment.torch_build == "cuda" and not has_nvidia
    )


def uses_directml(environment: Environment) -> bool:
    return environment.backend == "directml" or "torch-directml" in environment.packages


def name_of(card: Gpu) -> str:
    return card.name or "graphics card"
