"""The comment as a Markdown parser sees it."""

import re
import tomllib
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fixbook.answer.model import Answer, FittedFix, Match, SimilarThread
from fixbook.github.rules import Rules
from fixbook.github.wording import comment_for
from fixbook_kb.environment.model import Environment, Finding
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
PINGS = re.compile(rf"@\w|#\d|\bGH-\d|{THREAD}")


def answer_with(text="Plain.", *, commands=("tap --open",), outcome="confirmed", fixes=1, **fields):
    fix = FittedFix(id="a", text=text, commands=list(commands), outcome=outcome, warning=text, sources=[text])
    match = Match(id="kettle", title=text, cause=text, evidence=[f"found: {text}", text], fixes=[fix] * fixes)
    return Answer(verdict="match", environment=Environment(), matches=[match], **fields)


def assert_inert(comment):
    """Outside code: no mention, no reference to a thread, no image, and no HTML but ours."""
    blocks = MarkdownIt().parse(comment)
    assert "ignore it" in blocks[-2].content, "a fence was left open"
    for before, token in pairwise([*blocks, *(child for block in blocks for child in block.children or [])]):
        assert token.type not in ("image", "html_block"), comment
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
    }
    assert_inert(comment_for(answer_with(text, commands=[text], **more), Rules(), asked=True))


def test_no_bundled_case_mentions_anybody_or_leaves_a_backlink(book):
    for case in book.cases():
        assert_inert(
            comment_for(
                Answer(verdict="match", environment=Environment(), matches=[book.show(case)]), Rules()
            )
        )


def test_commands_say_where_they_are_run():
    finding = Finding(case=None, text="It is old.", commands=["one", "two"])
    comment = comment_for(answer_with(findings=[finding]), Rules())
    assert "Run this in a terminal, in your app's folder:" in comment
    assert "Run these in a terminal, in your app's folder:" in comment
    assert [each.content for each in MarkdownIt().parse(comment) if each.type == "fence"][1:] == [
        "tap --open\n",
        "one\ntwo\n",
    ]
    assert "folder" not in comment_for(answer_with(commands=[]), Rules())


def test_it_says_when_no_fix_is_confirmed():
    comment = comment_for(answer_with(outcome="suggested"), Rules())
    assert "There is no confirmed fix" in comment
    assert "What worked" not in comment


def test_a_huge_answer_fits_in_a_comment():
    comment = comment_for(answer_with(commands=["x" * 5000], fixes=30), Rules())
    assert 50_000 < len(comment) < 65_536
    assert_inert(comment)


def test_a_secret_and_a_users_name_are_not_repeated(bot, github):
    token = "hf_" + "aB" * 17
    bot.handle(
        github.open_issue(rf"KettleError: no water in the kettle at C:\Users\margaret\tea with {token}")
    )
    assert "Revoke it" in github.reply()
    assert token not in github.reply()
    assert "margaret" not in github.reply()


def test_the_guide_shows_the_real_defaults():
    shown = tomllib.loads(
        re.search(r"```toml\n(.*?)```", (ROOT / "docs/github.md").read_text("utf-8"), re.S)[1]
    )
    assert shown == Rules().model_dump(exclude_none=True)
