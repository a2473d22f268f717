"""Filling in `{name}` and `{name|other words}`. Nothing from a report gets in unchecked."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.quotation import quotable, quotable_advice
from fixbook_kb.advice.torch import choose_torch
from fixbook_kb.environment.cards import gfx_override, main_card
from fixbook_kb.environment.compatibility import companion, torch_index
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import release

Captures = Mapping[str, str]

_PLACEHOLDER = r"(?<!\$)\{([a-z_][a-z0-9_]*)(?:\|([^{}]*))?\}"
_PYTHONS = ("3.12", "3.10", "3.11", "3.13")
_PLAIN = r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,79}"


def _package(module: str) -> str | None:
    modules = table("modules")
    parts = module.split(".")
    for name in (".".join(parts[:2]), parts[0]):
        if name in modules["other_name"]:
            return str(modules["other_name"][name])
    return parts[0].replace("_", "-") if parts[0] in modules["same_name"].split() else None


def _torch(machine: Machine, _: Captures) -> str | None:
    version = release(machine.environment.packages.get("torch"))
    # "2.4" in somebody's words may be any release of that series.
    return version if version and version.count(".") > 1 else None


def _companion(package: str) -> Callable[[Machine, Captures], str | None]:
    return lambda machine, _: companion(package, machine.environment.packages.get("torch"))


def _gfx(machine: Machine, captures: Captures) -> str | None:
    card = main_card(machine.environment.gpus)
    targets = (captures.get("gfx"), card.arch if card else None)
    return next((gfx for gfx in targets if gfx and re.fullmatch(r"gfx[0-9]{2,3}[0-9a-f]", gfx)), None)


def _gpu_index(machine: Machine, _: Captures) -> str | None:
    card = main_card(machine.environment.gpus)
    if not card or card.integrated:
        return None
    if card.index is None and card.vendor == "nvidia" and machine.environment.gpu_count == 1:
        return "0"
    return str(card.index) if card.index is not None and card.index >= 0 else None


def _gpu_torch(machine: Machine, _: Captures) -> str | None:
    choice = choose_torch(machine.environment, machine.profile)
    return choice.arguments if choice else None


def _gpu_torch_index(machine: Machine, _: Captures) -> str | None:
    choice = choose_torch(machine.environment, machine.profile)
    return choice.index if choice else None


def _app_python(machine: Machine, _: Captures) -> str | None:
    """The Python to install for this app: of those that it supports, the one with the most packages."""
    from packaging.specifiers import SpecifierSet

    supported = machine.profile.python
    return next((each for each in _PYTHONS if each in SpecifierSet(supported)), None) if supported else None


def _python_series(machine: Machine, _: Captures) -> str | None:
    found = re.match(r"3\.\d+", machine.environment.python or "")
    return found[0] if found else None


def _addon(_: Machine, captures: Captures) -> str | None:
    return _plain(captures.get("addon"))


def _setting_place(machine: Machine, captures: Captures) -> str:
    """Where the option or input that an error speaks of is changed."""
    places = machine.places
    option = re.split(r"[ =.]", quotable(captures.get("subject")) or "")[0]
    if option.startswith("--") and machine.profile.role == "generator":
        return f"the launch arguments of {machine.profile.name}"
    if places.node:
        return f"the {node} node" if (node := quotable(captures.get("node"))) else places.node
    return places.dataset if option in machine.profile.dataset_options else places.options


_VALUES: dict[str, Callable[[Machine, Captures], str | None]] = {
    "python": lambda machine, _: machine.python,
    "python_series": _python_series,
    "app_python": _app_python,
    "app": lambda machine, _: (machine.edition and machine.edition.app_name) or machine.profile.name,
    "addon_word": lambda machine, _: addons.word if (addons := machine.profile.addons) else "add-on",
    "options_place": lambda machine, _: machine.places.options,
    "dataset_place": lambda machine, _: machine.places.dataset,
    "setting_place": _setting_place,
    "model_folder": lambda machine, captures: machine.profile.model_folders.get(captures.get("input", "")),
    "addon": _addon,
    "addon_folder": lambda machine, captures: (
        (name := _plain(captures.get("folder", captures.get("addon")))) and machine.addon_folder(name)
    ),
    "package": lambda _, captures: _package(captures.get("module", "")),
    "calling_package": lambda _, captures: _package(captures.get("caller", "")),
    "torch": _torch,
    "torch_index": lambda machine, _: torch_index(machine.environment),
    "torchvision": _companion("torchvision"),
    "torchaudio": _companion("torchaudio"),
    "xformers": _companion("xformers"),
    "triton_windows": _companion("triton_windows"),
    "gpu_torch": _gpu_torch,
    "gpu_torch_index": _gpu_torch_index,
    "gfx": _gfx,
    "gfx_override": lambda machine, captures: gfx_override(_gfx(machine, captures)),
    "gpu_index": _gpu_index,
    "gpu_count": lambda machine, _: str(count) if (count := machine.environment.gpu_count or 0) > 0 else None,
}
KNOWN_PLACEHOLDERS = frozenset(_VALUES)
NEVER_UNKNOWN = frozenset(["app", "addon_word", "options_place", "dataset_place", "setting_place"])
# Captures that may be a flag or a few words. Prose shows them in quotes, as the error's own.
_QUOTED = {"subject": quotable, "other": quotable, "advice": quotable_advice}


def placeholders(text: str) -> list[tuple[str, bool]]:
    """Each placeholder's name, and whether it has a fallback."""
    return [(found[1], found[2] is not None) for found in re.finditer(_PLACEHOLDER, text)]


@dataclass(frozen=True)
class Filler:
    machine: Machine
    captures: Captures  # From the report, so each must be a plain name.
    given: Mapping[str, str] = field(default_factory=dict)  # From a case or a profile.

    def value(self, name: str) -> str | None:
        if name in self.given:
            return self.given[name]
        if name == "addon_folder" and "addon" in self.given:
            return None  # A case knows an add-on's name, and not the folder that it is in here.
        if name in _VALUES:
            return _VALUES[name](self.machine, self.captures)
        return _plain(self.captures.get(name))

    def text(self, text: str) -> str:
        def filled(found: re.Match[str]) -> str:
            if found[1] in _QUOTED:
                if words := _QUOTED[found[1]](self.captures.get(found[1])):
                    return f'"{words}"'
            elif value := self.value(found[1]):
                return value
            if found[2] is not None:
                return found[2]
            if found[1] == "addon":
                return f"the {self.value('addon_word')} that the error names"
            return found[1].replace("_", " ")

        return re.sub(_PLACEHOLDER, filled, text) if "{" in text else text

    def exactly(self, command: str) -> str | None:
        """None if a part is unknown and has no fallback."""
        command = re.sub(r"^\{python(?:\|[^{}]*)?\}", "python", command)
        installs = bool(re.search(r"\binstall\b", command))
        for found in reversed(list(re.finditer(_PLACEHOLDER, command))):
            value = self.value(found[1])
            # A name from a log is never installed on trust. Its version may be.
            is_from_log = found[1] not in self.given and (found[1] not in _VALUES or found[1] == "addon")
            if installs and is_from_log and not command.endswith(("=", "<", ">", "/"), 0, found.start()):
                value = None
            if (value := value or found[2]) is None:
                return None
            command = command[: found.start()] + value + command[found.end() :]
        return command

    def unknown(self, texts: Iterable[str]) -> list[str]:
        return [name for text in texts for name, _ in placeholders(text) if not self.value(name)]


def _plain(captured: str | None) -> str | None:
    return captured if captured and re.fullmatch(_PLAIN, captured) and ".." not in captured else None
