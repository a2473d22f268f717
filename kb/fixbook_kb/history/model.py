"""What is asked of the history, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

MissingKind = Literal["module", "import", "attribute", "member", "keyword", "too-few", "too-many"]
SkewVerdict = Literal["too-old", "gone", "stale-copy", "present", "unheard-of"]


@dataclass(frozen=True)
class Missing:
    """What an error message says is not there."""

    kind: MissingKind
    owner: str  # The module, the class, or the function as printed. Empty for a missing module.
    name: str  # For `too-few`, the first argument that was left out. For `too-many`, how many were given.

    @property
    def is_call(self) -> bool:
        return self.kind in ("keyword", "too-few", "too-many")


@dataclass(frozen=True)
class Scene:
    """What else the report tells. A project is named by its app id, its package or its top module."""

    app: str | None = None
    installed: Mapping[str, str] = field(default_factory=dict)  # A version, or the ISO date of a commit.
    caller: str | None = None  # Whose the last frame is. Nothing for an add-on or a script.
    line: str = ""  # The source line of the last frame.
    involved: tuple[str, ...] = ()  # Whose the other frames are.


@dataclass(frozen=True)
class Skew:
    """Which side is behind.

    `too-old`: the project. `gone`: the caller. `stale-copy`: whoever replaced the project's function.
    `present`: neither, so the install is damaged or shadowed. `unheard-of`: no known release has the name.
    """

    project: str  # An app id, or the package as pip names it.
    is_app: bool
    verdict: SkewVerdict
    name: str
    sentence: str
    installed: str | None = None
    at_least: str | None = None  # A release that is known to have the name.
    below: str | None = None  # Pinning below this brings the name back.
    moved_to: str | None = None  # The module that has it now.
