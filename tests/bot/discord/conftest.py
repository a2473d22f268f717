import pytest

from tests.bot.discord.rig import overhearing, running, write_library


@pytest.fixture
def kitchen(tmp_path):
    write_library(tmp_path)
    return tmp_path


@pytest.fixture
async def server(kitchen):
    async with running(kitchen) as server:
        yield server


@pytest.fixture
async def listening(kitchen):
    async with overhearing(kitchen) as server:
        yield server
