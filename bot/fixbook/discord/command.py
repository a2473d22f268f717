"""`fixbook discord`."""

import argparse
import asyncio
import logging
import signal
from contextlib import suppress

import discord

from fixbook.discord.client import Bot
from fixbook.discord.portal import NO_INTENT, explained_refusals, token_of
from fixbook.settings import Settings

_log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The bot's token goes in FIXBOOK_DISCORD_TOKEN. The set-up guide is docs/discord.md."


def run(arguments: argparse.Namespace) -> int:
    token = token_of(arguments.settings)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("fixbook").setLevel(logging.INFO)
    with explained_refusals():
        _serve_with_what_is_granted(arguments.settings, token)
    return 0


def _serve_with_what_is_granted(settings: Settings, token: str) -> None:
    try:
        asyncio.run(_serve(Bot(settings), token))
    except discord.PrivilegedIntentsRequired:
        # Discord can take the intent away at any time, and the commands do not need it.
        _log.warning("starting without automatic replies: %s", NO_INTENT)
        quiet = settings.discord.model_copy(update={"auto_replies": False})
        asyncio.run(_serve(Bot(settings.model_copy(update={"discord": quiet})), token))


async def _serve(bot: Bot, token: str) -> None:
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Not `add_signal_handler`, which Windows lacks.
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with bot:
        running, stopping = asyncio.create_task(_start(bot, token)), asyncio.create_task(stop.wait())
        await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
        if stop.is_set():
            _log.info("stopping")
            await bot.close()
            running.cancel()
        with suppress(asyncio.CancelledError):
            await running


async def _start(bot: Bot, token: str) -> None:
    _log.info("logging in and loading the cases; the first start also builds their index")
    await bot.login(token)
    print(f"Add the bot to a server: {bot.invite_link}")
    print(
        "Add it to your own account: https://discord.com/oauth2/authorize"
        f"?client_id={bot.application_id}&integration_type=1&scope=applications.commands",
        flush=True,
    )
    await bot.connect()
