"""Replying unasked, in the channels that moderators chose."""

import asyncio
import logging
from datetime import timedelta
from typing import TYPE_CHECKING

import discord

from fixbook.answer.model import ErrorLine
from fixbook.conversation.core import Conversation
from fixbook.conversation.turn import Turn
from fixbook.discord import unasked
from fixbook.discord.events.approving import HELPED, hold, lapse
from fixbook.discord.events.company import is_being_helped, last_shown, recent, starters_messages
from fixbook.discord.events.sending import place_in, send_reply
from fixbook.discord.events.speaking import home_of, is_chosen, is_solved, speak
from fixbook.discord.events.uploads import submission_in, words_in
from fixbook.discord.exchange import Exchange
from fixbook.discord.store import PostNote
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput, FixbookError

if TYPE_CHECKING:
    from fixbook.discord.client import Bot

_log = logging.getLogger(__name__)


async def on_message(bot: "Bot", message: discord.Message) -> None:
    if not is_chosen(bot, message):
        return
    with bot.working():
        try:
            if not isinstance(post := message.channel, discord.Thread):
                await _in_channel(bot, message)
            elif message.author.id != post.owner_id:
                await lapse(bot, post.id, HELPED)
            # A post that outlives the note of its reply is left alone.
            elif _age(post, message) < timedelta(days=bot.settings.discord.keep_days):
                await _in_post(bot, message, post)
        except BadInput:
            pass  # Nobody asked, so nobody is told that there was nothing to read.
        except FixbookError as problem:
            _log.warning("no automatic reply in channel %s: %s", home_of(message), problem)


def _age(post: discord.Thread, message: discord.Message) -> timedelta:
    return message.created_at - discord.utils.snowflake_time(post.id)


async def _in_channel(bot: "Bot", message: discord.Message) -> None:
    reception, author, now = bot.reception, message.author.id, message.created_at.timestamp()
    if bot.cooldown.wait((message.channel.id, author), now) or not bot.listening.take(author, now):
        return
    conversation = await reception.begin(submission_in(message), place_in(message))
    fit = await asyncio.to_thread(unasked.opening, reception.service, conversation, told=words_in(message))
    if fit and not is_being_helped(message, await recent(message)) and _has_cooled(bot, message):
        await (hold if bot.settings.discord.approval else speak)(bot, message, fit)


async def _in_post(bot: "Bot", message: discord.Message, post: discord.Thread) -> None:
    reception, author, place = bot.reception, message.author.id, place_in(message)
    if not bot.listening.take(author, message.created_at.timestamp()):
        return
    if await is_solved(bot, post):
        return
    others = await recent(message)
    report = sorted([*starters_messages(post, others), message], key=lambda each: each.id)
    if exchange := await reception.latest(author, place, seconds=reception.store.keep_seconds):
        if not (exchange.private or bot.settings.discord.approval or is_being_helped(message, others)):
            await _go_on(bot, message, exchange, told=words_in(*report))
        return
    if await asyncio.to_thread(reception.store.is_noted, post.id, "answered"):
        return  # Its reply was removed.
    conversation = await reception.begin(submission_in(*report), place)
    fit = await asyncio.to_thread(unasked.opening, reception.service, conversation, told=words_in(*report))
    if not fit:
        await lapse(bot, post.id, "its author wrote more, and it no longer fits")
        await _list_as_unanswered(bot, message, post, conversation)
    # Asked again, as somebody may have come while the log was read.
    elif not is_being_helped(message, await recent(message)):
        if bot.settings.discord.approval:
            await hold(bot, message, fit)
        elif _has_cooled(bot, message):
            await speak(bot, message, fit)


def _has_cooled(bot: "Bot", message: discord.Message) -> bool:
    return bot.cooldown.take((home_of(message), message.author.id), message.created_at.timestamp())


async def _go_on(bot: "Bot", message: discord.Message, exchange: Exchange, *, told: str) -> None:
    reception = bot.reception
    _, before = await reception.recall(exchange.id)
    # After a silence the conversation is at a step that the author has not seen.
    turn = Turn(step=await last_shown(message, exchange.id))
    after = await reception.take(
        exchange, turn, submission_in(message), user=message.author.id, place=place_in(message), asked=False
    )
    if fit := await asyncio.to_thread(unasked.follow_up, reception.service, before, after, told=told):
        await reception.narrow(exchange, after, fit)
        await send_reply(message, await reception.card(exchange, fit, brief=True, asked=False))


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
