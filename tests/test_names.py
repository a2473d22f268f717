import ast
import re
from collections import defaultdict

from tests.support import ROOT


def type_names(path):
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        match node:
            case ast.ClassDef(name=name) if not name.startswith("_"):
                yield name
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                if re.match("[A-Z].*[a-z]", name):
                    yield name


def test_no_two_types_share_a_name():
    places = defaultdict(list)
    for path in (path for package in ("bot", "index", "kb") for path in (ROOT / package).rglob("*.py")):
        for name in type_names(path):
            places[name].append(path.relative_to(ROOT).as_posix())
    assert "Answer" in places
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
