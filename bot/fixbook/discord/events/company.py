"""Who else is there: what was said before a message, and whether a person is helping."""

from collections.abc import Sequence
from datetime import timedelta

import discord

from fixbook.discord.events.sending import shown_in

_LOOK_BACK = 50
_MOST_JOINED = 10
_STILL_HELPING = timedelta(hours=1)  # In a channel, where many faults pass through.


def is_spoken(message: discord.Message) -> bool:
    """By a person, and not by a bot or by Discord."""
    return not message.author.bot and not message.is_system()


def replied_to(message: discord.Message) -> discord.Message | None:
    pointed = message.reference.resolved if message.reference else None
    return pointed if isinstance(pointed, discord.Message) else None


async def last_shown(message: discord.Message, conversation_id: str) -> str | None:
    """The step of this conversation that the bot last put to its author here."""
    shown = (shown_in(each) for each in await _history(message) if each.author.bot)
    return next((each.step for each in shown if each and each.conversation == conversation_id), None)


async def recent(message: discord.Message) -> list[discord.Message]:
    """What people said around it, oldest first. Their names show even where their words do not."""
    return [each for each in reversed(await _history(message)) if is_spoken(each) and each.id != message.id]


async def _history(message: discord.Message) -> list[discord.Message]:
    try:
        return [each async for each in message.channel.history(limit=_LOOK_BACK)]
    except discord.Forbidden:
        return []


def starters_messages(post: discord.Thread, messages: Sequence[discord.Message]) -> list[discord.Message]:
    """A report often comes in pieces: the story, then the log."""
    own = [each for each in messages if each.author.id == post.owner_id]
    return own[:1] + own[1:][1 - _MOST_JOINED :]


def is_being_helped(message: discord.Message, others: Sequence[discord.Message]) -> bool:
    """In a post, by anybody else who has written. In a channel, by somebody whom the author talks with."""
    author = message.author.id
    if isinstance(message.channel, discord.Thread):
        return any(each.author.id != author for each in others)
    lately = [each for each in others if message.created_at - each.created_at < _STILL_HELPING]
    return bool(_talks_to(message)) or any(author in _talks_to(each) for each in lately)


def _talks_to(message: discord.Message) -> set[int]:
    pointed = replied_to(message)
    people = [*message.mentions, *([pointed.author] if pointed else [])]
    return {each.id for each in people if not each.bot} - {message.author.id}
