"""Modules joined into one file that runs alone."""

import ast
import importlib.util
import re
from collections.abc import Mapping
from pathlib import Path


def bundled(entry: str, stand_ins: Mapping[str, str]) -> str:
    """`entry`, after each module of ours that it needs. `stand_ins` has other source for some of them.

    They share one namespace, so they import by `from module import name`, and no two define the same name.
    """
    sources: dict[str, str] = {}
    imports: set[str] = set()

    def add(name: str) -> None:
        spec = importlib.util.find_spec(name)
        assert spec and spec.origin
        source = stand_ins.get(name) or Path(spec.origin).read_text(encoding="utf-8")
        lines = source.splitlines(keepends=True)
        for node in ast.parse(source).body:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                module = getattr(node, "module", "")
                if not module.startswith("fixbook"):
                    imports.add(ast.unparse(node))
                elif module not in sources:
                    add(module)
                for number in range(node.lineno - 1, node.end_lineno or 0):
                    lines[number] = ""
        sources[name] = re.sub(r"\n{4,}", "\n\n\n", "".join(lines))

    add(entry)
    docstring, closing, sources[entry] = sources[entry].partition('\n"""\n')
    future = "from __future__ import annotations"
    head = "\n".join([docstring + closing, future, "", *sorted(imports - {future}), ""])
    text = "\n\n".join([head, *(f"# ---- {name}\n{source}" for name, source in sources.items())])
    # cmd and editors mangle anything else. An escape means the same in a string and in a pattern.
    return text.encode("ascii", "backslashreplace").decode()
