"""A simulated Discord server with the same ids in every run, as the stored conversations name them."""

from unittest.mock import patch

import discord

from tests.bot.discord.rig import Server

_FIRST_ID = 1_200_000_000_000_000_000


async def familiar_server(env):
    def with_id(number, create, name):
        with patch.object(env.backend, "snowflake", return_value=_FIRST_ID + number):
            return create(name)

    guild = env.create_guild(id=_FIRST_ID)
    role = guild.create_role("mods", permissions=discord.Permissions(manage_messages=True))
    alice, bob, mo = (with_id(n, env.create_user, name) for n, name in enumerate(("alice", "bob", "mo"), 1))
    members = guild.add_member(alice), guild.add_member(bob), guild.add_member(mo, roles=[role])
    channel = with_id(4, guild.create_text_channel, "help")
    await env.settle()
    return Server(env, guild, channel, *members)
