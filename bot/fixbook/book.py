"""The object behind every front end: it holds the model and the indexes, and answers."""

import logging
import threading
import time
from collections.abc import Collection, Mapping
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from fixbook.answer import Answer, Match, SimilarThread
from fixbook.answering import conclude, gather
from fixbook.evidence import Evidence
from fixbook.matches import fit_case
from fixbook.settings import Settings, load_settings
from fixbook_index.cases.index import CaseIndex
from fixbook_index.cases.storage import fingerprint_of, open_index
from fixbook_index.encoders import Encoder, ModelUnavailable, find_encoder
from fixbook_index.progress import Progress, no_progress
from fixbook_index.threads.search import ThreadIndex
from fixbook_kb.cases.library import BUNDLED, CaseFile, case_files
from fixbook_kb.cases.model import Case
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.questions import with_replies
from fixbook_kb.environment.read import read_environment
from fixbook_kb.logs.files import collect
from fixbook_kb.logs.model import Reading, Report
from fixbook_kb.logs.read import read
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput, BrokenCase

_log = logging.getLogger(__name__)
_RECHECK_SECONDS = 1
_MODEL_RETRY_SECONDS = 600


class Fixbook:
    """Safe to share between threads. It follows changes to cases and imported threads by itself."""

    def __init__(self, settings: Settings | None = None, *, progress: Progress = no_progress) -> None:
        self.settings = settings or load_settings()
        self.votes: Mapping[str, int] = {}  # Net votes by fix id, which order fixes of the same outcome.
        self._progress = progress
        self._lock = threading.RLock()
        self._bundled = case_files(BUNDLED) if self.settings.bundled_cases else []
        self._encoder: Encoder | None = None
        self._model_tried: float | None = None
        self._index: CaseIndex | None = None
        self._threads: ThreadIndex | None = None
        self._checked = 0.0
        self._notices: dict[str, str] = {}

    def ask(
        self,
        report: str | Report,
        *,
        env: str | None = None,
        facts: Mapping[str, object] | None = None,
        as_of: datetime | None = None,
        similar: int | None = None,
        without: Collection[str] = (),
    ) -> Answer:
        """Answer a report.

        `env` is the text of a diagnostic report, and `facts` are replies to questions. `similar` asks for
        that many threads however weak, all older than `as_of`. Cases named in `without` are left out.
        """
        evidence = self.examine(report, as_of=as_of, similar=similar)
        return self.answer(self.refine(evidence, env=env, facts=facts), without=without)

    def examine(
        self, report: str | Report, *, as_of: datetime | None = None, similar: int | None = None
    ) -> Evidence:
        """The slow half of `ask`: read the report and look up candidates."""
        report = collect(text=report) if isinstance(report, str) else report
        reading = read(report)

        def look_up() -> Evidence:
            index = self.index
            evidence = gather(report, reading, index, self._encoder if index.stamp else None)
            threads = self._similar_threads(report, reading, as_of=as_of, limit=similar)
            return evidence.model_copy(
                update={"threads": threads, "notices": evidence.notices + self.notices}
            )

        try:
            return look_up()
        except ModelUnavailable:
            self.refresh()  # This notes why the model does not start, and goes on without it.
            return look_up()

    def refine(
        self, evidence: Evidence, *, env: str | None = None, facts: Mapping[str, object] | None = None
    ) -> Evidence:
        """The same evidence, with a diagnostic report or replies added."""
        environment, notices = evidence.environment, evidence.notices
        if env and env.strip():
            stated = read_environment([part.text for part in collect(text=env).parts])
            if stated == Environment():
                notices = [*notices, "No facts about the machine were found in the diagnostic report."]
            environment = merge(stated, environment)
        if facts:
            environment = with_replies(environment, facts)
        return evidence.model_copy(update={"environment": environment, "notices": notices})

    def answer(self, evidence: Evidence, *, without: Collection[str] = ()) -> Answer:
        """The quick half of `ask`."""
        return conclude(evidence, self.index, without=without, votes=self.votes)

    def case_ids(self) -> list[str]:
        return list(self.index.ids)

    def cases(self) -> list[Case]:
        return list(self.index)

    def case(self, id_or_alias: str) -> Case | None:
        return self.index.get(id_or_alias)

    def show(self, case: Case) -> Match:
        """A case as it reads for any machine."""
        return fit_case(case, Environment(), captures={}, evidence=[], votes=self.votes)

    def lint(self, *paths: Path) -> list[str]:
        """The problems of these case files or folders, or of all cases. Each names file and field."""
        from fixbook.trials import lint

        return lint(self, paths)

    def try_case(self, path: Path, report: str | Report) -> Answer:
        """The answer as it would be with this case file in the library."""
        from fixbook.trials import try_case

        return try_case(self, path, collect(text=report) if isinstance(report, str) else report)

    @property
    def notices(self) -> list[str]:
        """What is degraded now."""
        return [redact(notice) for notice in list(self._notices.values())]

    @property
    def encoder(self) -> Encoder | None:
        return self._find_encoder(start=True)

    @property
    def index(self) -> CaseIndex:
        if self._index is None:
            self._update()
        # Whoever finds the lock taken answers from the old index, and does not wait for the new one.
        elif time.monotonic() - self._checked > _RECHECK_SECONDS and self._lock.acquire(blocking=False):
            try:
                self._update()
            except BrokenCase as problem:
                if "cases" not in self._notices:
                    _log.error("keeping the previous cases: %s", problem)
                self._notices["cases"] = (
                    "A case file is broken, so the latest changes to cases are not in use."
                )
            finally:
                self._lock.release()
        assert self._index is not None
        return self._index

    def refresh(self) -> None:
        """Load the model, and bring the indexes up to date now."""
        with self._lock:
            self._open_indexes(self.encoder)

    def case_layers(self) -> list[list[CaseFile]]:
        """The bundled case files, then the user's."""
        for folder in self.settings.case_folders:
            if not folder.is_dir():
                raise BadInput(f"case_folders: there is no folder {folder}")
        return [self._bundled, *map(case_files, [self.settings.home / "cases", *self.settings.case_folders])]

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
                    f"Answers come from signatures and keywords only: {problem}. "
                    "Run `fixbook setup` once you are online."
                )
            self._model_tried = time.monotonic()
            return self._encoder

    def _open_indexes(self, encoder: Encoder | None) -> None:
        self._checked = time.monotonic()
        layers, index, home = self.case_layers(), self._index, self.settings.home
        model_is_new = encoder is not None and (index is None or index.stamp != encoder.stamp)
        if model_is_new or self._threads is None or not self._threads.is_current():
            self._threads = ThreadIndex.open(home, encoder)
        if model_is_new or index is None or index.fingerprint != fingerprint_of(layers):
            self._index = open_index(
                home, layers, encoder, progress=self._progress, on_unsaved=self._note_unsaved
            )
        self._notices.pop("cases", None)

    def _note_unsaved(self, failure: OSError) -> None:
        self._notices["index"] = (
            f"The index could not be saved in {self.settings.home} ({failure.strerror}), "
            "so every start is slow. Free some space there, or set FIXBOOK_HOME to a writable folder."
        )

    def _similar_threads(
        self, report: Report, reading: Reading, *, as_of: datetime | None, limit: int | None
    ) -> list[SimilarThread]:
        if (threads := self._threads) is None or limit == 0:
            return []
        text = "\n".join(part.text for part in report.parts)
        return [
            SimilarThread(**asdict(hit)) for hit in threads.similar(text, reading, limit=limit, as_of=as_of)
        ]
