"""A case file through the plain form."""

import tomllib

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook import BadInput
from fixbook.web.desk.case_form import filled_in, form_of, in_words
from fixbook_kb.cases.library import BUNDLED
from fixbook_kb.cases.template import case_template
from tests.library import case_values

KETTLE = tomli_w.dumps(case_values(fixes=[{"text": name, "outcome": "suggested"} for name in "ABC"]))
FILES = sorted(BUNDLED.rglob("*.toml"))[::12]


def as_a_browser_sends_it(text):
    form = form_of(text)
    entries = [*form.fixes, *form.signatures]
    fields = [*form.fields.values(), *(field for entry in entries for field in entry.fields)]
    return {field.name: field.value.replace("\n", "\r\n") for field in fields}


def test_a_form_that_is_left_alone_changes_no_byte():
    for text in [KETTLE, case_template("new"), *(file.read_text("utf-8") for file in FILES)]:
        assert filled_in(text, as_a_browser_sends_it(text)) == text


def test_moving_a_fix_keeps_every_value_and_comment():
    for file in FILES:
        text = file.read_text("utf-8")
        moved, expected = (
            filled_in(text, {"topic": "no field", "conditions": "wsl == no"}, "raise:fixes[1]"),
            tomllib.loads(text),
        )
        expected["fixes"][:2] = expected["fixes"][1::-1]
        assert tomllib.loads(moved) == expected | {"conditions": ["wsl == no"]}, file.name
        assert all(line in moved for line in text.splitlines() if line.startswith("#")), file.name


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.sampled_from("a'\"\\\n\t\x1b\x00#=[é😀 ")).filter(str.strip))
def test_what_is_typed_stays_text(typed):
    values = tomllib.loads(
        filled_in(KETTLE, {"example": typed, "fixes[1].warning": typed}, "remove:fixes[0]")
    )
    assert values["example"] == values["fixes"][0]["warning"] == typed.strip()


@pytest.mark.parametrize("text", [KETTLE, case_template("new"), ""])
def test_entries_are_added_and_all_removed(text):
    before = len(tomllib.loads(text).get("fixes", []))
    text = filled_in(text, {}, "add:fixes")
    text = filled_in(text, {f"fixes[{before}].commands": "one\r\n\r\n two ", "title": "Tea"})
    assert tomllib.loads(text)["fixes"][before]["commands"] == ["one", "two"]
    for _ in range(before + 1):
        text = filled_in(text, {}, "remove:fixes[0]")
    assert "fixes" not in tomllib.loads(text) and tomllib.loads(text)["title"] == "Tea"


def test_a_new_signature_is_proposed_for_the_line_that_has_none():
    lines = "KettleError: no water in the kettle\nKettleError: the tank (2 l) is dry today"
    added = tomllib.loads(filled_in(KETTLE, {"messages": lines}, "add:signatures"))["signatures"][1]
    assert added["pattern"].startswith(r"the tank \(")


@pytest.mark.parametrize("text", ["title = ", 'fixes = "none"', "signatures = [1]"])
def test_what_is_no_case_has_no_form(text):
    with pytest.raises(BadInput, match="The form cannot show this"):
        form_of(text)


def test_a_fixs_comment_is_shown_with_it():
    text = case_template("new").replace('id = "first"', '# Confirmed with: "thanks"')
    assert form_of(text).fixes[0].comments[0] == 'Confirmed with: "thanks"'


def test_problems_are_told_in_the_forms_words():
    assert in_words("fixes[0].sources: it needs one") == ("fixes[0].sources", "Fix 1, Shown in: it needs one")
    assert in_words("messages[1]: not found") == ("messages", "Error lines: not found")
    assert in_words("beats: no such case") == ("", "beats: no such case")
