"""`/case`, `/doctor` and `/forget`."""

import asyncio
import io

import discord
from discord import app_commands

from fixbook.answer.model import Match
from fixbook.discord.controls import tag
from fixbook.discord.events.sending import Interaction, admit, attending, message_of, show
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import CHOICES_LIMIT
from fixbook.discord.wording.markup import clip, one_line
from fixbook.discord.wording.pages import case_page
from fixbook.doctor.handouts import BAT_NAME, SCRIPT_NAME, doctor_bat, doctor_script
from fixbook_kb.problems import BadInput


async def suggest_cases(
    interaction: Interaction, typed: str, *, without: list[str]
) -> list[app_commands.Choice[str]]:
    words = typed.casefold().split()
    fitting = [
        each
        for each in await asyncio.to_thread(interaction.client.reception.book.cases)
        if each.id not in without and all(word in f"{each.id} {each.title}".casefold() for word in words)
    ]
    fitting.sort(key=lambda each: (-sum(word in each.id for word in words), len(each.id), each.id))
    return [
        app_commands.Choice(name=clip(f"{each.id}: {each.title}", 100, one_line), value=each.id)
        for each in fitting[:CHOICES_LIMIT]
    ]


async def _suggest_in_use(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return await suggest_cases(interaction, typed, without=_cases_off(interaction))


async def case_in_use(interaction: Interaction, case_id: str) -> Match:
    book = interaction.client.reception.book
    found = await asyncio.to_thread(book.case, case_id)
    if not found or not {found.id, *found.aliases}.isdisjoint(_cases_off(interaction)):
        raise BadInput(remarks.NO_SUCH_CASE)
    return await asyncio.to_thread(book.show, found)


async def _case_named(interaction: Interaction, typed: str) -> Match:
    """Discord sends the words as typed when nothing is picked from the list."""
    try:
        return await case_in_use(interaction, typed.partition(":")[0].strip().lower())
    except BadInput:
        if not (fitting := await _suggest_in_use(interaction, typed)):
            raise
    if len(fitting) > 1:
        raise BadInput(remarks.which_case([each.value for each in fitting]))
    return await case_in_use(interaction, fitting[0].value)


def _cases_off(interaction: Interaction) -> list[str]:
    return interaction.client.reception.store.chosen(interaction.guild_id, "case-off")


@app_commands.describe(id="Type a few words, and pick a case.")
@app_commands.autocomplete(id=_suggest_in_use)
async def case(interaction: Interaction, id: str) -> None:
    async with attending(interaction):
        admit(interaction)
        await interaction.response.defer()
        match = await _case_named(interaction, id)
        await show(interaction, await asyncio.to_thread(case_page, match, 0, owners=tag(interaction.user.id)))


async def doctor(interaction: Interaction) -> None:
    async with attending(interaction):
        admit(interaction)
        await interaction.response.defer()
        handouts = await asyncio.to_thread(
            lambda: {BAT_NAME: doctor_bat(), SCRIPT_NAME: doctor_script().encode()}
        )
        await interaction.edit_original_response(
            **message_of(remarks.doctor(tag(interaction.user.id))),
            attachments=[discord.File(io.BytesIO(data), name) for name, data in handouts.items()],
        )


async def forget(interaction: Interaction) -> None:
    async with attending(interaction):
        await interaction.response.defer(ephemeral=True)
        reception, now = interaction.client.reception, interaction.created_at.timestamp()
        records = await asyncio.to_thread(reception.forget, interaction.user.id, now)
        await show(interaction, remarks.forgotten(records))
