"""The one pack in a home. It is replaced whole or not at all."""

from pathlib import Path

from fixbook.library.packs.model import MANIFEST, Pack, read_pack
from fixbook_index.folders import build_lock, current_folder, new_folder, remove_folders
from fixbook_kb.problems import BadInput

_ROOT = "pack"


def pack_folder(home: Path) -> Path | None:
    """Another folder for each pack that is installed."""
    return current_folder(home / _ROOT)


def open_pack(folder: Path) -> Pack:
    try:
        manifest = (folder / MANIFEST).read_bytes()
        return read_pack(manifest, lambda name, _: (folder / name).read_bytes(), folder=folder)
    except OSError as failure:
        raise BadInput(f"cannot read {failure.filename}: {failure.strerror}") from failure


def install_pack(home: Path, pack: Pack) -> bool:
    """False if this very pack is installed already."""
    with build_lock(home / _ROOT):
        if old := _intact_pack(home):
            if old.manifest == pack.manifest:
                return False
            if old.manifest.name != pack.manifest.name or old.manifest.version > pack.manifest.version:
                raise BadInput(
                    f"{pack.manifest} is not a later version of the installed {old.manifest}. "
                    "To use it all the same, run `fixbook update --remove` first"
                )
        with new_folder(home / _ROOT) as folder:
            for name, data in pack.all_files.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(data)
    return True


def remove_pack(home: Path) -> bool:
    """False if there was none."""
    with build_lock(home / _ROOT):
        had_one = pack_folder(home) is not None
        remove_folders(home / _ROOT)
    return had_one


def _intact_pack(home: Path) -> Pack | None:
    try:
        return open_pack(folder) if (folder := pack_folder(home)) else None
    except BadInput:
        return None
