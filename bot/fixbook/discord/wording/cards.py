"""A message as data: one embed and its controls."""

from dataclasses import dataclass
from typing import Literal

from fixbook.discord.controls import Control
from fixbook.discord.wording.markup import length

TEXT_LIMIT = 4096
FIELD_LIMIT = 1024
EMBED_LIMIT = 6000
CHOICES_LIMIT = 25

Tone = Literal["good", "unsure", "neutral", "bad"]


@dataclass(frozen=True)
class Button:
    label: str
    control: Control
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Menu:
    placeholder: str
    control: Control
    labels: dict[str, str]  # By value.


ControlRow = tuple[Button, ...] | Menu
EmbedField = tuple[str, str]


@dataclass(frozen=True)
class Card:
    text: str
    title: str = ""
    fields: tuple[EmbedField, ...] = ()  # The most important first.
    question: EmbedField | None = None  # Always shown, and last, so that it is beside its buttons.
    footer: str = ""
    tone: Tone = "neutral"
    rows: tuple[ControlRow, ...] = ()

    def fitting_fields(self) -> list[EmbedField]:
        """Those that have something to say, while there is room in the embed."""
        room = EMBED_LIMIT - length(self.text + self.title + self.footer)
        room -= length("".join(self.question or ()))
        kept = []
        for name, value in self.fields:
            if value and (room := room - length(name + value)) >= 0:
                kept.append((name, value))
        return [*kept, self.question] if self.question else kept
