"""The frames of a report's tracebacks, each with its owner."""

import re
from bisect import bisect_right
from collections import defaultdict
from typing import Literal, NamedTuple

from fixbook_kb.logs.model import Line, Reading, Role
from fixbook_kb.logs.patterns import Pattern

# `program` is the app, or the user's own script: a path alone does not say which.
Owner = Literal["program", "addon", "package", "python"]

MOST_FRAMES = 200  # Of one traceback. The innermost are kept.

_PYTHON_FRAME = Pattern(
    r"(?:File|文件) ?[\"“](?P<quoted>[^\"”]{1,400})[\"”][,，] ?(?:line |第 ?)\d+(?:, in (?P<function>\S+))?"
    r"|(?:File )?(?P<bare>\S.{0,400}?\.py)(?::\d+,?)? in (?P<called>[\w<>.]+)"
)
_BROWSER_FRAME = Pattern(
    r"(?:\bat (?:async |new )?(?:(?P<function>\S{1,80}) ?\()?|@ ?)"
    r"(?P<path>https?://[^\s()]{1,300}?\.[cm]?js)(?:\?[^\s():]{0,60})?:\d+"
)
_ADDON_FOLDER = Pattern(
    r"(?:custom_nodes|(?<![\w-])extensions|DLNodes)[\\/]{1,2}"
    r"(?P<name>\w[^\\/\"'<>|:*?\n]{0,79}?(?=[\\/])|\w[\w.+@-]{0,79})|'custom_nodes\.(?P<module>[\w-]{1,80})"
)
_PACKAGE_FOLDER = Pattern(r"(?:site|dist)-packages/(?P<name>\w+)")
_STANDARD_LIBRARY = Pattern(
    r"^<frozen |/lib(?:64)?/python\d[\d.]*/|python[^/]*/lib/|conda[^/]*/(?:envs/[^/]+/)?lib/|python\d+\.zip/"
    r"|^(?:asyncio|importlib|concurrent|multiprocessing|json|logging|urllib|http)/"
    r"|^(?:threading|runpy|subprocess|contextlib|shutil|os)\.py",
    re.IGNORECASE,
)
# Browsers and editors have extensions too, and ComfyUI serves its own scripts as the extension `core`.
_OTHER_EXTENSIONS = ("core", "ms-python", "__pycache__", "__init__")


class Frame(NamedTuple):
    path: str  # With `/` between its parts.
    function: str
    owner: Owner
    name: str | None = None  # The add-on's folder, or the package's top-level module.
    in_browser: bool = False
    source: str = ""  # The line of code, where the traceback echoes it.


def owner_of(path: str) -> tuple[Owner, str | None]:
    path = re.sub(r"[\\/]+", "/", path)
    if packages := list(_PACKAGE_FOLDER.finditer(path)):
        return "package", packages[-1]["name"]
    if "/transformers_modules/" in path:
        return "package", "transformers"
    if addon := addon_in(path):
        return "addon", addon
    return ("python" if _STANDARD_LIBRARY.search(path) else "program"), None


def addon_in(text: str) -> str | None:
    """The add-on whose folder a path, or a line with a path, names."""
    if "custom_nodes" not in text and "extensions" not in text and "DLNodes" not in text:
        return None
    for found in _ADDON_FOLDER.finditer(text):
        # The path may end at the folder, with a sentence and another path after it.
        name = re.split(r" module for | {2}| / |[,;\[]|\((?!\d+\))", found["name"] or found["module"])[
            0
        ].rstrip(". ")
        if "No module named" in text[: found.start()]:
            name = name.partition(".")[0]  # ComfyUI makes the folder's path the name of a package.
        is_in_package = "-packages" in text[: found.start()].rpartition(" ")[2]
        if not is_in_package and name.split(".")[0] not in _OTHER_EXTENSIONS:
            return name
    return None


def frame_of(text: str) -> Frame | None:
    if found := _PYTHON_FRAME.match(text):
        path = found["quoted"] or found["bare"]
        return Frame(
            re.sub(r"[\\/]+", "/", path), found["function"] or found["called"] or "", *owner_of(path)
        )
    if "://" in text and (found := _BROWSER_FRAME.search(text)):
        return Frame(found["path"], found["function"] or "", *owner_of(found["path"]), in_browser=True)
    return None


def tracebacks(reading: Reading) -> dict[int | None, list[Frame]]:
    """The frames of each error by its index, the outermost first. Under `None` are those that led to none."""
    places = _places_of_errors(reading)
    stacks: dict[int | None, list[Frame]] = defaultdict(list)
    above: list[Frame] = []  # The stack whose last frame is on the line above.
    for line in reading.lines:
        if (line.role is Role.FRAME or "://" in line.text) and (frame := frame_of(line.text)):
            above = stacks[_error_of(line, places, reading)]
            above.append(frame)
            continue
        if above and line.role is Role.FRAME:
            above[-1] = above[-1]._replace(source=line.text)
        above = []
    # A browser prints the innermost frame first.
    return {
        error: (frames[::-1] if frames[0].in_browser else frames)[-MOST_FRAMES:]
        for error, frames in stacks.items()
    }


def _places_of_errors(reading: Reading) -> dict[str | None, list[tuple[int, int]]]:
    places = defaultdict(list)
    for line in reading.lines:
        if line.error is not None and line.role is Role.ERROR:
            places[line.file].append((line.number, line.error))
    return {file: sorted(each) for file, each in places.items()}


def _error_of(line: Line, places: dict[str | None, list[tuple[int, int]]], reading: Reading) -> int | None:
    """ComfyUI's error box and browsers print the message first, and its frames below."""
    if line.error is not None and line.role is Role.FRAME:
        return line.error
    above = places.get(line.file, [])
    position = bisect_right(above, (line.number, len(reading.errors)))
    return above[position - 1][1] if position else None
