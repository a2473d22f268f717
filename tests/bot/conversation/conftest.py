import pytest

from tests.bot.conversation.suite import write_library
from tests.library import own_book


@pytest.fixture(scope="session")
def kitchen(tmp_path_factory):
    """A book of the suite's cases. Only read from it."""
    write_library(home := tmp_path_factory.mktemp("kitchen"))
    return own_book(home)
