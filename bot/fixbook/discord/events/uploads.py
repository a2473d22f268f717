"""discord.py's messages and attachments, as `parsing` takes them."""

import re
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


def submission_in(*messages: discord.Message) -> Submission:
    shown = [each for message in messages for each in _with_forwarded(message)]
    return from_message(words_in(*messages), uploads(file for each in shown for file in each.attachments))


def words_in(*messages: discord.Message) -> str:
    """A forwarded message counts. A forum post's title does too, as people put the error there."""
    shown = [each for message in messages for each in _with_forwarded(message)]
    texts = [
        each.channel.name
        for each in messages
        if isinstance(each.channel, discord.Thread) and each.channel.id == each.id
    ]
    texts += [without_names(each.content) for each in shown]
    texts += [embed.description or "" for each in shown for embed in each.embeds if embed.type == "rich"]
    return "\n".join(text for text in texts if text.strip())


def has_substance(message: discord.Message) -> bool:
    """More than a mention."""
    return any(without_names(each.content).strip() or each.attachments for each in _with_forwarded(message))


def without_names(text: str) -> str:
    return re.sub(r"<@[!&]?\d+>[,:]? ?", "", text)


def _with_forwarded(message: discord.Message) -> list[discord.Message | discord.MessageSnapshot]:
    return [message, *message.message_snapshots]
