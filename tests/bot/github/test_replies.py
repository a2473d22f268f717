"""When fixbook speaks on an issue, and when it does not."""

import pytest

from tests.bot.github.rig import KNOWN, OTHER, TITLE, UNKNOWN, until
from tests.bot.github.scripted import BOT, REPO
from tests.kiln import PROBE_ERROR, write_export
from tests.library import AMBIGUOUS, own_book
from tests.support import run_fixbook


def test_a_match_gets_one_comment_and_nothing_else_is_touched(bot, github, caplog):
    bot.handle(github.open_issue(f"Help, marzipan!\n```\n{KNOWN}\n```"))
    for part in ("automatic", KNOWN, "There is no water", "Fill it.", "tap --open", "Shaking it.", "👍"):
        assert part in github.reply()
    assert github.writes == ["POST"]
    assert f"{REPO}#1: comment posted" in caplog.text
    assert "marzipan" not in caplog.text
    assert bot.service.activity.days(1)[0].match == 1


def test_an_error_in_the_title_is_enough(bot, github):
    bot.handle(github.open_issue(None, title=KNOWN))
    assert TITLE in github.reply()


@pytest.mark.parametrize(("body", "verdict"), [(UNKNOWN, "none"), (AMBIGUOUS, "possible"), (None, "none")])
def test_it_is_silent_when_unsure(bot, github, caplog, body, verdict):
    bot.handle(github.open_issue(body))
    assert not github.writes
    assert f"no comment: the verdict is `{verdict}`" in caplog.text


def test_an_unknown_error_is_kept_for_the_maintainers_once(bot, github):
    bot.handle(github.open_issue(UNKNOWN), github.edit_issue(title="Still broken"))
    assert bot.service.activity.unanswered(scope=REPO) == [(UNKNOWN, 1)]


def test_the_comment_follows_edits_is_withdrawn_and_comes_back(bot, github):
    bot.handle(github.open_issue("It broke."))
    bot.handle(github.edit_issue(body=KNOWN))
    assert TITLE in github.reply()
    bot.handle(github.edit_issue(body=f"Sorry for the typo.\n{KNOWN}"))
    assert github.writes == ["POST"]
    bot.handle(github.edit_issue(body=OTHER))
    assert "The grinder is jammed" in github.reply()
    bot.handle(github.edit_issue(body=UNKNOWN))
    assert "withdrawn" in github.reply()
    assert "grinder" not in github.reply()
    bot.handle(github.edit_issue(body=KNOWN))
    assert TITLE in github.reply()
    assert github.writes == ["POST", "PATCH", "PATCH", "PATCH"]


def test_a_report_that_is_marked_as_solved_keeps_its_comment(bot, github):
    bot.handle(github.open_issue(KNOWN))
    bot.handle(github.edit_issue(title="[Solved] No tea"))
    assert github.writes == ["POST"]


def test_the_reporters_diagnostics_decide_and_a_strangers_do_not(bot, github):
    bot.handle(github.open_issue(AMBIGUOUS))
    github.comment("OS: Ubuntu 22.04.3 LTS (x86_64)", by="bo")
    bot.handle(github.edit_issue())
    assert not github.writes
    bot.handle(github.comment("PyTorch version: 2.3.1\nOS: Microsoft Windows 11 Pro", by="ann"))
    assert "unplugged on windows" in github.reply()


def test_a_later_error_does_not_replace_the_answer_to_the_first(bot, github):
    bot.handle(github.open_issue(KNOWN))
    bot.handle(github.comment(f"That helped. Now I get:\n{OTHER}", by="ann"))
    first, second = github.replies()
    assert TITLE in first["body"]
    assert "The grinder is jammed" in second["body"]
    assert github.writes == ["POST", "POST"]


def test_a_quoted_reply_does_not_keep_its_own_match_alive(bot, github):
    bot.handle(github.open_issue(KNOWN))
    github.comment("".join(f"> {line}\n" for line in github.reply().splitlines()) + "\nNo.", by="ann")
    bot.handle(github.edit_issue(body=UNKNOWN))
    assert "withdrawn" in github.reply()


