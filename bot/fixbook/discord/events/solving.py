"""**Mark as solution**, in a message's menu."""

import asyncio
import re
from contextlib import suppress

import discord
from discord import app_commands

from fixbook.answer.model import Step
from fixbook.conversation.store import ConversationGone
from fixbook.conversation.turn import Turn
from fixbook.curation.drafts import Drafts
from fixbook.discord.controls import is_owner
from fixbook.discord.events.posts import SOLVED, spoken_in, thread_of
from fixbook.discord.events.sending import Interaction, admit, attending, moderates, place_of, show, shown_in
from fixbook.discord.events.uploads import has_substance
from fixbook.discord.reception import Reception
from fixbook.discord.wording import remarks
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.drafting import draft_thread
from fixbook_kb.threads.model import Comment, Thread

_MOST_TAGS = 5
_UNSOLVED = re.compile(r"\W*(?:(?:un|not )(?:solved|resolved|answered|fixed)|open)\W*", re.IGNORECASE)


@app_commands.allowed_installs(guilds=True, users=False)
@app_commands.allowed_contexts(guilds=True, dms=False, private_channels=False)
async def mark_as_solution(interaction: Interaction, message: discord.Message) -> None:
    async with attending(interaction):
        post, reception = interaction.channel, interaction.client.reception
        if not isinstance(post, discord.Thread) or message.flags.ephemeral:
            raise BadInput(remarks.ONLY_IN_A_POST)
        if interaction.user.id != post.owner_id and not moderates(interaction):
            raise BadInput(remarks.NOT_THE_ASKER)
        admit(interaction)
        await interaction.response.defer(thinking=True)
        await asyncio.to_thread(reception.store.solve, post.id, server=post.guild.id, message=message.id)
        trouble = await _tag(post)
        step = await _credit(interaction, message)
        # A step of a case is in the library already.
        is_new = step.basis != "case" if step else has_substance(message)
        is_drafted = is_new and await asyncio.to_thread(
            _draft, reception, await _pair(interaction, post, message, step)
        )
        await show(interaction, remarks.solved(message.jump_url, is_drafted=is_drafted, trouble=trouble))


async def _tag(post: discord.Thread) -> str | None:
    """What stood in the way, if anything."""
    if not isinstance(post.parent, discord.ForumChannel):
        return None
    named = [each for each in post.parent.available_tags if SOLVED.fullmatch(each.name)]
    if not named:
        return remarks.NO_SOLVED_TAG
    solved = min(named, key=lambda each: "solved" not in each.name.lower())
    others = [each for each in post.applied_tags if each != solved and not _UNSOLVED.fullmatch(each.name)]
    try:
        # An archived post can be edited only by a call that opens it.
        await post.edit(applied_tags=[solved, *others][:_MOST_TAGS], archived=False)
    except discord.Forbidden:
        return remarks.CANNOT_TAG
    return None


async def _credit(interaction: Interaction, message: discord.Message) -> Step | None:
    """To mark one of the bot's own replies is to say that its step worked."""
    reception, user = interaction.client.reception, interaction.user.id
    if message.author != interaction.client.user or not (shown := shown_in(message)):
        return None
    with suppress(ConversationGone):
        exchange, conversation = await reception.recall(shown.conversation)
        step = await reception.step_named(shown.step or "", conversation)
        if step and is_owner(user, exchange.owners):
            await reception.take(
                exchange, Turn(button="worked", step=step.id), user=user, place=place_of(interaction)
            )
        return step
    return None


async def _pair(
    interaction: Interaction, post: discord.Thread, marked: discord.Message, step: Step | None
) -> Thread:
    """Without the Message Content intent only the marked message can be read, and what the bot was told."""
    earlier: list[discord.Message] = []
    with suppress(BadInput):
        earlier = [each for each in await spoken_in(post) if each.id != marked.id]
    thread = await thread_of(post, sorted([*earlier, marked], key=lambda each: each.id), solution=marked.id)
    if step:
        body = "\n".join([step.text, *step.commands])
        comments = [each for each in thread.comments if not each.accepted]
        cure = Comment(author="fixbook", body=body, url=marked.jump_url, accepted=True)
        thread = thread.model_copy(update={"comments": (*comments, cure)})
    reception = interaction.client.reception
    exchange = await reception.latest(
        post.owner_id, place_of(interaction), seconds=reception.store.keep_seconds
    )
    if exchange and not exchange.private:
        _, conversation = await reception.recall(exchange.id)
        if (error := conversation.evidence.error) and error.text not in thread.body:
            thread = thread.model_copy(update={"body": f"{thread.body}\n\n```\n{error.text}\n```"})
    return thread


def _draft(reception: Reception, thread: Thread) -> bool:
    drafts, draft = Drafts(reception.book), next(iter(draft_thread(thread)), None)
    # Any member can mark a solution, which must not reopen what a maintainer has rejected.
    return bool(draft and draft.confirmed and not drafts.was_reviewed(draft) and drafts.propose(draft))
