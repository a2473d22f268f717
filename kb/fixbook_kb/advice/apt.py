"""Cases install system packages with apt. This says the same for the user's own distribution."""

import re
from collections.abc import Sequence

from fixbook_kb.environment.knowledge import beliefs
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.tables import table

_APT = re.compile(r"sudo apt(?:-get)? (\w+)(.*)")
_OF_A_PYTHON = re.compile(r"^python3\.\d+")


def note_on_apt(lines: Sequence[str], environment: Environment) -> list[str]:
    is_open = any(map(_APT.match, lines)) and not beliefs("distro", environment)
    return ["apt is for Debian and Ubuntu. Elsewhere, use your own package manager."] if is_open else []


def for_their_distro(lines: Sequence[str], environment: Environment) -> list[str] | None:
    """None where the distribution has no apt, and its name for a package is not known."""
    family = next((min(each.values) for each in beliefs("distro", environment)), "debian")
    fitted = []
    for line in lines:
        if not (apt := _APT.fullmatch(line)) or family == "debian":
            fitted.append(line)
        elif apt[1] != "update":
            names = [_renamed(word, family) for word in apt[2].split() if not word.startswith("-")]
            if apt[1] != "install" or None in names:
                return None
            fitted.append(" ".join([table("distros")["install"][family], *filter(None, names)]))
    return fitted


def _renamed(package: str, family: str) -> str | None:
    name: str | None = table("distros")["packages"].get(_OF_A_PYTHON.sub("python3", package), {}).get(family)
    python = _OF_A_PYTHON.match(package)
    return name.replace("python3", python[0]) if name and python else name
