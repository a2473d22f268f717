"""Reading discussions, which only GraphQL offers."""

from typing import Any

from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Refused

_MORE = "pageInfo { hasNextPage endCursor }"
_POST = """
fragment post on DiscussionComment {
  id url body createdAt authorAssociation isAnswer isMinimized minimizedReason
  author { __typename login ... on User { databaseId } }
}"""
_COMMENT = f"""
fragment comment on DiscussionComment {{ ...post replies(first: 20) {{ {_MORE} nodes {{ ...post }} }} }}
{_POST}"""
_DISCUSSION = f"""
fragment discussion on Discussion {{
  id number title body url closed locked createdAt updatedAt author {{ __typename login }}
  category {{ name }} answer {{ id }} labels(first: 50) {{ nodes {{ name }} }}
  comments(first: 30) {{ {_MORE} nodes {{ ...comment }} }}
}}{_COMMENT}"""

LIST_QUERY = f"""
query Discussions($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    discussions(first: 20, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      {_MORE} nodes {{ ...discussion }}
    }}
  }}
}}{_DISCUSSION}"""
ONE_QUERY = f"""
query Discussion($owner: String!, $name: String!, $number: Int!) {{
  repository(owner: $owner, name: $name) {{ discussion(number: $number) {{ ...discussion }} }}
}}{_DISCUSSION}"""
COMMENTS_QUERY = f"""
query Comments($id: ID!, $after: String) {{
  node(id: $id) {{
    ... on Discussion {{ comments(first: 50, after: $after) {{ {_MORE} nodes {{ ...comment }} }} }}
  }}
}}{_COMMENT}"""
REPLIES_QUERY = f"""
query Replies($id: ID!, $after: String) {{
  node(id: $id) {{
    ... on DiscussionComment {{ replies(first: 100, after: $after) {{ {_MORE} nodes {{ ...post }} }} }}
  }}
}}{_POST}"""


async def list_discussions(
    client: Client, repo: str, *, after: str | None
) -> tuple[list[dict[str, Any]], str | None]:
    """One page, the last changed first, and the cursor of the next. Long ones need `complete`."""
    owner, name = repo.split("/")
    data = await client.graphql(LIST_QUERY, owner=owner, name=name, after=after)
    connection = found(data, "repository", "discussions")
    return nodes(connection), next_cursor(connection)


async def read_discussion(client: Client, repo: str, number: int) -> dict[str, Any]:
    owner, name = repo.split("/")
    data = await client.graphql(ONE_QUERY, owner=owner, name=name, number=number)
    discussion = found(data, "repository", "discussion")
    await complete(client, discussion)
    return discussion


async def complete(client: Client, discussion: dict[str, Any]) -> None:
    """Add the comments and replies that did not fit in the first answer."""
    for comment in await _extend(client, discussion, "comments", COMMENTS_QUERY):
        await _extend(client, comment, "replies", REPLIES_QUERY)


def found(data: dict[str, Any], *path: str) -> dict[str, Any]:
    for key in path:
        if not isinstance(data.get(key), dict):
            raise Refused(f"GraphQL: no {key} was found", status=404)
        data = data[key]
    return data


def nodes(connection: dict[str, Any] | None) -> list[dict[str, Any]]:
    return [node for node in (connection or {}).get("nodes") or [] if node]


def next_cursor(connection: dict[str, Any]) -> str | None:
    more = connection.get("pageInfo") or {}
    return more.get("endCursor") if more.get("hasNextPage") else None


async def _extend(client: Client, parent: dict[str, Any], field: str, query: str) -> list[dict[str, Any]]:
    connection = parent.get(field) or {}
    children = nodes(connection)
    while after := next_cursor(connection):
        connection = found(await client.graphql(query, id=parent["id"], after=after), "node", field)
        children += nodes(connection)
    parent[field] = {"nodes": children}
    return children
