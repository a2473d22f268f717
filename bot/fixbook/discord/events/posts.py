"""A forum post or a thread, read for drafting or for import."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

import discord

from fixbook.discord.controls import tag
from fixbook.discord.events.company import is_spoken
from fixbook.discord.events.uploads import has_substance, uploads, without_names
from fixbook.discord.imported import source_of
from fixbook.discord.parsing import may_be_a_log
from fixbook.discord.wording import remarks
from fixbook_kb.limits import MAX_FILES
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.problems import BadInput, FixbookError
from fixbook_kb.threads.model import Comment, Resolution, Thread

_MOST_MESSAGES = 300
_LARGEST_FILE = 10 * 1024 * 1024
_LOG_TAIL = 30_000
SOLVED = re.compile(r"\W*(?:solved|resolved|answered|fixed)\W*", re.IGNORECASE)


def is_tagged_solved(post: discord.Thread) -> bool:
    return any(SOLVED.fullmatch(each.name) for each in post.applied_tags)


def cover_of(post: discord.Thread, *, solution: int | None) -> Thread:
    """All that is known of a post without reading its messages."""
    is_solved = solution is not None or is_tagged_solved(post)
    marked = f"{post.jump_url}/{solution}" if solution else None
    return Thread(
        repo=source_of(post.parent_id),
        number=post.id,
        title=post.name,
        kind="discussion",
        state="closed" if is_solved or post.locked else "open",
        labels=tuple(each.name for each in post.applied_tags),
        updated_at=discord.utils.snowflake_time(post.last_message_id or post.id),
        url=post.jump_url,
        resolution=Resolution(kind="solved", url=marked) if is_solved else None,
    )


async def read_post(post: discord.Thread, *, solution: int | None) -> Thread:
    messages = await spoken_in(post)
    if not messages:
        raise BadInput(
            remarks.NO_FAULT
            if post.permissions_for(post.guild.me).read_message_history
            else remarks.CANNOT_READ_POST
        )
    if not any(map(has_substance, messages)):
        raise BadInput(remarks.NO_CONTENT)
    return await thread_of(post, messages, solution=solution)


async def thread_of(
    post: discord.Thread, messages: Sequence[discord.Message], *, solution: int | None, images: bool = True
) -> Thread:
    """The first message opens it. People are named by their tags."""
    logs = await _logs(messages, images=images)
    opening, *comments = (
        Comment(
            author=tag(message.author.id),
            body="\n\n".join([without_names(message.content), *logs.get(message.id, [])]),
            created_at=message.created_at,
            url=message.jump_url,
            accepted=message.id == solution,
        )
        for message in messages
    )
    return cover_of(post, solution=solution).model_copy(
        update={
            "body": opening.body,
            "author": opening.author,
            "created_at": opening.created_at,
            # People add the cure to their question, and only a comment can be the accepted one.
            "comments": (*comments, opening) if opening.accepted else tuple(comments),
        }
    )


async def spoken_in(post: discord.Thread) -> list[discord.Message]:
    try:
        messages = [message async for message in post.history(limit=_MOST_MESSAGES, oldest_first=True)]
    except discord.Forbidden:
        raise BadInput(remarks.CANNOT_READ_POST) from None
    if isinstance(post.parent, discord.TextChannel):
        # Such a thread may hang from a message in the channel, which then is the report.
        with suppress(discord.NotFound, discord.Forbidden):
            messages.insert(0, await post.parent.fetch_message(post.id))
    return list(filter(is_spoken, messages))


async def _logs(messages: Sequence[discord.Message], *, images: bool) -> dict[int, list[str]]:
    """The end of each readable attachment, fenced, by message."""
    attached = [
        (message.id, upload)
        for message in messages
        for upload in uploads(message.attachments)
        if upload.size <= _LARGEST_FILE
        and may_be_a_log(upload)
        and (images or not (upload.content_type or "").startswith("image/"))
    ]
    logs: dict[int, list[str]] = {}
    for message_id, upload in attached[:MAX_FILES]:
        with suppress(FixbookError):
            report = await asyncio.to_thread(collect, files=[(upload.filename, await upload.read())])
            fenced = (f"```\n{_tail(part.text)}\n```" for part in report.parts if part.text)
            logs.setdefault(message_id, []).extend(fenced)
    return logs


def _tail(log: str) -> str:
    """Whole lines only: a secret that is cut in two would not be recognised."""
    return log if len(log) <= _LOG_TAIL else log[-_LOG_TAIL:].partition("\n")[2]
