"""Installed packages that do not go together."""

from collections.abc import Iterator

from fixbook_kb.cases.conditions import check, parse_condition
from fixbook_kb.environment.compatibility import (
    companion,
    is_mismatch,
    newest_python,
    python_range,
    torch_index,
)
from fixbook_kb.environment.findings.evidence import installed, is_firm, uses_zluda
from fixbook_kb.environment.model import Environment, Finding
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import build_of, numbers, release

_COMPANIONS = {
    "torchvision": "torchvision-mismatch",
    "torchaudio": "torchaudio-mismatch",
    "xformers": "xformers-built-for-other-torch",
}
_IN_BREAK_POINTS = ("diffusers", "peft", "transformers")


def companions_of_another_torch(environment: Environment) -> Iterator[Finding]:
    if not (torch := installed(environment, "torch")):
        return
    for package, case in _COMPANIONS.items():
        version = installed(environment, package)
        if not version or (package == "xformers" and uses_zluda(environment)):
            continue
        if is_mismatch(package, version, torch) or _other_build(package, version, torch):
            wanted, index = companion(package, torch), torch_index(environment)
            command = f"python -m pip install --force-reinstall --no-deps {package}=={wanted}"
            yield Finding(
                case=case,
                text=f"{package} {version} was built for another PyTorch than your {torch}."
                + (f" Yours goes with {package} {wanted}, of the same build." if wanted else ""),
                commands=[command + (f" --index-url {index}" if index else "")] if wanted else [],
            )


def _other_build(package: str, version: str, torch: str) -> bool:
    (kind, cuda), (torch_kind, torch_cuda) = build_of(version), build_of(torch)
    if not (kind and torch_kind and companion(package, torch)) or package == "xformers":
        return False
    if kind != torch_kind:
        # Beside a CPU torch, torch is the one to replace. torchaudio does its work without the card.
        return torch_kind != "cpu" and (package, kind) != ("torchaudio", "cpu")
    places = 2 if package == "torchaudio" and numbers(version) < (2, 11, 1) else 1
    return numbers(cuda)[:places] != numbers(torch_cuda)[:places]


def xformers_under_zluda(environment: Environment) -> Iterator[Finding]:
    if installed(environment, "xformers") and uses_zluda(environment):
        yield Finding(
            case="zluda-xformers-named-symbol",
            text="xformers is installed, and it cannot run through ZLUDA. Switch it off, or remove it.",
            commands=["python -m pip uninstall -y xformers"],
        )


def numpy_too_new(environment: Environment) -> Iterator[Finding]:
    torch, numpy = installed(environment, "torch"), installed(environment, "numpy")
    if not release(torch) or numbers(numpy)[:1] != (2,):
        return
    if numbers(torch) < numbers(
        table("torch")["numpy_2"]["windows" if environment.os == "windows" else "other"]
    ):
        yield Finding(
            case="numpy2-abi",
            text=f"PyTorch {torch} works only with NumPy 1, and you have NumPy {numpy}.",
            commands=['python -m pip install "numpy<2"'],
        )


def python_out_of_range(environment: Environment) -> Iterator[Finding]:
    torch, python = installed(environment, "torch"), numbers(environment.python)[:2]
    if len(python) < 2 or not is_firm(environment, "python") or not (supported := python_range(torch)):
        return
    oldest, newest = supported
    if python < numbers(oldest) or numbers(newest) < python <= numbers(newest_python()):
        yield Finding(
            case="python-too-new-for-torch" if python > numbers(newest) else None,
            text=f"PyTorch {torch} is made for Python {oldest} to {newest}, "
            f"and you have Python {environment.python}.",
        )


def break_points(environment: Environment) -> Iterator[Finding]:
    if not any(package in environment.packages for package in _IN_BREAK_POINTS):
        return
    for pair in table("break_points")["pairs"]:
        names = list(
            dict.fromkeys(parse_condition(line)[0].fact.removeprefix("packages.") for line in pair["when"])
        )
        versions = [installed(environment, name) for name in names]
        if all(map(release, versions)) and all(
            check(line, environment).state == "holds" for line in pair["when"]
        ):
            both = " and ".join(f"{name} {version}" for name, version in zip(names, versions, strict=True))
            yield Finding(
                case=pair.get("case"),
                text=f"{both} do not work together: {pair['why']}.",
                commands=[f'python -m pip install "{pair["install"]}"'],
            )
