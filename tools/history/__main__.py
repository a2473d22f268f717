"""python -m tools.history comfyui=PATH[@REF] transformers ... --wheels FOLDER [--download]"""

import argparse
import gc
from pathlib import Path

from fixbook_kb.history.catalogue import BUNDLED
from tools.history.build import build
from tools.history.projects import PROJECTS, read_projects
from tools.history.repositories import git_snapshots
from tools.history.wheels import download, wheel_snapshots


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.history", description="Write history tables.")
    parser.add_argument("sources", nargs="+", metavar="NAME[=REPOSITORY[@REF]]")
    parser.add_argument("--wheels", type=Path, help="the folder of the packages' wheels")
    parser.add_argument("--download", action="store_true", help="first fill that folder with pip")
    parser.add_argument("--projects", type=Path, default=PROJECTS)
    parser.add_argument("--out", type=Path, default=BUNDLED)
    options = parser.parse_args(arguments)
    projects = read_projects(options.projects)
    options.out.mkdir(parents=True, exist_ok=True)
    for source in options.sources:
        name, _, place = source.partition("=")
        if not (project := projects.get(name)):
            parser.error(f"{name} is not in {options.projects}")
        if not place and (project.app or not options.wheels):
            parser.error(f"give {name}=REPOSITORY" if project.app else f"{name} needs --wheels")
        if place:
            repository, _, ref = place.partition("@")
            snapshots = git_snapshots(project, Path(repository), ref or "HEAD")
        else:
            if options.download:
                download(project, options.wheels)
            snapshots = wheel_snapshots(project, options.wheels)
        path = build(project, snapshots, options.out)
        print(f"{path.name}: {path.stat().st_size // 1024} kB", flush=True)


if __name__ == "__main__":
    gc.disable()  # Syntax trees hold no cycles, and collecting while they are made doubles the time.
    main()
