"""Reads the missing name out of an error message."""

from fixbook_kb.history.model import Missing, MissingKind
from fixbook_kb.logs.patterns import Pattern

_NAME = r"[A-Za-z_]\w{0,120}"
_PATH = r"[A-Za-z_][\w.]{0,240}"
_CALL = r"(?<![\w.<>])(?P<owner>[A-Za-z_<][\w.<>]{0,240})\(\) "
# Chats turn quotes into other marks, or eat them.
_Q = r"""['"`‘’“”]?"""

_SHAPES: tuple[tuple[str, MissingKind, Pattern], ...] = (
    ("o module named", "module", Pattern(rf"[Nn]o module named {_Q}(?P<name>{_PATH})")),
    (
        "annot import name",
        "import",
        Pattern(rf"annot import name {_Q}(?P<name>{_NAME}){_Q} from {_Q}(?P<owner>{_PATH})"),
    ),
    (
        "has no attribute",
        "attribute",
        Pattern(rf"[Mm]odule {_Q}(?P<owner>{_PATH}){_Q} has no attribute {_Q}(?P<name>{_NAME})"),
    ),
    (
        "has no attribute",
        "member",
        Pattern(rf"type object {_Q}(?P<owner>{_NAME}){_Q} has no attribute {_Q}(?P<name>{_NAME})"),
    ),
    (
        "object has no attribute",
        "member",
        Pattern(rf"\b(?P<owner>{_NAME}){_Q} object has no attribute {_Q}(?P<name>{_NAME})"),
    ),
    (
        "unexpected keyword",
        "keyword",
        Pattern(rf"{_CALL}got an unexpected keyword argument {_Q}(?P<name>{_NAME})"),
    ),
    (
        " required ",
        "too-few",
        Pattern(rf"{_CALL}missing \d+ required [\w-]{{1,12}} arguments?: {_Q}(?P<name>{_NAME})"),
    ),
    (
        " given",
        "too-many",
        Pattern(rf"{_CALL}takes (?:from \d+ to )?\d+ positional arguments? but (?P<name>\d{{1,3}}) "),
    ),
)
_IN_ADDON = Pattern(r"[\\/](?:custom_nodes|extensions)[\\/](?!.{0,300}site-packages)")


def missing_name(message: str) -> Missing | None:
    for cue, kind, pattern in _SHAPES:
        if cue in message and (found := pattern.search(message)):
            # The module was half loaded, or it is an add-on's own module of the same name.
            if "partially initialized" in message or _IN_ADDON.search(message[found.end() :][:600]):
                return None
            return Missing(kind, found.groupdict().get("owner", "").rstrip("."), found["name"].rstrip("."))
    return None
