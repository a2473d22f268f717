"""The apps' profiles, kept up to date with the operator's folder."""

import logging
import threading
import time
from pathlib import Path

from fixbook_kb.apps.library import Apps, BrokenProfile, ProfileFile, load_apps, profile_files

_log = logging.getLogger(__name__)
_RECHECK_SECONDS = 1


class LiveProfiles:
    """A broken file is an error at the start. Later the last good profiles stay, with a notice."""

    def __init__(self, folder: Path) -> None:
        self.notice: str | None = None
        self._folder = folder
        self._lock = threading.Lock()
        self._loaded: tuple[list[ProfileFile], Apps] | None = None
        self._checked = 0.0

    def files(self) -> list[ProfileFile]:
        return profile_files(self._folder)

    def current(self, *, now: bool = False) -> Apps:
        with self._lock:
            if now or not self._loaded or time.monotonic() - self._checked > _RECHECK_SECONDS:
                self._update()
            assert self._loaded
            return self._loaded[1]

    def _update(self) -> None:
        self._checked = time.monotonic()
        try:
            files = self.files()
            if not self._loaded or files != self._loaded[0]:
                self._loaded = files, load_apps(files)
            self.notice = None
        except BrokenProfile as problem:
            if not self._loaded:
                raise
            if not self.notice:
                _log.error("keeping the previous profiles: %s", problem)
            self.notice = "An app's profile is broken, so the latest changes to profiles are not in use."
