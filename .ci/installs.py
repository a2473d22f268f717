"""Install fixbook outside the checkout, as a user would, and ask it about the example log.

Users get the newest dependencies, so nothing is pinned here.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def output_of(*command: object, folder: Path) -> str:
    env = os.environ | {"FIXBOOK_HOME": str(folder / "home")}
    return subprocess.check_output([str(word) for word in command], cwd=folder, env=env, encoding="utf-8")


def try_install(source: object, folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [programs / "python", "-m", "pip"]
    output_of(*pip, "install", "--quiet", source, folder=folder)
    if "torch" in {
        each["name"] for each in json.loads(output_of(*pip, "list", "--format=json", folder=folder))
    }:
        sys.exit("FAILED: the base install brought PyTorch")
    ask = [programs / "fixbook", "ask", "--json", ROOT / "examples" / "zluda.log"]
    answer = json.loads(output_of(*ask, folder=folder))
    if answer["verdict"] != "match" or answer["notices"]:
        sys.exit(f"FAILED: installed from {source}, fixbook answered {answer}")
    if "def main" not in output_of(programs / "fixbook", "doctor", "--script", folder=folder):
        sys.exit(f"FAILED: installed from {source}, fixbook has no diagnostic script")
    print(f"ok: {source}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, folder=folder)
        try_install(next(folder.glob("fixbook-*.whl")), folder / "wheel")
        try_install(f"git+{ROOT.as_uri()}", folder / "git")


if __name__ == "__main__":
    main()
