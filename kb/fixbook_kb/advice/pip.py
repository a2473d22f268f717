"""pip commands that keep to the app's pins, and leave torch and NumPy as they are."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from fixbook_kb.environment.merge import origin_of
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import numbers, package_name, release

KEEP_FILE = "fixbook-keep.txt"
_COMMAND = re.compile(r"(?:python3? -m pip|uv pip|pip3?) (install|uninstall) (.*)")
_REQUIREMENT = re.compile(r"([A-Za-z][\w.-]*)(\[[\w,-]+\])?((?:[<>=!~]=?[\w.*+]+,?)*)")
_TAKES_A_VALUE = ("-r", "-c", "-e", "-i", "-f", "--index-url", "--extra-index-url", "--only-binary")
_KEPT = ("torch", "numpy")


@dataclass(frozen=True)
class Wanted:
    written: str  # The name with its extras.
    name: str
    specifier: str


@dataclass(frozen=True)
class PipCommand:
    verb: str
    words: tuple[str | Wanted, ...]

    @property
    def wanted(self) -> list[Wanted]:
        return [word for word in self.words if isinstance(word, Wanted)]

    @property
    def names(self) -> set[str]:
        return {each.name for each in self.wanted}

    def __str__(self) -> str:
        words = (word if isinstance(word, str) else word.written + word.specifier for word in self.words)
        return f"python -m pip {self.verb} {' '.join(words)}"


def parse_pip(command: str) -> PipCommand | None:
    if not (found := _COMMAND.fullmatch(command)):
        return None
    words: list[str | Wanted] = []
    for word in re.findall(r"\"[^\"]*\"|'[^']*'|\S+", found[2]):
        parts = None if words and words[-1] in _TAKES_A_VALUE else _REQUIREMENT.fullmatch(word.strip("\"'"))
        words.append(Wanted(parts[1] + (parts[2] or ""), package_name(parts[1]), parts[3]) if parts else word)
    return PipCommand(found[1], tuple(words))


def against_pins(command: PipCommand, pins: Mapping[str, str]) -> list[str]:
    """The packages of which the command wants a version that the pins forbid."""
    return [
        each.name
        for each in command.wanted
        if command.verb == "install"
        and each.specifier
        and each.name in pins
        and not _overlap(each.specifier, pins[each.name])
    ]


def within_pins(command: PipCommand, pins: Mapping[str, str]) -> PipCommand:
    def pinned(word: str | Wanted) -> str | Wanted:
        if isinstance(word, str) or not (pin := pins.get(word.name)) or _is_exact(word.specifier):
            return word
        if _is_series_within(word.specifier, pin):
            return word
        both = dict.fromkeys(filter(None, f"{word.specifier},{pin}".replace(" ", "").split(",")))
        return replace(word, specifier=pin if _is_exact(pin) else ",".join(both))

    return replace(command, words=tuple(map(pinned, command.words))) if command.verb == "install" else command


def guarded(command: PipCommand, environment: Environment) -> Iterator[str]:
    """The command, made unable to replace torch or NumPy unless it names them."""
    lists = {name: set(text.split()) for name, text in table("pip").items()}
    kept = [name for name in _KEPT if name not in command.names]
    # A file, a folder or an address may bring anything.
    is_open = any(
        isinstance(word, str) and re.fullmatch(r"-r|-e|\.|\S+://\S+", word) for word in command.words
    )
    risky = command.names - lists["independent"] - {"numpy"}
    is_guarded = "--no-deps" in command.words or "-c" in command.words
    is_harmless = command.verb != "install" or not (risky or is_open)
    if is_guarded or is_harmless or command.names & lists["brings_torch"]:
        yield str(command)
    elif "--force-reinstall" in command.words or (not is_open and command.names <= lists["alone"]):
        yield str(replace(command, words=("--no-deps", *command.words)))
    elif all(versions := [_exact(environment, name) for name in kept]):
        yield " ".join([str(command), *(f"{n}=={v}" for n, v in zip(kept, versions, strict=True))])
    else:
        lines = "+'\\n'+".join(f"'{name}=='+v('{name}')" for name in kept)
        write = f"open('{KEEP_FILE}','w').write({lines})"
        yield f'python -c "from importlib.metadata import version as v; {write}"'
        yield f"{command} -c {KEEP_FILE}"


def _exact(environment: Environment, name: str) -> str | None:
    """The installed version with its build, so that pip can never fetch another build in its place."""
    version = environment.packages.get(name)
    is_firm = origin_of(environment, f"packages.{name}") in ("doctor", "log")
    return version if is_firm and release(version) and len(numbers(version)) > 2 else None


def _is_exact(specifier: str) -> bool:
    return bool(re.fullmatch(r"==[\w.+]+", specifier))


def _is_series_within(specifier: str, pin: str) -> bool:
    ends = (specifier.replace("*", patch) for patch in ("0", "999"))
    return bool(re.fullmatch(r"==[\d.]+\*", specifier)) and all(_overlap(end, pin) for end in ends)


def _overlap(one: str, other: str) -> bool:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        both = SpecifierSet(f"{one},{other}")
    except InvalidSpecifier:
        return True
    # If any version fits both, then so does one of the bounds, or one just beside them.
    bounds = [each.version.removesuffix(".*") for each in both]
    beside = [".".join(map(str, (*numbers(bound), 0, 0, 1))) for bound in bounds]
    return any(both.contains(version, prereleases=True) for version in ("0", *bounds, *beside))
