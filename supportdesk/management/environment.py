"""Reads settings strictly. django-environ's own readers take "10m" for 10, and a secret that starts with $ for a name.

No message quotes a value, which may hold a password.
"""

import contextlib
import math
import os
from collections.abc import Callable
from typing import Any, TypeVar

import environ
from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")
Number = TypeVar("Number", int, float)

LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")


def text(name: str, default: str = "") -> str:
    """A setting that is left empty takes its default."""
    return os.environ.get(name, "").strip() or default


def parsed(name: str, parse: Callable[[str], T], default: T) -> T:
    """`parse` raises a ValueError that says what would do."""
    try:
        return parse(given) if (given := text(name)) else default
    except ValueError as error:
        raise ImproperlyConfigured(f"{name}: {error}") from None


def number(name: str, kind: type[Number], default: Number, *, least: Number) -> Number:
    def parse(given: str) -> Number:
        with contextlib.suppress(ValueError):
            if least <= (value := kind(given)) < math.inf:
                return value
        raise ValueError(f"It must be a {'whole ' if kind is int else ''}number of at least {least}, with no unit.")

    return parsed(name, parse, default)


def log_level(given: str) -> str:
    if given.upper() not in LOG_LEVELS:
        raise ValueError(f"Choose one of {', '.join(LOG_LEVELS)}.")
    return given.upper()


def database_url(given: str) -> dict[str, Any]:
    engine = environ.Env.DB_SCHEMES.get(given.partition("://")[0].lower())
    if engine in ("django.db.backends.postgresql", "django.db.backends.sqlite3"):
        with contextlib.suppress(ValueError):
            return dict(environ.Env.db_url_config(given))
    raise ValueError("It must look like postgres://USER:PASSWORD@HOST/NAME, with signs in the password %-encoded.")


def redis_url(given: str) -> str:
    if not given.startswith(("redis://", "rediss://", "unix://")):
        raise ValueError("It must look like redis://HOST:6379/0.")
    return given


def email_url(given: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError, ImproperlyConfigured):
        return dict(environ.Env.email_url_config(given))
    raise ValueError("It must look like smtp+tls://USER:PASSWORD@HOST:587, with signs in the password %-encoded.")


def headers(given: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in given.split(",") if pair.strip()]
    if not all(name.strip() and sign for name, sign, _ in pairs):
        raise ValueError("It must look like NAME=VALUE,NAME=VALUE.")
    return {name.strip(): value.strip() for name, _, value in pairs}
