"""A condition that nobody has confirmed, in words that the user can check."""

from fixbook_kb.apps.library import Apps
from fixbook_kb.cases.conditions import Clause, parse_condition

_VALUES = {
    **{"windows": "Windows", "linux": "Linux", "macos": "a Mac"},
    **{"nvidia": "NVIDIA", "amd": "AMD", "intel": "Intel", "apple": "Apple"},
    **{"cuda": "CUDA", "rocm": "ROCm", "zluda": "ZLUDA", "directml": "DirectML", "mps": "MPS", "xpu": "XPU"},
    "cpu": "the processor",
    **{"debian": "Debian or Ubuntu", "fedora": "Fedora", "arch": "Arch Linux", "other": "another Linux"},
    **{"stability-matrix": "Stability Matrix", "pinokio": "Pinokio", "docker": "Docker", "zip": "ZIP"},
    **{"generator": "making pictures or videos", "trainer": "training"},
}
# How each fact is said when it is one of the values, and when it is none of them.
_CHOICES = {
    "os": ("you are on {}", "you are not on {}"),
    "distro": ("you are on {}", "you are not on {}"),
    "app": ("you use {}", "you do not use {}"),
    "app.role": ("you are {}", "you are not {}"),
    "edition": ("you have the {} edition", "you do not have the {} edition"),
    "gpu.vendor": ("your card is from {}", "your card is not from {}"),
    "backend": ("the app runs on {}", "the app does not run on {}"),
    "torch.build": ("your torch is built for {}", "your torch is not built for {}"),
}
_PLACES = {"wsl": "WSL", "container": "Docker"}
_SUBJECTS = {
    "python": "your Python",
    "driver": "your driver",
    "hip": "your HIP SDK",
    "app.version": "the app's version",
    "torch.cuda": "your torch's CUDA",
    "gpu.name": "your card",
    "gpu.arch": "your card",
    "gpu.capability": "your card's compute capability",
    "gpu.vram_mb": "your card's memory",
    "gpu.count": "the number of your cards",
    "ram_mb": "your RAM",
}
_COMPARISONS = {"<": "is below {}", "<=": "is {} or lower", ">": "is above {}", ">=": "is {} or higher"}
# Few people know their card's compute capability.
_SERIES = {"7.0": "Titan V", "7.5": "GTX 16 and RTX 20", "8.0": "RTX 30", "8.9": "RTX 40", "12.0": "RTX 50"}


def proviso(condition: str, apps: Apps) -> str:
    """What follows "If", as in "you are on Windows"."""
    return " or ".join(dict.fromkeys(_said(clause, apps) for clause in parse_condition(condition)))


def with_provisos(provisos: list[str], text: str) -> str:
    """A text that opens with an "If" of its own keeps a single one."""
    if not (said := list(dict.fromkeys(provisos))):
        return text
    if text.startswith("If "):
        return f"If {', '.join(said)} and {text.removeprefix('If ')}"
    return f"If {listed(said, 'and')}: {text}"


def is_stated(condition: str, text: str, apps: Apps) -> bool:
    """Whether the text opens with the condition already, as in "In Forge, ..."."""
    opening = text.partition(",")[0][:80]
    return opening.startswith(("In ", "On ", "With ", "For ", "If ")) and all(
        clause.operator in ("==", "in") and all(name in opening for name in _names(clause, apps))
        for clause in parse_condition(condition)
    )


def listed(names: list[str], word: str = "or") -> str:
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def name_of(value: str) -> str:
    return _VALUES.get(value, value)


def _names(clause: Clause, apps: Apps) -> list[str]:
    if clause.fact == "app":
        return [profile.name if (profile := apps.get(id)) else id for id in clause.values]
    if clause.fact.endswith("_mb"):
        return [f"{round(float(value) / 1024)} GB" for value in clause.values]
    return list(map(name_of, clause.values))


def _said(clause: Clause, apps: Apps) -> str:
    values, negated = listed(_names(clause, apps)), clause.operator in ("!=", "not in")
    if clause.fact in _CHOICES:
        return _CHOICES[clause.fact][negated].format(values)
    if clause.fact in _PLACES:
        verb = "does not run" if negated == (values == "yes") else "runs"
        return f"the app {verb} in {_PLACES[clause.fact]}"
    if clause.fact == "gpu.capability" and values in _SERIES and clause.operator in ("<", ">="):
        age = "older than the {} series" if clause.operator == "<" else "of the {} series or newer"
        return f"your card is {age.format(_SERIES[values])}"
    subject = _SUBJECTS.get(clause.fact) or f"your {clause.fact.partition('.')[2] or clause.fact}"
    comparison = _COMPARISONS.get(clause.operator, "is not {}" if negated else "is {}")
    return f"{subject} {comparison.format(values)}"
