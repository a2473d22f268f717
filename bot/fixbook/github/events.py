"""Which events call for a look at an issue or a discussion."""

from collections.abc import Mapping
from typing import Any, Literal

from fixbook.github.marker import marker_of
from fixbook.github.posts import Place, Post, Topic, read_post, read_topic
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput
from fixbook_kb.record import Record

_COMMENT_ACTIONS = ("created", "edited", "deleted")
_EVENTS: dict[str, tuple[Literal["issue", "discussion"], tuple[str, ...]]] = {
    "issues": ("issue", ("opened", "edited")),
    "issue_comment": ("issue", _COMMENT_ACTIONS),
    "discussion": ("discussion", ("created", "edited")),
    "discussion_comment": ("discussion", _COMMENT_ACTIONS),
}
_MOST_COMMENTS = 10


class Ignored(Exception):
    """The event calls for nothing. The message says why."""


class Job(Record):
    """A place to bring up to date. `topic` is what the event showed of it, in case the API shows less."""

    format: Literal[1] = 1
    place: Place
    topic: Topic
    only_commands: bool = False  # Then nothing is due unless one of them is a maintainer's.

    def merged(self, later: "Job") -> "Job":
        """One job for two deliveries, whichever order they came in."""
        old, new = (later, self) if self.topic.is_newer_than(later.topic) else (self, later)
        comments = {post.id: post for post in [*old.topic.comments, *new.topic.comments]}
        topic = new.topic.model_copy(update={"comments": list(comments.values())[-_MOST_COMMENTS:]})
        return Job(place=later.place, topic=topic, only_commands=self.only_commands and later.only_commands)


def job_for(event: str, payload: object) -> Job:
    """The job is redacted, so it may be stored. Raises `Ignored` or `BadInput`."""
    if not isinstance(payload, dict):
        raise BadInput("the event is not a JSON object")
    if event not in _EVENTS or payload.get("action") not in _EVENTS[event][1]:
        raise Ignored("this kind of event needs no reply")
    try:
        return _read(event, payload)
    except (KeyError, TypeError, AttributeError, ValueError):
        raise BadInput(f"the payload is not that of a GitHub `{event}` event") from None


def _read(event: str, payload: Mapping[str, Any]) -> Job:
    kind = _EVENTS[event][0]
    record, id_key = payload[kind], "id" if kind == "issue" else "node_id"
    if record.get("pull_request") is not None:
        raise Ignored("it is a pull request")
    if read_post({"user": payload.get("sender")}).is_bot:
        raise Ignored("a bot sent it")
    topic, comments = read_topic(record, [], id_key=id_key), []
    if event.endswith("_comment"):
        comment = read_post(payload["comment"], id_key=id_key)
        if marker_of(comment.body) or not (comment.is_command or comment.is_by(topic.opening.author)):
            raise Ignored("the comment is neither the reporter's nor a command")
        # Kept empty when deleted, so that it replaces its earlier text in a job that still waits.
        comments = [comment.model_copy(update={"body": ""}) if payload["action"] == "deleted" else comment]
    place = Place(
        kind=kind,
        repo=payload["repository"]["full_name"],
        number=record["number"],
        installation=(payload.get("installation") or {}).get("id"),
    )
    hidden = {
        "title": redact(topic.title),
        "opening": _redacted(topic.opening),
        "comments": [_redacted(comment) for comment in comments],
    }
    is_command = any(comment.is_command for comment in comments)
    return Job(place=place, topic=topic.model_copy(update=hidden), only_commands=is_command)


def _redacted(post: Post) -> Post:
    return post.model_copy(update={"body": redact(post.body)})
