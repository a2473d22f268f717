"""Cards as discord.py's embeds and views, and the ways to get one to the user."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

import discord

from fixbook.discord.controls import Control, Posted, posted
from fixbook.discord.exchange import Channel
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Card, Menu
from fixbook.hosting.database import StoreUnavailable
from fixbook_kb.problems import FixbookError

if TYPE_CHECKING:
    from fixbook.discord.client import Bot

    Interaction = discord.Interaction[Bot]
else:
    # discord.py evaluates a command's annotations, and the client cannot be imported from here.
    Interaction = discord.Interaction

_log = logging.getLogger(__name__)
_COLOURS = {"good": 0x2E9E5B, "unsure": 0xE0A321, "neutral": 0x7C8591, "bad": 0xD64545}
_STYLES = {"good": discord.ButtonStyle.success, "unsure": discord.ButtonStyle.primary}
_GONE = (10008, 10015, 10062)  # The message was deleted, or its token ran out.
_POST_NOT_READY = 40058  # A post's first message can arrive before Discord lets anybody answer it.
_RETRY_SECONDS = (0.5, 1, 2, 4)


def message_of(card: Card) -> dict[str, Any]:
    """The arguments for any of discord.py's ways to send or edit."""
    embed = discord.Embed(title=card.title or None, description=card.text or None, colour=_COLOURS[card.tone])
    if card.footer:
        embed.set_footer(text=card.footer)
    for name, value in card.fitting_fields():
        embed.add_field(name=name, value=value, inline=False)
    return {"embed": embed, "view": _view(card)}


def _view(card: Card) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for number, row in enumerate(card.rows):
        if isinstance(row, Menu):
            options = [discord.SelectOption(label=label, value=value) for value, label in row.labels.items()]
            view.add_item(
                discord.ui.Select(
                    custom_id=row.control.id, placeholder=row.placeholder, options=options, row=number
                )
            )
            continue
        for button in row:
            style = _STYLES.get(button.tone, discord.ButtonStyle.secondary)
            view.add_item(
                discord.ui.Button(label=button.label, custom_id=button.control.id, style=style, row=number)
            )
    # Clicks are routed by their ids, so discord.py need not hold on to a view for each message.
    view.stop()
    return view


async def show(interaction: Interaction, card: Card) -> None:
    """In place of the "thinking" message, or of the message that was clicked."""
    await interaction.edit_original_response(**message_of(card))


async def whisper(interaction: Interaction, card: Card) -> None:
    """In a new message that only this user sees."""
    if interaction.response.is_done():
        await interaction.followup.send(**message_of(card), ephemeral=True)
    else:
        await interaction.response.send_message(**message_of(card), ephemeral=True)


async def send_reply(message: discord.Message, card: Card) -> bool:
    """Whether it was delivered."""
    for pause in (*_RETRY_SECONDS, None):
        try:
            await (message.reply if message.guild else message.channel.send)(**message_of(card))
            return True
        except discord.HTTPException as failure:
            if failure.code != _POST_NOT_READY or pause is None:
                _log.warning("no reply in channel %s: %s", message.channel.id, _reason(failure))
                break
            await asyncio.sleep(pause)
    return False


def _reason(failure: discord.HTTPException) -> str:
    if isinstance(failure, discord.Forbidden):
        return f"{failure.text}. A moderator can see which permission to give with `/fixbook status`."
    return str(failure)


def shown_in(message: discord.Message | None) -> Posted | None:
    rows = [row for row in message.components if isinstance(row, discord.ActionRow)] if message else []
    ids = (getattr(each, "custom_id", None) or "" for row in rows for each in row.children)
    return posted(filter(None, map(Control.parse, ids)))


def moderates(interaction: Interaction) -> bool:
    may = interaction.permissions
    has_say = may.manage_messages or may.manage_threads or may.manage_guild or may.administrator
    return has_say and interaction.guild_id is not None


def place_in(message: discord.Message) -> Channel:
    return Channel(
        message.guild.id if message.guild else None, message.channel.id, is_closed(message.channel)
    )


def place_of(interaction: Interaction) -> Channel:
    return Channel(interaction.guild_id, interaction.channel_id or 0, is_closed(interaction.channel))


def is_closed(channel: object) -> bool:
    """Whether it is a private thread or channel, whose errors are not for every moderator to list."""
    if isinstance(channel, discord.Thread):
        return channel.is_private() or is_closed(channel.parent)
    if not isinstance(channel, discord.abc.GuildChannel):
        return False
    everybody = discord.Object(channel.guild.id, type=discord.Role)
    return channel.overwrites_for(everybody).view_channel is False


def admit(interaction: Interaction) -> None:
    interaction.client.reception.admit(interaction.user.id, interaction.created_at.timestamp())


@asynccontextmanager
async def attending(interaction: Interaction) -> AsyncIterator[None]:
    """Whatever fails inside, the user is told, and not left with a bot that thinks for ever."""
    with interaction.client.working():
        try:
            yield
        except FixbookError as problem:
            await _apologise(interaction, explained(problem))
        except Exception as failure:
            if isinstance(failure, discord.NotFound) and failure.code in _GONE:
                _log.warning("a reply could not be delivered: %s", failure)
                return
            await _apologise(interaction, remarks.CRASHED)
            raise


def explained(problem: FixbookError) -> str:
    """What is wrong with the database is for the host to read."""
    if isinstance(problem, StoreUnavailable):
        _log.error("%s", problem)
        return remarks.NO_STORE
    return str(problem)


async def _apologise(interaction: Interaction, message: str) -> None:
    thinking = interaction.response.type is discord.InteractionResponseType.deferred_channel_message
    with suppress(discord.HTTPException):
        await (show if thinking else whisper)(interaction, remarks.problem(message))
