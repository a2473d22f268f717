"""Enough of `docker build` to run our Dockerfile's own steps in a folder, with no engine.

The Python that runs this stands in for the base image. Each stage is built at `root`, which is put
before the image's own paths. An instruction that is not understood stops the build.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

_OWN_PATHS = re.compile(r"(?<![\w./-])(?=/(?:opt/fixbook|src|data)\b)")
# What a build needs in order to reach the network from this machine.
_NETWORK = re.compile(r"HOME|PIP_.*|HF_HUB_(?!CACHE|OFFLINE).*|HF_ENDPOINT|SSL_.*|.*_CA_BUNDLE|(?i:.*_proxy)")


@dataclass
class Stage:
    env: dict[str, str]
    workdir: Path
    args: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)  # USER, CMD and the like.

    def command(self, instruction: str) -> list[str]:
        text = self.settings[instruction]
        return list(json.loads(text[text.index("[") :]))


class Build:
    def __init__(self, context: Path, folder: Path, *, python: Path) -> None:
        self.root = folder / "root"
        self._folder = folder
        self._context = _copy_context(context, folder / "context")
        self._dockerfile = (context / "Dockerfile").read_text(encoding="utf-8")
        self._stages: dict[str, Stage] = {}
        (folder / "bin").mkdir()
        (folder / "bin" / "python").symlink_to(python)
        self._base = Stage({"PATH": f"{folder / 'bin'}:/usr/bin:/bin", "LANG": "C.UTF-8"}, self.root)

    def run(self) -> Stage:
        """Returns the last stage, whose files are at `root`."""
        lines = [line for line in self._dockerfile.splitlines() if not line.lstrip().startswith("#")]
        stage = self._base
        for line in filter(str.strip, "\n".join(lines).replace("\\\n", "").splitlines()):
            print(" ".join(line.split())[:110], flush=True)
            instruction, text = self._moved(line).split(maxsplit=1)
            if instruction == "FROM":
                stage = self._start(*text.split()[::2])
            else:
                self._step(stage, instruction, text)
        return stage

    def _start(self, parent: str, name: str = "image") -> Stage:
        if self._stages:
            self.root.rename(self._folder / list(self._stages)[-1])
        if parent in self._stages:
            shutil.copytree(self._folder / parent, self.root, symlinks=True)
        else:
            self.root.mkdir()
        self._stages[name] = deepcopy(self._stages.get(parent, self._base))
        return self._stages[name]

    def _step(self, stage: Stage, instruction: str, text: str) -> None:
        match instruction:
            case "ARG" | "ENV":
                known = stage.args | stage.env
                for name, _, value in (word.partition("=") for word in shlex.split(text)):
                    (stage.env if instruction == "ENV" else stage.args)[name] = Template(value).substitute(
                        known
                    )
            case "WORKDIR":
                stage.workdir = self._inside(stage.workdir / text)
                stage.workdir.mkdir(parents=True, exist_ok=True)
            case "COPY":
                self._copy(stage, text.split())
            case "RUN":
                network = {name: value for name, value in os.environ.items() if _NETWORK.fullmatch(name)}
                env = network | stage.args | stage.env
                subprocess.run(["/bin/sh", "-c", text], cwd=stage.workdir, env=env, check=True)
            case "USER" | "VOLUME" | "EXPOSE" | "HEALTHCHECK" | "ENTRYPOINT" | "CMD":
                stage.settings[instruction] = text
            case _:
                raise ValueError(f"{instruction} is not understood")

    def _copy(self, stage: Stage, words: list[str]) -> None:
        flags = dict(word.split("=") for word in words if word.startswith("--"))
        *sources, target = words[len(flags) :]
        destination = self._inside(stage.workdir / target)
        for name in sources:
            earlier = flags.get("--from")
            source = (
                self._folder / earlier / Path(name).relative_to(self.root)
                if earlier
                else self._context / name
            )
            if source.is_dir():
                shutil.copytree(source, destination, symlinks=True, dirs_exist_ok=True)
                continue
            file = destination / source.name if target.endswith("/") else destination
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, file)
            if file.suffix == ".sh":
                file.write_text(self._moved(file.read_text(encoding="utf-8")), encoding="utf-8")

    def _moved(self, text: str) -> str:
        return _OWN_PATHS.sub(str(self.root), text)

    def _inside(self, path: Path) -> Path:
        if not path.is_relative_to(self.root):
            raise ValueError(f"{path} is none of the image's own paths")
        return path


def _copy_context(source: Path, target: Path) -> Path:
    """Understands a .dockerignore that is `*`, then `!name` for what is kept, then `**/name` for litter."""
    rules = (source / ".dockerignore").read_text(encoding="utf-8").splitlines()
    litter = shutil.ignore_patterns(*(rule[3:] for rule in rules if rule.startswith("**/")))
    target.mkdir()
    for name in (rule[1:] for rule in rules if rule.startswith("!")):
        if (source / name).is_dir():
            shutil.copytree(source / name, target / name, ignore=litter)
        else:
            shutil.copy(source / name, target / name)
    return target
