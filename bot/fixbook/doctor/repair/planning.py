"""From a step to the changes that it means here. Its text and its commands are never read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fixbook.answer.model import Step
from fixbook.doctor.probes.dependencies import Demands
from fixbook.doctor.probes.files import exists, read
from fixbook.doctor.probes.requirements import parse_requirements, read_requirements
from fixbook.doctor.repair.git import Git, looking_at, plan_restore, plan_roll_back, plan_update
from fixbook.doctor.repair.launcher import plan_add_flag, plan_remove_flag
from fixbook.doctor.repair.model import AlreadySo, GitPlan, Move, NotDoable, PackagePlan, RepairPlan
from fixbook.doctor.repair.packages import Wish, plan_packages, requirement_lines
from fixbook.doctor.repair.pip import AppPython, app_python
from fixbook.doctor.repair.site import AppFolder
from fixbook_kb.advice.recipe import Recipe
from fixbook_kb.environment.model import Environment

BY_HAND = "fixbook cannot do this for you"
_OF_ADDON = ["requirements.txt"]
# These keep their own record of the app's version, and would not know of an update behind their back.
_SELF_UPDATING = ("desktop", "stability-matrix")


@dataclass(frozen=True)
class Planner:
    site: AppFolder
    environment: Environment
    replace_torch: bool = False

    def changes(self, step: Step) -> RepairPlan:
        """Raises `NotDoable` or `RepairRefused`."""
        recipe, site, target = step.recipe, self.site, step.target or ""
        if step.basis == "generated":
            raise NotDoable("a language model wrote this step, and nobody has checked it")
        if step.kind == "install-addon" and target:
            return self._mend_addon(target)
        if not recipe:
            raise NotDoable(BY_HAND)
        match step.kind, recipe.action:
            case "update-app", "update-app":
                return self._switch(site.code, plan_update)
            case "roll-back-app", "roll-back-app":
                return self._switch(site.code, lambda git: plan_roll_back(git, recipe.version))
            case "update-addon", "update-addon":
                return self._switch(self._addon(target), plan_update)
            case "roll-back-addon", "roll-back-addon":
                return self._switch(self._addon(target), lambda git: plan_roll_back(git, recipe.version))
            case "disable-addon", "disable-addon":
                return _disabling(self._addon(target))
            case "install-requirements", "install-requirements":
                return self._requirements(site.code)
            case "install-requirements", "install-addon-requirements":
                return self._requirements(self._addon(target))
            case "setting" | "less-memory", "add-flag":
                return RepairPlan(edit=plan_add_flag(site, target))
            case "setting", "remove-flag":
                return RepairPlan(edit=plan_remove_flag(site, target))
            case "install-package" | "change-package-version", None:
                return self._packages(recipe)
        raise NotDoable(BY_HAND)

    @cached_property
    def python(self) -> AppPython:
        return app_python(self.site.python)

    def _addon(self, name: str) -> Path:
        return self.site.addon(name, self.environment.install)[0]

    def _files_in(self, folder: Path) -> list[str]:
        return self.site.requirement_files if folder == self.site.code else _OF_ADDON

    def _owner(self, folder: Path) -> str:
        return self.site.profile.name if folder == self.site.code else folder.name

    def _demands(self) -> Demands:
        addons = self.environment.install.addons if self.environment.install else []
        place = self.site.code / (self.site.profile.addons.folder if self.site.profile.addons else "")
        return {
            self._owner(folder): read_requirements(
                [folder / e for e in self._files_in(folder)], self.python.markers
            )
            for folder in (self.site.code, *(place / each.folder for each in addons if not each.disabled))
        }

    def _resolve(self, wish: Wish, demands: Demands | None = None) -> PackagePlan | None:
        demands = self._demands() | (demands or {})
        return plan_packages(wish, self.python, demands, replace_torch=self.replace_torch)

    def _requirements(self, folder: Path) -> RepairPlan:
        if not (lines := requirement_lines(self._files_in(folder), lambda name: read(folder / name))):
            raise NotDoable(f"{self._owner(folder)} lists no requirements in a file")
        if not (plan := self._resolve(Wish(folder, lines))):
            raise AlreadySo(f"all that {self._owner(folder)} requires is installed already")
        return RepairPlan(packages=plan)

    def _packages(self, recipe: Recipe) -> RepairPlan:
        lines = [*recipe.install, *([f"--index-url {recipe.index}"] if recipe.index else [])]
        if not (plan := self._resolve(Wish(self.site.code, lines, recipe))):
            raise AlreadySo("the packages are as this step wants them already")
        return RepairPlan(packages=plan)

    def _switch(self, folder: Path, choose: Callable[[Git], GitPlan]) -> RepairPlan:
        if folder == self.site.code and self.environment.edition in _SELF_UPDATING:
            raise NotDoable(f"this edition of {self.site.profile.name} has its own way to change versions")
        with looking_at(folder) as git:
            plan = choose(git)

            def coming(name: str) -> str:
                if name in plan.write:
                    return git("cat-file", "blob", f"{plan.switch.after.commit}:{name}").removeprefix(
                        "\ufeff"
                    )
                return "" if name in plan.remove else read(folder / name)

            lines = requirement_lines(self._files_in(folder), coming)
        if not lines or lines == requirement_lines(self._files_in(folder), lambda name: read(folder / name)):
            return RepairPlan(git=plan)
        demands = {self._owner(folder): parse_requirements(lines, self.python.markers)}
        return RepairPlan(git=plan, packages=self._resolve(Wish(folder, lines), demands))

    def _mend_addon(self, name: str) -> RepairPlan:
        """One that is here, in the wrong shape. Fetching a new one would mean trusting an address."""
        folder, addon = self.site.addon(name, self.environment.install)
        if addon.inner:
            inside = sorted((folder / addon.inner).iterdir())
            if taken := [path.name for path in inside if exists(folder / path.name)]:
                raise NotDoable(f"{folder.name} has a {taken[0]} at both levels")
            return RepairPlan(moves=[Move(source=path, target=folder / path.name) for path in inside])
        with looking_at(folder) as git:
            return RepairPlan(git=plan_restore(git))


def _disabling(folder: Path) -> RepairPlan:
    # ComfyUI passes over this ending. The other apps load every folder, so it has to leave.
    if folder.parent.name == "custom_nodes":
        target = folder.with_name(f"{folder.name}.disabled")
    else:
        target = folder.parent.with_name(f"{folder.parent.name}-disabled") / folder.name
    if exists(target):
        raise NotDoable(f"{target} exists already")
    return RepairPlan(moves=[Move(source=folder, target=target)])
