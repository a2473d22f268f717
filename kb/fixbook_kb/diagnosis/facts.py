"""What rules may read of one fault on one machine: facts for their conditions, names for their words."""

import sys
from dataclasses import dataclass
from functools import cached_property

from fixbook_kb.apps.library import Apps
from fixbook_kb.apps.model import Profile
from fixbook_kb.cases.fault_facts import NONE
from fixbook_kb.diagnosis.addons import squeezed, stem
from fixbook_kb.diagnosis.model import Fault, Involved
from fixbook_kb.diagnosis.names import is_core_node
from fixbook_kb.diagnosis.purpose import is_inner_check, is_on_purpose
from fixbook_kb.diagnosis.spelling import misspelling, refused_flag
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.tables import table
from fixbook_kb.history import History, Missing, Scene, Skew, missing_name

_MISSING = {"module": "module", "import": "name", "attribute": "name", "member": "member"}
# Built for one machine, so the table of packages that may be installed by name leaves them out.
_NATIVE_PACKAGES = ("torch", "torchvision", "torchaudio", "xformers", "triton", "flash_attn", "sageattention")
# What add-ons call their own folders. No package of such a name is what they want.
_OWN_FOLDERS = ("custom_nodes", "extensions", "scripts", "src", "lib", "py", "core", "models")


