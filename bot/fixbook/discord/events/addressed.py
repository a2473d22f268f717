"""Direct messages, mentions and replies, whose text Discord gives without the Message Content intent."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

import discord

from fixbook.conversation.store import ConversationGone
from fixbook.conversation.taking import MAX_TURNS
from fixbook.conversation.turn import Turn
from fixbook.discord.controls import is_owner
from fixbook.discord.events.company import last_shown, recent, replied_to, starters_messages
from fixbook.discord.events.sending import explained, place_in, send_reply, shown_in
from fixbook.discord.events.uploads import has_substance, submission_in, words_in
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Card
from fixbook.hosting.lanes import Busy
from fixbook_kb.problems import BadInput, FixbookError

if TYPE_CHECKING:
    from fixbook.discord.client import Bot

_GREETING = re.compile(
    r"\W*(?:(?:hi|hello|hey|yo|hola)(?: there| fixbook| bot)?|help|start|what can you do|who are you)\W*",
    re.IGNORECASE,
)


def is_addressed(message: discord.Message) -> bool:
    return _is_called(message) or _answered(message) is not None


async def on_message(bot: "Bot", message: discord.Message) -> None:
    with bot.working():
        try:
            card = await _answer(bot, message)
        except FixbookError as problem:
            # A flood gets one refusal, and not one for each message.
            if isinstance(problem, Busy) and not bot.refusals.take(message.author.id, _time(message)):
                return
            card = remarks.problem(explained(problem))
        except Exception:
            await send_reply(message, remarks.problem(remarks.CRASHED))
            raise
        if card:
            await send_reply(message, card)


async def _answer(bot: "Bot", message: discord.Message) -> Card | None:
    reception, user, answered = bot.reception, message.author.id, shown_in(_answered(message))
    is_theirs = answered is not None and is_owner(user, answered.owners)
    if not is_theirs and not _is_called(message):
        # A helper who comments on the bot's advice wants no answer. Somebody with an error does.
        if not has_substance(message) or not bot.listening.take(user, _time(message)):
            return None
        with suppress(BadInput):
            return await _begin(bot, message, [message], only_for_an_error=True)
        return None
    reception.admit(user, _time(message))
    if _is_hidden(message):
        return Card(remarks.REPLY_HIDDEN if answered else remarks.ROLE_HIDDEN)
    if _GREETING.fullmatch(words_in(message)) and not message.attachments:
        return Card(remarks.HOW_TO_ASK)
    latest = await reception.latest(user, place_in(message)) if has_substance(message) else None
    if answered and is_theirs:
        card = await _go_on(bot, message, answered.conversation, step=answered.step)
    elif latest and (not latest.private or not message.guild):
        card = await _go_on(bot, message, latest.id, step=await last_shown(message, latest.id))
    else:
        card = None
    return card or await _begin(bot, message, await _meant(message))


async def _go_on(
    bot: "Bot", message: discord.Message, conversation_id: str, *, step: str | None = None
) -> Card | None:
    """None if the message is better taken as the start of a conversation."""
    reception = bot.reception
    if not has_substance(message):
        return Card(remarks.HOW_TO_ASK)
    try:
        exchange, before = await reception.recall(conversation_id)
    except ConversationGone:
        if card := await _begin(bot, message, [message], only_for_an_error=True):
            return card
        raise
    if len(before.remarks) >= MAX_TURNS:
        return None
    after = await reception.take(
        exchange, Turn(step=step), submission_in(message), user=message.author.id, place=place_in(message)
    )
    if before.is_cured and after.remarks[-1].kind == "unclear":
        return None
    return await reception.card(exchange, after, brief=True)


async def _begin(
    bot: "Bot", message: discord.Message, report: list[discord.Message], *, only_for_an_error: bool = False
) -> Card | None:
    if not any(map(has_substance, report)):
        return Card(remarks.OTHERS_HIDDEN if len(report) > 1 else remarks.HOW_TO_ASK)
    reception, place = bot.reception, place_in(message)
    conversation = await reception.begin(submission_in(*report), place)
    if only_for_an_error and not (conversation.evidence.error and conversation.step):
        return None
    if not only_for_an_error:
        conversation = await reception.service.generate(conversation)
    author = next(each.author.id for each in report if has_substance(each))
    exchange = await reception.keep(conversation, asker=message.author.id, author=author, place=place)
    return await reception.card(exchange, conversation)


async def _meant(message: discord.Message) -> list[discord.Message]:
    """The message, after what it points at: somebody's log that it replies to, or the post that it is in."""
    if (pointed := replied_to(message)) and not pointed.author.bot:
        return [pointed, message]
    post = message.channel
    if isinstance(post, discord.Thread) and (
        post.owner_id == message.author.id or not has_substance(message)
    ):
        return [*starters_messages(post, await recent(message)), message]
    return [message]


def _is_called(message: discord.Message) -> bool:
    """By name, and not merely by the ping of a reply."""
    if not (guild := message.guild):
        return True
    return guild.me.id in message.raw_mentions or guild.self_role in message.role_mentions


def _answered(message: discord.Message) -> discord.Message | None:
    """The bot's message that this one replies to."""
    pointed, me = replied_to(message), message.guild.me if message.guild else None
    return pointed if pointed and (me is None or pointed.author.id == me.id) else None


def _is_hidden(message: discord.Message) -> bool:
    """Nobody can send an empty message, so Discord has emptied it."""
    return bool(message.guild) and not (message.content or message.stickers or has_substance(message))


def _time(message: discord.Message) -> float:
    return message.created_at.timestamp()
