"""Reading and writing comments: REST on an issue, GraphQL in a discussion."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol
from urllib.parse import quote

from fixbook.github.api.discussions import found, next_cursor, nodes, read_discussion
from fixbook.github.posts import Place, Post, Topic, read_post, read_topic
from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Refused, Unavailable

ADD_QUERY = """
mutation Add($id: ID!, $body: String!, $under: ID) {
  addDiscussionComment(input: {discussionId: $id, body: $body, replyToId: $under}) {
    comment { id author { __typename login } }
  }
}"""
UPDATE_QUERY = """
mutation Update($id: ID!, $body: String!) {
  updateDiscussionComment(input: {commentId: $id, body: $body}) { comment { id } }
}"""
DELETE_QUERY = "mutation Delete($id: ID!) { deleteDiscussionComment(input: {id: $id}) { clientMutationId } }"
REACTIONS_QUERY = """
query Reactions($id: ID!, $after: String) {
  node(id: $id) {
    ... on DiscussionComment {
      reactions(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor } nodes { content user { databaseId } }
      }
    }
  }
}"""
FIND_LABEL_QUERY = """
query FindLabel($owner: String!, $name: String!, $label: String!) {
  repository(owner: $owner, name: $name) { label(name: $label) { id } }
}"""
LABEL_QUERY = """
mutation Label($id: ID!, $label: ID!) {
  addLabelsToLabelable(input: {labelableId: $id, labelIds: [$label]}) { clientMutationId }
}"""
UNLABEL_QUERY = """
mutation Unlabel($id: ID!, $label: ID!) {
  removeLabelsFromLabelable(input: {labelableId: $id, labelIds: [$label]}) { clientMutationId }
}"""
_THUMBS = {"+1": True, "-1": False, "THUMBS_UP": True, "THUMBS_DOWN": False}


class Venue(Protocol):
    async def read(self, seen: Topic) -> Topic:
        """The topic as it is now. `seen` is what an event showed of it."""

    async def add(self, topic: Topic, body: str, *, under: str | None = None) -> Post: ...
    async def label(self, topic: Topic, name: str, *, on: bool) -> None: ...
    async def update(self, comment: str, body: str) -> None: ...
    async def delete(self, comment: str) -> None: ...

    async def thumbs(self, comment: str) -> dict[str, bool]:
        """Whether it worked, by user id."""


def conversation_at(client: Client, place: Place) -> Venue:
    return _Issue(client, place) if place.kind == "issue" else _Discussion(client, place)


class _Issue:
    def __init__(self, client: Client, place: Place) -> None:
        self._client = client
        self._issue = f"/repos/{place.repo}/issues/{place.number}"
        self._comments = f"/repos/{place.repo}/issues/comments"

    async def read(self, seen: Topic) -> Topic:
        # A server may lack either call. If it is the issue that is missing, the write will say so.
        record, comments = None, []
        with _unless_absent():
            record = await self._client.get(self._issue)
        with _unless_absent():
            comments = [read_post(each) async for each in self._client.records(f"{self._issue}/comments")]
        if isinstance(record, dict) and "title" in record:
            return _reconciled(read_topic(record, comments), seen)
        return _reconciled(seen.model_copy(update={"comments": comments}), seen)

    async def add(self, topic: Topic, body: str, *, under: str | None = None) -> Post:
        return _created(await self._client.send("POST", f"{self._issue}/comments", {"body": body}))

    async def label(self, topic: Topic, name: str, *, on: bool) -> None:
        if on:
            await self._client.send("POST", f"{self._issue}/labels", {"labels": [name]})
        else:
            await self._client.send("DELETE", f"{self._issue}/labels/{quote(name, '')}")

    async def update(self, comment: str, body: str) -> None:
        await self._client.send("PATCH", f"{self._comments}/{comment}", {"body": body})

    async def delete(self, comment: str) -> None:
        await self._client.send("DELETE", f"{self._comments}/{comment}")

    async def thumbs(self, comment: str) -> dict[str, bool]:
        reactions = self._client.records(f"{self._comments}/{comment}/reactions")
        return _thumbs([each async for each in reactions], id_key="id")


class _Discussion:
    def __init__(self, client: Client, place: Place) -> None:
        self._client = client
        self._place = place

    async def read(self, seen: Topic) -> Topic:
        record = await read_discussion(self._client, self._place.repo, self._place.number)
        placed = [(top, None) for top in nodes(record["comments"])]
        placed += [(each, top["id"]) for top in nodes(record["comments"]) for each in nodes(top["replies"])]
        placed.sort(key=lambda pair: pair[0]["createdAt"])
        comments = [read_post(each).model_copy(update={"parent": parent}) for each, parent in placed]
        return _reconciled(read_topic(record, comments), seen)

    async def add(self, topic: Topic, body: str, *, under: str | None = None) -> Post:
        data = await self._client.graphql(ADD_QUERY, id=topic.opening.id, body=body, under=under)
        return _created(found(data, "addDiscussionComment").get("comment"))

    async def label(self, topic: Topic, name: str, *, on: bool) -> None:
        owner, repository = self._place.repo.split("/")
        data = await self._client.graphql(FIND_LABEL_QUERY, owner=owner, name=repository, label=name)
        label = found(data, "repository", "label")["id"]
        await self._client.graphql(LABEL_QUERY if on else UNLABEL_QUERY, id=topic.opening.id, label=label)

    async def update(self, comment: str, body: str) -> None:
        await self._client.graphql(UPDATE_QUERY, id=comment, body=body)

    async def delete(self, comment: str) -> None:
        await self._client.graphql(DELETE_QUERY, id=comment)

    async def thumbs(self, comment: str) -> dict[str, bool]:
        reactions, after = [], None
        while True:
            page = found(
                await self._client.graphql(REACTIONS_QUERY, id=comment, after=after), "node", "reactions"
            )
            reactions += nodes(page)
            if not (after := next_cursor(page)):
                return _thumbs(reactions, id_key="databaseId")


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        if refusal.status not in (404, 405, 501):
            raise


def _reconciled(current: Topic, seen: Topic) -> Topic:
    """An event can be older than what the API shows, and for a moment it can be newer."""
    if current.is_newer_than(seen):
        return current
    listed = {post.id for post in current.comments}
    comments = [*current.comments, *(post for post in seen.comments if post.body and post.id not in listed)]
    return (seen if seen.is_newer_than(current) else current).model_copy(update={"comments": comments})


def _created(record: object) -> Post:
    if not isinstance(record, dict) or not record.get("id"):
        raise Unavailable("GitHub did not confirm the comment")
    return read_post(record)


def _thumbs(reactions: list[dict[str, Any]], *, id_key: str) -> dict[str, bool]:
    """Of somebody's two thumbs, the later counts."""
    return {
        str(each["user"][id_key]): _THUMBS[each["content"]]
        for each in reactions
        if each.get("content") in _THUMBS and each.get("user") and each["user"].get("type") != "Bot"
    }
