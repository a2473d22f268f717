"""One app's profile. `docs/apps.md` explains each field."""

from datetime import date
from typing import Literal

from fixbook_kb.record import Record

PROFILE_FORMAT = 1

# What a fix can ask for by name, and the profile puts into words and commands.
Action = Literal[
    "update-app",
    "roll-back-app",
    "install-requirements",
    "rebuild-environment",
    "start-without-addons",
    "update-addon",
    "roll-back-addon",
    "disable-addon",
    "install-addon",
    "reinstall-addon",
    "install-addon-requirements",
    "add-flag",
    "remove-flag",
    "set-variable",
    "find-log",
    "open-terminal",
]


class Way(Record):
    """How an action is done. The first way whose conditions are all known to hold counts."""

    action: Action
    conditions: list[str] = []
    text: str
    commands: list[str] = []
    warning: str | None = None


class Edition(Record):
    """One way to install the app. Paths use `/`, and start from the folder where commands are run."""

    id: str
    name: str
    python: dict[str, str] = {}  # By system.
    code: str = ""  # The folder of the app's own code.
    addons: str | None = None  # Where it differs from the usual folder inside `code`.
    installer: Literal["pip", "uv"] = "pip"


class Addons(Record):
    word: str  # What this app's users call one.
    folder: str


class Profile(Record):
    format: Literal[1] = 1
    id: str
    name: str
    role: Literal["generator", "trainer"] | None = None
    repository: str | None = None
    commit: str | None = None
    checked: date
    tracker: str | None = None
    addons: Addons | None = None
    modules: list[str] = []  # The top-level names under which its own code is imported.
    flags: list[str] = []  # Those that it accepts and obeys.
    flag_for: dict[str, str] = {}  # By purpose, as in `cpu = "--cpu"`.
    pins: dict[str, str] = {}  # By package, as in `numpy = ">=1.26,<2"`.
    cuda: list[str] = []  # The CUDA builds of torch that it asks for, the best first.
    editions: list[Edition] = []
    ways: list[Way] = []
