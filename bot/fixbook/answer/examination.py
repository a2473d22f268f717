"""What the doctor's examination of the install adds to an answer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from fixbook.answer.evidence import Evidence
from fixbook.answer.findings import Examined, examined
from fixbook.answer.model import Step, Suspect
from fixbook.answer.plan import Proposal
from fixbook_index.cases.index import CaseIndex
from fixbook_kb.advice.machine import Machine
from fixbook_kb.diagnosis.model import Diagnosis
from fixbook_kb.environment.findings.install.involvement import FaultSetting
from fixbook_kb.environment.model import Finding

MOST_FLAWS = 8
_MOST_CAUSES = 3


@dataclass(frozen=True)
class Examination:
    flaws: Sequence[Examined] = ()
    stands_alone: bool = False  # No fault came with the doctor's report.

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        diagnosis: Diagnosis,
        machine: Machine,
        index: CaseIndex,
        off: Collection[str],
    ) -> "Examination":
        is_well = diagnosis.subject == "healthy"
        scenes = [
            FaultSetting(
                fault.error or "",
                [addon.name.partition("@")[0] for addon in fault.addons],
                [name for name in (fault.package, fault.caller) if name],
                evidence.model_files,
                fault.file or "",
            )
            for fault in ([] if is_well else diagnosis.faults)
        ]
        flaws = [
            each if index.get(each.case or "") else each._replace(case=None)
            for each in examined(machine, scenes)
            if each.case not in off
        ]
        return cls(flaws, is_well or not (evidence.error or evidence.has_story))

    def causes(self, fault: int) -> list[Examined]:
        """The flaws whose steps come first."""
        involved = [each for each in self.flaws if each.fault == fault and each.is_cause]
        if involved or fault or not self.stands_alone:
            return involved[:_MOST_CAUSES]
        return [each for each in self.flaws if not each.flaw.check.minor]

    def first_steps(self, fault: int) -> list[Proposal]:
        return [Proposal(step, "finding") for each in self.causes(fault) for step in each.steps[:1]]

    def later_steps(self, fault: int) -> list[Proposal]:
        """These compete with what cases and rules propose."""
        return [
            Proposal(step, "finding", place=place)
            for each in self.flaws
            if each.fault == fault
            for place, step in enumerate(each.steps)
        ]

    def suspects(self, fault: int, steps: Sequence[Step]) -> list[Suspect]:
        ids = {step.id for step in steps}
        causes = self.causes(fault)
        found = [each for each in causes if any(step.id in ids for step in each.steps)]
        # Where nothing was asked, the findings list them all.
        return [each.suspect for each in found[: 1 if self.stands_alone else None]]

    def findings(self, steps: Sequence[Step]) -> list[Finding]:
        return [each.finding(shown=steps) for each in self.flaws[:MOST_FLAWS]]

    @property
    def notices(self) -> list[str]:
        more = len(self.flaws) - MOST_FLAWS
        return (
            [f"The doctor's report shows {more} more flaws. `fixbook doctor` lists all."] if more > 0 else []
        )
