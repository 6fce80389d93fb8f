"""One named credential. The default chain can fall through to another identity without a word."""

import os
import time
from types import TracebackType
from typing import Any

from azure.core.credentials import AccessToken
from azure.core.credentials_async import AsyncTokenCredential

KINDS = ("managed-identity", "workload-identity", "client-secret", "cli")
SECRET_VARIABLES = ("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET")


def azure_credential(kind: str) -> AsyncTokenCredential:
    """Raises ValueError if the kind is unknown or its variables are missing."""
    from azure.identity import aio  # a desk on the emulator never needs it

    match kind:
        case "managed-identity":
            return aio.ManagedIdentityCredential(client_id=os.environ.get("AZURE_CLIENT_ID"))
        case "workload-identity":
            return aio.WorkloadIdentityCredential()
        case "client-secret":
            if missing := [name for name in SECRET_VARIABLES if not os.environ.get(name)]:
                raise ValueError(f"The client-secret credential needs {', '.join(missing)}.")
            return aio.ClientSecretCredential(*(os.environ[name] for name in SECRET_VARIABLES))
        case "cli":
            return aio.AzureCliCredential(tenant_id=os.environ.get("AZURE_TENANT_ID", ""))
    raise ValueError(f"SUPPORTDESK_AZURE_CREDENTIAL must be one of {', '.join(KINDS)}.")


class PlaceholderCredential:
    """For loopback endpoints, which must never be handed a real token."""

    async def get_token(self, *scopes: str, **options: Any) -> AccessToken:
        return AccessToken("placeholder", int(time.time()) + 3600)

    async def close(self) -> None:
        pass

    async def __aenter__(self) -> "PlaceholderCredential":
        return self

    async def __aexit__(
        self,
        exc_type: type[BaseException] | None = None,
        exc_value: BaseException | None = None,
        traceback: TracebackType | None = None,
    ) -> None:
        pass
