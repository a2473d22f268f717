"""One run of `fixbook fix`: examine, choose a step, carry it out, and look again."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fixbook.answer.evidence import Evidence
from fixbook.answer.examination import Examination
from fixbook.answer.model import Answer, Step
from fixbook.book import Fixbook
from fixbook.doctor.probes.app_log import latest_log, log_text
from fixbook.doctor.probes.survey import Announce
from fixbook.doctor.repair.carry_out import carry_out
from fixbook.doctor.repair.journal import Journal
from fixbook.doctor.repair.model import AlreadySo, NotDoable, RepairPlan, RepairRefused
from fixbook.doctor.repair.outcome import PassedOver, RepairOutcome
from fixbook.doctor.repair.planning import Planner
from fixbook.doctor.repair.programs import ProgramFailed
from fixbook.doctor.repair.signs import FaultSigns, judge, lacking_module, modules_found
from fixbook.doctor.repair.site import AppFolder
from fixbook.doctor.script.examine import examine
from fixbook.doctor.script.report import as_block
from fixbook.doctor.workflow import with_node_map
from fixbook_kb.advice.machine import Machine
from fixbook_kb.diagnosis.model import Diagnosis, Fault
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.readers.documents import read_documents
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.model import Report

_OLD_LOG = "The log is older than the last repair, so it was left out. Start the app for a new one."


@dataclass(frozen=True)
class Brought:
    """A log, an error, a workflow or a config."""

    report: Report
    written: float | None = None  # When, if it is a file.
    config: Path | None = None  # A trainer's, whose paths the doctor then checks.


@dataclass(frozen=True)
class Look:
    answer: Answer
    faults: Sequence[Fault]
    signs: FaultSigns


@dataclass
class RepairRun:
    book: Fixbook
    site: AppFolder
    journal: Journal
    progress: Announce
    skip: Collection[str] = ()
    replace_torch: bool = False
    notices: list[str] = field(default_factory=list)
    _evidence: Evidence | None = None
    _attached: Environment = field(default_factory=Environment)
    _config: Path | None = None

    def begin(self, brought: Brought | None) -> Look:
        if not brought and (log := latest_log(self.site.code, self.site.profile.files.logs)):
            brought = Brought(collect(files=[(log.name, log_text(log).encode())]), log.stat().st_mtime)
            self.notices.append(f"fixbook read the app's own log, {log}.")
        if brought:  # Unlike a log, these are not outdated by a repair.
            self._attached, self._config = read_documents(brought.report), brought.config
            brought = brought if any(part.text for part in brought.report.parts) else None
        page = self.journal.latest()
        # An old log would lead on to later steps for a fault that is cured. --skip says that it is not.
        if (
            brought
            and brought.written
            and page
            and brought.written < page.path.stat().st_mtime
            and not self.skip
        ):
            self.notices[:] = [_OLD_LOG]
        elif brought:
            self._evidence = self.book.examine(brought.report)
            found = modules_found(faults := _faults(self._evidence), self.site.python)
            if faults and all(found.get(lacking_module(fault) or "") for fault in faults) and not self.skip:
                self.notices.append(
                    f"The report lacks {', '.join(found)}, which {self.site.python} has, so it was left out. "
                    "If the error is new, the app is started with another Python: name that with --python."
                )
                self._evidence = None
        return self._look(self._examined(), self._evidence, self.skip)

    def offers(self, look: Look) -> Iterator[RepairOutcome]:
        """Each step that fixbook can do, or refuses to, in order. The last outcome says that none is left."""
        planner = Planner(self.site, look.answer.environment, self.replace_torch)
        steps, passed, is_cause_known = look.answer.steps, list[PassedOver](), False
        for place, step in enumerate(steps):
            common = RepairOutcome(status="planned", step=step, passed_over=passed, notices=self.notices)
            self.progress("Working out what would change")
            try:
                if step.basis == "general" and is_cause_known:
                    raise NotDoable("it is general advice, and the steps above are aimed at your fault")
                yield common.model_copy(update={"changes": planner.changes(step)})
            except (RepairRefused, ProgramFailed) as problem:
                status = "refused" if isinstance(problem, RepairRefused) else "failed"
                later = next(iter(steps[place + 1 :]), None)
                yield common.model_copy(update={"status": status, "reason": str(problem), "next_step": later})
            except NotDoable as reason:
                by_hand = not isinstance(reason, AlreadySo)
                passed.append(PassedOver(step=step, reason=str(reason), by_hand=by_hand))
                is_cause_known |= by_hand and step.basis != "general"
        yield RepairOutcome(
            status="by-hand" if steps else "nothing", passed_over=passed, notices=self.notices
        )

    def repair(self, look: Look, offer: RepairOutcome, step: Step, changes: RepairPlan) -> RepairOutcome:
        self.progress("Fetching, and making the changes")
        carry_out(step.id, changes, self.site, self.journal)
        report, done = self._examined(), [*self.skip, step.id]
        after = self._look(report, self._evidence, done)
        cure, seen = judge(step, changes, look.faults, look.signs, after.signs)
        if cure == "gone":
            # The old log's other steps for this fault are moot. What the install still shows is not.
            later = self._look(report, None, done).answer.steps + _for_others(look, after, step)
        else:
            futile = [each.step.id for each in offer.passed_over if not each.by_hand]
            later = [each for each in after.answer.steps if each.id not in futile]
        update = {"status": "done", "fault": cure, "seen": seen, "next_step": next(iter(later), None)}
        return offer.model_copy(update=update)

    def _examined(self) -> str:
        site = self.site
        return as_block(examine(site.folder, python=site.python, config=self._config, progress=self.progress))

    def _look(self, report: str, evidence: Evidence | None, ruled_out: Collection[str]) -> Look:
        faults = _faults(evidence) if evidence else []
        evidence = self.book.refine(evidence, env=report) if evidence else self.book.examine(report)
        environment = with_node_map(merge(evidence.environment, self._attached), self.site.code)
        evidence = evidence.model_copy(update={"environment": environment})
        answer = self.book.answer(evidence, ruled_out=ruled_out)
        machine = Machine(answer.environment, self.book.apps)
        flaws = Examination.of(
            evidence, evidence.diagnosis or Diagnosis(), machine, self.book.index, ()
        ).flaws
        return Look(answer, faults, FaultSigns(flaws, modules_found(faults, self.site.python)))


def _faults(evidence: Evidence) -> list[Fault]:
    return evidence.diagnosis.faults if evidence.diagnosis and evidence.diagnosis.subject == "fault" else []


def _for_others(before: Look, after: Look, done: Step) -> list[Step]:
    others = {fault.addon.name for fault in before.faults if fault.addon} - {done.target}
    return [step for step in after.answer.steps if step.target in others]
