"""TOML as people save it."""

import re
from typing import Any

from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput

_MAX_BYTES = 1024 * 1024
# What copying from a web page or a chat leaves, and an editor hardly shows.
_PASTED = {
    "\xa0": "; replace the non-breaking space there with an ordinary one",
    "`": "; remove the backticks of Markdown",
    **dict.fromkeys("“”„‘’", '; replace the curly quotes with "straight" ones'),
}


def parse_toml(data: bytes | str, *, name: str) -> dict[str, Any]:
    """Give bundled files as text: guessing an encoding loads models, which a cold answer would feel."""
    import tomllib

    if len(data) > _MAX_BYTES:
        raise BadInput(f"{name}: the file is larger than the limit of 1 MB")
    text = ""
    try:
        text = data if isinstance(data, str) else decode(data).replace("\r", "\n")
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as failure:
        raise BadInput(f"{name}: not valid TOML: {failure}{_hint(str(failure), text)}") from None
    except RecursionError:
        raise BadInput(f"{name}: not valid TOML: nested too deeply") from None
    except ValueError as failure:
        raise BadInput(f"{name}: {failure}") from None


def _hint(failure: str, text: str) -> str:
    if "Unescaped" in failure or "hex value" in failure:
        return "; put text that holds backslashes in 'single quotes'"
    place = re.search(r"at line (\d+), column (\d+)", failure)
    if place is None:
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2])
    return _PASTED.get(line[column - 1 : column], "")
