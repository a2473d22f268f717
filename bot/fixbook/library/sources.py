"""Where the library's files come from: the bundle, the pack, and the user's folders."""

from datetime import date
from pathlib import Path

from fixbook.library import age
from fixbook.library.packs.installed import open_pack, pack_folder
from fixbook.settings import Settings
from fixbook_kb.apps.library import BUNDLED_PROFILES, ProfileFile
from fixbook_kb.cases.library import BUNDLED, CaseFile, case_files
from fixbook_kb.history import History
from fixbook_kb.history.catalogue import BUNDLED as BUNDLED_TABLES
from fixbook_kb.problems import BadInput


class Stock:
    """The bundled library and one installed pack. Neither changes, so each is read once."""

    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self._folder = pack_folder(settings.home)
        self.layers = [case_files(BUNDLED) if settings.bundled_cases else []]
        self.profiles: list[ProfileFile] = []
        self.history = History()
        self.date: date | None = age.BUNDLED_DATE if settings.bundled_cases else None
        self.problem: str | None = None
        if self._folder:
            self._add_pack(self._folder)

    def is_current(self) -> bool:
        return pack_folder(self._home) == self._folder

    def _add_pack(self, folder: Path) -> None:
        try:
            pack = open_pack(folder)
        except BadInput as problem:
            self.problem = f"The installed pack is not in use: {problem}. Run `fixbook update` again."
            return
        built = pack.manifest.built.date()
        if self.date and built < self.date:
            self.layers.insert(0, pack.cases)
            self.profiles = [
                each for each in pack.profiles if not (BUNDLED_PROFILES / each.path.name).exists()
            ]
            self.history = History([folder / "history", BUNDLED_TABLES])
        else:
            self.layers.append(pack.cases)
            self.profiles, self.history, self.date = pack.profiles, History([folder / "history"]), built


def own_layers(settings: Settings) -> list[list[CaseFile]]:
    for folder in settings.case_folders:
        if not folder.is_dir():
            raise BadInput(f"case_folders: there is no folder {folder}")
    return list(map(case_files, [settings.home / "cases", *settings.case_folders]))
