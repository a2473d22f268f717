"""The model and the indexes, kept up to date with the files that they come from."""

import logging
import threading
import time
from dataclasses import asdict
from datetime import datetime

from fixbook.answer.model import SimilarThread
from fixbook.library.age import age_notices
from fixbook.library.profiles import LiveProfiles
from fixbook.library.sources import Stock, own_layers
from fixbook.settings import Settings
from fixbook_index.cases.index import CaseIndex
from fixbook_index.cases.storage import extend_index, fingerprint_of, open_index
from fixbook_index.encoders import Encoder, ModelUnavailable, find_encoder
from fixbook_index.progress import Progress, no_progress
from fixbook_index.ranking.retrieve import cases_to_embed
from fixbook_index.threads.search import ThreadIndex
from fixbook_kb.apps.library import Apps
from fixbook_kb.cases.library import CaseFile
from fixbook_kb.history import History
from fixbook_kb.logs.model import Reading, Report
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput, BrokenCase

_log = logging.getLogger(__name__)
_RECHECK_SECONDS = 1
_MODEL_RETRY_SECONDS = 600
UNFINISHED_INDEX = (
    "The index is still being built, so a case in quite other words may have been missed. "
    "It grows with each answer; `fixbook setup` finishes it at once."
)


class Shelf:
    """Safe to share between threads."""

    def __init__(self, settings: Settings, *, progress: Progress = no_progress) -> None:
        self.settings = settings
        self._stock = Stock(settings)
        self.profiles = LiveProfiles(settings.home / "apps", packed=lambda: self._stock.profiles)
        self._progress = progress
        self._lock = threading.RLock()
        self._encoder: Encoder | None = None
        self._model_tried: float | None = None
        self._index: CaseIndex | None = None
        self._threads: ThreadIndex | None = None
        self._checked = 0.0
        self._embeds_at_once = False
        self._broken: tuple[str, Apps, str] | None = None  # What would not load, and why.
        self._notices: dict[str, str] = {}

    @property
    def notices(self) -> list[str]:
        """What is degraded now."""
        notices = [*self._notices.values(), self.profiles.notice, self._stock.problem]
        return [redact(notice) for notice in notices if notice]

    @property
    def age_notices(self) -> list[str]:
        """Not among `notices`: an old library is for the asker to know, and no fault of the service."""
        return age_notices(self._stock.date, after_days=self.settings.stale_after_days)

    @property
    def apps(self) -> Apps:
        return self.profiles.current()

    @property
    def history(self) -> History:
        return self._stock.history

    @property
    def encoder(self) -> Encoder | None:
        return self._find_encoder(start=True)

    @property
    def index_encoder(self) -> Encoder | None:
        """The model that the index was built with, which may not have started yet."""
        return self._encoder if self.index.stamp else None

    @property
    def index(self) -> CaseIndex:
        if self._index is None:
            self._update()
        # Whoever finds the lock taken answers from the old index, and does not wait for the new one.
        elif time.monotonic() - self._checked > _RECHECK_SECONDS and self._lock.acquire(blocking=False):
            try:
                self._update()
            except BadInput as problem:
                if "cases" not in self._notices:
                    _log.error("keeping the previous cases: %s", problem)
                fault = "file is broken" if isinstance(problem, BrokenCase) else "folder is missing"
                self._notices["cases"] = f"A case {fault}, so the latest changes to cases are not in use."
            finally:
                self._lock.release()
        assert self._index is not None
        return self._index

    def index_for(self, reading: Reading) -> tuple[CaseIndex, list[str]]:
        """The index, with vectors for the cases nearest to this report, and a notice if others have none."""
        index = self.index
        if not index.lacks_vectors or not self._encoder or (first := cases_to_embed(reading, index)) is None:
            return index, []
        with self._lock:
            if self._index is index and self._encoder:
                self._index = extend_index(
                    self.settings.home, index, self._encoder, first=first, on_unsaved=self._note_unsaved
                )
            index = self._index or index
        return index, [UNFINISHED_INDEX] * index.lacks_vectors

    def refresh(self) -> None:
        """Load the model, and bring the indexes up to date now. From then on they are kept whole."""
        with self._lock:
            self._embeds_at_once = True
            self._open_indexes(self.encoder)

    def case_layers(self) -> list[list[CaseFile]]:
        """The bundled case files and the pack's, then the user's."""
        if not self._stock.is_current():
            self._stock = Stock(self.settings)
        return [*self._stock.layers, *own_layers(self.settings)]

    def _update(self) -> None:
        """Like `refresh`, but the model starts only if something has to be embedded."""
        with self._lock:
            try:
                self._open_indexes(self._find_encoder(start=False))
            except ModelUnavailable:
                self.refresh()

    def _find_encoder(self, *, start: bool) -> Encoder | None:
        with self._lock:
            due = self._model_tried is None or time.monotonic() - self._model_tried > _MODEL_RETRY_SECONDS
            if self._encoder is None and not due:
                return None
            # A model that has failed must prove itself before its notice goes.
            start = start or "model" in self._notices
            try:
                self._encoder = self._encoder or find_encoder(self.settings.model)
                if start:
                    self._encoder.start()
                self._notices.pop("model", None)
            except ModelUnavailable as problem:
                self._encoder = self._threads = None
                self._notices["model"] = (
                    f"Answers come from signatures and keywords only: {problem}. {problem.advice}"
                )
            self._model_tried = time.monotonic()
            return self._encoder

    def _open_indexes(self, encoder: Encoder | None) -> None:
        self._checked = time.monotonic()
        layers, index, home = self.case_layers(), self._index, self.settings.home
        apps = self.profiles.current(now=True)
        model_is_new = encoder is not None and (index is None or index.stamp != encoder.stamp)
        if model_is_new or self._threads is None or not self._threads.is_current():
            self._threads = ThreadIndex.open(home, encoder)
        fingerprint, must_finish = fingerprint_of(layers), self._embeds_at_once and encoder is not None
        if (
            model_is_new
            or not index
            or index.fingerprint != fingerprint
            or (must_finish and index.lacks_vectors)
        ):
            if self._broken and self._broken[:2] == (fingerprint, apps):
                raise BrokenCase(self._broken[2])
            self._notices.pop("index", None)
            try:
                self._index = open_index(
                    home,
                    layers,
                    encoder,
                    apps=apps,
                    at_once=self._embeds_at_once,
                    progress=self._progress,
                    on_unsaved=self._note_unsaved,
                )
            except BrokenCase as problem:
                self._broken = fingerprint, apps, str(problem)
                raise
        self._notices.pop("cases", None)

    def _note_unsaved(self, failure: OSError) -> None:
        self._notices["index"] = (
            f"The index could not be saved in {self.settings.home} ({failure.strerror}), "
            "so every start is slow. Free some space there, or set FIXBOOK_HOME to a writable folder."
        )

    def similar_threads(
        self, report: Report, reading: Reading, *, as_of: datetime | None, limit: int | None
    ) -> list[SimilarThread]:
        if (threads := self._threads) is None or limit == 0:
            return []
        text = "\n".join(part.text for part in report.parts)
        return [
            SimilarThread(**asdict(hit)) for hit in threads.similar(text, reading, limit=limit, as_of=as_of)
        ]
