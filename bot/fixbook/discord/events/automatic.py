"""Replying unasked, in the channels that moderators chose."""

import asyncio
import logging
from datetime import timedelta
from typing import TYPE_CHECKING

import discord

from fixbook.answer.model import Answer, ErrorLine
from fixbook.conversation.core import Conversation
from fixbook.conversation.turn import Turn
from fixbook.discord.events.company import is_being_helped, recent, starters_messages
from fixbook.discord.events.sending import place_in, send_reply
from fixbook.discord.events.uploads import submission_in
from fixbook.discord.exchange import Exchange
from fixbook.discord.store import PostNote
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput, FixbookError

if TYPE_CHECKING:
    from fixbook.discord.client import Bot

_log = logging.getLogger(__name__)
# What the bot makes of words that were not meant for it.
_NOT_WORTH_A_REPLY = ("unclear", "later", "nothing-new", "outdated")


async def on_message(bot: "Bot", message: discord.Message) -> None:
    channel = message.channel
    home = channel.parent_id if isinstance(channel, discord.Thread) else channel.id
    chosen = bot.reception.store.chosen(place_in(message).server, "channel")
    if not bot.settings.discord.auto_replies or str(home) not in chosen or not _is_asking(bot, message):
        return
    with bot.working():
        try:
            if isinstance(channel, discord.Thread):
                await _in_post(bot, message, channel)
            else:
                await _in_channel(bot, message)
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


async def _in_channel(bot: "Bot", message: discord.Message) -> None:
    author, now = message.author.id, message.created_at.timestamp()
    if bot.cooldown.wait((message.channel.id, author), now) or not bot.listening.take(author, now):
        return
    conversation = await bot.reception.begin(submission_in(message), place_in(message))
    if _is_sure(await bot.reception.answer(conversation)) and not is_being_helped(
        message, await recent(message)
    ):
        await _speak(bot, message, conversation, home=message.channel.id, post=message.id)


async def _in_post(bot: "Bot", message: discord.Message, post: discord.Thread) -> None:
    reception, author, place = bot.reception, message.author.id, place_in(message)
    if not bot.listening.take(author, message.created_at.timestamp()):
        return
    if await asyncio.to_thread(reception.store.solution, post.id):
        return
    others = await recent(message)
    if exchange := await reception.latest(author, place, seconds=reception.store.keep_seconds):
        if not exchange.private and not is_being_helped(message, others):
            await _go_on(bot, message, exchange)
        return
    if await asyncio.to_thread(reception.store.is_noted, post.id, "answered"):
        return  # Its reply was removed.
    report = sorted([*starters_messages(post, others), message], key=lambda each: each.id)
    conversation = await reception.begin(submission_in(*report), place)
    answer = await reception.answer(conversation)
    if not _is_sure(answer):
        await _list_as_unanswered(bot, message, post, conversation)
    # Asked again, as somebody may have come while the log was read.
    elif not is_being_helped(message, await recent(message)):
        await _speak(bot, message, conversation, home=post.parent_id, post=post.id)


def _is_sure(answer: Answer) -> bool:
    step = answer.steps[0] if answer.steps else None
    return answer.verdict == "match" and step is not None and step.basis == "case"


async def _speak(
    bot: "Bot", message: discord.Message, conversation: Conversation, *, home: int, post: int
) -> None:
    reception, author = bot.reception, message.author.id
    if not bot.cooldown.take((home, author), message.created_at.timestamp()):
        return
    if not await asyncio.to_thread(reception.store.note, post, "answered"):
        return
    exchange = await reception.keep(conversation, asker=author, author=author, place=place_in(message))
    if not await send_reply(message, await reception.card(exchange, conversation)):
        await asyncio.to_thread(reception.store.unnote, post, "answered")
        await asyncio.to_thread(reception.delete, exchange.id)


async def _go_on(bot: "Bot", message: discord.Message, exchange: Exchange) -> None:
    reception = bot.reception
    _, before = await reception.recall(exchange.id)
    after = await reception.take(
        exchange, Turn(), submission_in(message), user=message.author.id, place=place_in(message)
    )
    if after.remarks[-1].kind not in _NOT_WORTH_A_REPLY and not (before.is_cured and after.is_cured):
        await send_reply(message, await reception.card(exchange, after, brief=True))


async def _list_as_unanswered(
    bot: "Bot", message: discord.Message, post: discord.Thread, conversation: Conversation
) -> None:
    """By its error, or else by its title. No question was put, so none will settle it."""
    answer, diagnosis = await bot.reception.answer(conversation), conversation.evidence.diagnosis
    is_fault = answer.error or answer.steps or (diagnosis and diagnosis.subject == "fault")
    if answer.verdict == "match" or not is_fault:
        return
    kind: PostNote = "error-listed" if answer.error else "title-listed"
    if await asyncio.to_thread(bot.reception.store.note, post.id, kind):
        error = answer.error or ErrorLine(text=redact(post.name))
        listed = answer.model_copy(update={"error": error, "question": None, "log_request": None})
        await bot.reception.record(listed, author=message.author.id, place=place_in(message))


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
