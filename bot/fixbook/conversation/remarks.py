"""What fixbook says to a turn, above the answer."""

from fixbook.answer.model import Answer, Step
from fixbook.answer.outline.directions import how_to_undo, where_addons_are, where_to_type
from fixbook.answer.outline.model import Passage, link
from fixbook.answer.outline.steps import rests_on
from fixbook.conversation.memory import Memory, Remark, RemarkKind
from fixbook_kb.advice.machine import Machine
from fixbook_kb.environment.questions import question_for

_SAID: dict[RemarkKind, str] = {
    "worked": "Glad that it works. This step is noted as the cure:",
    "cured-alone": "Glad that it works.",
    "failed": "That step is ruled out.",
    "skipped": "That step is left out.",
    "same-error": "That is the same error, so the step is ruled out.",
    "progress": "This is another error, which usually means progress: the first one is out of the way.",
    "setback": "This is another error, and it may be a step back: now something fails to load. "
    "The last step may have caused it. Ask how to undo that step, or go on below.",
    "error-is-back": "This error was here before, so that is no progress. What you tried stays ruled out.",
    "other-error": "This is another error. What is known of your machine still counts.",
    "command-failed": "The step's own command failed, so the step is not done yet. First get past this.",
    "resumed": "Good. Now back to the first error.",
    "facts": "Noted.",
    "nothing-new": "That was known already, so the answer stands.",
    "read": "All of that was read, and is part of this answer.",
    "clean-log": "Nothing is wrong in this newer log. Do what failed before: does it work now?",
    "outdated": "That was about an earlier step. This is where things stand now.",
    "where": "",
    "why": "",
    "undo": "",
    "hand-over": "",
    "done": "Start the app again, and do what failed before. Did it work?",
    "later": "All right. Say how it went, or send the error that you get.",
    "unclear": "fixbook did not understand that. Say in English whether it worked, paste the error that you "
    "get now, name your GPU or app, or ask where to type a command, why, or how to undo it.",
}
_RESULTS = {
    "worked": "it worked",
    "failed": "it did not help",
    "skipped": "skipped",
    "changed": "then the error changed",
}
EXPLANATIONS = ("where", "why", "undo", "done", "later", "unclear", "nothing-new")


def remark_passages(memory: Memory, answer: Answer, machine: Machine) -> list[Passage]:
    if not memory.remarks:
        return []
    remark = memory.remarks[-1]
    steps = [*(each.step for each in reversed(memory.tried)), *memory.steps]
    step = next((each for each in steps if each.id == remark.step), None)
    if remark.kind in ("where", "why", "undo"):
        if not step:
            return [Passage("text", "There is no step to explain. Send the error or the log to get one.")]
        return _explanation(remark, step, answer, machine)
    said = _SAID[remark.kind]
    if remark.kind in ("failed", "skipped", "same-error") and not step:
        said = "Noted."
    passages = [Passage("text", said)] if said else []
    if remark.kind == "worked" and memory.cure:
        passages.append(Passage("item", memory.cure.step.text))
    if remark.facts:
        passages.append(Passage("theirs", f"Now known: {'; '.join(remark.facts)}"))
    return passages


def _explanation(remark: Remark, step: Step, answer: Answer, machine: Machine) -> list[Passage]:
    if remark.kind == "undo":
        return [
            Passage("aside", f"To undo this: {step.text}"),
            *how_to_undo(step, machine),
        ]
    if remark.kind == "why":
        warning = [Passage("warning", f"Careful: {step.warning}")] if step.warning else []
        return [Passage("text", f"{step.why} {rests_on(step, answer)}"), *warning, *map(link, step.sources)]
    if not step.commands:
        said = Passage("text", f"This step has no command to type. Do it where it says: {step.text}")
        return [said, *where_addons_are(step, machine)]
    commands = [Passage("command", command) for command in step.commands]
    return [*where_to_type(step.commands, machine), *commands]


def tried_lines(memory: Memory) -> list[str]:
    """All that was tried, with the errors that came before this one."""
    lines = []
    for fault in range(len(memory.earlier_errors) + 1):
        is_earlier = fault < len(memory.earlier_errors)
        error = " ".join(memory.earlier_errors[fault].replace("`", "'").split())[:120] if is_earlier else ""
        for each in memory.tried:
            if each.fault == fault:
                commands = "".join(f" `{command}`" for command in each.step.commands)
                about = f", for the earlier error `{error}`" if error else ""
                lines.append(f"{each.step.text}{commands} ({_RESULTS[each.result]}{about})")
    return lines


def reply_lines(memory: Memory) -> list[str]:
    lines = []
    for fact, reply in memory.replies.items():
        question = question_for(fact)
        labels = dict(zip(question.choices, question.labels, strict=True)) if question else {}
        lines.append(f"{question.text} {labels.get(reply, reply)}" if question else f"{fact} is {reply}")
    return lines
