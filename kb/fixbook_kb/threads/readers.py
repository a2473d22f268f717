"""One GitHub record as a thread: REST, `gh issue list --json` and GraphQL spell the same fields."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from fixbook_kb.problems import BadInput
from fixbook_kb.record import describe_invalid
from fixbook_kb.threads.model import Comment, Resolution, Thread

_STAFF = {"OWNER", "MEMBER", "COLLABORATOR"}
_DELETED_ACCOUNTS = {"", "ghost", "app/"}
# Addresses end up in links, so nothing that could close or escape one is allowed.
_ADDRESS = re.compile(r"https?://[\w.:-]+/[\w./#?=&%~+-]*", re.ASCII)
_THREAD_PATH = re.compile(r"/([\w.-]+/[\w.-]+)/(issues|discussions|pull)/\d+$")


def thread_from_github(record: Mapping[str, Any], *, repo: str | None = None) -> Thread:
    """Read an issue or a discussion. `repo` is used when the record's address names none.

    `comments` is a list, or GraphQL's `{"nodes": [...]}`, whose `replies` follow their comment. An accepted
    answer is a comment with `isAnswer`, or the record's `answer`.
    """
    url = _address(record)
    place = _THREAD_PATH.search(url or "")
    for required in ("number", "title"):
        if record.get(required) is None:
            raise BadInput(f"the record has no `{required}`")
    is_discussion = (place and place[2] == "discussions") or "answer" in record or "category" in record
    try:
        return Thread(
            repo=place[1] if place else repo or "",
            number=record["number"],
            title=" ".join(_text(record, "title").split()),
            body=_text(record, "body"),
            author=_author(record),
            kind="discussion" if is_discussion else "issue",
            state=_state(record),
            labels=tuple(filter(None, map(_label, _items(record.get("labels"))))),
            created_at=_first(record, "created_at", "createdAt"),
            updated_at=_first(record, "updated_at", "updatedAt"),
            url=url,
            comments=_comments(record),
            resolution=_resolution(record),
        )
    except ValidationError as invalid:
        raise BadInput(describe_invalid(invalid)) from None


def is_pull_request(record: Mapping[str, Any]) -> bool:
    place = _THREAD_PATH.search(_address(record) or "")
    return bool(record.get("pull_request")) or bool(place and place[2] == "pull")


def _comments(record: Mapping[str, Any]) -> tuple[Comment, ...]:
    posts = [
        post
        for comment in _posts(record.get("comments"))
        for post in (comment, *_posts(comment.get("replies")))
    ]
    answer = record.get("answer")
    if not isinstance(answer, dict) or any(post.get("isAnswer") for post in posts):
        return tuple(_comment(post, accepted=bool(post.get("isAnswer"))) for post in posts)
    key = next((key for key in ("id", "url", "body") if answer.get(key)), "id")
    chosen = next((post for post in posts if answer.get(key) and post.get(key) == answer[key]), answer)
    if chosen is answer and answer.get("body"):
        posts.append(answer)
    return tuple(_comment(post, accepted=post is chosen) for post in posts)


def _resolution(record: Mapping[str, Any]) -> Resolution | None:
    """GraphQL's `closer`, the commit of a REST event, or a pull request that `gh` lists."""
    reason = str(_first(record, "state_reason", "stateReason") or "completed").lower()
    if _state(record) != "closed" or reason != "completed":
        return None
    closings = _posts(record.get("timelineItems"))
    closings += [
        each for each in _posts(_first(record, "timeline", "events")) if each.get("event") == "closed"
    ]
    last = closings[-1] if closings else {}
    if re.fullmatch("[0-9a-f]{7,64}", commit := str(last.get("commit_id"))):
        home = (_address(record) or "").rpartition("/issues/")[0]
        return Resolution(kind="commit", url=f"{home}/commit/{commit}" if home else None)
    pulls = _posts(record.get("closedByPullRequestsReferences"))
    for change in (*_posts([last.get("closer") or {}]), *pulls):
        if (url := _address(change)) and change.get("state", "MERGED") == "MERGED":
            title = _text(change, "title") or _text(change, "messageHeadline")
            return Resolution(kind="pull-request" if "/pull/" in url else "commit", url=url, title=title)
    return None


def _comment(post: Mapping[str, Any], *, accepted: bool) -> Comment:
    return Comment(
        author=_author(post),
        # Moderators hide spam and malware. The place is kept, so that comments keep their indices.
        body="" if _is_hidden_as_harmful(post) else _text(post, "body"),
        created_at=_first(post, "created_at", "createdAt"),
        url=_address(post),
        staff=str(_first(post, "author_association", "authorAssociation")).upper() in _STAFF,
        accepted=accepted,
    )


def _is_hidden_as_harmful(post: Mapping[str, Any]) -> bool:
    reason = str(post.get("minimizedReason") or "spam").lower()
    return post.get("isMinimized") is True and reason in ("spam", "abuse")


def _items(value: Any) -> list[Any]:
    """REST gives a count in place of the comments, and GraphQL wraps lists in `nodes`."""
    if isinstance(value, dict):
        value = value.get("nodes")
    return value if isinstance(value, list) else []


def _posts(value: Any) -> list[dict[str, Any]]:
    return [item if isinstance(item, dict) else {"body": item} for item in _items(value)]


def _first(record: Mapping[str, Any], *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key)), None)


def _text(record: Mapping[str, Any], key: str) -> str:
    value = record.get(key)
    if isinstance(value, dict | list):
        raise BadInput(f"`{key}` is not text")
    # JSON can hold half of a surrogate pair, which nothing can store.
    text = ("" if value is None else str(value)).encode(errors="replace").decode()
    return text.replace("\r\n", "\n")


def _label(label: Any) -> str:
    return _text(label if isinstance(label, dict) else {"name": label}, "name")


def _author(post: Mapping[str, Any]) -> str | None:
    user = _first(post, "user", "author")
    account = user if isinstance(user, dict) else {"login": user}
    login = _text(account, "login")
    if login in _DELETED_ACCOUNTS:
        return None
    return f"{login.removeprefix('app/')}[bot]" if login.startswith("app/") else login


def _state(record: Mapping[str, Any]) -> str | None:
    if isinstance(record.get("closed"), bool) and not record.get("state"):
        return "closed" if record["closed"] else "open"
    state = _text(record, "state").strip().lower()
    return state if re.fullmatch(r"[a-z ]{1,20}", state) else None


def _address(record: Mapping[str, Any]) -> str | None:
    address = _first(record, "html_url", "url")
    if not isinstance(address, str) or len(address) > 500 or not _ADDRESS.fullmatch(address):
        return None
    return address
