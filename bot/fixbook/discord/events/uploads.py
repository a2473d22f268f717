"""discord.py's messages and attachments, as `parsing` takes them."""

from collections.abc import Iterable
from dataclasses import dataclass

import aiohttp
import discord

from fixbook.discord.parsing import Submission, from_message
from fixbook.discord.wording import remarks
from fixbook_kb.problems import FixbookError


@dataclass(frozen=True)
class Attached:
    filename: str
    size: int
    content_type: str | None
    attachment: discord.Attachment

    async def read(self) -> bytes:
        try:
            return await self.attachment.read()
        except (discord.HTTPException, aiohttp.ClientError, TimeoutError) as failure:
            raise FixbookError(remarks.NO_DOWNLOAD) from failure


def uploads(attachments: Iterable[discord.Attachment | None]) -> list[Attached]:
    return [Attached(each.filename, each.size, each.content_type, each) for each in attachments if each]


def submission_in(message: discord.Message) -> Submission:
    """A forwarded message counts. A forum post's title does too, as people put the error there."""
    shown: list[discord.Message | discord.MessageSnapshot] = [message, *message.message_snapshots]
    texts = [each.content for each in shown]
    texts += [embed.description or "" for each in shown for embed in each.embeds if embed.type == "rich"]
    if isinstance(message.channel, discord.Thread) and message.channel.id == message.id:
        texts.insert(0, message.channel.name)
    return from_message(texts, uploads(attachment for each in shown for attachment in each.attachments))
