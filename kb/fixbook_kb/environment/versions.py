"""Version numbers as they are printed, such as `2.3.1+cu118` or `0.0.28.post3`."""

import re
from functools import lru_cache

from fixbook_kb.environment.model import TorchBuild

Numbers = tuple[int, ...]

# It ends on a letter or digit, so a sentence's full stop stays out.
VERSION = (
    r"\d{1,8}(?:\.\d{1,9}){0,4}(?:\.?(?:a|b|rc|dev|post)\d{0,14}){0,2}(?:\+[A-Za-z0-9.]{0,39}[A-Za-z0-9])?"
)


@lru_cache(maxsize=2048)
def numbers(version: str | None) -> Numbers:
    """The leading numbers: (2, 3, 1) for `2.3.1+cu118`, and none for anything else."""
    leading = re.match(r"[0-9]{1,12}(?:\.[0-9]{1,12}){0,5}", version or "")
    return tuple(map(int, leading[0].split("."))) if leading else ()


def release(version: str | None) -> str | None:
    """The published release without its build, or nothing for a nightly or somebody's own build."""
    published = re.fullmatch(
        r"([0-9]+(?:\.[0-9]+){1,3}(?:\.post[0-9]+)?)(?:\+(?:cu[0-9]+|rocm[0-9.]+|cpu|xpu))?", version or ""
    )
    return published[1] if published else None


def build_of(version: str | None) -> tuple[TorchBuild | None, str | None]:
    """The kind of build that a version's suffix names, and its CUDA version."""
    suffix = (version or "").partition("+")[2]
    if cuda := re.match(r"cu([0-9]{1,2})([0-9])(?![0-9])", suffix):
        return "cuda", f"{cuda[1]}.{cuda[2]}"
    kinds: tuple[TorchBuild, ...] = ("rocm", "xpu", "cpu")
    return next((kind for kind in kinds if suffix.startswith(kind)), None), None


def package_name(name: str) -> str:
    """One spelling for a package. conda's own `_libgcc_mutex` and the like stay as they are."""
    name = name.lower()
    return "torch" if name == "pytorch" else name if name.startswith("_") else name.replace("_", "-")
