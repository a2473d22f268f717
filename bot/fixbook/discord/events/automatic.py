"""Replying unasked, in the channels that moderators chose."""

import asyncio
import logging
from datetime import timedelta
from typing import TYPE_CHECKING

import discord

from fixbook.discord.events.sending import is_closed, message_of
from fixbook.discord.events.uploads import submission_in
from fixbook.discord.exchange import Channel
from fixbook.discord.wording.cards import Card
from fixbook.discord.wording.reply import reply
from fixbook_kb.problems import BadInput, FixbookError

if TYPE_CHECKING:
    from fixbook.discord.client import Bot

_log = logging.getLogger(__name__)
_POST_NOT_READY = 40058  # A post's first message can arrive before Discord lets anybody answer it.
_RETRY_SECONDS = (0.5, 1, 2, 4)


async def on_message(bot: "Bot", message: discord.Message) -> None:
    if not message.guild or message.author.bot or message.is_system():
        return
    channel = message.channel
    home = channel.parent_id if isinstance(channel, discord.Thread) else channel.id
    if str(home) not in bot.reception.store.chosen(message.guild.id, "channel") or not _is_asking(
        bot, message
    ):
        return
    with bot.working():
        try:
            await _consider(bot, message, Channel(message.guild.id, channel.id, is_closed(channel)), home)
        except BadInput:
            pass  # Nobody asked, so nobody is told that there was nothing to read.
        except FixbookError as problem:
            _log.warning("no automatic reply in channel %s: %s", home, problem)


def _is_asking(bot: "Bot", message: discord.Message) -> bool:
    """In a post, only its author asks. A post that outlives the note of its reply is left alone."""
    if not isinstance(post := message.channel, discord.Thread):
        return True
    age = message.created_at - discord.utils.snowflake_time(post.id)
    return message.author.id == post.owner_id and age < timedelta(days=bot.settings.discord.keep_days)


async def _consider(bot: "Bot", message: discord.Message, place: Channel, home: int) -> None:
    reception, author, now = bot.reception, message.author.id, message.created_at.timestamp()
    post = place.channel if isinstance(message.channel, discord.Thread) else message.id
    if bot.cooldown.wait((home, author), now) or await asyncio.to_thread(reception.store.is_answered, post):
        return
    submission = submission_in(message)
    if not bot.listening.take(author, now):
        return
    evidence = await reception.examine(submission)
    answer = await reception.answer(evidence, place)
    if answer.verdict != "match" or not bot.cooldown.take((home, author), now):
        return
    if not await asyncio.to_thread(reception.store.claim, post):
        return
    conversation = await reception.begin(
        evidence, answer, asker=author, author=author, place=place, private=False
    )
    if not await _send(message, reply(conversation, answer)):
        await asyncio.to_thread(reception.store.release, post)
        await asyncio.to_thread(reception.store.delete, conversation.id)


async def _send(message: discord.Message, card: Card) -> bool:
    for pause in (*_RETRY_SECONDS, None):
        try:
            await message.reply(**message_of(card))
            return True
        except discord.HTTPException as failure:
            if failure.code != _POST_NOT_READY or pause is None:
                _log.warning("no automatic reply in channel %s: %s", message.channel.id, _reason(failure))
                break
            await asyncio.sleep(pause)
    return False


def _reason(failure: discord.HTTPException) -> str:
    if isinstance(failure, discord.Forbidden):
        return f"{failure.text}. A moderator can see which permission to give with `/fixbook status`."
    return str(failure)


def lacking_permissions(channel: discord.abc.GuildChannel) -> list[str]:
    may = channel.permissions_for(channel.guild.me)
    needed = {
        "View Channel": may.view_channel,
        "Send Messages": may.send_messages or isinstance(channel, discord.ForumChannel),
        "Send Messages in Threads": may.send_messages_in_threads,
        # discord.py withholds this wherever posts cannot be started, though it still holds inside them.
        "Embed Links": may.embed_links or not may.send_messages,
        "Read Message History": may.read_message_history,
    }
    return [name for name, has in needed.items() if not has]
