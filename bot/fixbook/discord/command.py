"""`fixbook discord`."""

import argparse
import asyncio
import logging
import signal
from contextlib import suppress

import aiohttp
import discord

from fixbook.discord.client import Bot
from fixbook.settings import Settings
from fixbook_kb.problems import BadInput, FixbookError

_log = logging.getLogger(__name__)
_PORTAL = "https://discord.com/developers/applications"
_GET_A_TOKEN = f"Press Reset Token on your app's Bot page at {_PORTAL}, and put it in FIXBOOK_DISCORD_TOKEN."
_NO_INTENT = (
    f"automatic replies need the Message Content intent. Switch it on, on your app's Bot page at {_PORTAL}, "
    "or apply for it there if the switch is locked, as it is from 10,000 users."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The bot's token goes in FIXBOOK_DISCORD_TOKEN. The set-up guide is docs/discord.md."


def run(arguments: argparse.Namespace) -> int:
    secret = arguments.settings.discord.token
    token = secret.get_secret_value().strip().removeprefix("Bot ") if secret else ""
    if not token:
        raise BadInput(f"the bot has no token. {_GET_A_TOKEN}")
    if not (token.isascii() and token.isprintable()):
        raise BadInput(f"the token holds characters that no token has. {_GET_A_TOKEN}")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("fixbook").setLevel(logging.INFO)
    try:
        _serve_with_what_is_granted(arguments.settings, token)
    except discord.LoginFailure:
        raise BadInput(f"Discord refused the token. {_GET_A_TOKEN}") from None
    except discord.PrivilegedIntentsRequired:
        raise BadInput(_NO_INTENT) from None
    except discord.app_commands.CommandSyncFailure as failure:
        raise FixbookError(
            f"Discord refused the commands. Tick both User Install and Guild Install on your app's "
            f"Installation page at {_PORTAL}. Discord said: {' '.join(failure.text.split())[:300]}"
        ) from None
    except discord.ConnectionClosed as failure:
        advice = {4004: _GET_A_TOKEN, 4011: "Unset FIXBOOK_DISCORD_SHARDS."}.get(failure.code, "")
        raise FixbookError(f"Discord closed the connection with code {failure.code}. {advice}") from None
    except (discord.HTTPException, discord.GatewayNotFound, aiohttp.ClientError, TimeoutError) as failure:
        reason = " ".join(str(failure).split())[:200]
        raise FixbookError(f"cannot reach Discord ({reason}). Check the network, and try again.") from None
    return 0


def _serve_with_what_is_granted(settings: Settings, token: str) -> None:
    try:
        asyncio.run(_serve(Bot(settings), token))
    except discord.PrivilegedIntentsRequired:
        # Discord can take the intent away at any time, and the commands do not need it.
        _log.warning("starting without automatic replies: %s", _NO_INTENT)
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
