"""A fix's words and commands, fitted to the user's machine. Nothing from a report gets in unchecked."""

import re
from collections.abc import Callable, Iterable, Mapping

from fixbook_kb.environment.cards import gfx_override, main_card
from fixbook_kb.environment.compatibility import companion, gpu_torch_index, torch_index
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.shell import in_their_shell, python_command
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import release

Captures = Mapping[str, str]

_PLACEHOLDER = r"(?<!\$)\{([a-z_][a-z0-9_]*)(?:\|([^{}]*))?\}"
_PLAIN = r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,79}"


def _package(_: Environment, captures: Captures) -> str | None:
    modules = table("modules")
    parts = captures.get("module", "").split(".")
    for name in (".".join(parts[:2]), parts[0]):
        if name in modules["other_name"]:
            return str(modules["other_name"][name])
    return parts[0].replace("_", "-") if parts[0] in modules["same_name"].split() else None


def _torch(environment: Environment, _: Captures) -> str | None:
    version = release(environment.packages.get("torch"))
    # "2.4" in somebody's words may be any release of that series.
    return version if version and version.count(".") > 1 else None


def _companion(package: str) -> Callable[[Environment, Captures], str | None]:
    return lambda environment, _: companion(package, environment.packages.get("torch"))


def _gfx(environment: Environment, captures: Captures) -> str | None:
    card = main_card(environment.gpus)
    targets = (captures.get("gfx"), card.arch if card else None)
    return next((gfx for gfx in targets if gfx and re.fullmatch(r"gfx[0-9]{2,3}[0-9a-f]", gfx)), None)


def _gpu_index(environment: Environment, _: Captures) -> str | None:
    card = main_card(environment.gpus)
    if not card or card.integrated:
        return None
    if card.index is None and card.vendor == "nvidia" and environment.gpu_count == 1:
        return "0"
    return str(card.index) if card.index is not None and card.index >= 0 else None


_VALUES: dict[str, Callable[[Environment, Captures], str | None]] = {
    "python": lambda environment, _: python_command(environment),
    "package": _package,
    "torch": _torch,
    "torch_index": lambda environment, _: torch_index(environment),
    "torchvision": _companion("torchvision"),
    "torchaudio": _companion("torchaudio"),
    "xformers": _companion("xformers"),
    "triton_windows": _companion("triton_windows"),
    "gpu_torch_index": lambda environment, _: gpu_torch_index(environment),
    "gfx": _gfx,
    "gfx_override": lambda environment, captures: gfx_override(_gfx(environment, captures)),
    "gpu_index": _gpu_index,
    "gpu_count": lambda environment, _: str(count) if (count := environment.gpu_count or 0) > 0 else None,
}
KNOWN_PLACEHOLDERS = frozenset(_VALUES)


def placeholders(text: str) -> list[tuple[str, bool]]:
    """Each placeholder's name, and whether it has a fallback."""
    return [(found[1], found[2] is not None) for found in re.finditer(_PLACEHOLDER, text)]


def fit_text(text: str, environment: Environment, captures: Captures) -> str:
    def filled(found: re.Match[str]) -> str:
        fallback = found[1].replace("_", " ") if found[2] is None else found[2]
        return _value(found[1], environment, captures) or fallback

    return re.sub(_PLACEHOLDER, filled, text) if "{" in text else text


def fit_commands(commands: Iterable[str], environment: Environment, captures: Captures) -> list[str]:
    """The commands in the user's shell. One with an unknown part and no fallback is left out."""
    filled = (_filled(command, environment, captures) for command in commands)
    return [in_their_shell(command, environment) for command in filled if command is not None]


def _filled(command: str, environment: Environment, captures: Captures) -> str | None:
    command = re.sub(r"^\{python(?:\|[^{}]*)?\}", "python", command)
    installs = bool(re.search(r"\binstall\b", command))
    for found in reversed(list(re.finditer(_PLACEHOLDER, command))):
        value = _value(found[1], environment, captures)
        # A name from a log is never installed on trust. Its version may be.
        if installs and found[1] not in _VALUES and not command.endswith(("=", "<", ">"), 0, found.start()):
            value = None
        if (value := value or found[2]) is None:
            return None
        command = command[: found.start()] + value + command[found.end() :]
    return command


def _value(name: str, environment: Environment, captures: Captures) -> str | None:
    if name in _VALUES:
        return _VALUES[name](environment, captures)
    captured = captures.get(name) or ""
    return captured if re.fullmatch(_PLAIN, captured) and ".." not in captured else None
