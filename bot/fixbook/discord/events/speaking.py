"""Where the bot may speak unasked, and its one reply there."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

import discord

from fixbook.conversation.core import Conversation
from fixbook.discord.events.posts import is_tagged_solved
from fixbook.discord.events.sending import place_in, send_reply
from fixbook.discord.wording.cards import Card

if TYPE_CHECKING:
    from fixbook.discord.client import Bot


def home_of(message: discord.Message) -> int:
    """The channel or forum that moderators can choose."""
    channel = message.channel
    return channel.parent_id if isinstance(channel, discord.Thread) else channel.id


def post_of(message: discord.Message) -> int:
    """What is answered at most once: a post, or a message in a channel."""
    return message.channel.id if isinstance(message.channel, discord.Thread) else message.id


def is_chosen(bot: "Bot", message: discord.Message) -> bool:
    chosen = bot.reception.store.chosen(place_in(message).server, "channel")
    return bot.settings.discord.auto_replies and str(home_of(message)) in chosen


async def is_solved(bot: "Bot", post: discord.Thread) -> bool:
    return is_tagged_solved(post) or bool(await asyncio.to_thread(bot.reception.store.solution, post.id))


async def speak(
    bot: "Bot",
    message: discord.Message,
    conversation: Conversation,
    *,
    amend: Callable[[Card], Card] = lambda card: card,
) -> bool:
    """Whether it was delivered. If not, nothing is kept."""
    reception, author, post = bot.reception, message.author.id, post_of(message)
    if not await asyncio.to_thread(reception.store.note, post, "answered"):
        return False
    exchange = await reception.keep(conversation, asker=author, author=author, place=place_in(message))
    if await send_reply(message, amend(await reception.card(exchange, conversation, asked=False))):
        return True
    await asyncio.to_thread(reception.store.unnote, post, "answered")
    await asyncio.to_thread(reception.delete, exchange.id)
    return False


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
