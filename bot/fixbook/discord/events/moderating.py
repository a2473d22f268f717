"""`/fixbook`, for moderators. Discord decides who they are: by default, whoever may manage messages."""

import asyncio
from typing import Any

import discord
from discord import app_commands

from fixbook.curation.drafts import Drafts
from fixbook.curation.unanswered import group_errors
from fixbook.discord.events.lookup import suggest_cases
from fixbook.discord.events.posts import read_post
from fixbook.discord.events.sending import Interaction, admit, attending, show, whisper
from fixbook.discord.events.speaking import lacking_permissions
from fixbook.discord.wording import remarks
from fixbook_kb.problems import BadInput


async def _suggest_any(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return await suggest_cases(interaction, typed, without=[])


@app_commands.default_permissions(manage_messages=True)
@app_commands.allowed_installs(guilds=True, users=False)
@app_commands.allowed_contexts(guilds=True, dms=False, private_channels=False)
class Moderation(app_commands.Group, name="fixbook", description="Set up fixbook for this server."):
    async def on_error(
        self, interaction: discord.Interaction[Any], error: app_commands.AppCommandError
    ) -> None:
        # discord.py knows the channels only of servers in which the bot is a member.
        if isinstance(error, app_commands.TransformerError):
            await whisper(interaction, remarks.problem(remarks.NOT_A_MEMBER))

    @app_commands.command(description="Switch automatic replies on or off in a channel or forum.")
    @app_commands.describe(channel="The channel or forum.", enabled="Whether to reply there unasked.")
    async def channel(
        self,
        interaction: Interaction,
        channel: discord.TextChannel | discord.ForumChannel,
        enabled: bool = True,
    ) -> None:
        async with attending(interaction):
            await interaction.response.defer(ephemeral=True)
            bot = interaction.client
            if enabled and not bot.settings.discord.auto_replies:
                raise BadInput(remarks.AUTO_REPLIES_OFF)
            await asyncio.to_thread(
                bot.reception.store.choose, channel.guild.id, "channel", str(channel.id), chosen=enabled
            )
            lacking, approval = lacking_permissions(channel), bot.settings.discord.approval
            card = remarks.channel_set(channel.id, enabled=enabled, lacking=lacking, approval=approval)
            await show(interaction, card)

    @app_commands.command(description="Turn a case off for this server, or on again.")
    @app_commands.describe(id="The case.", enabled="Whether it is shown here.")
    @app_commands.autocomplete(id=_suggest_any)
    async def case(self, interaction: Interaction, id: str, enabled: bool) -> None:
        async with attending(interaction):
            await interaction.response.defer(ephemeral=True)
            reception, server = interaction.client.reception, _server(interaction).id
            if not (found := await asyncio.to_thread(reception.book.case, id.partition(":")[0].strip())):
                raise BadInput(remarks.NO_SUCH_CASE)
            # It may have been turned off under a name that it has since lost.
            for name in [found.id, *(found.aliases if enabled else [])]:
                await asyncio.to_thread(reception.store.choose, server, "case-off", name, chosen=not enabled)
            await show(interaction, remarks.case_set(found.id, enabled=enabled))

    @app_commands.command(
        description="Show the chosen channels, missing permissions, and cases that are off."
    )
    async def status(self, interaction: Interaction) -> None:
        async with attending(interaction):
            await interaction.response.defer(ephemeral=True)
            bot, server = interaction.client, _server(interaction)
            channels = (
                server.get_channel(int(name)) for name in bot.reception.store.chosen(server.id, "channel")
            )
            card = remarks.status(
                {channel.id: lacking_permissions(channel) for channel in channels if channel},
                bot.reception.store.chosen(server.id, "case-off"),
                auto_replies=bot.settings.discord.auto_replies,
                approval=bot.settings.discord.approval,
            )
            await show(interaction, card)

    @app_commands.command(description="List the commonest errors that got no sure answer here.")
    async def unanswered(self, interaction: Interaction) -> None:
        async with attending(interaction):
            admit(interaction)
            await interaction.response.defer(ephemeral=True)
            bot = interaction.client
            errors = await bot.reception.unanswered(_server(interaction).id)
            groups = await asyncio.to_thread(lambda: group_errors(errors, bot.reception.book.encoder))
            await show(interaction, remarks.unanswered(groups, days=bot.settings.keep_errors_days))

    @app_commands.command(description="Turn this solved post into a draft case, for review.")
    async def draft(self, interaction: Interaction) -> None:
        async with attending(interaction):
            if not isinstance(interaction.channel, discord.Thread):
                raise BadInput(remarks.NOT_A_POST)
            admit(interaction)
            await interaction.response.defer(ephemeral=True)
            store = interaction.client.reception.store
            solution = await asyncio.to_thread(store.solution, interaction.channel.id)
            thread = await read_post(interaction.channel, solution=solution)
            if not (
                ids := await asyncio.to_thread(Drafts(interaction.client.reception.book).add_thread, thread)
            ):
                raise BadInput(remarks.NO_FAULT)
            await show(interaction, remarks.drafted(ids))


def _server(interaction: Interaction) -> discord.Guild:
    assert interaction.guild, "these commands exist only in servers"
    return interaction.guild
