"""What a requirements file or a package asks for on this machine."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterable, Mapping, NamedTuple

from fixbook.doctor.probes.files import absolute, read
from fixbook.doctor.probes.specifiers import satisfies

MAX_REQUIREMENT_FILES = 20
_REQUIREMENT = (
    r"([A-Za-z0-9][\w.-]{0,99}) *(?:\[[^\]]*\] *)?"
    r"(?:@ *\S+ *|(?:\( ?)?((?:(?:~=|===?|!=|<=?|>=?) ?[\w.*+!-]+ ?(?:, ?)?){0,20})(?:\) ?)?)(?:;(.*))?"
)
_TERM = r"""(\w+) *(not in|in|~=|===?|!=|<=?|>=?) *['"]([^'"]*)['"]"""


class Requirement(NamedTuple):
    package: str
    specifier: str


def package_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def marker_holds(marker: str, markers: Mapping[str, str]) -> bool:
    """False too for one that cannot be read, so that nothing is demanded in doubt."""

    def term(found: re.Match[str]) -> str:
        name, sign, value = found.groups()
        if name not in markers:
            return "0"
        if sign.endswith("in"):
            return str(int((markers[name] in value) == (sign == "in")))
        if name.endswith("version"):
            return str(int(bool(satisfies(markers[name], sign + value))))
        return str(int(sign in ("==", "!=") and (markers[name] == value) == (sign == "==")))

    def value(terms: str) -> str:
        return str(int(any(set(each.split("and")) == {"1"} for each in terms.split("or"))))

    text, count = re.sub(_TERM, term, marker).replace(" ", ""), 1
    while count:
        text, count = re.subn(r"\(([^()]*)\)", lambda found: value(found[1]), text)
    return value(text) == "1"


def parse_requirements(lines: Iterable[str], markers: Mapping[str, str]) -> list[Requirement]:
    """Options, paths and bare addresses name no package, and are passed over."""
    requirements = []
    for line in lines:
        text = re.split(r"(?:^| )#| --", " ".join(line.split())[:500])[0].strip(" \\")
        found = re.fullmatch(_REQUIREMENT, text, re.ASCII)
        if not found or found[1].endswith((".whl", ".zip", ".gz")):
            continue
        if not found[3] or marker_holds(found[3], markers):
            specifier = (found[2] or "").replace(" ", "").strip(",")
            requirements.append(Requirement(package_name(found[1]), specifier))
    return requirements


def read_requirements(paths: Iterable[Path], markers: Mapping[str, str]) -> list[Requirement]:
    """With the files that they include."""
    files, requirements = [absolute(path) for path in paths], []
    for path in files:
        text = read(path)
        requirements += parse_requirements(text.splitlines(), markers)
        for name in re.findall(r"(?m)^(?:-r|--requirement)[ =]*([^\s#\0]+)", text):
            if absolute(path.parent / name) not in files and len(files) < MAX_REQUIREMENT_FILES:
                files.append(absolute(path.parent / name))
    return list(dict.fromkeys(requirements))
