"""What a tracker's maintainers say most often, where there is no step to give."""

from collections.abc import Sequence

from fixbook.answer.help import help_request
from fixbook.answer.model import Answer
from fixbook.answer.outline.model import Passage, Section, link
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.advice.ways import instruction


def from_an_addon(name: str, why: str | None, error: str, tracker: str | None) -> list[Section]:
    where = "its tracker:" if tracker else "the Issues page of the place that you got it from."
    passages = [
        Passage("text", why or "The traceback leads through its code."),
        Passage("quote", error),
        Passage("text", f"Its author is the one to ask. Search for the error first, in {where}"),
        *([link(tracker)] if tracker else []),
    ]
    return [Section("lead", f"This seems to come from the add-on {name}", passages)]


def whole_log_request(machine: Machine) -> list[Section]:
    way = instruction("find-log", Filler(machine, {}))
    passages = [
        Passage("text", "The cause is usually in the lines around the error, and this report lacks them."),
        *([Passage("text", way.text)] if way else []),
        Passage("text", "Put it here as text or as a file. Take out any token or password first."),
    ]
    return [Section("lead", "Please attach the full log", passages)]


def diagnostics_request(answer: Answer, *, url: str | None) -> list[Section]:
    """With no sign of a fault, this is a wish or a question, and the machine is beside the point."""
    has_them = "doctor" in answer.environment.origins.values()
    if answer.verdict == "match" or not (answer.error or answer.matches) or has_them:
        return []
    tool = "the diagnostic script" if url else "`fixbook doctor`"
    request = f"Facts about your machine would help: run {tool} in your app's folder, and attach its report."
    return [
        Section("request", "", [Passage("text", request), *([link(url, "Get the script")] if url else [])])
    ]


def to_the_maintainers(answer: Answer, *, tried: Sequence[str]) -> list[Section]:
    """The hand-over, for somebody who is in the tracker already."""
    post = help_request(answer.error, answer.environment, answer.findings, tried=tried)
    passages = [
        Passage("text", "fixbook stops here. This is how things stand. Post this wherever else you ask:"),
        Passage("post", post),
    ]
    return [Section("hand-over", "Over to the maintainers", passages)]
