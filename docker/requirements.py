"""Print the requirements in pyproject.toml, with those of the extras that the argument names."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = [project["optional-dependencies"][name] for name in sys.argv[1].split()]
print(*project["dependencies"], *(line for extra in extras for line in extra), sep="\n")
