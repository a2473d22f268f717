"""Small libraries of cases, for tests that must not depend on the bundled ones."""

from datetime import date

import tomli_w

from fixbook import Fixbook, Settings

SOURCE = "https://github.com/example/kettle/issues/1"
AMBIGUOUS = "ToasterError: the lever will not stay down"


def case_values(id="kettle-empty", **fields):
    return {
        "id": id,
        "title": "The kettle is empty",
        "checked": date(2026, 1, 1),
        "cause": "There is no water in the kettle.",
        "messages": ["KettleError: no water in the kettle"],
        "symptoms": ["The kettle clicks off at once and the tea is never made"],
        "sources": [SOURCE],
        "example": "KettleError: no water in the kettle",
        "near_miss": "KettleError: the lid is open",
        "signatures": [{"pattern": "no water in the kettle"}],
        "fixes": [{"text": "Fill it.", "outcome": "confirmed", "sources": [SOURCE]}],
        **fields,
    }


def write_case(home, id="kettle-empty", **fields):
    path = home / "cases" / f"{id}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomli_w.dumps(case_values(id, **fields)), encoding="utf-8")
    return path


def write_toaster(home, system, **fields):
    """One of two lookalikes for `AMBIGUOUS`, which only the system tells apart."""
    write_case(
        home,
        f"toaster-on-{system}",
        title=f"The toaster is unplugged on {system}",
        cause="The toaster has no power.",
        messages=[AMBIGUOUS],
        symptoms=["My bread pops straight back up"],
        example=AMBIGUOUS,
        conditions=[f"os == {system}"],
        signatures=[{"pattern": "lever will not stay down", "needs": [f"os == {system}"]}],
        **fields,
    )


def own_book(home, **settings):
    return Fixbook(Settings(home=home, bundled_cases=False, **settings))


def ids(answer):
    return [match.id for match in answer.matches]
