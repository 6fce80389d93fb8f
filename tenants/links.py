from django.conf import settings

from tenants.models import Installation

DEFAULT_PORT = 8000
# Commands print these. To find them with `reverse`, a command would have to import every page and SDK.
INVITATION, PASSWORD_RESET = "invite/<secret>/", "reset/<secret>/"


def absolute_url(path: str) -> str:
    """A link to hand to someone. Never built from a request's Host header."""
    base = settings.PUBLIC_URL or Installation.objects.values_list("last_address", flat=True).first()
    return f"{base or f'http://127.0.0.1:{DEFAULT_PORT}'}{path}"


def holding(route: str, secrets: list[str]) -> list[str]:
    root = absolute_url("/")
    return [root + route.replace("<secret>", secret) for secret in secrets]
