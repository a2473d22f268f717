"""The path of an app's own python program, in a form that names no user and is safe in a command."""

import re

_HOME = (
    r"(?i:C:\\Users\\(?!Public\\)[^\\]+|%USERPROFILE%)(?=\\)|/(?:home|Users)/(?!Shared/|linuxbrew/)[^/]+(?=/)"
)
_FOLDER = r"[\w.+@(][\w .+@()-]{0,80}"
_SAFE = rf"(?:(?:[A-Za-z]:|~)?[\\/])?(?:{_FOLDER}[\\/]){{1,20}}(?i:python(?:3(?:\.\d\d?)?)?(?:\.exe)?)"


def runnable(path: str) -> str | None:
    """The path with `~` for the home folder, or nothing if it is not plainly a python program."""
    if path[1:2] == ":" or path.lower().endswith(".exe"):
        path = path.replace("/", "\\")
    if home := re.match(_HOME, path):
        path = "~" + path[home.end() :]
    # A home folder elsewhere has had its owner's name redacted, and dots stand for a part that was left out.
    if ".." in path or re.search(r"(?i)[\\/](?:users|home)[\\/](?!Public|Shared|linuxbrew)", path):
        return None
    return path if re.fullmatch(_SAFE, path) else None
