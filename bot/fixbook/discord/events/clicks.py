"""The buttons and menus under a reply."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, cast

from fixbook.answer.model import Step
from fixbook.answer.outline.model import Press
from fixbook.conversation.core import Conversation
from fixbook.conversation.turn import Turn
from fixbook.discord.bystander import past, reopened
from fixbook.discord.controls import Control, Verb, is_owner
from fixbook.discord.events.asking import TurnForm
from fixbook.discord.events.lookup import case_in_use
from fixbook.discord.events.sending import (
    Interaction,
    attending,
    message_of,
    moderates,
    place_of,
    send_reply,
    show,
    shown_in,
    whisper,
)
from fixbook.discord.exchange import Exchange
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Card
from fixbook.discord.wording.pages import answer_page, case_page
from fixbook.discord.wording.reply import text_of
from fixbook_kb.problems import BadInput


async def on_click(interaction: Interaction) -> None:
    data = cast(dict[str, Any], interaction.data)
    if control := Control.parse(data["custom_id"]):
        async with attending(interaction):
            picked = "".join(data.get("values", []))
            await _HANDLERS[control.verb](interaction, replace(control, value=control.value + picked))


async def _judge(interaction: Interaction, control: Control) -> None:
    """It worked, it did not, or it is skipped."""
    await interaction.response.defer()
    reception, user, press = interaction.client.reception, interaction.user.id, _press(control)
    exchange, before = await reception.recall(control.subject)
    step = await reception.step_named(control.value, before)
    if not is_owner(user, exchange.owners):
        await _judge_in_passing(interaction, exchange, before, step, press)
        return
    after = before
    # A second press on "It is back" names no step, and is not about the one that has come up since.
    if control.value or before.is_cured:
        turn = Turn(button=press, step=step.id if step else control.value)
        after = await reception.take(exchange, turn, user=user, place=place_of(interaction))
    card = await reception.card(exchange, after)
    if after.is_cured:
        # The answer stays, with its commands, for the asker and for the next who has this error.
        await (whisper if before.is_cured else _add_below)(interaction, card)
    else:
        await show(interaction, card)


async def _judge_in_passing(
    interaction: Interaction, exchange: Exchange, conversation: Conversation, step: Step | None, press: Press
) -> None:
    if not step:
        raise BadInput(remarks.STEP_GONE)
    reception = interaction.client.reception
    if press != "skip":
        await reception.vote(exchange, conversation, step, user=interaction.user.id, worked=press == "worked")
    if press == "worked":
        await whisper(interaction, Card(remarks.THANKS, tone="good"))
    else:
        card = await reception.card(exchange, past(step, conversation, failed=press == "failed"))
        await (show if _is_private(interaction) else whisper)(interaction, card)


async def _explain(interaction: Interaction, control: Control) -> None:
    """For anybody, as it changes nothing."""
    await interaction.response.defer(ephemeral=True, thinking=True)
    reception = interaction.client.reception
    _, conversation = await reception.recall(control.subject)
    book, turn = reception.book, Turn(button=_press(control), step=control.value)
    outline = await asyncio.to_thread(lambda: conversation.take(book, turn).outline(book))
    await show(interaction, Card(text_of(replace(outline, sections=outline.about("remark")))))


async def _steer(interaction: Interaction, control: Control) -> None:
    """A question's choice, or the wish to ask people."""
    await interaction.response.defer()
    reception = interaction.client.reception
    exchange, _ = await reception.recall(control.subject)
    _require_say(interaction, exchange.owners)
    fact, _, choice = control.value.partition("=")
    turn = Turn(facts={fact: choice}) if control.verb is Verb.REPLY else Turn(button=_press(control))
    conversation = await reception.take(exchange, turn, user=interaction.user.id, place=place_of(interaction))
    card = await reception.card(exchange, conversation)
    if control.verb is Verb.REPLY:
        await show(interaction, card)
    else:
        # Beside the step, with which they may still want to go on.
        await _add_below(interaction, card)


async def _add_below(interaction: Interaction, card: Card) -> None:
    """As an ordinary message where the clicked one is such, since Discord hides replies to the other kind."""
    clicked = interaction.message
    if not clicked or clicked.interaction_metadata or not await send_reply(clicked, card):
        await interaction.followup.send(**message_of(card), ephemeral=_is_private(interaction))


async def _more(interaction: Interaction, control: Control) -> None:
    await interaction.response.defer(ephemeral=True, thinking=control.verb is Verb.MORE)
    reception = interaction.client.reception
    exchange, conversation = await reception.recall(control.subject)
    if conversation.is_cured:
        conversation = reopened(conversation)
    outline = await asyncio.to_thread(conversation.outline, reception.book, all_steps=True)
    await show(interaction, answer_page(exchange.id, outline, int(control.value)))


async def _turn_case(interaction: Interaction, control: Control) -> None:
    await interaction.response.defer(ephemeral=True, thinking=not _is_private(interaction))
    match = await case_in_use(interaction, control.subject)
    await show(interaction, await asyncio.to_thread(case_page, match, int(control.value)))


async def _open_form(interaction: Interaction, control: Control) -> None:
    _require_say(interaction, control.value)
    shown = shown_in(interaction.message)
    turn = Turn(button=None if control.verb is Verb.WRITE else "report", step=shown.step if shown else None)
    await interaction.response.send_modal(TurnForm(control.subject, turn))


async def _remove(interaction: Interaction, control: Control) -> None:
    if not _is_private(interaction):
        _require_say(interaction, control.value)
    await interaction.response.defer()
    await interaction.delete_original_response()
    if control.subject and (not _is_private(interaction) or is_owner(interaction.user.id, control.value)):
        await asyncio.to_thread(interaction.client.reception.delete, control.subject)


def _press(control: Control) -> Press:
    return cast(Press, control.verb.value)


def _require_say(interaction: Interaction, owners: str) -> None:
    if not is_owner(interaction.user.id, owners) and not moderates(interaction):
        raise BadInput(remarks.NOT_YOURS)


def _is_private(interaction: Interaction) -> bool:
    return interaction.message is not None and interaction.message.flags.ephemeral


_HANDLERS: dict[Verb, Callable[[Interaction, Control], Awaitable[None]]] = {
    Verb.WORKED: _judge,
    Verb.FAILED: _judge,
    Verb.SKIP: _judge,
    Verb.WHERE: _explain,
    Verb.WHY: _explain,
    Verb.UNDO: _explain,
    Verb.HAND_OVER: _steer,
    Verb.REPLY: _steer,
    Verb.MORE: _more,
    Verb.PAGE: _more,
    Verb.CASE: _turn_case,
    Verb.WRITE: _open_form,
    Verb.REPORT: _open_form,
    Verb.ADD_LOG: _open_form,
    Verb.ADD_DIAGNOSTICS: _open_form,
    Verb.REMOVE: _remove,
}
