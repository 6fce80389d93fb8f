"""Which hosted agent a call goes to."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

AGENT_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?")


@dataclass(frozen=True, slots=True)
class HostedAgent:
    project_endpoint: str
    name: str


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_local(endpoint: str) -> bool:
    return is_loopback(urlsplit(endpoint).hostname)


def check_endpoint(endpoint: str) -> None:
    """Raise ValueError unless it is safe to send a token there."""
    url = urlsplit(endpoint)
    # Parsers disagree about where the host ends once these characters appear.
    if not url.hostname or url.port == 0 or re.search(r"[@\\?#\s]", endpoint):
        raise ValueError("The endpoint must look like https://ACCOUNT.services.ai.azure.com/api/projects/PROJECT.")
    if url.scheme != "https" and not (url.scheme == "http" and is_local(endpoint)):
        raise ValueError("The endpoint must be https, unless it is on loopback.")
