"""The conversations of `conversations.toml`, for any front end.

A front end's test calls `write_library(home)`, starts the front end on that home without the bundled cases,
and passes a `Driver` to `play`, once for each of `SCRIPTS`. A turn does one of `say`, `press` and `attach`.
Then the current step must be `step`, the conversation must have ended as `state` says, and the user must
see all of `shows`. `votes` are all that must be stored in the end.
"""

import tomllib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import pytest

from fixbook.curation.activity import Activity
from fixbook.hosting.connect import open_database
from tests.library import SOURCE, write_case

KETTLE = "KettleError: no water in the kettle"
STEPS = {
    "A": "Fill it with water.",
    "B": "Press the switch down.",
    "C": "Descale it.",
    "T": "Tighten the lid.",
    "R": "Fan the red coals.",
    "G": "Light the coals.",
}
# For a front end that has no such button.
WORDS = {"worked": "it worked", "failed": "didn't work", "skip": "skip", "hand-over": "I want a human"}
SCRIPTS = [
    pytest.param(script, id=script["name"])
    for script in tomllib.loads(Path(__file__).with_name("conversations.toml").read_text("utf-8"))[
        "conversations"
    ]
]


@dataclass
class Seen:
    text: str  # The latest reply as the user reads it, without markup or escapes.
    step: str | None  # Text that holds the current step's words and no other step's, if there is one.


class Driver(Protocol):
    """The first call is always `say`, and opens the conversation."""

    def say(self, text: str) -> Seen: ...
    def press(self, button: str) -> Seen: ...
    def attach(self, name: str, data: bytes) -> Seen: ...


def write_library(home):
    def fix(name, kind, **more):
        return {
            "id": f"step-{name.lower()}",
            "kind": kind,
            "text": STEPS[name],
            "outcome": "suggested",
        } | more

    def write(id, title, error, fixes):
        write_case(
            home,
            id,
            format=2,
            title=title,
            messages=[error],
            example=error,
            symptoms=[title],
            signatures=[{"pattern": error.partition(": ")[2]}],
            fixes=fixes,
            **({} if id == "kettle-empty" else {"cause": f"{title}, as it often is."}),
        )

    kettle = [
        fix("A", "setting", outcome="confirmed", sources=[SOURCE], commands=["git status"]),
        fix("B", "setting", warning="It gets hot."),
        fix("C", "setting"),
    ]
    write("kettle-empty", "The kettle is empty", KETTLE, kettle)
    write("teapot-lid", "The lid is loose", "TeapotError: the lid rattles", [fix("T", "setting")])
    grill = [
        fix("G", "setting", conditions=["gpu.vendor == nvidia"]),
        fix("R", "setting", conditions=["gpu.vendor == amd"]),
    ]
    write("grill-cold", "The grill is cold", "GrillError: the coals are not lit", grill)


def play(script, driver):
    for turn in script["turns"]:
        if "say" in turn:
            seen = driver.say(turn["say"])
        elif "press" in turn:
            seen = driver.press(turn["press"])
        else:
            seen = driver.attach("report.txt", turn["attach"].encode())
        check(turn, seen)


def check(turn, seen):
    """One turn's expectations, for a driver that has to be awaited and so cannot use `play`."""
    text = " ".join(seen.text.split())
    if "step" in turn:
        current = " ".join((seen.step or "").split())
        assert [name for name, words in STEPS.items() if words in current] == [turn["step"]], (turn, text)
    if "state" in turn:
        assert seen.step is None, (turn, text)
        assert {"cured": "Glad that it works", "handed-over": "Post this"}[turn["state"]] in text, turn
    for words in turn.get("shows", []):
        assert words in text, (turn, text)


def check_votes(script, settings, book):
    if "votes" not in script:
        return
    names = {words: name for name, words in STEPS.items()}
    fixes = {fix.id: names[fix.text] for fix in book.show(book.case("kettle-empty")).fixes}
    with closing(open_database(settings)) as database:
        stored = {fixes.get(each.fix): (each.worked, each.failed) for each in Activity(database).votes()}
    assert stored == {name: (int(worked), int(not worked)) for name, worked in script["votes"].items()}
