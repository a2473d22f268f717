"""The parts that the evidence points at, each with its reason."""

from collections.abc import Iterator, Sequence

from fixbook.answer.model import Suspect, SuspectKind
from fixbook.answer.plan import Proposal
from fixbook_kb.cases.kinds import StepKind
from fixbook_kb.diagnosis.facts import Circumstances
from fixbook_kb.diagnosis.model import Involved, Involvement

_LIKELY = 0.45  # Below this chance a step is worth trying, but accuses nothing.
_QUOTE_LENGTH = 140
_REASONS: dict[Involvement, str] = {
    "raised": "The error was raised in its own code.",
    "called": "The error came from code that it called.",
    "patched": "It has put its own code into the middle of the call that failed.",
    "failed": "The log names its folder in the failure.",
    "signed": "The failure holds a name that is typical of it.",
    "last": "It printed the last line before the start-up ended.",
    "named": "Your report names it. No traceback shows that it is at fault.",
    "guessed": "Your report seems to name it. No traceback shows that it is at fault.",
}
_BY_WORKFLOW = "The node that failed is one of its nodes, going by your workflow."
# What a step of each kind acts on, and what to call that where the step has no target.
_ACTS_ON: dict[StepKind, tuple[SuspectKind, str | None]] = {
    "update-app": ("app", None),
    "roll-back-app": ("app", None),
    "install-requirements": ("app", None),
    "rebuild-environment": ("app", None),
    "install-package": ("package", None),
    "change-package-version": ("package", None),
    "model-file": ("model-file", "a model file"),
    "input-data": ("input", None),
    "setting": ("setting", None),
    "driver-or-system": ("machine", "this computer's setup"),
    "less-memory": ("machine", "memory"),
    "network": ("machine", "the connection"),
}


def suspects_of(circumstances: Circumstances, steps: Sequence[Proposal]) -> Iterator[Suspect]:
    """What the fault's first step acts on comes first, then the add-ons that are involved."""
    fault = circumstances.fault
    targets = {each.step.target for each in steps}
    addons = [
        addon
        for addon in fault.addons
        if addon.part not in ("named", "guessed") or (addon is fault.addon and addon.name in targets)
    ]
    first = steps[0] if steps else None
    is_about_addon = first is not None and first.step.target in [addon.name for addon in addons]
    if first and not is_about_addon and first.chance >= _LIKELY and first.source != "ladder":
        kind, name = _ACTS_ON.get(first.step.kind, ("addon", None))
        if name := _accused(first, kind) or name:
            yield Suspect(kind=kind, name=name, why=first.step.why)
    for addon in addons:
        yield Suspect(kind="addon", name=addon.name, why=_reason(addon, circumstances))


def _accused(proposal: Proposal, kind: SuspectKind) -> str | None:
    """The step's target, unless that is the cure, or only a part of the app that the step renews."""
    action = proposal.advice and proposal.advice.fix.do
    is_cure = action in ("add-flag", "set-variable") or proposal.step.kind == "less-memory"
    if is_cure or (kind == "app" and not action):
        return None
    return proposal.step.target


def _reason(addon: Involved, circumstances: Circumstances) -> str:
    fault, skew = circumstances.fault, circumstances.skew
    reason = _BY_WORKFLOW if addon.by_workflow else _REASONS[addon.part]
    if addon is not fault.addon:
        return reason
    if fault.stage == "start" and addon.part in ("raised", "called", "failed"):
        has_reason = fault.error and "FAILED)" not in fault.error
        error = (fault.error or "").rpartition("for custom nodes: ")[2]
        quoted = error if len(error) <= _QUOTE_LENGTH else f"{error[:_QUOTE_LENGTH]}…"
        reason = f"It failed while it was loading: {quoted}" if has_reason else "It failed to load."
    return f"{reason.rstrip('.')}. {skew.sentence}" if skew and skew.verdict != "unheard-of" else reason
