"""Where the desk's token may go. No test here lets a real credential ask for one."""

import pytest
from azure.core.exceptions import ClientAuthenticationError

from supportdesk.foundry import client
from supportdesk.foundry.agents import HostedAgent, check_endpoint, is_local
from supportdesk.foundry.client import Caller, Foundry, message
from supportdesk.foundry.credentials import PlaceholderCredential, azure_credential
from supportdesk.foundry.errors import Fault, FoundryError
from supportdesk.foundry.reply import Reply
from supportdesk.foundry.stream import Deadlines
from tests.support.scripted_foundry import Refusal


async def ask(endpoint, kind="client-secret", headers=None):
    gateway, reply = Foundry(kind, Deadlines(), headers), Reply()
    try:
        await gateway.respond(
            Caller(HostedAgent(endpoint, "support"), "ana"), "s" * 8, [message("user", "hi")], None, reply
        )
    finally:
        await gateway.close()
    return reply


@pytest.mark.parametrize("identity", ["", "a b", "a|b", "a\n", "x" * 257])
def test_a_call_cannot_be_made_without_a_valid_identity(identity):
    with pytest.raises(ValueError, match="identity"):
        Caller(HostedAgent("http://127.0.0.1", "support"), identity)


@pytest.mark.parametrize(
    "endpoint",
    [
        "http://foundry.example/p",
        "http://127.0.0.1.example/p",
        "http://127.0.0.1@foundry.example",
        "ftp://127.0.0.1",
        "x",
    ],
)
def test_an_endpoint_that_could_leak_the_token_is_refused(endpoint):
    with pytest.raises(ValueError, match="endpoint must"):
        check_endpoint(endpoint)


def test_only_loopback_is_local():
    endpoints = ["http://localhost:1/p", "http://127.0.0.2/p", "http://[::1]/p", "https://localhost.example/p"]
    assert [is_local(endpoint) for endpoint in endpoints] == [True, True, True, False]


async def test_no_azure_credential_is_made_for_a_loopback_endpoint(foundry, monkeypatch):
    monkeypatch.setattr(client, "azure_credential", lambda kind: pytest.fail("a credential was made"))
    assert (await ask(foundry.endpoint, headers={"Foundry-Features": "Flag=On"})).text == "Re: hi"
    assert foundry.calls[0].headers["foundry-features"] == "Flag=On"


async def test_a_redirect_is_not_followed(foundry):
    elsewhere = f"{foundry.endpoint}/agents/support/endpoint/protocols/openai/responses"
    foundry.script("hi", Refusal(307, "moved", {"location": elsewhere}))
    with pytest.raises(FoundryError):
        await ask(foundry.endpoint)
    assert len(foundry.calls) == 1


async def test_a_credential_that_gets_no_token_is_named(foundry, monkeypatch):
    async def refuse(*scopes, **options):
        raise ClientAuthenticationError("no token")

    monkeypatch.setattr(PlaceholderCredential, "get_token", refuse)
    with pytest.raises(FoundryError) as raised:
        await ask(foundry.endpoint)
    assert (raised.value.fault, foundry.calls) == (Fault.CREDENTIAL, [])


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("managed-identity", "ManagedIdentityCredential"),
        ("workload-identity", "WorkloadIdentityCredential"),
        ("client-secret", "ClientSecretCredential"),
        ("cli", "AzureCliCredential"),
    ],
)
def test_the_setting_chooses_one_async_credential(kind, expected, monkeypatch):
    for name in ("TENANT_ID", "CLIENT_ID", "CLIENT_SECRET", "FEDERATED_TOKEN_FILE"):
        monkeypatch.setenv(f"AZURE_{name}", "made-up")
    made = type(azure_credential(kind))  # making one sends nothing
    assert (made.__name__, ".aio." in made.__module__) == (expected, True)


def test_a_missing_client_secret_is_named(monkeypatch):
    monkeypatch.delenv("AZURE_CLIENT_SECRET", raising=False)
    with pytest.raises(ValueError, match="AZURE_CLIENT_SECRET"):
        azure_credential("client-secret")
