import pytest

from tests.bot.discord.rig import running, write_library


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
    """With automatic replies in its channel and its forum."""
    async with running(kitchen, auto_replies=True) as server:
        server.forum = server.guild.create_forum_channel("support")
        await server.env.settle()
        for channel in (server.channel, server.forum):
            await server.moderate("channel", channel=channel)
        yield server
