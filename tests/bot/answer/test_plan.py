"""An operator's own rules, and how their steps are ordered beside a case's."""

from datetime import date

import pytest
import tomli_w

from tests.library import own_book, write_case
from tests.tracebacks import running

LID = running("LidError: the lid is stuck", "custom_nodes/Kettle/nodes.py:boil")
EMPTY = running("KettleError: no water in the kettle", "custom_nodes/Kettle/nodes.py:boil")


def fix(id, chance, kind="setting", **fields):
    return {"id": id, "kind": kind, "text": f"Try {id}.", "outcome": "suggested", "chance": chance, **fields}


def write_rule(home, *fixes, **fields):
    values = {
        "format": 2,
        "id": "addon-boils-over",
        "title": "An add-on boils over",
        "checked": date(2026, 1, 1),
        "basis": "rule",
        "cause": "{addon} boiled over.",
        "conditions": ["fault.addon == raised"],
        "example": LID,
        "near_miss": running("LidError: the lid is stuck", "comfy/sd.py:load"),
        "fixes": list(fixes),
        **fields,
    }
    path = home / "cases" / "addon-boils-over.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomli_w.dumps(values), encoding="utf-8")


def texts(book, report):
    return [step.text for step in book.ask(report).steps]


def test_a_rule_gives_steps_and_is_no_match(tmp_path):
    write_case(tmp_path)
    write_rule(tmp_path, fix("wiping", 0.5))
    book = own_book(tmp_path)
    answer = book.ask(LID)
    assert (answer.verdict, answer.matches, book.case_ids()) == ("none", [], ["kettle-empty"])
    assert [(step.basis, step.case, step.why) for step in answer.steps] == [
        ("rule", None, "Kettle boiled over.")
    ]
    assert book.lint() == []


def test_chance_effort_and_variety_decide_the_order(tmp_path):
    write_case(tmp_path)
    write_rule(
        tmp_path,
        fix("editing", 0.45, "edit-code"),
        fix("a-second-setting", 0.42),
        fix("a-setting", 0.5),
        fix("another-file", 0.35, "model-file"),
    )
    assert texts(own_book(tmp_path), LID) == [
        "Try a-setting.",
        "Try another-file.",
        "Try editing.",
        "Try a-second-setting.",
    ]


@pytest.mark.parametrize(
    ("general", "chance", "first"),
    [(False, 0.7, "Fill it."), (True, 0.7, "Try wiping."), (False, 0.9, "Try wiping.")],
)
def test_a_rule_outranks_a_sure_case_only_if_it_is_exact_or_the_case_is_general(
    tmp_path, general, chance, first
):
    write_case(tmp_path, general=general)
    write_rule(tmp_path, fix("wiping", chance, "input-data"))
    assert texts(own_book(tmp_path), EMPTY)[0] == first


def test_a_fix_can_depend_on_the_fault(tmp_path):
    write_case(tmp_path)
    write_rule(
        tmp_path,
        fix("now", 0.5, conditions=["fault.stage == run"]),
        fix("never", 0.6, conditions=["fault.stage == start"]),
    )
    assert texts(own_book(tmp_path), LID) == ["Try now."]


def test_lint_tries_a_rule_on_its_example_and_its_near_miss(tmp_path):
    write_case(tmp_path)
    write_rule(tmp_path, fix("wiping", 0.5), conditions=["fault.addon == none"])
    problems = [problem.split(": ", 1)[1] for problem in own_book(tmp_path).lint()]
    assert problems == ["example: this rule proposes nothing for it", "near_miss: this rule applies to it"]
