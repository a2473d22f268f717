import os
import shutil

import pytest

import fixbook
from fixbook.library import age
from tests.chat import fake_chat  # noqa: F401
from tests.postgres import postgres_server, postgres_url  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("FIXBOOK_")]:
            patch.delenv(name)
        # The library ages, and the tests must not: the first holds in this process, the second in its children.
        patch.setattr(age, "today", lambda: age.BUNDLED_DATE)
        patch.setenv("FIXBOOK_STALE_AFTER_DAYS", "0")
        yield


@pytest.fixture(scope="session")
def book(request, tmp_path_factory):
    """The bundled library on the real model. Its home is shared and kept between runs: only read from it."""
    cache = getattr(request.config, "cache", None)
    home = cache.mkdir("fixbook-home") if cache else tmp_path_factory.mktemp("home")
    book = fixbook.Fixbook(fixbook.Settings(home=home))
    book.refresh()
    assert not book.notices, "the tests need the embedding model"
    return book


@pytest.fixture
def home(book, tmp_path):
    """A home of the test's own, with the index of cases already built."""
    shutil.copytree(book.settings.home / "index", tmp_path / "home" / "index")
    return tmp_path / "home"


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Runs a test on both databases. The value is for `Settings(database_url=...)`."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None
