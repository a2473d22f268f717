"""Making the changes, all or none, and taking them back."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from fixbook.doctor.repair.git import Git, check_head, move_head, remove_locks, stage_checkout
from fixbook.doctor.repair.journal import Journal, JournalEntry, JournalPage
from fixbook.doctor.repair.launcher import stage_edit
from fixbook.doctor.repair.model import RepairPlan, RepairRefused
from fixbook.doctor.repair.pip import app_python, stage_packages
from fixbook.doctor.repair.site import AppFolder
from fixbook.doctor.repair.swap import (
    STORE,
    Staged,
    check_way_back,
    discard_store,
    make_store,
    swap_in,
    swap_out,
    with_moves,
)
from fixbook.doctor.repair.words import change_lines
from fixbook_kb.problems import FixbookError


def carry_out(step_id: str, changes: RepairPlan, site: AppFolder, journal: Journal) -> None:
    stagers = _stagers(changes, site)
    entry = JournalEntry(
        app=site.code,
        time=datetime.now(UTC),
        step=step_id,
        summary=change_lines(changes, site.code),
        stores=list(stagers),
    )
    with journal.locked():
        refuse_if_unfinished(journal)
        page = journal.new_page()
        page.write(entry)
        try:
            for store in stagers:
                make_store(store)
            staged = [stage(store) for store, stage in stagers.items()]
            switch = changes.git.switch if changes.git else None
            entry = with_moves(entry.model_copy(update={"aside": changes.moves, "switch": switch}), staged)
            page.write(entry)
            swap_in(entry)
            if switch:
                move_head(switch)
            page.mark(done=True)
        except (OSError, FixbookError, KeyboardInterrupt) as failure:
            reason = _reason(failure)
            try:
                _take_back(page)
            except (OSError, FixbookError) as second:
                raise FixbookError(
                    f"{reason}\nPutting things back failed too: {_reason(second)}\n"
                    "When that is put right, run fixbook fix with --undo."
                ) from failure
            if isinstance(failure, KeyboardInterrupt):
                raise
            raise FixbookError(f"{reason}\nEverything is as it was before.") from failure


def refuse_if_unfinished(journal: Journal) -> None:
    if (page := journal.latest()) and not page.is_done:
        raise RepairRefused(
            "the last repair has not finished; if it was interrupted, run fixbook fix with --undo first"
        )


def undo(journal: Journal) -> JournalEntry | None:
    """The latest repair, which is then forgotten. None if there is none."""
    if not journal.latest():
        return None
    with journal.locked():
        if not (page := journal.latest()):
            return None
        try:
            return _take_back(page)
        except RepairRefused as refusal:
            raise RepairRefused(
                f"nothing was undone: {refusal}. To keep things as they are and forget that repair, "
                f"delete {page.path}"
            ) from None


def _take_back(page: JournalPage) -> JournalEntry:
    entry = page.read()
    check_way_back(entry)
    if entry.switch:
        check_head(entry.switch)
        if not page.is_done:
            remove_locks(entry.switch)
    page.mark(done=False)
    swap_out(entry)
    if entry.switch:
        move_head(entry.switch, back=True)
    # The stores go last, since without them the page could not tell which moves were made.
    page.path.unlink()
    for store in entry.stores:
        discard_store(store)
    return entry


def _stagers(changes: RepairPlan, site: AppFolder) -> dict[Path, Callable[[Path], Staged]]:
    """By store. Each lies beside the files that it takes, since a rename cannot cross drives."""
    stagers: dict[Path, Callable[[Path], Staged]] = {}

    def store_in(folder: Path) -> Path:
        return folder / STORE / secrets.token_hex(3)

    if changes.git:
        stagers[store_in(Git(changes.git.switch.folder).own_folder)] = partial(stage_checkout, changes.git)
    if changes.packages:
        python = app_python(site.python)
        stagers[store_in(python.prefix)] = partial(stage_packages, changes.packages, python)
    if changes.edit:
        stagers[store_in(changes.edit.file.resolve().parent)] = partial(stage_edit, changes.edit)
    return stagers


def _reason(failure: BaseException) -> str:
    if isinstance(failure, OSError):
        return f"cannot use {failure.filename}: {failure.strerror}" if failure.filename else str(failure)
    return str(failure) or "interrupted"
