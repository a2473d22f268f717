"""Pointing to an add-on, and asking for the log."""

import pytest

from tests.bot.github.rig import KNOWN, TITLE, UNKNOWN, until

VAGUE = "ComfyUI crashes with an error when I press Run."
IN_AN_ADDON = f"""Traceback (most recent call last):
  File "C:\\ComfyUI\\execution.py", line 323, in execute
  File "C:\\ComfyUI\\custom_nodes\\ComfyUI-KJNodes\\nodes\\image_nodes.py", line 12, in resize
{UNKNOWN}"""


@pytest.fixture(autouse=True)
def opted_in(github):
    github.rules = "triage_addons = true\ntriage_logs = true"


def test_it_is_off_by_default(bot, github):
    github.rules = None
    bot.handle(github.open_issue(VAGUE), github.open_issue(IN_AN_ADDON))
    assert not github.writes


def test_an_addons_error_is_sent_to_its_tracker_with_a_label(bot, github):
    github.fail("POST .*/comments$", 502, after=True)
    bot.handle(github.open_issue(IN_AN_ADDON))
    assert "the add-on ComfyUI-KJNodes" in github.reply()
    assert "https://github.com/kijai/ComfyUI-KJNodes/issues" in github.reply()
    assert github.labels() == ["add-on"]
    github.issues[1]["labels"].clear()
    bot.handle(github.edit_issue(title="Help"), github.comment("It still fails.", by="ann"))
    assert (github.labels(), len(github.replies())) == ([], 1)


def test_an_addons_own_tracker_is_the_right_place(bot, github):
    github.repo = "somebody/ComfyUI-KJNodes"
    bot.handle(github.open_issue(IN_AN_ADDON))
    assert not github.writes


@pytest.mark.parametrize(
    "body",
    [
        "It would be nice to have a dark theme in ComfyUI.",
        "ComfyUI crashes, with no error at all.",
        "ComfyUI fails, see https://gist.example.org/ann/1",
        f"ComfyUI fails.\n{UNKNOWN}",
    ],
)
def test_no_log_is_asked_for_where_there_is_one_or_can_be_none(bot, github, body):
    bot.handle(github.open_issue(body))
    assert not github.writes


@pytest.mark.parametrize(("log", "answer"), [(KNOWN, TITLE), (IN_AN_ADDON, "KJNodes"), (UNKNOWN, None)])
def test_the_log_is_asked_for_once_and_its_label_goes_when_it_comes(bot, github, log, answer):
    bot.handle(github.open_issue(VAGUE), github.comment("It happens every time.", by="ann"))
    assert "Please attach the full log" in github.reply()
    assert github.labels() == ["needs log"]
    bot.handle(github.comment(github.attach("comfyui.log", log.encode()), by="ann"))
    assert "needs log" not in github.labels()
    assert [answer in each["body"] for each in github.replies()[1:]] == [True] * bool(answer)


def test_a_label_that_is_refused_does_not_stop_the_comment(bot, github, caplog):
    github.fail("labels", 403, "Resource not accessible by integration")
    bot.handle(github.open_issue(VAGUE))
    assert "full log" in github.reply()
    assert "'needs log' was not changed" in caplog.text


def test_the_label_waits_for_approval_with_its_comment(bot, github):
    github.rules += '\napproval = true\nlog_label = "more info"'
    bot.handle(github.open_issue(VAGUE))
    assert not github.writes
    bot.service.approvals.send(bot.service.approvals.waiting()[0].id)
    until(github.replies)
    assert github.labels() == ["more info"]
