import shutil

import pytest

from tests.cluster.rig import Cluster
from tests.support.services import postgres_programs


@pytest.fixture(scope="session")
def services_installed():
    if not (postgres_programs() and shutil.which("redis-server")):
        pytest.skip("PostgreSQL and Redis are not both installed")


@pytest.fixture(scope="package")
def shared_cluster(services_installed, background, tmp_path_factory):
    with Cluster(background, tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def cluster(shared_cluster):
    """Three healthy servers and an idle pool. Tests share them, so each asks questions of its own wording."""
    with shared_cluster.borrowed():
        yield shared_cluster
