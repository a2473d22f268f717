"""A simulated server with the bot in it, and a small library about a kettle."""

import json
import sqlite3
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from unittest.mock import patch

import discord
import simcord

from fixbook import Settings
from fixbook.discord import create_bot
from fixbook.settings.discord import DiscordSettings
from fixbook.settings.llm import LlmSettings
from tests.library import SOURCE, write_case

EMPTY = "KettleError: no water in the kettle"
FUSE = "KettleError: the fuse has blown"
UNKNOWN = "ZeroDivisionError: float division by zero"
ADD = "Add a log or a report"
TOKEN = "hf_" + "aB3dE6gH9k" * 3 + "mN2p"
NVIDIA_REPORT = b"""PyTorch version: 2.4.0+cu121
Is debug build: False
CUDA used to build PyTorch: 12.1
OS: Ubuntu 22.04.4 LTS (x86_64)
Python version: 3.11.9 (main, Apr 19 2024, 16:48:06) [GCC 11.2.0] (64-bit runtime)
Is CUDA available: True
GPU models and configuration: GPU 0: NVIDIA GeForce RTX 4090
Nvidia driver version: 550.54.14
"""


def write_library(home):
    fixes = [
        {"text": "Fill it.", "outcome": "confirmed", "commands": ["kettle fill"], "sources": [SOURCE]},
        {"text": "Descale it.", "outcome": "suggested", "warning": "The acid stings."},
        {"text": "Shaking it.", "outcome": "failed", "sources": [SOURCE]},
    ]
    write_case(home, fixes=fixes)
    for vendor in ("nvidia", "amd"):
        write_rival(home, vendor, f"gpu.vendor == {vendor}")


def write_rival(home, name, condition, error=FUSE):
    write_case(
        home,
        f"fuse-{name}",
        title=f"A blown fuse on {name}",
        cause="Too much current.",
        messages=[error],
        example=error,
        symptoms=["The lights go out"],
        signatures=[{"pattern": error.partition(": ")[2]}],
        conditions=[condition],
        fixes=[{"text": f"Fit the {name} fuse.", "outcome": "confirmed", "sources": [SOURCE]}],
    )


def settings_for(home, *, database_url=None, queue_length=200, bundled_cases=False, llm=None, **options):
    return Settings(
        home=home,
        bundled_cases=bundled_cases,
        database_url=database_url,
        queue_length=queue_length,
        llm=llm or LlmSettings(),
        discord=DiscordSettings(**options),
    )


@dataclass
class Server:
    env: simcord.Env
    guild: object
    channel: object
    alice: object
    bob: object
    moderator: object

    @property
    def reception(self):
        return self.env.bot.reception

    async def ask(self, error=EMPTY, **options):
        return (await self.alice.slash(self.channel, "fix", error=error, **options)).response

    async def restart(self):
        old = self.env.bot
        await self.env.restart_bot(create_bot(old.settings))
        old.reception.service.close()

    async def post(self, forum, author, title="Help", text=None):
        """With `text`, as Discord does it: the first message has the post's id."""
        thread = self.env.backend.create_thread(forum.id, title, author.id)
        await self.env.settle()
        post = next(each for each in forum.threads if each.id == thread.id)
        if text:
            with patch.object(self.env.backend, "snowflake", return_value=post.id):
                self.env.backend.create_message(post.id, author.id, text)
            await self.env.settle()
        return post

    async def write(self, message, text="", files=(), *, label="Reply"):
        """Alice fills in the form behind a button."""
        form = await self.alice.click(message, label=label)
        return await self.alice.submit_modal(form, {"error": text} | ({"log": list(files)} if files else {}))

    async def moderate(self, command, where=None, **options):
        result = await self.moderator.slash(where or self.channel, f"fixbook {command}", **options)
        assert result.response.ephemeral
        return said(result.response)

    @property
    def bot(self):
        """A mention of it."""
        return self.env.bot.user.mention

    def tally(self):
        return sorted((each.worked, each.failed) for each in self.reception.service.activity.votes())

    def replies(self, channel=None):
        return [each for each in (channel or self.channel).history() if each.author.bot and each.embeds]


@asynccontextmanager
async def running(home, *, approved_intents=None, **options):
    bot = create_bot(settings_for(home, **options))
    # Not `simcord.run`, which must end in the task that began it, as a fixture does not.
    env = simcord.Env(bot, settle_timeout=120, approved_intents=approved_intents)
    await env.start()
    try:
        guild = env.create_guild()
        role = guild.create_role("mods", permissions=discord.Permissions(manage_messages=True))
        alice, bob = (guild.add_member(env.create_user(name)) for name in ("alice", "bob"))
        moderator = guild.add_member(env.create_user("mo"), roles=[role])
        channel = guild.create_text_channel("help")
        await env.settle()
        yield Server(env, guild, channel, alice, bob, moderator)
    finally:
        await env.shutdown()
        env.bot.reception.service.close()
    env.raise_errors()


@asynccontextmanager
async def overhearing(home, **options):
    """With automatic replies in its channel and its forum."""
    async with running(home, auto_replies=True, **options) as server:
        server.forum = server.guild.create_forum_channel("support")
        await server.env.settle()
        for channel in (server.channel, server.forum):
            await server.moderate("channel", channel=channel)
        yield server


def said(message):
    """All of a message's words."""
    words = [message.content]
    for embed in message.embeds:
        words += [embed.author.name, embed.title, embed.description]
        words += [text for field in embed.fields for text in (field.name, field.value)]
        words.append(embed.footer.text)
    return "\n".join(filter(None, words))


def labels(message):
    rows = [row if isinstance(row, dict) else row.to_dict() for row in message.components]
    return [control.get("label") for row in rows for control in row["components"]]


def stored(home):
    with closing(sqlite3.connect(home / "state.sqlite")) as database:
        return json.dumps(list(database.iterdump()))


async def tagged_forum(server, *names):
    forum = server.guild.create_forum_channel("tagged")
    await server.env.settle()
    await server.env.bot.get_channel(forum.id).edit(
        available_tags=[discord.ForumTag(name=name) for name in names]
    )
    await server.env.settle()
    return forum
