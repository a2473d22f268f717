"""What is kept of a report's faults. All of it comes from redacted lines."""

from typing import Literal

from fixbook_kb.cases.signatures import Hit
from fixbook_kb.record import Record

# What a text is: a report of a fault in these apps, a whole log with nothing wrong in it, a fault of some
# other program, a wish or a question, or too little to tell.
Subject = Literal["fault", "healthy", "foreign", "request", "unclear"]
# How an add-on comes into a fault. Its code raised the error; it called the code that did; it sits in the
# middle of a call that is not its own; the app says that it failed; the error holds a name of its own; it
# printed the last line of a start-up that ended; the writer names it;
# or the writer's words sound like the name of an add-on that fixbook does not know.
Involvement = Literal["raised", "called", "patched", "failed", "signed", "last", "named", "guessed"]
CodeOwner = Literal["app", "addon", "package", "script"]


class Involved(Record):
    name: str
    part: Involvement
    by_workflow: bool = False  # The user's workflow says that the failing node is this add-on's.


class Fault(Record):
    """One thing that is wrong. The errors of one add-on make one fault."""

    error: str | None = None
    errors: list[int] = []  # Their indexes in the reading, which is how a case's hit names them.
    fatal: bool = False
    is_partial: bool = False  # The add-on caught the error itself, and loaded without one of its parts.
    stage: Literal["start", "run", "page"] | None = None
    addons: list[Involved] = []  # The likeliest first.
    node: str | None = None  # The type of the ComfyUI node that was running, or that is missing.
    is_loaded: bool | None = None  # Of a missing node: whether the log lists its pack as loaded.
    raised_in: CodeOwner | None = None  # The innermost frame, Python's own aside.
    package: str | None = None  # That frame's top-level module, if it is in a package.
    caller: str | None = None  # The package that called that one.
    file: str | None = None  # The name of that frame's file, if it is the app's.
    function: str | None = None  # The function of the innermost frame.
    source: str | None = None  # The code of the innermost frame, where the traceback shows it.
    misspelt: tuple[str, str] | None = None  # A word that was refused, and the one that the log offers.
    rules: dict[str, list[Hit]] = {}  # What each rule's signatures found.

    @property
    def addon(self) -> Involved | None:
        return self.addons[0] if self.addons else None


class Diagnosis(Record):
    subject: Subject = "unclear"
    faults: list[Fault] = []  # The fatal one first.
    started_at: int | None = None  # The line of the log at which the app is up, or its start-up ends.
    tried: list[str] = []  # The ids of steps that the writer has tried, with `*` for any target.
    app: str | None = None  # The app that the add-ons or the words imply, for when nothing states it.
    is_training: bool = False  # No app is known, and the report speaks of training.
