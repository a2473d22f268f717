"""The modules, joined into the stand-alone script."""

import ast
import sys
from collections import Counter

from fixbook.doctor.handouts import doctor_script


def test_no_two_modules_define_the_same_name():
    tree, names = ast.parse(doctor_script(), feature_version=(3, 8)), Counter()
    imported = set()
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names[node.name] += 1
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            stored = (each for each in getattr(node, "targets", None) or [node.target])
            names.update(each.id for target in stored for each in ast.walk(target) if hasattr(each, "id"))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imported |= {alias.name for alias in node.names}
    assert [name for name, count in names.items() if count > 1 or name in imported] == []


def test_it_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(doctor_script())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert {name.partition(".")[0] for name in modules} <= sys.stdlib_module_names
