"""Who fixbook is on GitHub, and who the maintainers are."""

from contextlib import suppress
from urllib.parse import quote

from fixbook.github.api.discussions import found
from fixbook.github.marker import marker_of
from fixbook.github.posts import Post, Topic
from fixbook.hosting.github.auth import Installation
from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Refused

VIEWER_QUERY = "query Viewer { viewer { login } }"
_ROLES = {"admin", "maintain", "write", "triage"}
_MOST_LOOK_UPS = 10


async def own_login(client: Client) -> str | None:
    """None if the server will not say."""
    with suppress(Refused, KeyError, TypeError):
        if isinstance(client.credentials, Installation):
            return f"{(await client.credentials.app.get('/app'))['slug']}[bot]"
        try:
            return str((await client.get("/user"))["login"])
        except Refused as refusal:
            if refusal.status != 403:
                raise
        # A workflow's token is no user's, but GraphQL names it.
        return f"{found(await client.graphql(VIEWER_QUERY), 'viewer')['login'].removesuffix('[bot]')}[bot]"
    return None


def own_comments(topic: Topic, *, login: str | None, comment: str | None, attempt: str | None) -> list[Post]:
    """fixbook's first reply and its twins. `comment` and `attempt` are what it remembers of this place."""
    if remembered := [post for post in topic.comments if post.id == comment]:
        login = remembered[0].author
    marked = [
        (post, marker) for post in topic.comments if (marker := marker_of(post.body)) and not marker.turn
    ]
    if login or remembered:
        return remembered + [post for post, _ in marked if post.is_by(login) and post.id != comment]
    if comment:
        return []
    # Nobody can copy an attempt before it is posted, and only Apps that the repository let in are bots.
    return ([post for post, mark in marked if mark.attempt == attempt] or [p for p, _ in marked if p.is_bot])[
        :1
    ]


class Maintainers:
    """Of one topic. A comment's own label is not enough: it hides an organisation's private members."""

    def __init__(self, client: Client, repo: str, topic: Topic) -> None:
        self._client = client
        self._repo = repo
        self._topic = topic
        self._known: dict[str, bool | None] = {}

    async def last_command(self) -> str | None:
        """The id of the last `/fixbook` from a maintainer."""
        for post in reversed(self._topic.comments):
            if post.is_command:
                has_role = await self._has_role(post)
                if has_role or (has_role is None and post.is_staff):
                    return post.id
        return None

    async def have_replied(self) -> bool:
        posts = [post for post in self._topic.comments if not post.is_bot and not marker_of(post.body)]
        if any(post.is_staff for post in posts):
            return True
        for post in posts:
            if not post.is_by(self._topic.opening.author) and await self._has_role(post):
                return True
        return False

    async def _has_role(self, post: Post) -> bool | None:
        """None if it is not known."""
        login = post.author
        if login and login not in self._known and len(self._known) < _MOST_LOOK_UPS:
            self._known[login] = None
            with suppress(Refused, KeyError, TypeError):
                access = await self._client.get(
                    f"/repos/{self._repo}/collaborators/{quote(login, '')}/permission"
                )
                self._known[login] = access["permission"] in _ROLES or access.get("role_name") in _ROLES
        return self._known.get(login or "")
