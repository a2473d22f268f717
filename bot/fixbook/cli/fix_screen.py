"""What `fixbook fix` says."""

import sys
from collections.abc import Sequence
from typing import TextIO

from fixbook.answer.model import Answer, Step
from fixbook.answer.outline.steps import rests_on
from fixbook.cli.page import Screen
from fixbook.cli.render import print_answer
from fixbook.doctor.repair.outcome import RepairOutcome
from fixbook.doctor.repair.site import AppFolder
from fixbook.doctor.repair.words import change_lines

_CURES = {
    "gone": "The fault is gone, as far as fixbook can see. Start {app} to be sure.",
    "remains": "The fault is still there.",
    "unknown": "Only starting {app} can tell whether the fault is gone. Start it now.",
}


class FixScreen:
    def __init__(self, answer: Answer, site: AppFolder, stream: TextIO) -> None:
        self._answer, self._site, self._page = answer, site, Screen(stream)
        self._passed: int | None = None  # How many steps were shown as passed over, once anything was shown.

    def offer(self, outcome: RepairOutcome) -> None:
        page, answer = self._page, self._answer
        if self._passed is None:
            for notice in outcome.notices:
                page.heading(f"Note: {notice}", "dim")
        if not outcome.step:
            return
        for each in outcome.passed_over[self._passed or 0 :]:
            if not each.by_hand:
                page.heading(f"Passed over {each.step.id}: {each.reason}.", "dim")
            elif each.step.basis != "general":
                self._step(f"Passed over, because {each.reason}:", each.step)
        self._passed = len(outcome.passed_over)
        page.heading(f"The step: {outcome.step.id}", "green")
        page.paragraph(outcome.step.why, indent=2)
        page.paragraph(rests_on(outcome.step, answer), "dim", indent=2)
        if outcome.step.warning:
            page.paragraph(f"Careful: {outcome.step.warning}", "yellow", indent=2)
        if not (changes := outcome.changes):
            return
        page.heading("What will change")
        for line in change_lines(changes, self._site.code):
            page.line(f"- {line}", indent=2)
        if changes.packages:
            page.line(f"The packages are those of {self._site.python}.", "dim", indent=2)
            if changes.packages.breaks:
                page.heading("What that would break", "yellow")
                for line in changes.packages.breaks:
                    page.paragraph(line, "yellow", indent=2, bullet="- ")
            else:
                page.line("No requirement that is met now would be broken.", "dim", indent=2)
        if answer.environment.install and answer.environment.install.busy_port:
            page.heading(f"{self._site.profile.name} may be running. Close it first.", "yellow")

    def close(self, outcome: RepairOutcome, *, skipped: Sequence[str]) -> None:
        page, app = self._page, self._site.profile.name
        if outcome.status == "nothing" and not self._answer.error and not self._answer.findings:
            page.heading(f"fixbook sees nothing to repair. If {app} fails, put its log after the folder.")
        elif outcome.status in ("nothing", "by-hand"):
            print_answer(self._answer)
            page.heading("Nothing was changed: fixbook has no step here that it can carry out itself.")
            steps = self._answer.steps
            if not steps and not self._answer.error:
                advice = f"If {app} fails, put its log after the folder: that shows which of these matters."
                page.paragraph(advice, indent=2)
            for each in outcome.passed_over:
                page.paragraph(f"Step {steps.index(each.step) + 1}: {each.reason}.", "dim", indent=2)
        if outcome.fault:
            page.heading(f"Done. {_CURES[outcome.fault].format(app=app)}")
            for line in outcome.seen:
                page.paragraph(line, indent=2, bullet="- ")
            page.line(f'To take it back: fixbook fix "{self._site.folder}" --undo', "dim")
        if outcome.step and outcome.next_step:
            self._step(
                "If it is not, the next step is:" if outcome.fault == "unknown" else "The next step is:",
                outcome.next_step,
            )
            again = (
                "" if outcome.fault == "gone" else f" with --skip {outcome.step.id}{' too' * bool(skipped)}"
            )
            if outcome.next_step.recipe:
                page.paragraph(f"To have fixbook try it, run this command again{again}.", "dim", indent=2)

    def _step(self, heading: str, step: Step) -> None:
        self._page.heading(heading)
        self._page.paragraph(step.text, indent=2)
        if step.warning:
            self._page.paragraph(f"Careful: {step.warning}", "yellow", indent=2)
        for command in step.commands:
            self._page.line(command, "cyan", indent=6)


def print_undone(outcome: RepairOutcome, *, has_more: bool) -> None:
    page = Screen(sys.stdout)
    if outcome.status == "nothing":
        page.paragraph("There is no repair of this app to undo.")
        return
    page.paragraph("Taken back:" if outcome.status == "undone" else "This would be taken back:", "bold")
    for line in outcome.undone:
        page.line(f"- {line}", indent=2)
    if has_more and outcome.status == "undone":
        page.paragraph("Run this again to take back the repair before it too.", "dim")
