"""The commit or pull request that closed an issue, which only GraphQL tells for many at once."""

from typing import Any

from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Refused

QUERY = """
query Closers($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on Issue {
      id
      timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {
        nodes {
          ... on ClosedEvent {
            closer { ... on PullRequest { url title } ... on Commit { url messageHeadline } }
          }
        }
      }
    }
  }
}"""


async def with_closers(client: Client, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """At most 100 issues. They come back as they are without a token, or from a server without GraphQL."""
    ids = [each["node_id"] for each in records if each.get("state") == "closed" and each.get("node_id")]
    if not ids or not client.credentials:
        return records
    try:
        nodes = (await client.graphql(QUERY, ids=ids)).get("nodes") or []
    except Refused:
        return records
    closings = {node.get("id"): node.get("timelineItems") for node in nodes if isinstance(node, dict)}
    return [{**each, "timelineItems": closings.get(each.get("node_id"))} for each in records]
