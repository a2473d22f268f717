import logging
import shutil
from contextlib import ExitStack

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from fixbook import Settings
from fixbook.github import workers
from tests.bot.github.rig import SECRET, Bot, Loop, Process, write_library
from tests.bot.github.scripted import TOKEN, ScriptedGitHub
from tests.library import own_book


@pytest.fixture(scope="session")
def loop():
    loop = Loop()
    yield loop
    loop.close()


@pytest.fixture(scope="session")
def kitchen(tmp_path_factory):
    """A small library, so that these tests do not depend on the bundled cases."""
    write_library(home := tmp_path_factory.mktemp("kitchen"))
    book = own_book(home)
    book.refresh()
    assert not book.notices, "the tests need the embedding model"
    return book


@pytest.fixture
def kitchen_home(kitchen, tmp_path):
    home = shutil.copytree(kitchen.settings.home, tmp_path / "home")
    (home / "fixbook.toml").write_text("bundled_cases = false\n", encoding="utf-8")
    return home


@pytest.fixture(scope="session")
def app_key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture(scope="session")
def app_pem(app_key):
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return app_key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_github(loop, stack, app_key):
    def start(**options):
        github = ScriptedGitHub(**options)
        github.app_key = app_key.public_key()
        github.origin = loop.serve(github.application(), stack)
        return github

    return start


@pytest.fixture
def github(start_github):
    return start_github()


@pytest.fixture
def start_bot(loop, stack, github, kitchen, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "fixbook")
    monkeypatch.setattr(workers, "_LONGEST_DELAY_SECONDS", 0.02)
    monkeypatch.setattr(workers, "_IDLE_SECONDS", 0.02)

    def start(*, database_url=None, book=kitchen, home="state", **settings):
        given = {"api_url": github.api_url, "attachment_hosts": [github.origin], "token": TOKEN}
        given |= {"webhook_secret": SECRET, **settings}
        bot = Bot(loop, Settings(home=tmp_path / home, database_url=database_url, github=given), book)
        stack.callback(bot.stop)
        return bot

    return start


@pytest.fixture
def bot(start_bot):
    return start_bot()


@pytest.fixture
def start_process(stack):
    def start(home, api_url, **variables):
        given = {"FIXBOOK_GITHUB_WEBHOOK_SECRET": SECRET, "FIXBOOK_GITHUB_TOKEN": TOKEN, **variables}
        process = Process(home, FIXBOOK_GITHUB_API_URL=api_url, **given)
        stack.callback(process.kill)
        return process

    return start
