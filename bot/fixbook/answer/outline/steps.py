"""A step in words, with what it rests on."""

from fixbook.answer.model import Answer, FittedFix, Step
from fixbook.answer.outline.model import Passage, Section

BY_A_MODEL = "Written by a language model, and checked by nobody."
_RESTS_ON = {
    "rule": "Worked out from your report. Nobody has confirmed it for this error.",
    "general": "General advice: it often helps, but nothing in your report points to it.",
    "generated": BY_A_MODEL,
}
_OF_A_CASE = {
    (True, True): "From a known case, where it is confirmed to have worked.",
    (True, False): "From a known case. It was suggested there, and is not confirmed.",
    (False, True): "From a case that may not be yours. It is confirmed to have worked there.",
    (False, False): "From a case that may not be yours. It was suggested there, and is not confirmed.",
}


def fix_of(step: Step, answer: Answer) -> FittedFix | None:
    """The fix of a case that this step stands for."""
    fixes = (fix for match in answer.matches if match.id == step.case for fix in match.to_try)
    return next((fix for fix in fixes if fix.step == step.id), None)


def rests_on(step: Step, answer: Answer) -> str:
    if step.basis != "case":
        return _RESTS_ON[step.basis]
    fix = fix_of(step, answer)
    is_sure = step.case in [finding.case for finding in answer.findings] or (
        answer.verdict == "match" and step.case in [match.id for match in answer.matches]
    )
    return _OF_A_CASE[is_sure, fix is not None and fix.outcome == "confirmed"]


def step_section(step: Step, answer: Answer, *, number: int, said: set[str]) -> Section:
    """`said` holds the reasons that stand above, and gains this step's."""
    passages = [Passage("text", step.text)]
    if step.warning:
        passages.append(Passage("warning", f"Careful: {step.warning}"))
    passages += [Passage("command", command) for command in step.commands]
    if step.kind != "report-upstream" or step.basis != "general":
        reason = "" if any(step.why in each for each in said) else step.why
        passages.append(Passage("aside", f"{reason} {rests_on(step, answer)}".lstrip()))
    said.add(step.why)
    return Section("step", f"Step {number}", passages, step)
