"""A language model's steps are posted only when a maintainer asks."""

from tests.chat import SETTING, UNKNOWN_FAULT, reply_of


def test_only_a_new_command_asks_the_model_and_its_reply_stays(bot, github, kitchen, fake_chat, monkeypatch):
    for owner in (kitchen, bot.service):
        monkeypatch.setattr(
            owner, "settings", owner.settings.model_copy(update={"llm": fake_chat.settings()})
        )
    fake_chat.reply = reply_of({**SETTING, "why": "Ask @maud about <b>tiles</b>."})
    bot.handle(github.open_issue(UNKNOWN_FAULT))
    assert not fake_chat.requests and not github.writes

    bot.handle(github.comment("/fixbook", by="maud"))
    reply = github.reply()
    assert SETTING["text"] in reply and "Written by a language model" in reply
    assert "@maud" not in reply and "<b>" not in reply

    bot.handle(github.edit_issue(title="Still broken"))
    assert (len(fake_chat.requests), github.reply()) == (1, reply)
    bot.handle(github.comment("/fixbook", by="maud"))
    assert len(fake_chat.requests) == 2
