import os
import re
import select
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from fixbook import Settings
from tests.bot.conversation.suite import KETTLE, SCRIPTS, STEPS, WORDS, Seen, check_votes, play
from tests.support import run_fixbook

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")


class Terminal:
    """`fixbook ask` on a real pseudo-terminal."""

    def __init__(self, home):
        self.home, self.process, self.steps = home, None, {}

    def say(self, text):
        if self.process:
            os.write(self.pty, f"{text}\n".encode())
            return self._read()
        self.pty, theirs = os.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "fixbook", "ask", "--home", self.home, text],
            stdin=theirs,
            stdout=theirs,
            env=os.environ | {"NO_COLOR": "1", "TERM": "dumb", "FIXBOOK_BUNDLED_CASES": "false"},
        )
        os.close(theirs)
        return self._read()

    def press(self, button):
        return self.say(WORDS[button])

    def attach(self, name, data):
        (self.home / name).write_bytes(data)
        return self.say(f"'{self.home / name}' ")

    def _read(self):
        screen = b""
        with suppress(OSError):  # The program has ended.
            while not screen.endswith(b"\n> "):
                assert select.select([self.pty], [], [], 120)[0], screen
                if not (more := os.read(self.pty, 4096)):
                    break
                screen += more
                if screen.endswith((b"send the paste.) ", b"if you don't know: ")):
                    os.write(self.pty, b"\n")
        text = screen.decode().replace("\r", "")
        self.steps |= dict(re.findall(r"^Step (\d+)\n(.*)", text, re.MULTILINE))
        current = re.search(r"Try step (\d+)", text)
        return Seen(text, current and self.steps[current[1]])


@contextmanager
def terminal_at(home):
    terminal = Terminal(home)
    try:
        yield terminal
        if terminal.process.poll() is None:
            with suppress(OSError):
                os.write(terminal.pty, b"\n")
        assert terminal.process.wait(60) == 0
    finally:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.pty)


@pytest.fixture
def home(kitchen, tmp_path):
    kitchen.refresh()
    return shutil.copytree(kitchen.settings.home, tmp_path / "home")


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_suite(home, kitchen, script):
    with terminal_at(home) as terminal:
        play(script, terminal)
    check_votes(script, Settings(home=home), kitchen)


def test_a_file_that_is_not_there_does_not_end_the_conversation(home):
    with terminal_at(home) as terminal:
        terminal.say(KETTLE)
        seen = terminal.say("missing.log")
        assert ("there is no file" in seen.text, seen.step.strip()) == (True, STEPS["A"])


def test_the_desk_lists_the_step_that_cured(home):
    with terminal_at(home) as terminal:
        terminal.say(KETTLE)
        terminal.say("yes")
    assert re.search(r"1x  cured by \S+ \(kettle-empty\)", run_fixbook("desk", "endings", home=home).stdout)


def test_the_first_step_stands_above_the_prompt_and_bye_leaves(home):
    with terminal_at(home) as terminal:
        assert f"Begin with this\n  {STEPS['A']}" in terminal.say(KETTLE).text
        terminal.say("bye")
        assert terminal.process.wait(60) == 0
