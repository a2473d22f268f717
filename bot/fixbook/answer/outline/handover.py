"""When fixbook has no more to offer: a post for people, and where to take it."""

from collections.abc import Sequence

from fixbook.answer.help import help_request
from fixbook.answer.model import Answer
from fixbook.answer.outline.model import Passage, link
from fixbook_kb.advice.machine import Machine
from fixbook_kb.diagnosis.addons import addon_tracker


def hand_over(answer: Answer, machine: Machine, *, tried: Sequence[str]) -> list[Passage]:
    post = help_request(
        answer.error, answer.environment, answer.findings, suspects=answer.suspects, tried=tried
    )
    return [
        *_whom_to_ask(answer, machine),
        Passage("text", "Post this, and attach the whole log and the report that `fixbook doctor` writes:"),
        Passage("post", post),
    ]


def _whom_to_ask(answer: Answer, machine: Machine) -> list[Passage]:
    profile = machine.apps.get(machine.environment.app)
    app = profile.name if profile else "the app"
    tracker = [link(profile.tracker)] if profile and profile.tracker else []
    # A package or a file may be suspected first, and is then still the add-on's business.
    suspect = next((each for each in answer.suspects if each.kind in ("addon", "app")), None)
    if suspect and suspect.kind == "addon":
        whom = f"Ask the author of {suspect.name} and not the makers of {app}"
        if issues := addon_tracker(suspect.name, machine.environment.app):
            text = f"{whom}. Search there for the error first."
            return [Passage("text", text), link(issues)]
        way = "open the page that you got it from, which its README names, and go to Issues"
        return [Passage("text", f"{whom}: {way}. Search there for the error first.")]
    place = f"Ask in the tracker of {app}" if tracker else f"Ask on the Issues page or in the chat of {app}"
    return [Passage("text", f"{place}. Search there for the error first."), *tracker]
