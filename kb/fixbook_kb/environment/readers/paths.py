"""What the paths of running code show: the system, Python's version and the interpreter.

Frames, installed packages and prompts count. Other paths name a dataset, or the machine that built a wheel.
"""

import re
from typing import NamedTuple

from fixbook_kb.environment.interpreter import runnable
from fixbook_kb.environment.model import Os
from fixbook_kb.environment.readers.reader import Page, Reader, places

_MAC_ROOTS = (
    "/Users/",
    "/Volumes/",
    "/Applications/",
    "/Library/",
    "/opt/homebrew/",
    "/private/",
    "/System/",
)
_SHARED_ROOTS = (
    "/usr/local/",
    "/opt/",
    "/tmp/",
    "/var/",
    "/nix/",
    "/path/",
    "/.",
    "/lib/",
    "/venv/",
    "/<",
    "/[",
)
_PATH_START = r"(?<![A-Za-z])[A-Za-z]:[\\/]|(?:^ *|(?<=[\"'(\[])|(?<=in )|(?<=: ))(?=[/~])"
_MAX_FRAMES = 500
_ON_A_DRIVE = r"(?<![\w%])[A-Za-z]:\\[\w .-]{2,60}\\"
_NOT_THE_APPS = r"(?i)pip-build-env|[\\/](?:te?mp|\.?cache|\.local[\\/]lib|Roaming[\\/]Python)[\\/]"
_STANDS_ALONE = (
    r"(?i)\\(?:python_embedd?ed|python[\d-]*|\w*conda\d?|miniforge\d?|envs\\[^\\]+|installer_files\\env)$"
)


class RunningPaths(NamedTuple):
    frames: set[str]
    libraries: set[str]
    own: list[str]  # The interpreter, and the folders of prompts.


def running_paths(page: Page) -> RunningPaths:
    text, notes = page.text, page.printed
    frames = set(re.findall(r'File "([^"\n]{3,300})"', text)[-_MAX_FRAMES:]) if 'File "' in text else set()
    libraries = _library_folders(text)
    own = [path for path in (notes.get("interpreter"), *_prompts(page)) if path]
    return RunningPaths(frames, libraries, own)


def _read_paths(page: Page) -> None:
    text, notes = page.text, page.printed
    frames, libraries, own = running_paths(page)
    # A model can carry frames from the machine that exported it, so installed packages go first.
    systems = set(map(_system, libraries)) - {None} or set(map(_system, (*frames, *own))) - {None}
    if not systems and (drive := re.search(_ON_A_DRIVE, text) if ":\\" in text else None):
        page.notes_for(drive[0][:8]).hint("os", "windows")
    for system in systems:
        notes.hint("os", system)
    for path in (*libraries, *frames):
        if version := re.search(
            r"(?:/python3\.|[\\/][Pp]ython3|cpython-3\.|Python\.3\.)([0-9]{1,2})[\\/._-]", path
        ):
            notes.hint("python", f"3.{version[1]}")
    _note_interpreter(page, libraries, frames)
    if any("zluda" in path.lower() for path in (*frames, *libraries, *own)) or "\\.zluda" in text:
        notes.hint("zluda", True)
    if "/usr/lib/wsl/" in text or any(re.match(r"/mnt/[cd]/Users/", path) for path in frames):
        notes.hint("wsl", True)


def _library_folders(text: str) -> set[str]:
    """Each `.../site-packages` folder. One whose start was lost gets a mark in its place."""
    leads = {text[max(0, place - 260) : place].rpartition("\n")[2] for place in places(text, "-packages")}
    folders = set()
    for lead in leads:
        if lead.endswith(("site", "dist")) and "://" not in lead:
            if starts := [found.start() for found in re.finditer(_PATH_START, lead)]:
                folders.add(f"{lead[starts[-1] :].lstrip()}-packages")
            elif "\\" in lead[-6:]:
                folders.add(f"…{lead[-60:]}-packages")
    return folders


def _prompts(page: Page) -> list[str]:
    """The folders of Windows prompts, and the programs that were started from them."""
    if ">" not in page.text or ":\\" not in page.text:
        return []
    folders = []
    for prompt in re.finditer(
        r"(?m)^(?:\(\S{1,30}\) ?)?(PS )?([A-Za-z]:\\[^\n<>\":]{0,200})>(?!\\)(\S{0,60})", page.text
    ):
        page.printed.state("shell", "powershell" if prompt[1] else "cmd", at=prompt.start())
        folders.append(prompt[2])
        if (
            re.fullmatch(r"(?:\.\\)?python_embedd?ed\\python\.exe", prompt[3])
            and "system32" not in prompt[2].lower()
        ):
            whole = runnable(prompt[2] + "\\" + prompt[3].removeprefix(".\\"))
            if whole and not page.printed.get("interpreter"):
                page.printed.state("interpreter", whole, at=0)
    return folders


def _system(path: str) -> Os | None:
    if path[1:3] in (":\\", ":/") or "\\" in path:
        return "windows"
    if path.startswith(_MAC_ROOTS):
        return "macos"
    if "/dist-packages" in path or path.startswith("/opt/conda/"):
        return "linux"
    return (
        "linux"
        if path.startswith("/") and path.count("/") > 2 and not path.startswith(_SHARED_ROOTS)
        else None
    )


def _note_interpreter(page: Page, libraries: set[str], frames: set[str]) -> None:
    if page.printed.get("interpreter") not in (None, r"python_embeded\python.exe"):
        return
    found = {_interpreter(folder) for folder in libraries if not re.search(_NOT_THE_APPS, folder)} - {None}
    if not libraries:
        portable = (
            re.match(r"([A-Z]:.*\\ComfyUI_windows_portable[^\\]*)\\ComfyUI\\", path) for path in frames
        )
        found = {runnable(rf"{root[1]}\python_embeded\python.exe") for root in portable if root} - {None}
    # pip prints its paths in lower case.
    if len({str(path).lower() for path in found}) == 1:
        page.printed.state("interpreter", min(map(str, found)), at=0)


def _interpreter(library: str) -> str | None:
    if debian := re.fullmatch(r"/usr(?:/local)?/lib/(python3\.[0-9]+)/dist-packages", library):
        return f"/usr/bin/{debian[1]}"
    if posix := re.fullmatch(r"([/~].+)/lib(?:64)?/python3\.\d+/site-packages", library):
        return None if posix[1] in ("/usr", "/usr/local") else runnable(f"{posix[1]}/bin/python")
    if windows := re.fullmatch(r"(?i)([a-z]:.+)\\lib\\site-packages", library.replace("/", "\\")):
        if re.search(_STANDS_ALONE, windows[1]):
            return runnable(rf"{windows[1]}\python.exe")
        if "venv" in windows[1].rpartition("\\")[2].lower():
            return runnable(rf"{windows[1]}\Scripts\python.exe")
    return None


READER = Reader(markers=('File "',), tables=(_read_paths,))
