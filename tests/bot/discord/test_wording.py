import re
import subprocess
import sys
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook import (
    Answer,
    Environment,
    ErrorLine,
    Finding,
    FittedFix,
    Match,
    Question,
    SimilarThread,
    Step,
    Suspect,
)
from fixbook.answer.matches import fit_case
from fixbook.answer.outline.build import outline
from fixbook.curation.unanswered import ErrorGroup
from fixbook.discord.exchange import Channel, Exchange
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Menu
from fixbook.discord.wording.markup import block, clip, length, plain, prose
from fixbook.discord.wording.pages import answer_page, case_page
from fixbook.discord.wording.reply import reply
from fixbook_kb.advice.fit import Fitter
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.order import advise
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.questions import question_for
from fixbook_kb.environment.tables import table

EXCHANGE = Exchange("c" * 16, "a" * 16, "b" * 16, Channel(1, 2), False)
PIECES = [
    "`",
    "``",
    "```",
    "\n",
    "\\",
    " ",
    "@everyone",
    "<@12>",
    "<#12>",
    "[x](https://a.example/b)",
    "discord.gg/b",
    "<https://a.example>",
    "||",
    "\u202e",
    "\ud83d",
    "😀",
]
markup = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def words_of(card):
    return [
        card.text,
        card.title,
        card.footer,
        *(text for field in card.fitting_fields() for text in field),
    ]


def outside_code(text):
    """What Discord goes on to interpret, by its rules for escapes, blocks and spans."""
    return re.sub(r"\\[^\w\s]|```.+?```|(`+)[^`].*?(?<!`)\1(?!`)", " ", text, flags=re.DOTALL)


def assert_within_limits(card):
    assert length(card.text) <= 4096 and length(card.title) <= 256
    assert sum(map(length, words_of(card))) <= 6000
    assert all(length(name) <= 256 and length(value) <= 1024 for name, value in card.fitting_fields())
    assert all(text.count("```") % 2 == 0 for text in words_of(card))
    assert len(card.rows) <= 5
    for row in card.rows:
        if isinstance(row, Menu):
            assert len(row.labels) <= 25 and length(row.placeholder) <= 150 and len(row.control.id) <= 100
        else:
            assert len(row) <= 5 and all(
                length(each.label) <= 80 and len(each.control.id) <= 100 for each in row
            )


def answer_quoting(text, **fields):
    """An answer with this text wherever a report or a stranger's thread can put one."""
    values = {
        "verdict": "none",
        "error": ErrorLine.model_construct(text=text, file=text, line=1),
        "environment": Environment.model_construct(gpus=[Gpu.model_construct(name=text)], python=text),
        "findings": [Finding.model_construct(case=None, text=text, commands=[text])] * 4,
        "threads": [
            SimilarThread.model_construct(repo=text, number=1, url=text + " ", title=text, state=text)
        ]
        * 4,
        "notices": [text] * 4,
        "help_request": text,
        "suspects": [Suspect.model_construct(kind="addon", name=text, why=text)] * 9,
    }
    return Answer.model_construct(**values | fields)


def card_of(answer):
    return reply(EXCHANGE, outline(answer, all_steps=False))


def step_of(fix, case="a"):
    words = {"text": fix.text, "commands": fix.commands, "warning": fix.warning, "sources": fix.sources}
    return Step(id="a-step", kind="setting", why="", basis="case", case=case, **words)


def test_wording_and_parsing_import_no_discord():
    modules = "fixbook.discord.wording.reply, fixbook.discord.wording.pages, fixbook.discord.reception"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'discord' not in sys.modules"], check=True
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(markup)
def test_a_users_text_forms_no_link_or_mention_and_stays_in_its_block(text):
    match = Match.model_construct(id="a", title="A", cause="B", evidence=[text])
    cards = [remarks.problem(text), remarks.unanswered([ErrorGroup(text, 1)] * 2, days=1)]
    for answer in (answer_quoting(text), answer_quoting(text, verdict="match", matches=[match])):
        cards += [card_of(answer), *all_pages(partial(answer_page, "c", outline(answer)))]
    for card in cards:
        for words in words_of(card):
            assert not re.search(r"@everyone|<[@#h]|://|d\.gg/|\]\(|\|\||`|\u202e", outside_code(words)), (
                words
            )
            words.encode()


