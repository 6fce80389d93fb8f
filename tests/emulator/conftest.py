import pytest

from tests.emulator.rig import running


@pytest.fixture
async def client(tmp_path):
    async with running(tmp_path) as client:
        yield client


@pytest.fixture
async def slow_client(tmp_path):
    """Its agent sends one word and then pauses for longer than any test lasts. Note commands answer at once."""
    async with running(tmp_path, word_delay=600) as client:
        yield client
