"""The three ways to ask, and the forms that add to an answer."""

from typing import Any

import discord
from discord import app_commands, ui

from fixbook.discord.events.sending import Interaction, admit, attending, place_of, show, whisper
from fixbook.discord.events.uploads import submission_in, uploads
from fixbook.discord.exchange import Exchange
from fixbook.discord.parsing import Submission, from_form
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Card
from fixbook.discord.wording.reply import reply
from fixbook_kb.limits import MAX_FILES

_FORM_SECONDS = 3600


@app_commands.describe(
    error="The error message. Leave everything empty for a form with more room.",
    log="The log: a text file, an archive or a screenshot.",
    diagnostics="The report that /doctor makes. Alone, it refines your last answer here.",
    private="Show the answer to you alone.",
)
async def fix(
    interaction: Interaction,
    error: str | None = None,
    log: discord.Attachment | None = None,
    diagnostics: discord.Attachment | None = None,
    private: bool = False,
) -> None:
    async with attending(interaction):
        if error is None and log is None and diagnostics is None:
            await interaction.response.send_modal(ReportForm(private=private))
        else:
            await _ask(interaction, from_form(error, uploads([log]), uploads([diagnostics])), private=private)


async def find_a_fix(interaction: Interaction, message: discord.Message) -> None:
    async with attending(interaction):
        await _ask(
            interaction, submission_in(message), private=message.flags.ephemeral, author=message.author.id
        )


async def _ask(
    interaction: Interaction, submission: Submission, *, private: bool, author: int | None = None
) -> None:
    admit(interaction)
    await interaction.response.defer(ephemeral=private, thinking=True)
    reception, place, asker = interaction.client.reception, place_of(interaction), interaction.user.id
    if not submission.has_report and (earlier := await reception.latest(asker, place)):
        card = await card_of(interaction, await reception.add(earlier, submission))
        if earlier.private and not private:
            await show(interaction, Card(remarks.ADDED_PRIVATELY))
            await whisper(interaction, card)
        else:
            await show(interaction, card)
        return
    evidence = await reception.examine(submission)
    answer = await reception.answer(evidence, place)
    conversation = await reception.begin(
        evidence, answer, asker=asker, author=author or asker, place=place, private=private
    )
    await show(interaction, reply(conversation, answer))


async def card_of(interaction: Interaction, conversation: Exchange) -> Card:
    return reply(
        conversation, await interaction.client.reception.answer(conversation.evidence, conversation.place)
    )


async def _add(interaction: Interaction, conversation_id: str, submission: Submission) -> None:
    admit(interaction)
    await interaction.response.defer()
    reception = interaction.client.reception
    await show(
        interaction,
        await card_of(interaction, await reception.add(await reception.recall(conversation_id), submission)),
    )


class ReportForm(ui.Modal):
    """Starts a conversation, or gives one its log."""

    def __init__(self, *, private: bool = False, conversation_id: str | None = None) -> None:
        super().__init__(title="Find a fix", timeout=_FORM_SECONDS)
        self._private, self._conversation_id = private, conversation_id
        self._error: ui.TextInput[ReportForm] = ui.TextInput(
            custom_id="error", style=discord.TextStyle.paragraph, required=False, max_length=4000
        )
        self._log: ui.FileUpload[ReportForm] = ui.FileUpload(
            custom_id="log", required=False, min_values=0, max_values=MAX_FILES
        )
        hint = "Paste the end of the console's text, or say what goes wrong."
        self.add_item(ui.Label(text="The error", description=hint, component=self._error))
        hint = "Logs, screenshots, or the report that /doctor makes."
        self.add_item(ui.Label(text="Files", description=hint, component=self._log))

    async def on_submit(self, interaction: discord.Interaction[Any]) -> None:
        async with attending(interaction):
            submission = from_form(self._error.value, uploads(self._log.values))
            if self._conversation_id:
                await _add(interaction, self._conversation_id, submission)
            else:
                await _ask(interaction, submission, private=self._private)


class DiagnosticsForm(ui.Modal):
    def __init__(self, *, conversation_id: str) -> None:
        super().__init__(title="Add diagnostics", timeout=_FORM_SECONDS)
        self._conversation_id = conversation_id
        self._report: ui.FileUpload[DiagnosticsForm] = ui.FileUpload(custom_id="diagnostics")
        hint = "Use /doctor to get the script that writes it."
        self.add_item(ui.Label(text="The diagnostic report", description=hint, component=self._report))

    async def on_submit(self, interaction: discord.Interaction[Any]) -> None:
        async with attending(interaction):
            submission = from_form(None, diagnostics=uploads(self._report.values))
            await _add(interaction, self._conversation_id, submission)
