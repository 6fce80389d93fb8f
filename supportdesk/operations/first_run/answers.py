"""What `init` needs to know. Each reader takes an answer as people type it, or raises ValidationError."""

import re
import uuid
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, URLValidator, validate_email

from supportdesk.foundry.agents import is_local, is_loopback
from supportdesk.foundry.credentials import KINDS
from supportdesk.operations.public_url import as_origin
from supportdesk.pools.models import validate_agent_name, validate_endpoint
from tenants.text import normal_email, storable

# The portal also shows an agent's own address, which goes on after the project.
PROJECT = re.compile(r"(https?://[\w.:\[\]-]+)/api/projects/([\w.-]+)(?:[/?].*)?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Answers:
    endpoint: str = ""
    agent: str = ""
    tenant: str = ""
    admin: str = ""


def _with_scheme(text: str) -> str:
    if "://" in text:
        return text
    return f"{'http' if is_loopback(re.split('[:/]', text)[0]) else 'https'}://{text}"


def read_endpoint(text: str) -> str:
    if not (match := PROJECT.fullmatch(_with_scheme(text))):
        raise ValidationError("It must look like https://ACCOUNT.services.ai.azure.com/api/projects/PROJECT.")
    endpoint = f"{match[1].lower()}/api/projects/{match[2]}"
    validate_endpoint(endpoint)
    return endpoint


def read_agent(text: str) -> str:
    validate_agent_name(text)
    return text


def read_public_url(text: str) -> str:
    try:
        url = as_origin(_with_scheme(text.lower()))
    except ValueError as error:
        raise ValidationError(str(error)) from None
    URLValidator(message="It must be a full name, such as https://desk.example.com.")(url)
    if url.startswith("http:") and not is_local(url):
        raise ValidationError("It must be https, or passwords and conversations would cross the network unencrypted.")
    return url


def read_tenant(text: str) -> str:
    name = " ".join(storable(text).split())
    if not 0 < len(name) <= 100 or any(character < " " or character == "\x7f" for character in name):
        raise ValidationError("A name is 1 to 100 printable characters.")
    return name


def read_admin(text: str) -> str:
    validate_email(email := normal_email(text))
    MaxLengthValidator(254)(email)
    return email


def read_credential(text: str) -> str:
    if (kind := re.sub("[ _]", "-", text.lower())) not in KINDS:
        raise ValidationError(f"Choose one of {', '.join(KINDS)}.")
    return kind


def read_guid(text: str) -> str:
    try:
        return str(uuid.UUID(text))
    except ValueError:
        raise ValidationError("It must look like 00000000-0000-0000-0000-000000000000.") from None


def read_secret(text: str) -> str:
    if not re.fullmatch(r"[\w~.+/=-]+", text, re.ASCII):
        raise ValidationError("A client secret holds only letters, digits and ~ . _ + / = -")
    return text
