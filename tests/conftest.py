import os
import shutil

import hypothesis
import pytest
from django.conf import settings

from tests.support.background import BackgroundLoop
from tests.support.installation import Installation
from tests.support.scripted_foundry import ScriptedFoundry
from tests.support.services import Postgres, Redis, postgres_programs

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """The PostgreSQL pass repeats only the tests whose outcome can depend on the database."""
    if settings.ON_POSTGRES:
        uses_it = {"db", "transactional_db", "installation"}
        repeat = [item for item in items if uses_it & set(item.fixturenames) or item.get_closest_marker("django_db")]
        config.hook.pytest_deselected(items=[item for item in items if item not in repeat])
        items[:] = repeat


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("REQUIRE_ALL_TESTS"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here: {report.longrepr}"
    return report


def _need_postgres():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")


@pytest.fixture(scope="session")
def postgres_server():
    """Shared by the whole run, so no test may stop it."""
    _need_postgres()
    with Postgres(settings.POSTGRES_PORT) as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if settings.ON_POSTGRES:
        request.getfixturevalue("postgres_server")


@pytest.fixture(scope="session")
def django_db_keepdb():
    return True  # it goes with its folder


@pytest.fixture
def postgres():
    _need_postgres()
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with Redis() as server:
        yield server


@pytest.fixture(autouse=True)
def _let_the_flush_empty_the_audit_log(request):
    flushed = "transactional_db" in request.fixturenames
    if flushed:
        request.getfixturevalue("transactional_db")  # set up first, so that it is torn down last
    yield
    if flushed:
        from tenants.models import AuditEntry, Tenant

        Tenant.objects.update(purging=True)
        AuditEntry._base_manager.all().delete()


@pytest.fixture(scope="session")
def background():
    return BackgroundLoop()


@pytest.fixture
def foundry(background):
    with background.enter(ScriptedFoundry()) as scripted:
        yield scripted


@pytest.fixture
def cast(transactional_db, foundry):
    from tests.support.cast import make_cast

    return make_cast(foundry.endpoint)


@pytest.fixture
def local_foundry(background, cast, tmp_path):
    """Points the cast's assistant at the emulator and the real agent, instead of the scripted Foundry."""
    from supportdesk.agent.settings import AgentSettings
    from supportdesk.emulator.server import Emulator
    from supportdesk.emulator.switches import Switches
    from tests.support.cast import change

    agent = AgentSettings(word_delay=0)
    with background.enter(Emulator(tmp_path / "emulator", Switches(), agent_settings=agent)) as emulator:
        change(cast.assistant, project_endpoint=emulator.endpoint)
        yield emulator


@pytest.fixture
def desk(cast):
    from tests.support.desk import Desk

    with Desk() as running:
        yield running


@pytest.fixture
def no_follow_up_pause(monkeypatch):
    monkeypatch.setattr("supportdesk.chat.limits.FOLLOW_UP_SECONDS", 0)


@pytest.fixture
def installation(request, tmp_path):
    """An empty installation, on this run's kind of database."""
    env = {"DATABASE_URL": request.getfixturevalue("postgres_server").new_database()} if settings.ON_POSTGRES else {}
    with Installation(tmp_path, **env) as fresh:
        yield fresh
