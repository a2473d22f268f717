"""Programs and npm packages that the tests use: from `.tools` in the checkout, or else from PATH."""

import shutil

from tests.support import ROOT, missing

TOOLS = ROOT / ".tools"


def program(name):
    return shutil.which(name, path=TOOLS / "bin") or shutil.which(name) or missing(name)


def node_module(relative):
    path = TOOLS / "node_modules" / relative
    return path if path.exists() else missing(f"{path.relative_to(ROOT)}, from npm")
