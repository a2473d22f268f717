from types import SimpleNamespace

import discord

from fixbook.discord import create_bot
from fixbook.discord.events.moderating import Moderation
from tests.bot.discord.rig import UNKNOWN, said, settings_for


async def test_an_error_from_a_private_channel_is_not_listed(server):
    hidden = {
        server.guild.default_role: discord.PermissionOverwrite(view_channel=False),
        server.alice: discord.PermissionOverwrite(view_channel=True),
    }
    ticket = server.guild.create_text_channel("ticket", overwrites=hidden)
    await server.env.settle()
    await server.alice.slash(ticket, "fix", error="KeyError: 'my private project'")
    await server.ask(UNKNOWN)
    listed = said((await server.moderator.slash(server.channel, "fixbook unanswered")).response)
    assert "division" in listed and "private project" not in listed


async def test_a_channel_that_the_bot_cannot_know_is_explained(server):
    sent = []

    async def send_message(*, embed, **_):
        sent.append(embed.description)

    response = SimpleNamespace(is_done=lambda: False, send_message=send_message)
    transformer = discord.app_commands.transformers.BaseChannelTransformer(discord.TextChannel)
    error = discord.app_commands.TransformerError("help", discord.AppCommandOptionType.channel, transformer)
    await Moderation().on_error(SimpleNamespace(client=server.env.bot, response=response), error)
    assert "without its bot" in sent[0]


def test_the_bot_takes_the_machines_proxy(tmp_path, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:3128")
    monkeypatch.setenv("no_proxy", "localhost")
    assert create_bot(settings_for(tmp_path)).http.proxy == "http://127.0.0.1:3128"
