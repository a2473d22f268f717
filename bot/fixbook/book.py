"""The object behind every front end."""

from collections.abc import Collection, Mapping
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fixbook.answer.conclude import conclude, gather
from fixbook.answer.evidence import Evidence
from fixbook.answer.generated.briefing import briefing_for
from fixbook.answer.generated.digest import digest_of
from fixbook.answer.matches import fit_case
from fixbook.answer.model import Answer, Match
from fixbook.library import trials
from fixbook.library.shelf import UNFINISHED_INDEX, Shelf
from fixbook.settings import Settings, load_settings
from fixbook_index.cases.index import CaseIndex
from fixbook_index.encoders import Encoder, ModelUnavailable
from fixbook_index.progress import Progress, no_progress
from fixbook_kb.advice.fit import Fitter
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.order import advise
from fixbook_kb.apps.library import Apps
from fixbook_kb.cases.library import CaseFile
from fixbook_kb.cases.model import Case
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.questions import with_replies
from fixbook_kb.environment.read import MARKERS, read_environment
from fixbook_kb.environment.readers.documents import read_documents
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.model import Report
from fixbook_kb.logs.read import read

if TYPE_CHECKING:
    from fixbook.searching.searcher import Searcher


class Fixbook:
    """Safe to share between threads. It follows changes to cases and imported threads by itself."""

    def __init__(self, settings: Settings | None = None, *, progress: Progress = no_progress) -> None:
        self.settings = settings or load_settings()
        self.votes: Mapping[str, int] = {}  # Net votes by fix id, which order fixes of the same outcome.
        self._shelf = Shelf(self.settings, progress=progress)

    def ask(
        self,
        report: str | Report,
        *,
        env: str | None = None,
        facts: Mapping[str, object] | None = None,
        as_of: datetime | None = None,
        similar: int | None = None,
        without: Collection[str] = (),
        ruled_out: Collection[str] = (),
        generate: bool = False,
        search: bool = False,
    ) -> Answer:
        """Answer a report.

        `env` is the text of a diagnostic report, and `facts` are replies to questions. `similar` asks for
        that many threads however weak, all older than `as_of`. Cases named in `without` are left out,
        and so are the steps whose ids are in `ruled_out`. `generate` allows asking the language model,
        and `search` a search on GitHub, each where the settings turn it on.
        """
        evidence = self.examine(report, as_of=as_of, similar=similar)
        evidence = self.refine(evidence, env=env, facts=facts)
        if search:
            evidence = self.search(evidence, without=without)
        if generate:
            evidence = self.generate(evidence, without=without, ruled_out=ruled_out)
        return self.answer(evidence, without=without, ruled_out=ruled_out)

    def examine(
        self, report: str | Report, *, as_of: datetime | None = None, similar: int | None = None
    ) -> Evidence:
        """The slow half of `ask`: read the report and look up candidates."""
        report = collect(text=report) if isinstance(report, str) else report
        reading = read(report, MARKERS)

        def look_up() -> Evidence:
            index, unfinished = self._shelf.index_for(reading)
            evidence = gather(report, reading, index, self._shelf.index_encoder, self._shelf.apps)
            if self.settings.llm.url:
                evidence = evidence.model_copy(update={"digest": digest_of(reading)})
            threads = self._shelf.similar_threads(report, reading, as_of=as_of, limit=similar)
            return evidence.model_copy(
                update={"threads": threads, "notices": evidence.notices + unfinished + self.notices}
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
            report = collect(text=env)
            stated = read_environment([part.text for part in report.parts], apps=self.apps)
            stated = merge(stated, read_documents(report))
            if stated == Environment():
                notices = [*notices, "No facts about the machine were found in the diagnostic report."]
            environment = merge(stated, environment)
        if facts:
            environment = with_replies(environment, facts, self._shelf.apps)
        return evidence.model_copy(update={"environment": environment, "notices": notices})

    def search(self, evidence: Evidence, *, without: Collection[str] = ()) -> Evidence:
        """The same evidence with what a search on GitHub finds, if that is turned on and no case is sure."""
        wanted = self.settings.search_trackers and self.answer(evidence, without=without).search
        return self.searcher.search_and_wait(wanted).added_to(evidence) if wanted else evidence

    @cached_property
    def searcher(self) -> "Searcher":
        from fixbook.searching.searcher import Searcher

        return Searcher(self.settings)

    def generate(
        self, evidence: Evidence, *, without: Collection[str] = (), ruled_out: Collection[str] = ()
    ) -> Evidence:
        """The same evidence with a language model's steps, if one is set up and no case is sure."""
        if not self.settings.llm.url:
            return evidence
        answer = self.answer(evidence, without=without, ruled_out=ruled_out)
        if not (briefing := briefing_for(evidence, answer, self.apps, tried=list(ruled_out))):
            return evidence
        from fixbook.generation import consult_and_wait

        return consult_and_wait(self.settings, briefing).added_to(evidence)

    def answer(
        self, evidence: Evidence, *, without: Collection[str] = (), ruled_out: Collection[str] = ()
    ) -> Answer:
        """The quick half of `ask`."""
        index = self.index  # First, as this takes up a new pack.
        answer = conclude(
            evidence.model_copy(update={"notices": evidence.notices + self._shelf.age_notices}),
            index,
            apps=self._shelf.apps,
            history=self._shelf.history,
            without=without,
            votes=self.votes,
            ruled_out=ruled_out,
        )
        if answer.verdict == "match":  # Then no case was missed.
            notices = [each for each in answer.notices if each != UNFINISHED_INDEX]
            return answer.model_copy(update={"notices": notices})
        return answer

    def case_ids(self) -> list[str]:
        return list(self.index.ids)

    def cases(self) -> list[Case]:
        return list(self.index)

    def case(self, id_or_alias: str) -> Case | None:
        return self.index.get(id_or_alias)

    def show(self, case: Case) -> Match:
        """A case as it reads for any machine."""
        fitter = Fitter(Machine(Environment(), self.apps), error=None)
        return fit_case(case, fitter, advise(case, fitter, self.votes), evidence=[])

    def lint(self, *paths: Path) -> list[str]:
        """The problems of these case files or folders, or of all cases. Each names file and field."""
        return trials.lint(self._shelf, paths)

    def try_case(self, path: Path, report: str | Report) -> Answer:
        """The answer as it would be with this case file in the library."""
        return trials.try_case(self._shelf, path, collect(text=report) if isinstance(report, str) else report)

    @property
    def notices(self) -> list[str]:
        """What is degraded now."""
        return self._shelf.notices

    @property
    def apps(self) -> Apps:
        return self._shelf.apps

    @property
    def encoder(self) -> Encoder | None:
        return self._shelf.encoder

    @property
    def index(self) -> CaseIndex:
        return self._shelf.index

    def refresh(self) -> None:
        """Load the model, and bring the indexes up to date now."""
        self._shelf.refresh()

    def case_layers(self) -> list[list[CaseFile]]:
        """The bundled case files and the pack's, then the user's."""
        return self._shelf.case_layers()


_shared_book = cache(Fixbook)


def ask(report: str | Report, *, env: str | None = None, facts: Mapping[str, object] | None = None) -> Answer:
    """Answer a report. The model is loaded on the first call, and kept."""
    return _shared_book().ask(report, env=env, facts=facts, generate=True, search=True)
