"""The Discord bot.

`parsing` turns a message into a submission, `reception` answers it, and `wording` makes the card to show.
None of them imports discord.py: `events` and `client` do.
"""

from typing import TYPE_CHECKING

from fixbook.settings import Settings, load_settings

if TYPE_CHECKING:
    from fixbook.discord.client import Bot


def create_bot(settings: Settings | None = None) -> "Bot":
    """The configured client. It reads no data and makes no connection until it logs in."""
    from fixbook.discord.client import Bot

    return Bot(settings or load_settings())
