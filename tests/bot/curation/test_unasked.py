import json
from contextlib import closing

import pytest

from fixbook import Conversation
from fixbook.__main__ import main
from fixbook.curation.choices import CaseChoices
from fixbook.curation.unasked import objection
from fixbook.hosting.connect import open_database
from tests.library import AMBIGUOUS, own_book, write_case, write_toaster

KETTLE = "KettleError: no water in the kettle"


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    write_case(home := tmp_path_factory.mktemp("kitchen"), aliases=["old-kettle"])
    for system in ("windows", "linux"):
        write_toaster(home, system)
    (home / "fixbook.toml").write_text("bundled_cases = false\n", encoding="utf-8")
    return own_book(home)


def why_not(book, text, choices=None, **options):
    conversation = Conversation.begin(book, text)
    return objection(book, conversation, conversation.answer(book), choices or {}, **options)


def test_only_a_sure_case_is_said_unless_a_possible_one_is_wanted(kitchen):
    assert why_not(kitchen, KETTLE) is None
    assert "`possible`" in why_not(kitchen, AMBIGUOUS)
    assert why_not(kitchen, AMBIGUOUS, possible=True) is None


def test_a_generated_step_is_never_said_even_for_an_allowed_case(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE)
    answer = conversation.answer(kitchen)
    steps = [*answer.steps, answer.steps[0].model_copy(update={"basis": "generated"})]
    answer = answer.model_copy(update={"steps": steps})
    assert "language model" in objection(kitchen, conversation, answer, {"kettle-empty": True})


def test_a_maintainer_forbids_a_case_or_all_that_are_not_allowed(kitchen, capsys):
    def after(*words):
        assert main(["--home", str(kitchen.settings.home), "desk", "unasked", *words, "--json"]) == 0
        with closing(open_database(kitchen.settings)) as database:
            choices = CaseChoices(database, kitchen).all()
        assert json.loads(capsys.readouterr().out) == choices
        return why_not(kitchen, KETTLE, choices)

    assert "forbidden for kettle-empty" in after("--forbid", "old-kettle")
    assert after("--forbid", "*", "--allow", "kettle-empty") is None
    assert "forbidden" in after("--reset", "kettle-empty")
    assert after("--reset", "*") is None
    assert main(["--home", str(kitchen.settings.home), "desk", "unasked", "--allow", "ketle"]) == 2
