"""The report in an issue or a discussion, and its answer."""

from dataclasses import dataclass

from fixbook.answer.evidence import Evidence
from fixbook.answer.model import Answer
from fixbook.github.attachments import Attachments, Downloads
from fixbook.github.marker import marker_of
from fixbook.github.posts import Topic
from fixbook.github.rules import Rules
from fixbook.service import Service
from fixbook_kb.environment.model import Environment
from fixbook_kb.problems import BadInput

_MOST_FOLLOW_UPS = 20


@dataclass(frozen=True)
class AnsweredPost:
    answer: Answer
    is_whole: bool  # False if an outage kept an attachment from it.


async def read_topic_report(
    service: Service, attachments: Attachments, topic: Topic, rules: Rules, *, name: str
) -> AnsweredPost:
    """`name` is the topic's own `OWNER/REPO#NUMBER`: it is no similar thread to itself."""
    downloads = Downloads()

    async def examine(text: str) -> Evidence:
        await attachments.fetch(text, downloads)
        try:
            return await service.examine(
                text=text, files=downloads.files, as_of=topic.created_at, lenient=True
            )
        except BadInput:
            return Evidence(environment=Environment())

    opening = f"{topic.title}\n\n{topic.opening.body}"
    first = whole = await examine(opening)
    if follow_ups := _follow_ups(topic):
        whole = await examine("\n\n".join([opening, *follow_ups]))
    # The reply stays with the fault that was reported, whatever other errors the reporter meets later.
    facts = {"environment": whole.environment, "secrets": whole.secrets, "notices": whole.notices}
    answer = await service.answer(first.model_copy(update=facts), without=rules.disabled_cases)
    if follow_ups and answer.verdict != "match":
        answer = await service.answer(whole, without=rules.disabled_cases)
    # The state of the server is no business of the public.
    private = service.book.notices
    notices = [notice for notice in [*downloads.notices, *answer.notices] if notice not in private]
    threads = [each for each in answer.threads if f"{each.repo}#{each.number}".lower() != name.lower()]
    return AnsweredPost(
        answer.model_copy(update={"notices": list(dict.fromkeys(notices)), "threads": threads}),
        is_whole=not downloads.may_work_later,
    )


def _follow_ups(topic: Topic) -> list[str]:
    """The reporter's comments, less what they quote from others: a reply must not match itself."""
    texts, said_by_others = [], set[str]()
    for post in topic.comments:
        lines = post.body.splitlines()
        if not post.is_by(topic.opening.author) or marker_of(post.body):
            said_by_others.update(line.lstrip("> ").strip() for line in lines)
        elif not post.is_command:
            own = (
                line for line in lines if line[:1] != ">" or line.lstrip("> ").strip() not in said_by_others
            )
            texts.append("\n".join(own))
    return [text for text in texts if text.strip()][-_MOST_FOLLOW_UPS:]