@dataclass(frozen=True)
class Circumstances:
    fault: Fault
    app: str | None  # Stated or implied.
    environment: Environment
    apps: Apps
    history: History
    is_training: bool = False

    @cached_property
    def profile(self) -> Profile:
        """That of the app whose code runs: SwarmUI shows ComfyUI's errors."""
        profile = self.apps.of(self.app)
        return self.apps.of(profile.runs) if profile.runs and self.fault.addon else profile

    @cached_property
    def missing(self) -> Missing | None:
        return missing_name(self.fault.error or "")

    @cached_property
    def skew(self) -> Skew | None:
        """Which side of a missing name is out of date, if the history knows."""
        if not self.missing or self._is_absent_package(self.missing):
            return None
        fault, environment = self.fault, self.environment
        installed = dict(environment.packages)
        if environment.app and environment.app_version:
            installed[environment.app] = environment.app_version
        scene = Scene(
            app=self.app,
            installed=installed,
            caller=self.app if fault.raised_in == "app" else fault.package,
            line=fault.source or "",
            involved=(fault.caller,) if fault.caller else (),
        )
        return self.history.judge(self.missing, scene)

    @cached_property
    def misspelt(self) -> tuple[str, str] | None:
        flags = (flag.lstrip("-") for flag in self.profile.flags)
        return self.fault.misspelt or misspelling(self.fault.error or "", flags)

    def facts(self, addon: Involved | None) -> dict[str, str]:
        fault, missing = self.fault, self.missing
        is_core = fault.node and (fault.node in self.profile.nodes or is_core_node(fault.node))
        node = fault.node and ("core" if is_core else "other")
        values = {
            "addon": addon and addon.part,
            "addon_name": addon and addon.name,
            "app": self.app or (self.skew.project if self.skew and self.skew.is_app else None),
            "edition": self.environment.edition,
            "role": self.profile.role or ("trainer" if self.is_training else None),
            "error": "yes" if fault.error else "no",
            "on_purpose": ("inner" if is_inner_check(fault) else "yes") if is_on_purpose(fault) else "no",
            "stage": fault.stage,
            "node": node,
            "loaded": None if fault.is_loaded is None else "yes" if fault.is_loaded else "no",
            "card": "yes" if self.environment.gpus else "no",
            "raised_in": fault.raised_in,
            "package": fault.package,
            "missing": missing and _MISSING.get(missing.kind, "argument"),
            "missing_from": self._missing_from(addon),
            "history": self.skew and self.skew.verdict,
            "versioned": "yes" if self.skew and self.skew.installed else "no",
            "asker": self._asker(addon),
            "misspelt": "yes" if self.misspelt else "no",
        }
        return {f"fault.{name}": str(value or NONE) for name, value in values.items()}

    def captures(self, addon: Involved | None) -> dict[str, str]:
        skew, fault = self.skew, self.fault
        library = skew.project if skew and not skew.is_app else None
        is_package = self._missing_from(addon) in ("package", "other")
        module = _module_of(library) if library else self._module if is_package else fault.package
        wrong, meant = self.misspelt or (refused_flag(fault.error or ""), None)
        values = {
            "module": module,
            "library": library or (module and module.partition(".")[0]),
            "caller": fault.package if fault.package != (module or "").partition(".")[0] else fault.caller,
            "missing": self.missing and self.missing.name,
            "at_least": skew and skew.at_least,
            "below": skew and skew.below,
            "node": fault.node,
            "wrong": wrong,
            "meant": meant,
        }
        return {name: str(value) for name, value in values.items() if value} | addon_captures(addon)

    @property
    def _module(self) -> str:
        """The module that is missing, or that lacks a name."""
        if not self.missing or self.missing.is_call or self.missing.kind == "member":
            return ""
        return self.missing.owner or self.missing.name

    @property
    def _app_modules(self) -> set[str]:
        """Add-ons for one fork of an app get installed in the others, and ask for that fork's modules."""
        folder = self.profile.addons and self.profile.addons.folder
        kin = [app for app in self.apps if folder and app.addons and app.addons.folder == folder]
        return {module for app in (self.profile, *kin) for module in app.modules} | {"modules"}

    def _is_absent_package(self, missing: Missing) -> bool:
        return missing.kind == "module" and "." not in missing.name and _is_package(missing.name)

    def _missing_from(self, addon: Involved | None) -> str | None:
        if self.skew:
            return "app" if self.skew.is_app else "package"
        if not (top := self._module.partition(".")[0]) or (addon and top == "utils"):
            return None  # Many add-ons have a `utils` of their own, and get the app's in its place.
        if _is_package(self._module) and not (self._module == top and top in self.profile.modules):
            return "package"
        if top in self._app_modules and top not in _OWN_FOLDERS:
            return "app"
        if top in sys.stdlib_module_names:
            return "python"
        is_own = addon and len(top) > 3 and (top in _OWN_FOLDERS or self._is_named_after(top, addon))
        return "addon" if is_own or (addon and "/" in self._module) else "other"

    def _is_named_after(self, top: str, addon: Involved) -> bool:
        """An add-on that wraps a package often has its name, so only a part of a module counts."""
        is_part = self._module != top or (self.missing is not None and self.missing.kind != "module")
        return stem(top) in stem(addon.name) and (is_part or squeezed(top) == squeezed(addon.name))

    def _asker(self, addon: Involved | None) -> str | None:
        """Whose code wants the missing name."""
        fault = self.fault
        owner = _module_of(self.skew.project) if self.skew else self._module.partition(".")[0]
        if fault.raised_in == "package" and (fault.package != owner or fault.caller):
            return "package"
        if addon:
            return "addon"
        return "app" if fault.raised_in == "app" or (fault.raised_in and self.app) else None


def addon_captures(addon: Involved | None) -> dict[str, str]:
    """Only a name that was seen in a path is sure to be the folder's, and so may go into a command."""
    if not addon:
        return {}
    is_seen = addon.part not in ("signed", "last", "named", "guessed")
    return {"addon": addon.name.partition("@")[0]} | (
        {} if is_seen and "@" not in addon.name and not addon.name.endswith(".py") else {"folder": ""}
    )


def _is_package(module: str) -> bool:
    modules, parts = table("modules"), module.split(".")
    names = {*modules["other_name"], *modules["same_name"].split(), *_NATIVE_PACKAGES}
    return parts[0] in names or ".".join(parts[:2]) in names


def _module_of(package: str) -> str:
    renamed = (module for module, name in table("modules")["other_name"].items() if name.lower() == package)
    return next(renamed, package.replace("-", "_"))
