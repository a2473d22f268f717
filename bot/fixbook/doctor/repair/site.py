"""The install that is repaired: its folders, its profile and its Python."""

import os
from dataclasses import dataclass
from pathlib import Path

from fixbook.doctor.probes.app import identify_app
from fixbook.doctor.probes.files import absolute, read
from fixbook.doctor.probes.interpreter import find_python
from fixbook.doctor.probes.launcher import launchers, parse_launcher
from fixbook.doctor.repair.model import NotDoable
from fixbook_kb.apps.library import Apps
from fixbook_kb.apps.model import Profile
from fixbook_kb.diagnosis.addons import stem
from fixbook_kb.environment.findings.install.addons import addon_key
from fixbook_kb.environment.install import Install, InstalledAddon


@dataclass(frozen=True)
class AppFolder:
    folder: Path
    code: Path  # Portable packages keep it one level down.
    profile: Profile
    python: Path | None

    @property
    def launchers(self) -> list[Path]:
        named = (absolute(self.code / name) for name in self.profile.files.launchers)
        return [path for path in dict.fromkeys([*launchers(self.folder), *named]) if path.is_file()]

    @property
    def requirement_files(self) -> list[str]:
        return [name for name in self.profile.files.requirements if name.endswith(".txt")]

    def addon(self, name: str | None, install: Install | None) -> tuple[Path, InstalledAddon]:
        """A name from a report only picks among the folders that the doctor found."""
        active = [each for each in install.addons if not each.disabled] if install else []
        found = [each for each in active if each.folder == name]
        # An add-on signs its lines, and people call it, without the app's name in front.
        for key in (addon_key, stem) if name and name.isalnum() else (addon_key,):
            found = found or [
                each for each in active if key(name or "") in map(key, (each.folder, each.id or "-"))
            ]
        if not name or not addon_key(name) or not found or not self.profile.addons:
            raise NotDoable(f"{name} is not among the active add-ons here" if name else "it names no add-on")
        if len(found) > 1:
            raise NotDoable(f"{name} could be any of {', '.join(each.folder for each in found)}")
        return self.code / self.profile.addons.folder / found[0].folder, found[0]


def find_site(folder: Path, apps: Apps, python: Path | None = None) -> AppFolder:
    """Never an activated environment, nor fixbook's own: a guess would change the wrong packages."""
    app, code = identify_app(folder)
    variables = {**os.environ, **parse_launcher("".join(map(read, launchers(folder)[:1])))}
    python = python or find_python(folder, variables) or find_python(code, variables)
    return AppFolder(folder, code, apps.of(app), python)
