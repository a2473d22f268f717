"""A trainer's config on disk."""

from __future__ import annotations

from pathlib import Path

from fixbook.doctor.probes.files import decode
from fixbook_kb.environment.config_text import Table, parse_config
from fixbook_kb.limits import MAX_CONFIG_BYTES

CONFIG_SUFFIXES = (".json", ".toml", ".yaml", ".yml")


def read_config(path: Path) -> list[Table]:
    """Raises ValueError with the reason."""
    try:
        if not path.is_file():
            raise ValueError("there is no such file")
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise ValueError("it is larger than 1 MB")
        return parse_config(decode(path.read_bytes()))
    except OSError as error:
        raise ValueError(error.strerror) from None