def test_deleting_the_comment_with_the_log_withdraws_the_reply(bot, github):
    github.open_issue("It broke.")
    name, payload = github.comment(KNOWN, by="ann")
    bot.handle((name, payload))
    del github.comments[payload["comment"]["id"]]
    bot.handle((name, payload | {"action": "deleted"}))
    assert "withdrawn" in github.reply()


@pytest.mark.parametrize("is_minimal", [False, True])
def test_a_marker_that_a_stranger_copied_is_not_taken_for_the_reply(bot, github, is_minimal):
    github.is_minimal = is_minimal
    bot.handle(github.open_issue(KNOWN))
    copy = github.reply()
    opened = github.open_issue(OTHER)
    github.comment(copy, by="bo", number=2)
    bot.handle(opened)
    bot.handle(github.edit_issue(2, body=UNKNOWN))
    assert github.reply(2, by="bo") == copy
    assert "withdrawn" in github.reply(2)


@pytest.mark.parametrize("is_minimal", [False, True])
def test_a_server_that_lost_its_state_finds_its_comment_again(start_bot, github, is_minimal):
    github.is_minimal = is_minimal
    opened = github.open_issue(KNOWN)
    github.page_size = 2
    for _ in range(5):
        github.comment("Me too.", by="bo")
    start_bot().handle(opened)
    (first,) = github.replies()
    start_bot(home="new").handle(github.edit_issue(body=OTHER))
    assert "grinder" in github.reply()
    assert github.replies()[0]["id"] == first["id"]


@pytest.mark.parametrize("association", ["MEMBER", "NONE"], ids=["public member", "private member"])
def test_no_comment_is_started_once_a_maintainer_has_replied(bot, github, caplog, association):
    opened = github.open_issue(KNOWN)
    github.comment("Looking into it.", by="maud", association=association)
    bot.handle(opened)
    assert not github.writes
    assert "a maintainer has replied" in caplog.text


def test_its_comment_is_still_withdrawn_after_a_maintainer_has_replied(bot, github):
    bot.handle(github.open_issue(KNOWN))
    github.comment("Looking into it.", by="maud")
    bot.handle(github.edit_issue(body=UNKNOWN))
    assert "withdrawn" in github.reply()


def test_with_a_maintainers_own_token_their_comments_are_left_alone(bot, github):
    github.roles[BOT] = "admin"
    bot.handle(github.open_issue(KNOWN))
    echo = github.event("issue_comment", "created", BOT, issue=github.issues[1], comment=github.replies()[0])
    assert bot.send(echo)[1]["status"] == "ignored"
    github.comment("That is my bot.", by=BOT)
    bot.handle(github.edit_issue(body=OTHER))
    reply, remark = github.replies()
    assert "grinder" in reply["body"]
    assert remark["body"] == "That is my bot."


def test_a_maintainers_correction_stays_while_the_answer_does(bot, github):
    bot.handle(github.open_issue(KNOWN))
    github.replies()[0]["body"] += "\n\nUse cold water."
    bot.handle(github.edit_issue(title="No tea"))
    assert github.reply().endswith("Use cold water.")


def test_a_deleted_reply_comes_back_only_when_a_maintainer_asks(bot, github, caplog):
    bot.handle(github.open_issue(KNOWN))
    github.comments.clear()
    bot.handle(github.edit_issue(body=OTHER))
    assert not github.replies()
    assert "somebody deleted the reply" in caplog.text
    bot.handle(github.comment("/fixbook", by="maud"))
    del github.comments[github.replies()[0]["id"]]
    bot.handle(github.edit_issue(body=KNOWN))
    assert not github.replies()


def test_a_closed_issue_gets_no_comment(bot, github):
    opened = github.open_issue(KNOWN)
    github.edit_issue(state="closed")
    bot.handle(opened)
    assert not github.writes


@pytest.mark.parametrize(
    ("body", "expected"), [(KNOWN, TITLE), (AMBIGUOUS, "It may be this"), (UNKNOWN, "No known case")]
)
def test_a_maintainer_who_asks_gets_whatever_there_is(bot, github, body, expected):
    github.roles["tess"] = "triage"
    github.open_issue(body, state="closed")
    github.comment("Hm.", by="maud")
    for _ in range(2):
        bot.handle(github.comment("/fixbook please", by="tess", association="NONE"))
        assert expected in github.reply()


