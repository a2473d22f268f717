"""Logging in, and what to change on Discord's developer portal when that fails."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from fixbook.settings import Settings
from fixbook_kb.problems import BadInput, FixbookError

_PORTAL = "https://discord.com/developers/applications"
_GET_A_TOKEN = f"Press Reset Token on your app's Bot page at {_PORTAL}, and put it in FIXBOOK_DISCORD_TOKEN."
NO_INTENT = (
    f"reading a forum or a channel needs the Message Content intent. Switch it on, on your app's Bot page at "
    f"{_PORTAL}, or apply for it there if the switch is locked, as it is from 10,000 users."
)

# The bot has no use for voice, and the warnings about its libraries look like a broken install.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


def token_of(settings: Settings) -> str:
    secret = settings.discord.token
    token = secret.get_secret_value().strip().removeprefix("Bot ") if secret else ""
    if not token:
        raise BadInput(f"the bot has no token. {_GET_A_TOKEN}")
    if not (token.isascii() and token.isprintable()):
        raise BadInput(f"the token holds characters that no token has. {_GET_A_TOKEN}")
    return token


def require_content(client: discord.Client) -> None:
    flags = client.application_flags
    if not (flags.gateway_message_content or flags.gateway_message_content_limited):
        raise discord.PrivilegedIntentsRequired(None)


@contextmanager
def explained_refusals() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise BadInput(f"Discord refused the token. {_GET_A_TOKEN}") from None
    except discord.PrivilegedIntentsRequired:
        raise BadInput(NO_INTENT) from None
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
