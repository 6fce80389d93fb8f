import pytest

from tests.agent.mock_model import MockModel
from tests.emulator.rig import running


@pytest.fixture
async def model():
    async with MockModel().serving() as model:
        yield model


@pytest.fixture
async def client(tmp_path, model):
    """The agent in the emulator, with the mock model behind it."""
    async with running(tmp_path, model_url=model.url, model="mock", model_key="key") as client:
        yield client
