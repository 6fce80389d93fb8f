import pytest

from tenants.entra.configuration import trust_directory
from tests.support.identity_provider import DIRECTORY, IdentityProvider


@pytest.fixture
def microsoft(cast, settings, monkeypatch, tmp_path):
    """Acme trusts its DIRECTORY."""
    trust_directory(cast.acme.pk, DIRECTORY, "Acme staff")
    with IdentityProvider(tmp_path) as provider:
        yield provider.serve(settings, monkeypatch)
