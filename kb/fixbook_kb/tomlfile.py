"""TOML as people save it."""

from typing import Any

from fixbook_kb.logs.decode import decode
from fixbook_kb.problems import BadInput

_MAX_BYTES = 1024 * 1024


def parse_toml(data: bytes, *, name: str) -> dict[str, Any]:
    import tomllib

    if len(data) > _MAX_BYTES:
        raise BadInput(f"{name}: the file is larger than the limit of 1 MB")
    try:
        return tomllib.loads(decode(data).replace("\r\n", "\n").replace("\r", "\n")) if data else {}
    except tomllib.TOMLDecodeError as failure:
        hint = "; put text that holds backslashes in 'single quotes'" if _is_escape(failure) else ""
        raise BadInput(f"{name}: not valid TOML: {failure}{hint}") from None
    except RecursionError:
        raise BadInput(f"{name}: not valid TOML: nested too deeply") from None
    except ValueError as failure:
        raise BadInput(f"{name}: {failure}") from None


def _is_escape(failure: Exception) -> bool:
    return "Unescaped" in str(failure) or "hex value" in str(failure)
