"""A small install with a real venv and real git remotes, and the means to repair it in this process."""

import os
import subprocess
import zipfile

from fixbook.answer.model import Step
from fixbook.doctor.probes.addons import addons
from fixbook.doctor.probes.survey import Survey
from fixbook.doctor.repair.carry_out import carry_out, undo
from fixbook.doctor.repair.journal import Journal
from fixbook.doctor.repair.planning import Planner
from fixbook.doctor.repair.site import find_site
from fixbook_kb.advice.recipe import Recipe
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.cases.kinds import KIND_OF_ACTION
from fixbook_kb.environment.install import Install
from fixbook_kb.environment.model import Environment
from tests.bot.doctor.installs import committed, git
from tests.bot.doctor.machines import make_app, site_of, write
from tests.wheels import write_wheel


def step(action=None, target=None, *, basis="rule", **recipe):
    kind = KIND_OF_ACTION[action] if action else "change-package-version"
    recipe = Recipe(action=action, **recipe)
    return Step(id=kind, kind=kind, target=target, text="", why="", basis=basis, recipe=recipe)


def contents(folder):
    """Every file and folder, but for Python's caches and git's own."""
    return {
        path.relative_to(folder).as_posix(): path.is_file() and not path.is_symlink() and path.read_bytes()
        for path in folder.rglob("*")
        if not {"__pycache__", ".git"} & set(path.relative_to(folder).parts)
    }


def git_state(folder):
    asked = (["rev-parse", "HEAD"], ["branch", "--verbose"], ["status", "--short"], ["diff", "--cached"])
    return [git(folder, *words).replace("[behind 1] ", "") for words in asked]


class Bench:
    def __init__(self, folder, monkeypatch):
        self.folder, self.wheels = folder, folder / "wheels"
        self.app = make_app(folder / "my ComfyUI")
        (self.app / "custom_nodes").mkdir()
        self.wheels.mkdir()
        self.journal = Journal(folder / "home", self.app)
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("PIP_FIND_LINKS", self.wheels.as_uri())

    def offer(self, name, version, *requires, code=""):
        return write_wheel(self.wheels, name, version, *requires, code=code)

    def install(self, name, version, *requires):
        """A wheel is laid out as it is installed, and unpacking it is much quicker than pip."""
        with zipfile.ZipFile(write_wheel(self.folder / "unlisted", name, version, *requires)) as wheel:
            wheel.extractall(site_of(self.app))

    def version(self, module):
        """As the app would see it."""
        program = [
            find_site(self.app, bundled_apps()).python,
            "-c",
            f"import {module}; print({module}.__version__)",
        ]
        return subprocess.run(program, capture_output=True, text=True).stdout.strip() or None

    def clone(self, name, files):
        """An add-on, cloned from a remote of its own."""
        self.publish(name, files)
        git(self.app / "custom_nodes", "clone", str(self.folder / name))
        return self.app / "custom_nodes" / name

    def publish(self, name, files):
        """A new commit in the remote. None deletes a file."""
        for path, text in files.items():
            if text is None:
                (self.folder / name / path).unlink()
            else:
                write(self.folder / name / path, text)
        return committed(self.folder / name)

    def plan(self, step, **options):
        install = Install.model_validate(
            {
                "addons": [
                    {k: v for k, v in each.items() if v}
                    for each in addons(self.app / "custom_nodes", Survey(self.app, None))
                ]
            }
        )
        return Planner(find_site(self.app, bundled_apps()), Environment(install=install), **options).changes(
            step
        )

    def apply(self, changes):
        carry_out("a-step", changes, find_site(self.app, bundled_apps()), self.journal)

    def repair(self, step, **options):
        self.apply(changes := self.plan(step, **options))
        return changes

    def undo(self):
        return undo(self.journal)
