"""Adding a flag to the file that starts the app, or removing one."""

import re
import shutil
from pathlib import Path

from fixbook.doctor.probes.files import children, read
from fixbook.doctor.probes.flags import launcher_arguments, options
from fixbook.doctor.repair.model import AlreadySo, LineEdit, NotDoable, RepairRefused
from fixbook.doctor.repair.site import AppFolder
from fixbook.doctor.repair.swap import Staged, new_files

_VARIABLE = (
    r"(?i)(@?set +COMMANDLINE_ARGS=)(.*)()"
    r"""|(@?set +"COMMANDLINE_ARGS=|(?:export +)?COMMANDLINE_ARGS=")([^"]*)(".*)"""
)
_UNUSED = '#export COMMANDLINE_ARGS=""'
_SCRIPT = r"\b(?:main|launch|webui|entry_with_update|kohya_gui)\.py[\"']?"
_START = rf"(.*?{_SCRIPT})((?: +(?![#\d]?>|#)[^\s&|>;]+?)*?)((?: +[\\^]|\s*(?:[#&|;]|\d?>).*|\s*))"
_VALUES = r"""(?:[ =]+(?:"[^"$%]*"|[^\s"'$%\\^-][^\s"]*))*"""
_FLAG = r"--[A-Za-z][\w-]*"


def plan_add_flag(site: AppFolder, flag: str) -> LineEdit:
    name = flag.partition(" ")[0].partition("=")[0]
    if not re.fullmatch(rf"{_FLAG}(?:[ =][\w.:-]+)*", flag, re.ASCII) or name not in site.profile.flags:
        raise NotDoable(f"{flag} is not a flag that fixbook knows for {site.profile.name}")
    if flag == site.profile.flag_for.get("port"):
        raise NotDoable(f"{flag} needs a value that you choose")
    if options(site.code, name).unknown:
        raise NotDoable(f"this version of {site.profile.name} does not have {name}")
    for path in site.launchers:
        lines = _lines(path)
        if _UNUSED in lines and not any(map(_parts, lines)):
            return LineEdit(file=path, before=_UNUSED, after=f'export COMMANDLINE_ARGS="{flag}"')
        if len(found := [(line, parts) for line in lines if (parts := _parts(line))]) != 1:
            continue
        (line, (start, arguments, end)), whole = found[0], launcher_arguments(read(path), found[0][1][1])
        if re.search(rf"(?<!\S){re.escape(flag)}(?!\S)", whole):
            raise AlreadySo(f"{path.name} has {flag} already")
        for rival in (name, *_rivals(site.code, name)):
            arguments = _without(arguments, rival)
        gap = " " if arguments.strip() or not start.endswith(("=", '="')) else ""
        return LineEdit(file=path, before=line, after=f"{start}{arguments.rstrip()}{gap}{flag}{end}")
    raise NotDoable(f"no file that starts {site.profile.name} has one plain place for flags")


def plan_remove_flag(site: AppFolder, flag: str) -> LineEdit:
    if not re.fullmatch(_FLAG, name := flag.partition(" ")[0], re.ASCII):
        raise NotDoable(f"{flag} is not a flag")
    for path in site.launchers:
        for line in _lines(path):
            if (parts := _parts(line)) and (rest := _without(parts[1], name)) != parts[1]:
                rest = rest if parts[1].startswith(" ") else rest.lstrip()
                return LineEdit(file=path, before=line, after=parts[0] + rest + parts[2])
    raise NotDoable(f"no file that starts {site.profile.name} has {name}")


def stage_edit(edit: LineEdit, store: Path) -> Staged:
    path = edit.file.resolve()
    whole_line = rb"(?m)(^(?:\xef\xbb\xbf)?)" + re.escape(_encoded(edit.before)) + rb"(?=\r?$)"
    content, count = re.subn(whole_line, lambda found: found[1] + _encoded(edit.after), path.read_bytes())
    if not count:
        raise RepairRefused(f"{edit.file} was changed meanwhile")
    (new := new_files(store) / path.name).write_bytes(content)
    shutil.copymode(path, new)
    return Staged(path.parent, store)


def _lines(path: Path) -> list[str]:
    """Bytes of another code page pass through unchanged."""
    return re.split(r"\r?\n", path.read_bytes().decode("utf-8-sig", "surrogateescape"))


def _encoded(line: str) -> bytes:
    return line.encode(errors="surrogateescape")


def _parts(line: str) -> tuple[str, str, str] | None:
    """What stands before the app's arguments, those, and what follows."""
    if len(line) > 2000:
        return None
    if found := re.fullmatch(_VARIABLE, line):
        start, arguments, end = (group for group in found.groups() if group is not None)
        return start, arguments, end
    if not re.match(r"(?i)\s|@?(?:#|::|rem\b|echo\b|if\b)", line) and (found := re.fullmatch(_START, line)):
        is_cut_in_quotes = found[2].count('"') % 2 or found[2].count("'") % 2
        return None if is_cut_in_quotes else (found[1], found[2], found[3])
    return None


def _without(arguments: str, flag: str) -> str:
    return re.sub(rf"(?:^| +){re.escape(flag)}(?![\w-]){_VALUES}", "", arguments)


def _rivals(code: Path, flag: str) -> list[str]:
    """The app would refuse to start with one of these beside the flag."""
    for source in map(read, (*children(code, "*arg*.py"), *children(code, "*/*arg*.py"))):
        for group in re.findall(r"(\w+) = \w+\.add_mutually_exclusive_group", source):
            if flag in (members := re.findall(rf"""\b{group}\.add_argument\(['"]({_FLAG})""", source)):
                return members
    return []
