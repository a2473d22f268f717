"""Compatibility tables: TOML files that name their sources, each parsed on first use."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

_Name = Literal[
    "cards", "torch", "builds", "break_points", "modules", "questions", "install", "documents", "configs"
]


@cache
def table(name: _Name) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
