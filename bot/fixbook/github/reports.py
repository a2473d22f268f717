"""The report in an issue or a discussion."""

from collections.abc import Sequence
from dataclasses import dataclass

from fixbook.answer.evidence import Evidence
from fixbook.answer.model import Answer
from fixbook.conversation.core import Conversation
from fixbook.curation.triage import tracker_app
from fixbook.github.attachments import Attachments, Downloads
from fixbook.github.posts import Topic
from fixbook.github.rules import Rules
from fixbook.service import Service
from fixbook_kb.environment.model import Environment
from fixbook_kb.problems import BadInput

_MOST_FOLLOW_UPS = 20


@dataclass(frozen=True)
class AnsweredPost:
    conversation: Conversation
    answer: Answer
    told: str  # All that the reporter wrote.
    is_whole: bool  # False if an outage kept an attachment from it.


async def read_topic_report(
    service: Service,
    attachments: Attachments,
    topic: Topic,
    rules: Rules,
    *,
    repo: str,
    number: int,
    follow_ups: Sequence[str] = (),
) -> AnsweredPost:
    downloads = Downloads()

    async def examine(text: str) -> Evidence:
        await attachments.fetch(text, downloads)
        try:
            evidence = await service.examine(
                text=text, files=downloads.files, as_of=topic.created_at, lenient=True
            )
        except BadInput:
            return Evidence(environment=Environment())
        if not evidence.environment.app and (app := tracker_app(service.book, repo)):
            # People do not name the app in its own tracker.
            return service.book.refine(evidence, facts={"app": app})
        return evidence

    opening = f"{topic.title}\n\n{topic.opening.body}"
    told = "\n\n".join([opening, *follow_ups[-_MOST_FOLLOW_UPS:]])
    evidence = whole = await examine(opening)
    if follow_ups:
        whole = await examine(told)
        # The reply stays with the fault that was reported, whatever other errors the reporter meets later.
        evidence = _with_facts_of(whole, evidence)
        if (await service.answer(evidence, without=rules.disabled_cases)).verdict != "match":
            evidence = whole
    own = (repo.lower(), number)
    public = {
        "notices": list(dict.fromkeys([*downloads.notices, *evidence.notices])),
        "threads": [each for each in evidence.threads if (each.repo.lower(), each.number) != own],
    }
    conversation = await service.begin(evidence.model_copy(update=public), without=rules.disabled_cases)
    answer = await service.answer(conversation.evidence, without=rules.disabled_cases)
    return AnsweredPost(conversation, answer, told, is_whole=not downloads.may_work_later)


def _with_facts_of(whole: Evidence, first: Evidence) -> Evidence:
    facts = {"environment": whole.environment, "secrets": whole.secrets, "notices": whole.notices}
    if not (first.diagnosis and whole.diagnosis):
        return first.model_copy(update=facts)
    diagnosis = first.diagnosis.model_copy(update={"tried": whole.diagnosis.tried})
    return first.model_copy(update={**facts, "diagnosis": diagnosis})
