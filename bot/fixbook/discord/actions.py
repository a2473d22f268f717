"""What a control does. All of it is in the control's id, so that it outlives the process."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

_PREFIX = "fixbook"


class Verb(StrEnum):
    WORKED = "worked"  # The value is the fix's id.
    FAILED = "failed"
    REPLY = "reply"  # The value is `fact=choice`. A menu adds the choice.
    MORE = "more"  # The value is a page's number.
    PAGE = "page"
    CASE = "case"
    ADD_LOG = "log"  # The value is the owners: a form must open before anything can be looked up.
    ADD_DIAGNOSTICS = "diagnostics"
    REMOVE = "remove"


@dataclass(frozen=True)
class Action:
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


def tag(user_id: int) -> str:
    """Stands for a person wherever one is stored."""
    return hashlib.sha256(f"discord:{user_id}".encode()).hexdigest()[:16]


def is_owner(user_id: int, owners: str) -> bool:
    return tag(user_id) in owners.split(".")
