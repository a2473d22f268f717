"""Handing an automatic reply to the desk, and posting it once it is approved."""

import asyncio
import logging
from typing import TYPE_CHECKING

import discord

from fixbook.conversation.core import Conversation
from fixbook.curation.approvals import HeldReply, ProposedReply
from fixbook.discord.controls import tag
from fixbook.discord.events.company import is_being_helped, recent
from fixbook.discord.events.sending import place_in, send_reply
from fixbook.discord.events.speaking import is_chosen, is_solved, post_of, speak
from fixbook.discord.holding import FRONT_END, HeldMessage, approved, keeps_its_step, rewritten
from fixbook.discord.reception import person_of
from fixbook.discord.wording.cards import TEXT_LIMIT
from fixbook.discord.wording.reply import text_of
from fixbook_kb.logs.redact import redact
from fixbook_kb.threads.safety import safe_title

if TYPE_CHECKING:
    from fixbook.discord.client import Bot

_log = logging.getLogger(__name__)
_LOOK_SECONDS = 5
HELPED = "a person is helping"


async def hold(bot: "Bot", message: discord.Message, conversation: Conversation) -> None:
    reception, channel, error = bot.reception, message.channel, conversation.evidence.error
    answer = await reception.answer(conversation)
    title = channel.name if isinstance(channel, discord.Thread) else error.text if error else "A message"
    reply = ProposedReply(
        front_end=FRONT_END,
        scope=str(place_in(message).server),
        place=str(post_of(message)),
        title=safe_title(redact(title)),
        url=message.jump_url,
        cases=[match.id for match in answer.matches[:1]],
        text=text_of(await asyncio.to_thread(conversation.outline, reception.book)),
        longest=TEXT_LIMIT,
        delivery=HeldMessage(channel=channel.id, message=message.id, conversation=conversation).model_dump(
            mode="json"
        ),
    )
    await asyncio.to_thread(reception.service.approvals.hold, reply, person=person_of(message.author.id))


async def lapse(bot: "Bot", post: int, note: str) -> None:
    if bot.settings.discord.approval:
        await asyncio.to_thread(bot.reception.service.approvals.lapse, FRONT_END, str(post), note)


async def keep_delivering(bot: "Bot") -> None:
    """The desk is another process, so approved replies are looked for."""
    await bot.wait_until_ready()
    while True:
        try:
            await deliver_approved(bot)
        except Exception:
            _log.exception("an approved reply will be tried again")
        await asyncio.sleep(_LOOK_SECONDS)


async def deliver_approved(bot: "Bot") -> None:
    approvals = bot.reception.service.approvals
    while not bot.reception.is_closing and (held := await asyncio.to_thread(approvals.claim, FRONT_END)):
        with bot.working():
            await asyncio.to_thread(approvals.finish, held.id, failure=await _deliver(bot, held))


async def _deliver(bot: "Bot", held: HeldReply) -> str | None:
    """Why it is not posted, if it is not. Days may have passed since it was written."""
    assert held.reply, "an approved reply has its text"
    waiting, reception = HeldMessage.model_validate(held.reply.delivery), bot.reception
    try:
        # An archived post is not in discord.py's cache.
        channel = await bot.fetch_channel(waiting.channel)
        assert isinstance(channel, discord.abc.Messageable), "a message was written in it"
        message = await channel.fetch_message(waiting.message)
    except (discord.NotFound, discord.Forbidden):
        return "the message was deleted, or the bot may no longer see it"
    if reason := await _hindrance(bot, message):
        return reason
    if keeps_its_step(held, waiting.conversation.step):
        is_sent = await speak(bot, message, waiting.conversation, amend=lambda card: approved(held, card))
    elif is_sent := await asyncio.to_thread(reception.store.note, post_of(message), "answered"):
        is_sent = await send_reply(message, rewritten(held, tag(message.author.id)))
    return None if is_sent else "the bot has replied there already, or may not write there"


async def _hindrance(bot: "Bot", message: discord.Message) -> str | None:
    reception = bot.reception
    if not is_chosen(bot, message):
        return "automatic replies were switched off there"
    if isinstance(post := message.channel, discord.Thread):
        if await is_solved(bot, post):
            return "the post is solved"
        if await reception.latest(message.author.id, place_in(message), seconds=reception.store.keep_seconds):
            return "its author has asked the bot meanwhile"
    return HELPED if is_being_helped(message, await recent(message)) else None
