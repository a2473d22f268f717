"""Steps that install or remove packages, whose commands say best what they do."""

import re
from functools import cache

from fixbook_kb.advice.pip import PipCommand, parse_pip
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.environment.versions import package_name
from fixbook_kb.logs.patterns import Pattern

_VERSIONED = Pattern(
    r"(?i)\b(?:install|downgrade|upgrade|update|change|force|pin|use|revert"
    r"|roll back)\b[^.]{0,20}?`?\b([a-z][\w-]{2,40})`?"
    r"(?: version| package| library| back)*(?: from [\d.]+)?(?: to(?: version)? |=="
    r"| v?)`?(\d+\.\d+(?:\.\d+)?)\b"
)
_WANTED = Pattern(
    r"(Install|Update|Upgrade) (?:the |your )?`?([A-Za-z][\w-]+)`?(?: package| library| module)?"
    r"(?: manually| (?:with|via|through|using) pip3?| to the latest(?: version)?)?\.$"
)
_OF_THE_SYSTEM = Pattern(r"(?:sudo )?(?:apt|apt-get|dnf|yum|brew) install((?: [\w.+-]+)+)$")


def pips_in(commands: tuple[str, ...]) -> list[PipCommand]:
    return [pip for command in commands if (pip := parse_pip(command)) and pip.wanted]


def is_known_package(name: str) -> bool:
    return package_name(name) in _known()


def pinning_command(instructions: list[str]) -> tuple[str, ...]:
    """For packages and versions that are named in words. A build of torch needs more than that."""
    named = [(package_name(each[1]), each[2]) for text in instructions for each in _VERSIONED.finditer(text)]
    if not named and (found := _WANTED.match("".join(instructions[:1]))):
        name = package_name(found[2])
        is_safe = name in _known() and not re.search("torch|xformers", name)
        return (f"python -m pip install {'-U ' * (found[1] != 'Install')}{name}",) if is_safe else ()
    if not named or not all(name in _known() and "torch" not in name for name, _ in named):
        return ()
    return (f"python -m pip install {' '.join(dict.fromkeys(map('=='.join, named)))}",)


def what_they_do(commands: tuple[str, ...]) -> str | None:
    pips = pips_in(commands)
    if not pips or len(pips) < len(commands):
        system = (
            _OF_THE_SYSTEM.match(commands[-1])
            if commands and commands[:-1] in ((), ("sudo apt update",))
            else None
        )
        names = [name for name in system[1].split() if not name.startswith("-")] if system else []
        return f"Install {_listed('system', names)}." if names else None
    installed = {each.name: each for pip in pips if pip.verb == "install" for each in pip.wanted}
    removed = [name for pip in pips if pip.verb == "uninstall" for name in sorted(pip.names)]
    options = {word for pip in pips for word in pip.words if isinstance(word, str)}
    is_again = "--force-reinstall" in options or installed.keys() & removed
    verb = "upgrade" if options & {"-U", "--upgrade"} else "reinstall" if is_again else "install"
    named = [f"{each.written} {each.specifier.removeprefix('==')}".strip() for each in installed.values()]
    gone = [name for name in removed if name not in installed]
    text = ", and ".join(
        f"{do} {_listed('Python', each)}" for do, each in (("remove", gone), (verb, named)) if each
    )
    return f"{text[0].upper()}{text[1:]}."


def _listed(kind: str, names: list[str]) -> str:
    if len(names) == 1:
        return f"the {kind} package {names[0]}"
    return f"the {kind} packages {', '.join(names[:-1])} and {names[-1]}"


@cache
def _known() -> frozenset[str]:
    required = [name for app in bundled_apps() for name in app.requires]
    return frozenset(map(package_name, [*required, "pip", "setuptools"]))
