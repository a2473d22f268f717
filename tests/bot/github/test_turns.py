"""The reporter's replies to fixbook's comment."""

import pytest

from tests.bot.conversation import suite
from tests.bot.github.rig import KNOWN, OTHER, UNKNOWN, as_read, until
from tests.bot.github.scripted import BOT
from tests.library import own_book


@pytest.fixture(scope="module")
def suites_book(tmp_path_factory):
    suite.write_library(home := tmp_path_factory.mktemp("suite"))
    return own_book(home)


@pytest.fixture
def bot(start_bot, suites_book):
    return start_bot(book=suites_book)


class Reporter:
    def __init__(self, bot, github):
        self._bot, self._github = bot, github
        self._step = None

    def say(self, text):
        github = self._github
        self._bot.handle(github.comment(text, by="ann") if github.issues else github.open_issue(text))
        body = github.replies()[-1]["body"] if github.replies() else ""
        in_view = as_read(body.partition("<details>")[0])
        if "#### Step" in body:
            self._step = in_view
        elif "fixbook step" not in body:
            self._step = None
        return suite.Seen(as_read(body), self._step)

    def press(self, button):
        return self.say(suite.WORDS[button])

    def attach(self, name, data):
        return self.say(self._github.attach(name, data))


@pytest.fixture
def ann(bot, github):
    return Reporter(bot, github)


def votes(bot):
    return sorted((each.worked, each.failed) for each in bot.service.activity.votes())


@pytest.mark.parametrize("script", suite.SCRIPTS)
def test_the_shared_conversations(script, ann, bot, github, suites_book):
    github.rules = 'allowed_cases = ["grill-cold"]'  # Its first step supposes a card.
    suite.play(script, ann)
    suite.check_votes(script, bot.service.settings, suites_book)


def test_it_stops_at_the_cap_even_if_its_replies_are_deleted_and_still_counts_the_cure(ann, bot, github):
    github.rules = "turns = 2"
    ann.say(KNOWN)
    assert "last reply" not in ann.say("why?").text
    del github.comments[github.replies()[-1]["id"]]
    assert "last reply" in ann.say("didn't work").text
    ann.say("that fixed it")
    assert github.writes == ["POST"] * 3
    assert votes(bot) == [(0, 1), (1, 0)]


@pytest.mark.parametrize("words", ["Looking into it.", "/fixbook"])
def test_there_is_no_turn_once_a_maintainer_has_joined(ann, bot, github, words):
    ann.say(KNOWN)
    github.comment(words, by="maud", association="NONE")
    ann.say("@fixbook that did not work")
    assert len(github.replies()) == 1
    assert not votes(bot)


def test_a_reply_to_somebody_else_is_no_turn_unless_it_names_or_quotes_fixbook(ann, github):
    ann.say(KNOWN)
    github.comment("Have you tried a new fuse?", by="bo")
    ann.say("That did not work.")
    assert len(github.replies()) == 1
    assert suite.STEPS["B"] in ann.say("> Fill it with water.\n\nDid not help.").step
    ann.say("@bo no luck")
    github.comment("Hm.", by="bo")
    assert suite.STEPS["C"] in ann.say(f"@{BOT} no").step


def test_a_bystander_takes_no_turn_and_cannot_forge_a_reply(ann, bot, github):
    ann.say(KNOWN)
    assert bot.handle(github.comment("Didn't work.", by="bo"))["status"] == "ignored"
    failed = github.comment("@fixbook didn't work", by="ann")
    github.comment(f"<!-- fixbook turn {failed[1]['comment']['id']} 0 -->", by="bo")
    bot.handle(failed)
    assert suite.STEPS["B"] in github.replies()[-1]["body"]


def test_words_without_news_make_no_new_comment(ann, github):
    ann.say(KNOWN)
    for words in ("I will try that tonight", "purple monkey", "green dishwasher"):
        ann.say(words)
    assert github.writes == ["POST", "PATCH"]
    assert github.reply().count("did not understand") == 1


def test_replies_in_a_row_get_one_answer_and_skip_nothing(ann, github):
    ann.say(KNOWN)
    github.comment("didn't work", by="ann")
    github.comment("still the same error", by="ann")
    assert suite.STEPS["B"] in ann.say("purple monkey").step
    assert len(github.replies()) == 2


def test_votes_that_reorder_the_steps_skip_none_and_leave_the_first_comment(
    ann, github, suites_book, monkeypatch
):
    ann.say(KNOWN)
    ann.say("didn't work")
    second = suites_book.show(suites_book.case("kettle-empty")).fixes[1]
    monkeypatch.setattr(suites_book, "votes", {second.id: -5})
    assert "It gets hot" in ann.say("why?").text
    assert suite.STEPS["C"] in ann.say("didn't work").step
    assert suite.STEPS["A"] in github.replies()[0]["body"].partition("<details>")[0]


def test_an_unknown_error_is_left_to_the_maintainers(ann, bot, github):
    ann.say(KNOWN)
    seen = ann.say(f"Now I get\n{UNKNOWN}")
    assert "Over to the maintainers" in seen.text and seen.step is None
    ann.say("didn't work")
    assert len(github.replies()) == 2
    assert bot.service.activity.unanswered() == [(UNKNOWN, 1)]


def test_a_cure_told_on_closing_is_counted_without_a_comment(ann, bot, github):
    ann.say(KNOWN)
    github.edit_issue(state="closed")
    ann.say("That worked, thanks!")
    assert (votes(bot), github.writes) == ([(1, 0)], ["POST"])


def test_a_reply_that_github_made_but_reported_as_failed_is_not_made_twice(ann, github):
    ann.say(KNOWN)
    github.fail("POST .*/comments$", 502, after=True)
    ann.say("didn't work")
    assert github.writes == ["POST", "POST"]


def test_without_turns_later_words_are_part_of_the_report(ann, github):
    github.rules = "turns = 0"
    assert "Reply with" not in ann.say(KNOWN).text
    ann.say(f"didn't work\n{OTHER}")
    assert len(github.replies()) == 1


def test_one_person_has_one_vote_on_a_step_by_thumb_word_or_issue(start_bot, suites_book, github):
    bot = start_bot(book=suites_book, vote_poll_seconds=0.02)
    bot.handle(github.open_issue(KNOWN), github.open_issue(KNOWN))
    bot.handle(github.comment("didn't work", by="ann"))
    first, second, elsewhere = (each["id"] for each in [*github.replies(), *github.replies(2)])
    github.reactions |= {first: [("ann", "-1")], elsewhere: [("ann", "-1"), ("bo", "-1")]}
    github.reactions[second] = [("ann", "+1")]
    until(lambda: votes(bot) == [(0, 2), (1, 0)])
    polls = len(github.called(f"{first}/reactions"))
    until(lambda: len(github.called(f"{first}/reactions")) > polls + 1)
    assert votes(bot) == [(0, 2), (1, 0)]
