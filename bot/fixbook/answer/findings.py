"""The flaws of an examined install, as findings, suspects and steps."""

from collections.abc import Sequence
from typing import NamedTuple

from fixbook.answer.model import Step, Suspect
from fixbook.answer.steps import step_of
from fixbook_kb.advice.flaws import advice_for, words_for
from fixbook_kb.advice.machine import Machine
from fixbook_kb.environment.findings.install import flaws
from fixbook_kb.environment.findings.install.flaw import Flaw
from fixbook_kb.environment.findings.install.involvement import CAUSE, FaultSetting, involvement
from fixbook_kb.environment.model import Finding


class Examined(NamedTuple):
    flaw: Flaw
    case: str | None
    suspect: Suspect
    steps: list[Step]
    fault: int | None  # The first of the scenes that involves it.
    is_cause: bool

    def finding(self, *, shown: Sequence[Step] = ()) -> Finding:
        """It carries its first step, unless that is among those `shown`."""
        text, commands = self.suspect.why, []
        if self.steps and all(step.id != self.steps[0].id for step in shown):
            step = self.steps[0]
            text, commands = " ".join(filter(None, [text, step.text, step.warning])), step.commands
        return Finding(case=self.case, text=text, commands=commands)


def examined(machine: Machine, scenes: Sequence[FaultSetting] = ()) -> list[Examined]:
    """Those that the faults involve come first, and then the gravest."""
    mentioned = list(dict.fromkeys(name for scene in scenes for name in scene.files))
    ranked = []
    for flaw in flaws(machine.environment, mentioned):
        signs = [involvement(flaw, scene) for scene in scenes]
        rank = next(((number, -count) for number, count in enumerate(signs) if count), (len(scenes), 0))
        why = words_for(flaw, flaw.check.text, machine)
        suspect = Suspect(kind=flaw.check.suspect, name=words_for(flaw, flaw.subject, machine), why=why)
        case, advice = advice_for(flaw, machine)
        steps = [step_of(case, each, basis="rule", why=why) for each in advice]
        about = flaw.check.case_for(machine.environment.app)
        ranked.append(
            (rank, Examined(flaw, about, suspect, steps, rank[0] if any(signs) else None, -rank[1] >= CAUSE))
        )
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])]
