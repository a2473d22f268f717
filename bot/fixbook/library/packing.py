"""Making a pack of folders."""

import tempfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from fixbook.library import trials
from fixbook.library.packs.checks import check_pack, refuse
from fixbook.library.packs.installed import install_pack, pack_folder
from fixbook.library.packs.model import Pack, new_pack
from fixbook.library.shelf import Shelf
from fixbook.settings import Settings
from fixbook_index.progress import Progress
from fixbook_kb.apps.library import BUNDLED_PROFILES, profile_files
from fixbook_kb.cases.library import BUNDLED, case_files
from fixbook_kb.history.catalogue import BUNDLED as BUNDLED_TABLES
from fixbook_kb.history.table import SUFFIX
from fixbook_kb.problems import BadInput


def build_pack(
    name: str, folders: Sequence[Path], settings: Settings, *, bundled: bool, progress: Progress
) -> Pack:
    """A later folder's file replaces an earlier one of its name."""
    files = _files(BUNDLED, BUNDLED_PROFILES, BUNDLED_TABLES) if bundled else {}
    for folder in folders:
        if not folder.is_dir():
            raise BadInput(f"there is no folder {folder}")
        if not (found := _files(folder, folder / "apps", folder / "history")):
            raise BadInput(f"{folder} holds no case, profile or history table")
        files |= found
    pack = new_pack(name, files, built=datetime.now(UTC))
    check_pack(pack, link_hosts=settings.link_hosts)
    refuse(list(_example_problems(pack, settings, progress)))
    return pack


def _files(cases: Path, profiles: Path, tables: Path) -> dict[str, bytes]:
    found = [
        *(("cases", file.path, file.data) for file in case_files(cases) if file.path.parent != profiles),
        *(("apps", file.path, file.path.read_bytes()) for file in profile_files(profiles)),
        *(("history", path, path.read_bytes()) for path in sorted(tables.glob(f"[!.]*{SUFFIX}"))),
    ]
    files: dict[str, bytes] = {}
    for part, path, data in found:
        if (name := f"{part}/{path.name.lower()}") in files:
            raise BadInput(f"{path}: another file has that name")
        files[name] = data
    return files


def _example_problems(pack: Pack, settings: Settings, progress: Progress) -> Iterator[str]:
    """Tried in an empty home, as the pack's users do not have the builder's own cases."""
    with tempfile.TemporaryDirectory() as home:
        install_pack(Path(home), pack)
        shelf = Shelf(settings.model_copy(update={"home": Path(home), "case_folders": []}), progress=progress)
        if (folder := pack_folder(Path(home))) and pack.cases:
            yield from (each.removeprefix(str(folder))[1:] for each in trials.lint(shelf, [folder / "cases"]))
