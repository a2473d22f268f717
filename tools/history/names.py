"""The names that one Python source file defines."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

Function = ast.FunctionDef | ast.AsyncFunctionDef
# transformers and diffusers, and huggingface_hub, list what they import on first use.
_LAZY_LISTS = ("_import_structure", "_SUBMOD_ATTRS")
_EXPORTS = re.compile(rb"\n__all__ = \[([^\]]*)\]")


@dataclass
class Names:
    shapes: set[tuple[str, str]] = field(default_factory=set)  # The head and the shape of each entry.
    stars: list[tuple[int, str]] = field(default_factory=list)  # The dots and the module of `import *`.
    exports: set[str] | None = None  # `__all__`, where it is a plain list.


def skim(source: bytes) -> Names:
    """Only `__all__`, without the cost of parsing."""
    listed = _EXPORTS.search(source)
    return Names(exports=set(re.findall(r"\w+", listed[1].decode())) if listed else set())


def read_names(source: bytes) -> Names | None:
    """Nothing for a file that this Python cannot parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return None
    names, computed = Names(), False
    for node in _statements(tree.body):
        if isinstance(node, Function):
            names.shapes.add((node.name, _signature(node)))
            for inner in _statements(node.body):
                if isinstance(inner, ast.Global):
                    names.shapes.update((name, "value") for name in inner.names)
        elif isinstance(node, ast.ClassDef):
            names.shapes.update(_class(node))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            _add_import(names, node)
        elif listed := _list_name(node):
            strings = set(_strings(node))
            if listed == "__all__":
                names.exports = (names.exports or set()) | strings
                computed |= sum(isinstance(each, ast.Name) for each in ast.walk(node)) > 1 or not strings
            else:
                names.shapes.update((name, "import") for name in strings)
        else:
            targets = (target for target in _targets(node) if isinstance(target, ast.Name))
            names.shapes.update((target.id, "value") for target in targets)
    bound = {head for head, _ in names.shapes}
    names.shapes.update((name, "import") for name in (names.exports or set()) - bound)
    if computed:
        names.exports = None
    return names


def _statements(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Those of one scope, in whichever branch."""
    for node in body:
        yield node
        if not isinstance(node, Function | ast.ClassDef | ast.Assign | ast.Expr):
            if isinstance(node, ast.If) and getattr(getattr(node.test, "left", None), "id", "") == "__name__":
                continue
            for part in ("body", "orelse", "handlers", "finalbody", "cases"):
                yield from _statements(getattr(node, part, ()))


def _targets(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, ast.AnnAssign):
        yield node.target
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            yield from target.elts if isinstance(target, ast.Tuple | ast.List) else [target]


def _list_name(node: ast.AST) -> str | None:
    """The list of exports that this statement sets or extends."""
    root: ast.AST | None = next(_targets(node), None)
    if isinstance(node, ast.AugAssign):
        root = node.target
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        root = node.value.func
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    return root.id if isinstance(root, ast.Name) and root.id in ("__all__", *_LAZY_LISTS) else None


def _strings(node: ast.AST) -> Iterator[str]:
    for inner in ast.walk(node):
        listed = inner.elts if isinstance(inner, ast.List | ast.Tuple | ast.Set) else []
        if isinstance(inner, ast.Call) and getattr(inner.func, "attr", "") == "append":
            listed = inner.args
        for item in listed:
            if isinstance(item, ast.Constant) and isinstance(item.value, str) and item.value.isidentifier():
                yield item.value


def _add_import(names: Names, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        level, source = (
            (node.level, node.module or "") if isinstance(node, ast.ImportFrom) else (0, alias.name)
        )
        if alias.name == "*":
            names.stars.append((level, source))
        # Nobody asks a library for its `os`.
        elif level or source.partition(".")[0] not in sys.stdlib_module_names:
            names.shapes.add((alias.asname or alias.name.partition(".")[0], "import"))


def _signature(node: Function) -> str:
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    required = len(positional) - len(arguments.defaults)
    words = [each.arg + "=" * (place >= required) for place, each in enumerate(positional)]
    words += ["*args"] if arguments.vararg else ["*"] * bool(arguments.kwonlyargs)
    for each, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        words.append(each.arg + "=" * (default is not None))
    return " ".join(["def", *words, *["**"] * bool(arguments.kwarg)])


def _last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Subscript):
        return _last_name(node.value)
    if isinstance(node, ast.Call):
        return _last_name(node.func)
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _class(node: ast.ClassDef) -> Iterator[tuple[str, str]]:
    yield node.name, " ".join(["class", *filter(None, map(_last_name, node.bases))])
    members: set[str] = set()
    fields = []
    for inner in _statements(node.body):
        if isinstance(inner, Function):
            yield f"{node.name}.{inner.name}", _signature(inner)
            members.update(_set_on_self(inner))
        elif isinstance(inner, ast.ClassDef):
            members.add(inner.name)
        else:
            members.update(target.id for target in _targets(inner) if isinstance(target, ast.Name))
            if isinstance(inner, ast.AnnAssign) and isinstance(inner.target, ast.Name):
                fields.append(inner.target.id + "=" * (inner.value is not None))
    # Inherited fields are not at hand here, so a dataclass with a base is given no constructor.
    if not node.bases and "dataclass" in map(_last_name, node.decorator_list):
        yield f"{node.name}.__init__", " ".join(["def", "self", *fields])
    yield from ((f"{node.name}.{member}", "value") for member in members)


def _set_on_self(method: Function) -> Iterator[str]:
    for node in _statements(method.body):
        for target in _targets(node):
            if isinstance(target, ast.Attribute) and getattr(target.value, "id", "") in ("self", "cls"):
                yield target.attr
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call) and call.args:
            registers = _last_name(call.func) in ("register_buffer", "register_parameter")
            name = getattr(call.args[0], "value", None)
            if registers and isinstance(name, str) and name.isidentifier():
                yield name
