"""The user's machine together with the profile of their app."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import join

from fixbook_kb.apps.implications import with_profile
from fixbook_kb.apps.library import Apps
from fixbook_kb.apps.model import Edition, Places, Profile
from fixbook_kb.cases.conditions import check, parse_condition
from fixbook_kb.environment.interpreter import runnable
from fixbook_kb.environment.knowledge import beliefs
from fixbook_kb.environment.model import Environment, Gpu
from fixbook_kb.environment.shell import in_their_shell, python_command


@dataclass(frozen=True)
class Machine:
    environment: Environment
    apps: Apps

    def __post_init__(self) -> None:
        object.__setattr__(self, "environment", with_profile(self.environment, self.apps))

    @cached_property
    def profile(self) -> Profile:
        return self.apps.of(self.environment.app)

    @cached_property
    def edition(self) -> Edition | None:
        return self.profile.edition(self.environment.edition)

    @property
    def places(self) -> Places:
        return (self.edition and self.edition.places) or self.profile.places

    @property
    def has_no_card(self) -> bool:
        """A container is shown no card until it is started with one, so there the count proves nothing."""
        return self.environment.gpu_count == 0 and not (self.environment.gpus or self.environment.container)

    @cached_property
    def _editions(self) -> list[Edition]:
        """Those in question. A ZIP, or a host such as Pinokio, shows in every path, so it is not supposed."""
        if self.edition:
            return [self.edition]
        own = [each for each in self.profile.editions if each.id not in (*self.profile.hosts, "zip")]
        system = self.environment.os
        return [each for each in own if not system or not each.systems or system in each.systems]

    @cached_property
    def as_usual(self) -> Environment:
        """With its edition, where the app has only one for this system."""
        if self.environment.edition or not self.environment.os or len(self._editions) != 1:
            return self.environment
        return self.environment.model_copy(update={"edition": self._editions[0].id})

    @cached_property
    def python(self) -> str | None:
        """What to type in place of `python`, if the app's interpreter is known."""
        return python_command(self._for_commands)

    def in_shell(self, command: str) -> str:
        if self.edition and self.edition.installer == "uv" and command.startswith("python -m pip "):
            command = re.sub(r"^python -m pip (\w+)( -y)?", r"uv pip \1", command)
        return in_their_shell(command, self._for_commands)

    def addon_folder(self, name: str) -> str | None:
        """The path from the folder where commands are run, if it is the same in all editions in question."""
        if not (addons := self.profile.addons) or not addons.folder:
            return None
        folders = {each.addons or join(each.code, addons.folder) for each in self._editions}
        return join(folders.pop(), name) if len(folders) == 1 else None

    def assuming(self, conditions: Iterable[str]) -> "Machine":
        """This machine as it must be if the conditions hold."""
        environment = self.environment
        for condition in conditions:
            clause, *others = parse_condition(condition)
            if others or clause.operator != "==" or check(condition, environment).state != "unknown":
                continue
            if clause.fact in ("os", "app", "edition", "backend") and not getattr(environment, clause.fact):
                environment = environment.model_copy(update={clause.fact: clause.values[0]})
            elif clause.fact == "gpu.vendor" and not environment.gpus:
                card = Gpu.model_validate({"vendor": clause.values[0]})
                environment = environment.model_copy(update={"gpus": [card]})
        if not environment.os and (systems := beliefs("os", environment)) and len(systems[-1].values) == 1:
            environment = environment.model_copy(update={"os": min(systems[-1].values)})
        return self if environment is self.environment else replace(self, environment=environment)

    @cached_property
    def _for_commands(self) -> Environment:
        """With the interpreter that the app's edition usually has, where the report shows none."""
        environment = self.environment
        if environment.interpreter or environment.container or not environment.os:
            return environment
        paths = {each.python.get(environment.os, "") for each in self._editions}
        usual = runnable(paths.pop()) if len(paths) == 1 else None
        return environment.model_copy(update={"interpreter": usual})
