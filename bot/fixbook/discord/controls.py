"""What a control does. All of it is in the control's id, so that it outlives the process."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

_PREFIX = "fixbook"


class Verb(StrEnum):
    """Those of an outline's buttons have their names."""

    WORKED = "worked"  # The value is the step's key or, from the first release, a fix's id.
    FAILED = "failed"
    SKIP = "skip"
    WHERE = "where"
    WHY = "why"
    UNDO = "undo"
    HAND_OVER = "hand-over"
    REPLY = "reply"  # The value is `fact=choice`. A menu adds the choice.
    MORE = "more"  # The value is a page's number.
    PAGE = "page"
    CASE = "case"
    WRITE = "write"  # The value is the owners: a form must open before anything can be looked up.
    REPORT = "report"
    ADD_LOG = "log"  # These two are the first release's names for `REPORT`.
    ADD_DIAGNOSTICS = "diagnostics"
    REMOVE = "remove"


@dataclass(frozen=True)
class Control:
    verb: Verb
    subject: str = ""  # The id of a conversation, or of a case.
    value: str = ""

    @property
    def id(self) -> str:
        return f"{_PREFIX}:{self.verb}:{self.subject}:{self.value}"

    @classmethod
    def parse(cls, custom_id: str) -> Self | None:
        try:
            prefix, verb, subject, value = custom_id.split(":", 3)
            return cls(Verb(verb), subject, value) if prefix == _PREFIX else None
        except ValueError:
            return None


@dataclass(frozen=True)
class Posted:
    """What the controls under one of the bot's replies say of it."""

    conversation: str
    owners: str
    step: str | None


def posted(controls: Iterable[Control]) -> Posted | None:
    by_verb = {control.verb: control for control in controls if control.subject}
    if not (removal := by_verb.get(Verb.REMOVE)):
        return None
    failure = by_verb.get(Verb.FAILED)
    return Posted(removal.subject, removal.value, failure.value if failure else None)


def tag(user_id: int) -> str:
    """Stands for a person wherever one is stored."""
    return hashlib.sha256(f"discord:{user_id}".encode()).hexdigest()[:16]


def is_owner(user_id: int, owners: str) -> bool:
    return tag(user_id) in owners.split(".")
