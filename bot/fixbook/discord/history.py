"""A help forum's posts, into the store of threads."""

import asyncio
from contextlib import closing
from dataclasses import dataclass

import discord

from fixbook.discord.events.posts import cover_of, spoken_in, thread_of
from fixbook.discord.events.sending import is_closed
from fixbook.discord.imported import source_of, without_forgotten
from fixbook.discord.portal import explained_refusals, require_content, token_of
from fixbook.discord.store import Store
from fixbook.hosting.connect import open_database
from fixbook.hosting.proxy import http_proxy
from fixbook.settings import Settings
from fixbook_index.progress import Progress, no_progress
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.model import Thread, ThreadFilter
from fixbook_kb.threads.safety import redacted

_COVER = {"title", "state", "labels", "resolution"}


@dataclass(frozen=True)
class ForumImported:
    source: str
    is_closed: bool
    fetched: int
    removed: int


def fetch_forum(
    forum: int,
    threads: ThreadStore,
    settings: Settings,
    *,
    wanted: ThreadFilter,
    progress: Progress = no_progress,
) -> ForumImported:
    """By HTTP alone, so a bot that runs with the same token is not disturbed."""
    token = token_of(settings)

    async def fetch(store: Store) -> ForumImported:
        proxy = http_proxy(discord.http.Route.BASE)
        async with discord.Client(intents=discord.Intents.none(), proxy=proxy) as client:
            await client.login(token)
            require_content(client)
            return await ForumImport(client, threads, store).run(forum, wanted, progress)

    with closing(open_database(settings)) as database, explained_refusals():
        return asyncio.run(fetch(Store(database, keep_days=settings.discord.keep_days)))


class ForumImport:
    """Each post is stored as it is read, and the listing shows which have changed, so any run resumes."""

    def __init__(self, client: discord.Client, threads: ThreadStore, store: Store) -> None:
        self._client = client
        self._threads = threads
        self._store = store

    async def run(
        self, forum_id: int, wanted: ThreadFilter, progress: Progress = no_progress
    ) -> ForumImported:
        try:
            forum = await self._forum(forum_id)
            posts = await _posts(forum, progress)
        except (discord.NotFound, discord.Forbidden):
            raise BadInput(
                f"the bot cannot read a forum with the id {forum_id}. Add it to that server, and give it "
                "View Channel and Read Message History in the forum."
            ) from None
        source, forgotten = source_of(forum.id), self._store.forgotten()
        fetched, removed = 0, 0
        for number in [number for repo, number, _ in self._threads.digests() if repo == source]:
            # `/forget` reaches only the bot's own home, and this may be another.
            stored = self._threads.get(source, number)
            if stored and number in posts and (kept := without_forgotten(stored, forgotten)):
                self._threads.upsert([kept] if kept != stored else [])
            else:
                removed += self._threads.remove(source, number)
        due = [post for post in posts.values() if self._is_due(post, wanted)]
        with progress("Fetching posts", len(due)) as advance:
            for post in due:
                if thread := await self._read(post):
                    fetched += self._threads.upsert([thread]).changed
                    self._threads.set_cursor(source, str(post.id), _extent(post))
                else:
                    removed += self._threads.remove(source, post.id)
                advance(1)
        return ForumImported(source, is_closed(forum), fetched, removed)

    async def _forum(self, forum_id: int) -> discord.ForumChannel:
        forum = await self._client.fetch_channel(forum_id)
        if isinstance(forum, discord.Thread):
            raise BadInput(
                f"{forum_id} is a single post. The channel that it is in has the id {forum.parent_id}."
            )
        if not isinstance(forum, discord.ForumChannel):
            raise BadInput(f"{forum_id} is a channel of another kind. Only a forum can be imported.")
        # A post finds the names of its tags through its server, which without the gateway knows no channel.
        forum.guild._add_channel(forum)
        return forum

    def _is_due(self, post: discord.Thread, wanted: ThreadFilter) -> bool:
        cover = cover_of(post, solution=self._store.solution(post.id))
        stored = self._threads.get(cover.repo, cover.number)
        return wanted.admits(cover) and (
            not stored
            or self._threads.cursor(cover.repo, str(post.id)) != _extent(post)
            or stored.model_dump(include=_COVER) != redacted(cover).model_dump(include=_COVER)
        )

    async def _read(self, post: discord.Thread) -> Thread | None:
        """None where its author has deleted the question, or asked to be forgotten."""
        try:
            messages = await spoken_in(post)
        except discord.NotFound:
            return None
        if not messages or messages[0].id != post.id:
            return None
        # Reading a screenshot takes seconds, and a forum has thousands.
        thread = await thread_of(post, messages, solution=self._store.solution(post.id), images=False)
        return without_forgotten(thread, self._store.forgotten())


def _extent(post: discord.Thread) -> str:
    """It changes when a message is added or deleted. Nothing in the listing shows an edit."""
    return f"{post.last_message_id} {post.message_count}"


async def _posts(forum: discord.ForumChannel, progress: Progress) -> dict[int, discord.Thread]:
    async def active() -> dict[int, discord.Thread]:
        return {post.id: post for post in await forum.guild.active_threads() if post.parent_id == forum.id}

    with progress("Listing the forum's posts", None) as advance:
        posts = await active()
        async for post in forum.archived_threads(limit=None):
            posts[post.id] = post
            advance(1)
        # Again, or a post that was reopened meanwhile would count as deleted.
        return posts | await active()
