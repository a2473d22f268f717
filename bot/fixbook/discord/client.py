"""The client: its commands, and its life from login to a clean stop."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import discord
from discord import app_commands

from fixbook.discord.events import addressed, approving, asking, automatic, clicks, lookup, solving
from fixbook.discord.events.company import is_spoken
from fixbook.discord.events.moderating import Moderation
from fixbook.discord.portal import require_content
from fixbook.discord.reception import Reception
from fixbook.hosting.pace import Pace
from fixbook.hosting.proxy import http_proxy
from fixbook.settings import Settings

_log = logging.getLogger(__name__)
_UPKEEP_SECONDS = 60
_STOP_SECONDS = 8  # Docker kills after 10.
_PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    manage_threads=True,  # To tag a post as solved.
)


class Bot(discord.AutoShardedClient):
    reception: Reception

    def __init__(self, settings: Settings) -> None:
        reads = settings.discord.auto_replies
        super().__init__(
            intents=discord.Intents(
                guilds=True, dm_messages=True, guild_messages=True, message_content=reads
            ),
            proxy=http_proxy(discord.http.Route.BASE),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            shard_count=settings.discord.shards or 1,  # Until `connect` can ask Discord.
        )
        self.settings = settings
        self.cooldown = Pace(1, settings.discord.cooldown_seconds)
        # Apart from the pace of commands, so that chatting never uses those up.
        self.listening = Pace(settings.discord.requests_per_minute, 60)
        self.refusals = Pace(1, 60)
        self.tree = _tree(self)
        self._jobs = 0
        self._idle = asyncio.Event()
        self._idle.set()

    @property
    def invite_link(self) -> str:
        assert self.application_id
        return discord.utils.oauth_url(self.application_id, permissions=_PERMISSIONS)

    async def setup_hook(self) -> None:
        # Events flow only once this returns, so no request ever waits for the model or the index.
        self.reception = await asyncio.to_thread(Reception, self.settings)
        await self.tree.sync()

    async def connect(self, *, reconnect: bool = True) -> None:
        if self.intents.message_content:
            # The gateway would say so too, but Discord resets the token of a bot that keeps trying.
            require_content(self)
        # Annotated as an int, but None is how discord.py is told to ask Discord.
        self.shard_count = self.settings.discord.shards  # type: ignore[assignment]
        chores = [asyncio.create_task(each) for each in (self._keep_up(), approving.keep_delivering(self))]
        try:
            await super().connect(reconnect=reconnect)
        finally:
            for chore in chores:
                chore.cancel()

    async def close(self) -> None:
        """Take no more reports, and finish those in hand."""
        if not hasattr(self, "reception"):
            return await super().close()
        self.reception.is_closing = True
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), _STOP_SECONDS)
        await super().close()
        return await asyncio.to_thread(self.reception.service.close)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Marks work that `close` waits for."""
        self._jobs += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._idle.set()

    async def on_ready(self) -> None:
        _log.info("ready as %s; servers: %d; shards: %s", self.user, len(self.guilds), self.shard_count)

    async def on_interaction(self, interaction: "discord.Interaction[Bot]") -> None:
        if interaction.type is discord.InteractionType.component:
            await clicks.on_click(interaction)

    async def on_message(self, message: discord.Message) -> None:
        if is_spoken(message):
            await (addressed if addressed.is_addressed(message) else automatic).on_message(self, message)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await asyncio.to_thread(self.reception.leave, guild.id)

    async def _keep_up(self) -> None:
        while True:
            await asyncio.sleep(_UPKEEP_SECONDS)
            await asyncio.to_thread(self.reception.upkeep)


def _tree(bot: Bot) -> app_commands.CommandTree[Bot]:
    tree = app_commands.CommandTree(
        bot,
        allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
        allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=True),
    )
    tree.command(description="Paste an error, get the fix that worked.")(asking.fix)
    tree.command(description="Get the script that checks your machine.")(lookup.doctor)
    tree.command(description="Show a known problem and its fixes.")(lookup.case)
    tree.command(description="Delete what fixbook has stored about you.")(lookup.forget)
    tree.context_menu(name="Find a fix")(asking.find_a_fix)
    tree.context_menu(name="Mark as solution")(solving.mark_as_solution)
    tree.add_command(Moderation())
    return tree