@pytest.mark.parametrize("unit", ["word ", "*", "😀", "`"])
@pytest.mark.parametrize("size", [90, 4200])
def test_nothing_breaks_discords_limits_however_long(unit, size):
    text = unit * size
    fixes = [
        FittedFix(
            id="f" * 8, text=text, commands=[text], warning=text, outcome=outcome, sources=[f"{n}{text}"]
        )
        for n, outcome in enumerate(["confirmed", "failed", "failed", "failed", "superseded"])
    ]
    matches = [Match(id=name * 64, title=text, cause=text, evidence=[text], fixes=fixes) for name in "abc"]
    question = Question(fact="app", text=text, choices=list(map(str, range(40))), labels=[text] * 40)
    answer = answer_quoting(
        text, verdict="possible", matches=matches, question=question, log_request=text, secrets=["token"]
    )
    cards = [card_of(answer.model_copy(update={"steps": steps})) for steps in ([step_of(fixes[0])], [])]
    cards += [answer_page("c" * 16, outline(answer), number) for number in (0, 1, 2, 9, 99)]
    cards.append(case_page(matches[0], 1))
    for card in [*cards, remarks.unanswered([ErrorGroup(text, 10**6)] * 50, days=30)]:
        assert_within_limits(card)
    assert "Careful" in cards[0].text and "revoke" in cards[0].text
    assert all("One question" in card.fitting_fields()[-1][0] for card in cards[:2])


def all_pages(page):
    cards = [page(0)]
    while any(button.label == "Next page" for row in cards[-1].rows for button in row):
        cards.append(page(len(cards)))
    return cards


@pytest.mark.parametrize(
    "environment",
    [
        Environment(),
        Environment(os="windows", interpreter=rf"D:\{'AI tools' * 10}\python_embeded\python.exe"),
    ],
    ids=["any machine", "a long path"],
)
def test_every_bundled_case_fits_whole_with_its_warnings_and_commands(book, environment):
    fitter = Fitter(Machine(environment, book.apps), error=None)
    for case in book.cases():
        match = fit_case(case, fitter, advise(case, fitter, {}), evidence=[])
        as_case = all_pages(partial(case_page, match, owners="a" * 16))
        for fix in match.to_try:
            answer = answer_quoting(
                "error " * 60, verdict="match", matches=[match], steps=[step_of(fix, case.id)]
            )
            card = card_of(answer)
            assert_within_limits(card)
            wanted = [prose(fix.text), prose(fix.warning or ""), *fix.commands]
            for cards in ([card], as_case):
                shown = "\n".join(each.text for each in cards)
                assert all(text in shown for text in wanted), case.id
        for card in as_case:
            assert_within_limits(card)


@pytest.mark.parametrize("command", ["git pull", "python -m pip check"])
def test_a_command_says_where_it_runs_and_which_python_is_meant(command):
    fix = FittedFix(id="f", text="Run this.", commands=[command], outcome="confirmed")
    text = case_page(Match(id="a", title="A", cause="B", fixes=[fix]), 0).text
    assert "Where commands go" in text
    assert ("the app's own" in text) == command.startswith("python")


def test_the_post_to_copy_holds_no_invisible_characters():
    answer = Answer(verdict="none", environment=Environment(), error=ErrorLine(text="KeyError: 'a'"))
    post = card_of(answer.model_copy(update={"help_request": "-"})).text.partition("Post this")[2]
    assert "KeyError: 'a'" in post and post.isascii() and "~~~" in post


def test_every_question_fits_its_controls():
    for fact in table("questions"):
        assert_within_limits(card_of(answer_quoting("a", question=question_for(fact))))


def test_a_command_is_never_shown_in_part():
    fix = FittedFix(id="f", text="Run this.", commands=["rm -r /tmp/" + "a" * 3300], outcome="confirmed")
    match = Match(id="a", title="A", cause="B " * 500, fixes=[fix])
    answer = Answer(
        verdict="match",
        environment=Environment(),
        matches=[match],
        steps=[step_of(fix)],
        log_request="c " * 300,
    )
    assert "rm -r" not in card_of(answer).text and "**More**" in card_of(answer).text
    assert any(fix.commands[0] in page.text for page in all_pages(partial(answer_page, "c", outline(answer))))


def test_a_case_keeps_its_code_spans_addresses_and_backslashes():
    text = r"Edit `a_b.py` in C:\x\__init__.py, from https://example.org/a_b"
    assert prose(text) == r"Edit `a_b.py` in C:\\x\\\_\_init\_\_.py, from https://example.org/a_b"


def test_clipping_cuts_no_fence_or_escape():
    assert clip("abcdefghij", 12, block) == "```\nabc…\n```"
    assert clip("*" * 10, 6, plain) == "\\*\\*…"
