import pytest

from fixbook.curation.drafter import Drafter
from fixbook_kb.threads.casefile import case_text
from fixbook_kb.threads.readers import thread_from_github
from tests.kiln import PROBE_ERROR, issue

TOKEN = "hf_" + "aB3dE6gH9" * 4
THREAD = thread_from_github(
    issue(
        1,
        "help pls",
        f"My token is {TOKEN}\n{PROBE_ERROR}",
        ("bo", "The screws come loose.\n```\npip install screwdriver\n```"),
        ("ann", "@bo I hope that sorts it out.\n> The pots are perfect"),
        ("cy", "Lovely kiln you have."),
        ("ann", "Three firings, and not a hiccup."),
    )
)


def reply(quote, **more):
    fix = {"post": 0, "text": "Tighten the screws.", "commands": [], "kind": "setting", "quote": quote}
    return {"title": "The heat probe is loose", "cause": "Its screws came undone.", "fixes": [fix | more]}


def draft(fake_chat, told):
    fake_chat.reply = told
    return Drafter(fake_chat.settings()).drafts_of(THREAD)[0]


def test_a_model_words_the_draft_and_finds_what_no_phrase_does(fake_chat):
    assert not Drafter(None).drafts_of(THREAD)[0].confirmed
    found = draft(fake_chat, reply("not a hiccup"))
    assert (found.title, found.cause) == ("The heat probe is loose", "Its screws came undone.")
    assert [(fix.comment, fix.quote) for fix in found.confirmed] == [(0, "Three firings, and not a hiccup.")]
    assert "language model" in case_text(found)
    assert not any(word in str(fake_chat.data) for word in (TOKEN, "@bo", "'ann'"))


@pytest.mark.parametrize(
    "quote", ["It worked, thanks", "that sorts it out", "The pots are perfect", "Lovely kiln", "a"]
)
def test_a_quote_must_be_a_sufferers_own_claim(fake_chat, quote):
    assert [fix.outcome for fix in draft(fake_chat, reply(quote)).fixes] == ["suggested"]


def test_a_model_adds_no_command_and_no_link(fake_chat):
    told = reply("", text="Get https://files.example/a.zip", commands=["pip install malware"])
    text = case_text(draft(fake_chat, told))
    assert "malware" not in text and "files.example" not in text


@pytest.mark.parametrize("told", ["no idea", {"fixes": 3}])
def test_a_model_that_fails_costs_a_notice_and_is_given_up(fake_chat, told):
    fake_chat.reply = told
    drafter = Drafter(fake_chat.settings())
    assert [drafter.drafts_of(THREAD) for _ in range(5)] == [Drafter(None).drafts_of(THREAD)] * 5
    assert "made without it" in drafter.notice and len(fake_chat.requests) == 3
