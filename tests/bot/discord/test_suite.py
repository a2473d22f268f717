"""The conversations that every front end holds alike, by each of Discord's ways to talk."""

import shutil

import pytest

from tests.bot.conversation.suite import SCRIPTS, Seen, check, check_votes, write_library
from tests.bot.discord.rig import ADD, labels, running, said
from tests.library import own_book

_LABELS = {
    "worked": "It worked",
    "failed": "Didn't work",
    "skip": "Skip this step",
    "hand-over": "Ask people",
}


class Talker:
    def __init__(self, server):
        self.server, self.alice, self.place = server, server.alice, server.channel
        self.reply = self.step = None

    async def press(self, button):
        await self.alice.click(self.reply, label=_LABELS[button])

    def seen(self):
        self.reply = self.server.replies(self.place)[-1]
        text = said(self.reply).replace("\\", "")
        if "**Step " in text:
            self.step = text.partition("**Step ")[2].partition("\n\n")[0]
        return Seen(text, self.step if "It worked" in labels(self.reply) else None)


class ByForms(Talker):
    async def say(self, text):
        await (self.server.write(self.reply, text) if self.reply else self.server.ask(text))

    async def attach(self, name, data):
        await self.server.write(self.reply, files=[(name, data)], label=ADD)


class ByReplies(Talker):
    async def say(self, text):
        await self.alice.send(
            self.place, text if self.reply else f"{self.server.bot} {text}", reply_to=self.reply
        )

    async def attach(self, name, data):
        await self.alice.send(self.place, attachments=[(name, data)], reply_to=self.reply)


class ByDirectMessages(Talker):
    def __init__(self, server):
        super().__init__(server)
        self.alice = server.alice.user
        self.place = self.alice.dm_channel

    async def say(self, text):
        await self.alice.send_dm(text)

    async def attach(self, name, data):
        attachments = self.server.env.backend.store_attachments(self.place.id, [(name, data)])
        await self.alice.send_dm(attachments=attachments)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    write_library(home := tmp_path_factory.mktemp("suite"))
    book = own_book(home)
    book.refresh()
    return book


@pytest.mark.parametrize("way", [ByForms, ByReplies, ByDirectMessages])
@pytest.mark.parametrize("script", SCRIPTS)
async def test_the_suite(library, tmp_path, script, way):
    async with running(shutil.copytree(library.settings.home, tmp_path / "home")) as server:
        talker = way(server)
        for turn in script["turns"]:
            if "say" in turn:
                await talker.say(turn["say"])
            elif "press" in turn:
                await talker.press(turn["press"])
            else:
                await talker.attach("report.txt", turn["attach"].encode())
            check(turn, talker.seen())
    check_votes(script, server.env.bot.settings, library)
