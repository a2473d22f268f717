"""Flaws among the installed packages."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from fixbook_kb.environment.findings.install.flaw import Flaw, some_of
from fixbook_kb.environment.install import Install, Unmet
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import numbers, package_name

# These must be built for each other and for the card, which other findings see to.
OF_TORCH = ("torch", "torchvision", "torchaudio", "xformers", "triton")
_SPECIFIER = r"(?:(?:[<>]=?|[=!~]=)[\d][\w.*+]{0,30},?){0,6}"
# Of each group, the one to keep comes first: it can do all that the later ones can.
_TWINS = (
    *("onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-rocm", "onnxruntime-openvino", "onnxruntime"),
    *("opencv-contrib-python", "opencv-contrib-python-headless", "opencv-python", "opencv-python-headless"),
)


@cache
def _known_packages() -> frozenset[str]:
    modules = table("modules")
    names = [*modules["same_name"].split(), *modules["other_name"].values(), *_TWINS]
    return frozenset(map(package_name, names))


def installable(requirements: Sequence[Unmet]) -> str | None:
    """As pip's arguments. Anybody can write a report, so its names are not installed on trust."""
    if all(
        each.package in _known_packages() and re.fullmatch(_SPECIFIER, each.wants) for each in requirements
    ):
        return " ".join(each.package + each.wants for each in requirements)
    return None


def needs(requirements: Sequence[Unmet]) -> str:
    return some_of(
        [
            f"{each.package}{each.wants} ({f'you have {each.has}' if each.has else 'not installed'})"
            for each in requirements
        ]
    )


def _of_the_app(install: Install) -> Iterator[Flaw]:
    # A torch that was chosen for the card is often another than the app lists, and rightly so.
    unmet = [each for each in install.unmet if each.package not in OF_TORCH or not each.has]
    for name, is_installed in (("app-missing", False), ("app-version", True)):
        if some := [each for each in unmet if bool(each.has) == is_installed and each.package != "torch"]:
            packages = [each.package for each in some]
            yield Flaw(name, "{app}", {"needs": needs(some)}, packages=packages)


def _conflicts(install: Install) -> Iterator[Flaw]:
    said = {each.package for each in install.unmet}
    for by in dict.fromkeys(each.by for each in install.conflicts):
        unmet = [each for each in install.conflicts if each.by == by and each.package not in said]
        if by in OF_TORCH:
            unmet = [each for each in unmet if not re.match("torch|nvidia|cuda|.*triton", each.package)]
        if not by or not unmet:
            continue
        wanted = " ".join(each.package + each.wants for each in unmet)
        safe = {"requirements": installable(unmet), "by": installable([Unmet(package=by)])}
        yield Flaw(
            "conflict-torch" if any(each.package in OF_TORCH for each in unmet) else "conflict",
            by,
            {"by": by, "needs": needs(unmet), "package": unmet[0].package, "requirements": wanted},
            {name: value for name, value in safe.items() if value},
            packages=[by, *(each.package for each in unmet if not each.has)],
            misfits=[each.package for each in unmet if each.has],
        )


def _twins(install: Install, environment: Environment) -> Iterator[Flaw]:
    has_nvidia = any(card.vendor == "nvidia" for card in environment.gpus)
    for group in install.twins:
        names = [name for name in _TWINS if name in group]
        # Editions of one OpenCV release differ only in extras, and most installs have two.
        if len(names) < 2 or ("opencv" in names[0] and len({numbers(group[name]) for name in names}) == 1):
            continue
        kept = names[1] if names[0] == "onnxruntime-gpu" and environment.gpus and not has_nvidia else names[0]
        safe = {"package": kept, "packages": " ".join(names)}
        versions = some_of([f"{name} {group[name]}" for name in names])
        if re.fullmatch(r"\d[\w.]{0,30}", group[kept]):
            safe["version"] = group[kept]
        values = {"versions": versions, "package": kept, "packages": some_of(names)}
        words = ["cv2"] if "opencv" in kept else ["onnxruntime", "ExecutionProvider"]
        yield Flaw("twins", kept, values, safe, packages=names, words=words)


def package_flaws(install: Install, environment: Environment) -> Iterator[Flaw]:
    yield from _of_the_app(install)
    yield from _twins(install, environment)
    yield from _conflicts(install)
    if install.leftovers:
        # pip hides a folder by replacing its first letter.
        ends = [package_name(name.lstrip("~-").partition("-")[0]) for name in install.leftovers]
        packages = [name for name in environment.packages if name in ends or name[1:] in ends]
        subject = next(iter(packages), install.leftovers[0])
        yield Flaw("leftovers", subject, {"folders": some_of(install.leftovers)}, packages=packages)
