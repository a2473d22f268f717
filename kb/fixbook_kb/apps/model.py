"""One app's profile. `docs/apps.md` explains each field."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from fixbook_kb.environment.model import AppRole, EditionId, Os
from fixbook_kb.record import Record

PROFILE_FORMAT = 1

ProfileId = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=40)]
# A long list is written as one text, which is shorter to read and quicker to parse.
WordList = Annotated[
    list[str], BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)
]
Sign = Annotated[str, Field(min_length=3, max_length=100)]
LowerSign = Annotated[Sign, AfterValidator(lambda sign: sign.lower().replace("\\", "/"))]

# What a fix can ask for by name, and the profile puts into words and commands.
WayAction = Literal[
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

    action: WayAction
    conditions: list[str] = []
    addon: LowerSign | None = None  # It is for this add-on alone.
    same_as: WayAction | None = None  # The user does just what that action asks, so the two are one step.
    text: str
    commands: list[str] = []
    warning: str | None = None


class Places(Record):
    """Where things are set, as words that follow "in"."""

    options: str = "your settings"
    dataset: str = "your dataset settings"
    node: str | None = None  # The node that failed, in an app whose options are those of nodes.


class Edition(Record):
    """One way to install the app. Paths use `/`, and start from the folder where commands are run."""

    id: EditionId
    name: str
    app_name: str | None = None  # What its users call the app, where that differs.
    systems: list[Os] = []  # Empty if it runs on all.
    python: dict[str, str] = {}  # By system.
    code: str = ""  # The folder of the app's own code.
    addons: str | None = None  # Where it differs from the usual folder inside `code`.
    installer: Literal["pip", "uv"] = "pip"
    places: Places | None = None  # Where they differ from the app's.
    paths: list[LowerSign] = []  # Parts of the paths of running code.
    unless_paths: list[LowerSign] = []
    banners: list[Sign] = []
    names: list[LowerSign] = []


class Addons(Record):
    word: str  # What this app's users call one.
    folder: str


class Files(Record):
    """What an install looks like on disk. Paths start from the folder of the app's own code."""

    markers: list[str] = []  # An install has all of these.
    requirements: list[str] = []
    launchers: list[str] = []  # Those that hold the user's flags.
    logs: list[str] = []
    version: str | None = None


class Signs(Record):
    """How a report shows the app, from the surest to the weakest."""

    banners: list[Sign] = []  # As printed. `{version}` is the app's version, and `*` any text on the line.
    folders: list[LowerSign] = []  # How a word starts in the name of a folder of running code.
    whole_folders: list[LowerSign] = []
    names: list[LowerSign] = []  # What people call it.
    traces: list[LowerSign] = []  # Text that its reports have, and others seldom.
    hints: list[LowerSign] = []  # Words of which it takes two.
    over: ProfileId | None = None  # An app whose signs it shows too, such as the one that it was forked from.


class Profile(Record):
    format: Literal[1] = 1
    id: ProfileId
    name: str
    role: AppRole | None = None
    repository: str | None = None
    commit: str | None = None
    checked: date
    tracker: str | None = None
    addons: Addons | None = None
    modules: WordList = []  # The top-level names under which its own code is imported.
    nodes: WordList = []  # The types of its own nodes.
    flags: WordList = []  # Those that it accepts and obeys.
    flag_for: dict[str, str] = {}  # By purpose, as in `cpu = "--cpu"`.
    pins: dict[str, str] = {}  # By package, as in `numpy = ">=1.26,<2"`.
    from_git: WordList = []  # Packages that it takes from one commit, and that no release can stand in for.
    cuda: list[str] = []  # The CUDA builds of torch that it asks for, the best first.
    requires: WordList = []  # Every package in its requirements.
    python: str | None = None  # The versions that it supports, as in `>=3.10,<3.14`.
    base: ProfileId | None = (
        None  # The app from which it takes the flags, pins and the like that it leaves out.
    )
    runs: ProfileId | None = None  # Another app that does its work, and whose errors it shows.
    files: Files = Field(default_factory=Files)
    places: Places = Field(default_factory=Places)
    model_folders: dict[str, str] = {}  # Where a file goes, by the input that names it.
    dataset_options: WordList = []  # Those that are set with the dataset, and not with the rest.
    hosts: WordList = []  # Editions that are the same for every app, which the generic profile describes.
    unhosted: WordList = []  # Actions that are done in the app's own way in those too.
    signs: Signs = Field(default_factory=Signs)
    editions: list[Edition] = []
    ways: list[Way] = []

    def edition(self, id: str | None) -> Edition | None:
        return next((edition for edition in self.editions if edition.id == id), None)
