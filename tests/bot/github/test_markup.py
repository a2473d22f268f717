"""The comment as a Markdown parser sees it."""

import re
import tomllib
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fixbook import Conversation
from fixbook.answer.model import Answer, ErrorLine, FittedFix, Match, SimilarThread, Step, Suspect
from fixbook.answer.outline.build import outline
from fixbook.answer.outline.details import case_sections
from fixbook.github.markup import comment, footer
from fixbook.github.rules import Rules
from fixbook.github.speaker import Speaker
from fixbook_kb.environment.model import Environment, Finding
from tests.bot.github.rig import KNOWN, OTHER, TITLE, as_read, until
from tests.bot.github.scripted import REPO
from tests.library import own_book
from tests.support import ROOT

PIECES = [
    *("@maud", "@acme/team", "#12", "GH-12", "acme/kiln#12", "https://github.com/acme/kiln/issues/12"),
    *(
        "`",
        "```",
        "~~~",
        "\n",
        "\n\n",
        "\r",
        " ",
        "\\",
        "<!--",
        "<img src=x>",
        "![a](b)",
        "&#64;maud",
        "word",
    ),
]
THREAD = r"https://github\.com/[\w-]+/[\w.-]+/(issues|pull|discussions)/\d"
FOLD = r"(<details><summary>[\w ]+</summary>|</details>)\n"
PINGS = re.compile(rf"@\w|#\d|\bGH-\d|{THREAD}")


def answer_with(text="Plain.", *, commands=("tap --open",), steps=2, **fields):
    said = {"text": text, "commands": list(commands), "warning": text, "sources": [text]}
    step = Step(id="a", kind="setting", why=text, basis="case", case="kettle", **said)
    fix = FittedFix(id="a", outcome="failed", **said)
    match = Match(id="kettle", title=text, cause=text, evidence=[f"found: {text}", text], fixes=[fix])
    return Answer(verdict="match", environment=Environment(), matches=[match], steps=[step] * steps, **fields)


def marked_up(sections):
    return comment(sections, footer=footer(votes=True, turns=True))


def assert_inert(comment):
    """Outside code: no mention, no reference to a thread, no image, and no HTML but ours."""
    blocks = MarkdownIt().parse(comment)
    assert "ignore it" in blocks[-2].content, "a fence was left open"
    for before, token in pairwise([*blocks, *(child for block in blocks for child in block.children or [])]):
        assert token.type != "image", comment
        assert token.type != "html_block" or re.fullmatch(FOLD, token.content), comment
        assert token.type != "html_inline" or token.content in ("<sub>", "</sub>"), comment
        assert not re.match(THREAD, token.attrs.get("href", "")), comment
        if token.type == "text" and (before.type, before.markup) != ("link_open", "autolink"):
            assert not PINGS.search(token.content), comment


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_users_text_stays_text(text):
    more = {
        "findings": [Finding(case=None, text=text, commands=[text])],
        "threads": [
            SimilarThread(repo="acme/kiln", number=1, title=text, url="https://github.com/a/b/issues/1")
        ],
        "notices": [text],
        "error": ErrorLine(text=text, file=text),
        "suspects": [Suspect(kind="addon", name=text, why=f"Why: {text}")],
    }
    assert_inert(marked_up(outline(answer_with(text, commands=[text], **more)).sections))


def test_no_bundled_case_mentions_anybody_or_leaves_a_backlink(book):
    for case in book.cases():
        assert_inert(marked_up(case_sections(book.show(case))))


@pytest.mark.parametrize(
    "error", ["ModuleNotFoundError: No module named 'cv2'", "ZeroDivisionError: float division by zero"]
)
def test_the_advice_is_the_outlines_word_for_word(book, error):
    conversation = Conversation.begin(book, error, all_steps=True)
    saying, _ = Speaker(book, Rules(), {}, REPO, error).opening(conversation, asked=True)
    sections = conversation.outline(book).about("lead", "step", "where")
    assert len(sections) > 1
    for section in sections:
        for words in (section.title, *(passage.text for passage in section.passages)):
            assert as_read(saying.text).count(" ".join(words.replace("`", "").split())), words


def test_it_leads_with_the_cause_and_one_step_and_says_what_that_rests_on(bot, github):
    bot.handle(github.open_issue(KNOWN))
    in_view, _, folded = github.reply().partition("<details>")
    places = [in_view.index(each) for each in (TITLE, "Fill it.", "confirmed to have worked")]
    assert places == sorted(places)
    assert "Use a pan." not in github.reply() and "Shaking it." in folded
    bot.handle(github.comment("/fixbook", by="maud"))
    later = github.reply().partition("If that does not help")[2]
    assert "Use a pan." in later and "is not confirmed" in later


def test_a_huge_answer_fits_in_a_comment():
    text = marked_up(outline(answer_with(commands=["x" * 20_000], steps=5)).sections)
    assert 20_000 < len(text) < 65_536
    assert_inert(text)


def test_the_hosts_notices_stay_out_of_comments(start_bot, github, kitchen_home):
    bot = start_bot(book=(book := own_book(kitchen_home)))
    (kitchen_home / "cases" / "broken.toml").write_text("id = ", encoding="utf-8")
    until(lambda: book.index and book.notices)
    bot.handle(github.open_issue(KNOWN))
    bot.handle(github.comment(OTHER, by="ann"))
    assert ["Note" in each["body"] for each in github.replies()] == [False, False]


def test_a_secret_and_a_users_name_are_not_repeated(bot, github):
    token = "hf_" + "aB" * 17
    bot.handle(
        github.open_issue(rf"KettleError: no water in the kettle at C:\Users\margaret\tea with {token}")
    )
    assert "revoke it" in github.reply()
    assert token not in github.reply()
    assert "margaret" not in github.reply()


def test_the_guide_shows_the_real_defaults():
    shown = tomllib.loads(
        re.search(r"```toml\n(.*?)```", (ROOT / "docs/github.md").read_text("utf-8"), re.S)[1]
    )
    assert shown == Rules().model_dump(exclude_none=True)