@pytest.mark.parametrize(("by", "association"), [("bo", "NONE"), ("ann", "NONE"), ("bo", "MEMBER")])
def test_nobody_else_can_ask(bot, github, caplog, by, association):
    github.open_issue(KNOWN)
    bot.handle(github.comment("/fixbook", by=by, association=association))
    assert not github.writes
    assert "only a maintainer can ask" in caplog.text


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ("enabled = false", "switches replies off"),
        ("dry_run = true", "dry run: would comment (kettle-empty)"),
        ('ignore_labels = ["Wontfix"]', "an ignored label"),
        ('disabled_cases = ["kettle-empty"]', "the verdict is"),
        ("enabeld = false", "enabeld"),
        ("enabled = ", ".github/fixbook.toml"),
    ],
)
def test_a_repositorys_settings_can_keep_it_quiet(bot, github, caplog, rules, reason):
    github.rules = rules
    bot.handle(github.open_issue(KNOWN, labels=["wontfix"]))
    assert not github.writes
    assert reason in caplog.text


def test_a_dry_run_of_the_server_posts_nothing_and_blocks_nothing(start_bot, github, caplog):
    opened, dry = github.open_issue(KNOWN), start_bot(dry_run=True)
    dry.handle(opened, github.comment("/fixbook", by="maud"))
    assert not github.writes
    assert "dry run: would comment" in caplog.text
    dry.stop()
    start_bot().handle(opened)
    assert TITLE in github.reply()


def test_an_outage_is_not_taken_for_a_repository_without_settings(bot, github):
    github.rules = "enabled = false"
    github.fail("fixbook.toml", 503)
    bot.handle(github.open_issue(KNOWN))
    assert not github.writes


def test_a_repository_can_opt_in_to_possible_cases(bot, github):
    github.rules = "possible = true"
    bot.handle(github.open_issue(AMBIGUOUS))
    assert "Not sure" in github.reply()
    assert "The toaster is unplugged" in github.reply()


def test_diagnostics_are_asked_for_on_a_fault_but_not_on_a_wish(bot, github):
    github.rules = 'ask_for_diagnostics = true\ndiagnostics_url = "https://kiln.example/doctor"'
    bot.handle(github.open_issue(UNKNOWN), github.open_issue("It would be nice.", title="Add a dark theme"))
    assert "(https://kiln.example/doctor)" in github.reply()
    assert not github.replies(2)


def test_similar_threads_are_opt_in_and_leave_no_backlink(start_bot, github, kitchen_home, tmp_path):
    assert run_fixbook("import", write_export(tmp_path / "kiln.jsonl"), home=kitchen_home).returncode == 0
    bot = start_bot(book=own_book(kitchen_home))
    bot.handle(github.open_issue(PROBE_ERROR, number=4, created_at="2025-02-01T00:00:00Z"))
    assert not github.writes
    github.rules = "similar_threads = true"
    bot.handle(github.edit_issue(4))
    assert "unreviewed" in github.reply(4)
    assert "https://redirect.github.com/acme/kiln/issues/1#issuecomment-0" in github.reply(4)
    assert "issues/4" not in github.reply(4)


def test_thumbs_are_votes_that_can_be_changed_and_taken_back(start_bot, github, database_url):
    bot = start_bot(vote_poll_seconds=0.02, database_url=database_url)
    bot.handle(github.open_issue(KNOWN))
    github.page_size, id = 2, github.replies()[0]["id"]

    def votes():
        return [(each.case, each.worked, each.failed) for each in bot.service.activity.votes()]

    github.fail("reactions", 502)
    github.reactions[id] = [("ann", "+1"), ("bo", "heart"), ("x[bot]", "+1"), ("cy", "+1"), ("di", "-1")]
    until(lambda: votes() == [("kettle-empty", 2, 1)])
    github.reactions[id] = [("ann", "+1"), ("ann", "-1"), ("di", "-1")]
    until(lambda: votes() == [("kettle-empty", 0, 2)])
