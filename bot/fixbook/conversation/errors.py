"""How a later error stands to an earlier one."""

import re
from collections.abc import Iterable

# What differs between two runs that end in the same error.
_INCIDENTAL = re.compile(r"0x[0-9a-f]+|\b\d+(?:\.\d+)?(?: ?[kmg]i?b)?|\W+")
_AT_START = re.compile(r"ModuleNotFoundError|ImportError|DLL load failed|WinError 12[67]|not compiled with")
_OF_A_COMMAND = re.compile(
    r"is not recognized as|command not found|^fatal: "
    r"|^error: (?:could not|cannot|no matching|your local changes"
    r"|externally-managed|subprocess-exited|failed (?:building|to build))|No module named pip"
    # The app's own lack of rights comes as an exception.
    r"|^(?![\w.]+Error\b).*(?:permission denied|access is denied)",
    re.IGNORECASE,
)
_NAME = re.compile(r"'([\w.-]+)'")
_BARE = re.compile(r"[\w.]*(?:Error|Exception)[\W\d]*")


def is_same(old: str, new: str) -> bool:
    """Either may be cut short. But `'onnx'` is no cut `'onnxruntime'`, and a bare type says too little."""
    fewer, more = sorted(
        ({_shape(name) for name in _NAME.findall(_line(each))} for each in (old, new)), key=len
    )
    if not fewer <= more or (_BARE.fullmatch(_line(old)) and not _BARE.fullmatch(_line(new))):
        return False
    short, long = sorted((_shape(old), _shape(new)), key=len)
    return short in long


def is_among(error: str, earlier: Iterable[str]) -> bool:
    return _shape(error) in map(_shape, earlier)


def is_setback(old: str, new: str) -> bool:
    """Something now fails to load."""
    return bool(_AT_START.search(new)) and not _AT_START.search(old)


def is_of_a_command(error: str) -> bool:
    """From pip, git or the shell, and not from the app."""
    return bool(_OF_A_COMMAND.search(error))


def _line(error: str) -> str:
    return error.partition("\n")[0]


def _shape(error: str) -> str:
    return _INCIDENTAL.sub("", _line(error).lower())
