"""Answering a direct message, whose text Discord gives without the Message Content intent."""

from contextlib import suppress
from typing import TYPE_CHECKING

import discord

from fixbook.discord.events.sending import message_of
from fixbook.discord.events.uploads import submission_in
from fixbook.discord.exchange import Channel
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Card
from fixbook.discord.wording.reply import reply
from fixbook.hosting.database import StoreUnavailable
from fixbook_kb.problems import FixbookError

if TYPE_CHECKING:
    from fixbook.discord.client import Bot


async def on_message(bot: "Bot", message: discord.Message) -> None:
    if message.author.bot or message.is_system():
        return
    with bot.working():
        try:
            card = await _answer(bot, message)
        except StoreUnavailable:
            card = remarks.problem(remarks.NO_STORE)
        except FixbookError as problem:
            card = remarks.problem(str(problem))
        with suppress(discord.Forbidden):  # They have blocked the bot meanwhile.
            await message.channel.send(**message_of(card))


async def _answer(bot: "Bot", message: discord.Message) -> Card:
    reception, author, place = bot.reception, message.author.id, Channel(None, message.channel.id)
    reception.admit(author, message.created_at.timestamp())
    evidence = await reception.examine(submission_in(message))
    answer = await reception.answer(evidence, place)
    exchange = await reception.begin(
        evidence, answer, asker=author, author=author, place=place, private=False
    )
    return reply(exchange, answer)
