"""What an answer opens with: how things stand, and what is suspected."""

from fixbook.answer.model import Answer, Match, Step
from fixbook.answer.outline.model import Passage, Section, State

_PLAIN: dict[State, tuple[str, str]] = {
    "reasoned": ("No known case fits this report.", "These steps are the likeliest to help."),
    "unknown": ("No known case fits this report.", ""),
    "needs-log": ("There is not enough here to go on.", ""),
    "healthy": (
        "Nothing is wrong in this log.",
        "If something does not work all the same, say what happens, or send the log from just after it.",
    ),
    "no-fault": (
        "This does not look like a fault that fixbook can help with.",
        "It helps when an image app or a trainer fails: send the error or the log, or say what goes wrong.",
    ),
}


def state_of(answer: Answer, *, has_story: bool) -> State:
    if answer.healthy and not answer.findings:
        return "healthy"
    if "doctor" in answer.environment.origins.values() and not answer.error and not has_story:
        return "machine"
    if answer.matches:
        return "known" if answer.verdict == "match" else "likely"
    if answer.steps:
        return "reasoned"
    if answer.error or answer.findings or answer.suspects:
        return "unknown"
    return "needs-log" if answer.log_request else "no-fault"


def leading_case(answer: Answer, step: Step | None) -> Match | None:
    """The case that the user is acting on. A candidate does not lead above another source's step."""
    own = next((match for match in answer.matches if step and match.id == step.case), None)
    return own or (answer.matches[0] if answer.matches and (answer.verdict == "match" or not step) else None)


def lead_section(answer: Answer, state: State, case: Match | None) -> Section:
    # A suspect that only repeats the case's cause adds nothing, save an add-on's name.
    suspects = [
        Passage("item", f"The suspect: {each.name}" if is_said else f"{each.name}: {each.why}")
        for each in answer.suspects
        if not (is_said := case is not None and (each.why in case.cause or case.cause in each.why))
        or each.kind == "addon"
    ]
    if state == "machine" and not answer.findings and not case:
        advice = "If the app fails all the same, send its error or its log."
        return Section("lead", "Nothing wrong was found on this machine.", [Passage("text", advice)])
    if case:
        is_sure = answer.verdict == "match"
        passages = [Passage("text", case.cause), *suspects]
        if not is_sure:
            passages.append(Passage("warning", "Not sure. Check that this fits before you change anything."))
        return Section("lead", f"{'What happened' if is_sure else 'It may be this'}: {case.title}", passages)
    if state == "machine":
        return Section("lead", "Something is wrong on this machine.", suspects)
    if answer.suspects:
        first = answer.suspects[0]
        return Section("lead", f"The suspect: {first.name}", [Passage("text", first.why), *suspects[1:]])
    if state == "needs-log" and (answer.environment.workflow or answer.environment.config):
        what = "workflow" if answer.environment.workflow else "config"
        return Section("lead", f"fixbook has read the {what}, and has no error to go on.", [])
    title, text = _PLAIN.get(state, ("No known case fits this report for sure.", ""))
    is_spent = state == "reasoned" and all(step.kind == "report-upstream" for step in answer.steps)
    return Section("lead", title, [Passage("text", text)] if text and not is_spent else [])
