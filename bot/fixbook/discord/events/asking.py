"""The three ways to ask, and the forms that add to an answer."""

from typing import Any

import discord
from discord import app_commands, ui

from fixbook.conversation.turn import Turn
from fixbook.discord.events.sending import Interaction, admit, attending, place_of, show, whisper
from fixbook.discord.events.uploads import submission_in, uploads
from fixbook.discord.parsing import Submission, from_form
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Card
from fixbook_kb.limits import MAX_FILES

_FORM_SECONDS = 3600


@app_commands.describe(
    error="The error message. Leave everything empty for a form with more room.",
    log="The log, as text, archive or screenshot. Or a workflow, or a trainer's config.",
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
            return
        submission = from_form(error, uploads([diagnostics, log]))
        await _ask(interaction, submission, private=private, may_add=not (submission.text or log))


async def find_a_fix(interaction: Interaction, message: discord.Message) -> None:
    async with attending(interaction):
        await _ask(
            interaction, submission_in(message), private=message.flags.ephemeral, author=message.author.id
        )


async def _ask(
    interaction: Interaction,
    submission: Submission,
    *,
    private: bool,
    author: int | None = None,
    may_add: bool = False,
) -> None:
    admit(interaction)
    await interaction.response.defer(ephemeral=private, thinking=True)
    reception, place, asker = interaction.client.reception, place_of(interaction), interaction.user.id
    if may_add and (earlier := await reception.latest(asker, place)):
        card = await _take(interaction, earlier.id, Turn(button="report"), submission)
        if earlier.private and not private:
            await show(interaction, Card(remarks.ADDED_PRIVATELY))
            await whisper(interaction, card)
        else:
            await show(interaction, card)
        return
    conversation = await reception.service.generate(await reception.begin(submission, place))
    exchange = await reception.keep(
        conversation, asker=asker, author=author or asker, place=place, private=private
    )
    await show(interaction, await reception.card(exchange, conversation))


async def _take(interaction: Interaction, conversation_id: str, turn: Turn, submission: Submission) -> Card:
    reception, user = interaction.client.reception, interaction.user.id
    exchange, _ = await reception.recall(conversation_id)
    conversation = await reception.take(exchange, turn, submission, user=user, place=place_of(interaction))
    return await reception.card(exchange, conversation)


class _TextAndFiles(ui.Modal):
    def __init__(self, *, title: str, label: str, hint: str) -> None:
        super().__init__(title=title, timeout=_FORM_SECONDS)
        self._text: ui.TextInput[_TextAndFiles] = ui.TextInput(
            custom_id="error", style=discord.TextStyle.paragraph, required=False, max_length=4000
        )
        self._files: ui.FileUpload[_TextAndFiles] = ui.FileUpload(
            custom_id="log", required=False, min_values=0, max_values=MAX_FILES
        )
        self.add_item(ui.Label(text=label, description=hint, component=self._text))
        kinds = "Logs, screenshots, a workflow, a config, or the report that /doctor makes."
        self.add_item(ui.Label(text="Files", description=kinds, component=self._files))

    def submission(self) -> Submission:
        return from_form(self._text.value, uploads(self._files.values))


class ReportForm(_TextAndFiles):
    """Starts a conversation."""

    def __init__(self, *, private: bool) -> None:
        hint = "Paste the end of the console's text, or say what goes wrong."
        super().__init__(title="Find a fix", label="The error", hint=hint)
        self._private = private

    async def on_submit(self, interaction: discord.Interaction[Any]) -> None:
        async with attending(interaction):
            await _ask(interaction, self.submission(), private=self._private)


class TurnForm(_TextAndFiles):
    """Discord does not show the bot a reply to a command's answer, so the reply is written here."""

    def __init__(self, conversation_id: str, turn: Turn) -> None:
        if turn.button:
            hint = "Paste it here, or attach it below."
            super().__init__(title="Add a log or a report", label="The log", hint=hint)
        else:
            hint = "Say how it went, paste the error that you get now, or ask about the step."
            super().__init__(title="Reply", label="Your reply", hint=hint)
        self._conversation_id, self._turn = conversation_id, turn

    async def on_submit(self, interaction: discord.Interaction[Any]) -> None:
        async with attending(interaction):
            submission = self.submission()
            admit(interaction)
            await interaction.response.defer()
            await show(interaction, await _take(interaction, self._conversation_id, self._turn, submission))
