import pytest

from tests.bot.web.servers import serving


@pytest.fixture
async def client(tmp_path):
    async with serving(tmp_path) as client:
        yield client
