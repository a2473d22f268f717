"""A message as data: one embed and its controls."""

from dataclasses import dataclass
from typing import Literal

from fixbook.discord.actions import Action
from fixbook.discord.wording.markup import length

FIELD_LIMIT = 1024
EMBED_LIMIT = 6000
CHOICES_LIMIT = 25

Tone = Literal["good", "unsure", "neutral", "bad"]


@dataclass(frozen=True)
class Button:
    label: str
    action: Action
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Menu:
    placeholder: str
    action: Action
    labels: dict[str, str]  # By value.


ActionRow = tuple[Button, ...] | Menu
Field = tuple[str, str]


@dataclass(frozen=True)
class Card:
    text: str
    title: str = ""
    label: str = ""
    fields: tuple[Field, ...] = ()  # The most important first.
    question: Field | None = None  # Always shown, and last, so that it is beside its buttons.
    footer: str = ""
    tone: Tone = "neutral"
    rows: tuple[ActionRow, ...] = ()

    def fitting_fields(self) -> list[Field]:
        """Those that have something to say, while there is room in the embed."""
        room = EMBED_LIMIT - length(self.text + self.title + self.label + self.footer)
        room -= length("".join(self.question or ()))
        kept = []
        for name, value in self.fields:
            if value and (room := room - length(name + value)) >= 0:
                kept.append((name, value))
        return [*kept, self.question] if self.question else kept
