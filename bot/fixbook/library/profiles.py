"""The apps' profiles, kept up to date with the pack and the operator's folder."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from fixbook_kb.apps.library import Apps, BrokenProfile, ProfileFile, load_apps, profile_files

_log = logging.getLogger(__name__)
_RECHECK_SECONDS = 1


class LiveProfiles:
    """A broken file is an error at the start. Later the last good profiles stay, with a notice."""

    def __init__(self, folder: Path, *, packed: Callable[[], list[ProfileFile]]) -> None:
        self.notice: str | None = None
        self._folder = folder
        self._packed = packed
        self._lock = threading.Lock()
        self._apps: Apps | None = None
        self._tried: list[list[ProfileFile]] | None = None
        self._checked = 0.0

    def layers(self) -> list[list[ProfileFile]]:
        return [self._packed(), profile_files(self._folder)]

    def current(self, *, now: bool = False) -> Apps:
        with self._lock:
            if now or not self._apps or time.monotonic() - self._checked > _RECHECK_SECONDS:
                self._update()
            assert self._apps
            return self._apps

    def _update(self) -> None:
        self._checked = time.monotonic()
        try:
            tried, self._tried = self._tried, None
            layers = self._tried = self.layers()
            if not self._apps or layers != tried:
                self._apps, self.notice = load_apps(*layers), None
        except BrokenProfile as problem:
            if not self._apps:
                raise
            if not self.notice:
                _log.error("keeping the previous profiles: %s", problem)
            self.notice = "An app's profile is broken, so the latest changes to profiles are not in use."
