"""The buttons and menus under a reply."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, cast

from fixbook.discord.actions import Action, Verb, is_owner
from fixbook.discord.events.asking import DiagnosticsForm, ReportForm, card_of
from fixbook.discord.events.lookup import case_in_use
from fixbook.discord.events.sending import Interaction, attending, show, whisper
from fixbook.discord.exchange import steps_of
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Card
from fixbook.discord.wording.pages import answer_page, case_page
from fixbook.discord.wording.reply import reply
from fixbook_kb.problems import BadInput


async def on_click(interaction: Interaction) -> None:
    data = cast(dict[str, Any], interaction.data)
    if action := Action.parse(data["custom_id"]):
        async with attending(interaction):
            picked = "".join(data.get("values", []))
            await _HANDLERS[action.verb](interaction, replace(action, value=action.value + picked))


async def _vote(interaction: Interaction, action: Action) -> None:
    await interaction.response.defer()
    reception, user = interaction.client.reception, interaction.user.id
    conversation = await reception.recall(action.subject)
    answer = await reception.answer(conversation.evidence, conversation.place)
    steps = steps_of(answer)
    number = next((at for at, step in enumerate(steps) if step.fix and step.fix.id == action.value), None)
    if number is None:
        raise BadInput(remarks.FIX_CHANGED)
    await reception.vote(conversation, steps[number], user=user, worked=action.verb is Verb.WORKED)
    if action.verb is Verb.WORKED:
        await whisper(interaction, Card(remarks.THANKS, tone="good"))
    else:
        # A passer-by with the same error goes through the fixes in private.
        theirs = is_owner(user, conversation.owners) or _is_private(interaction)
        await (show if theirs else whisper)(interaction, reply(conversation, answer, step=number + 1))


async def _take_reply(interaction: Interaction, action: Action) -> None:
    await interaction.response.defer()
    reception = interaction.client.reception
    conversation = await reception.recall(action.subject)
    _require_say(interaction, conversation.owners)
    fact, _, choice = action.value.partition("=")
    await show(
        interaction, await card_of(interaction, await reception.add_facts(conversation, {fact: choice}))
    )


async def _more(interaction: Interaction, action: Action) -> None:
    await interaction.response.defer(ephemeral=True, thinking=action.verb is Verb.MORE)
    reception = interaction.client.reception
    conversation = await reception.recall(action.subject)
    answer = await reception.answer(conversation.evidence, conversation.place)
    await show(interaction, answer_page(conversation.id, answer, int(action.value)))


async def _turn_case(interaction: Interaction, action: Action) -> None:
    await interaction.response.defer(ephemeral=True, thinking=not _is_private(interaction))
    await show(interaction, case_page(await case_in_use(interaction, action.subject), int(action.value)))


async def _open_form(interaction: Interaction, action: Action) -> None:
    _require_say(interaction, action.value)
    form = ReportForm if action.verb is Verb.ADD_LOG else DiagnosticsForm
    await interaction.response.send_modal(form(conversation_id=action.subject))


async def _remove(interaction: Interaction, action: Action) -> None:
    if not _is_private(interaction):
        _require_say(interaction, action.value)
    await interaction.response.defer()
    await interaction.delete_original_response()
    if action.subject and (not _is_private(interaction) or is_owner(interaction.user.id, action.value)):
        await asyncio.to_thread(interaction.client.reception.store.delete, action.subject)


def _require_say(interaction: Interaction, owners: str) -> None:
    may = interaction.permissions
    moderates = may.manage_messages or may.manage_guild or may.administrator
    if not is_owner(interaction.user.id, owners) and not (interaction.guild_id and moderates):
        raise BadInput(remarks.NOT_YOURS)


def _is_private(interaction: Interaction) -> bool:
    return interaction.message is not None and interaction.message.flags.ephemeral


_HANDLERS: dict[Verb, Callable[[Interaction, Action], Awaitable[None]]] = {
    Verb.WORKED: _vote,
    Verb.FAILED: _vote,
    Verb.REPLY: _take_reply,
    Verb.MORE: _more,
    Verb.PAGE: _more,
    Verb.CASE: _turn_case,
    Verb.ADD_LOG: _open_form,
    Verb.ADD_DIAGNOSTICS: _open_form,
    Verb.REMOVE: _remove,
}
