"""Settings come from the environment or `.env`. docs/settings.md describes each."""

import hashlib
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import platformdirs
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from supportdesk.management import environment as env
from supportdesk.management.assets import version_of
from supportdesk.management.data_folder import open_data_folder, secret_key_in
from supportdesk.operations.env_file import settings_in
from supportdesk.operations.public_url import as_origin

django_stubs_ext.monkeypatch()  # lets Django's classes take type arguments

for _name, _value in settings_in(Path.cwd() / ".env").items():
    os.environ.setdefault(_name, _value)

PACKAGE_DIR = Path(__file__).parent
DEBUG = False
DEMO = environ.Env().bool("SUPPORTDESK_DEMO", False)  # set by the `demo` command

_default_data_dir = platformdirs.user_data_dir("supportdesk-demo" if DEMO else "supportdesk", appauthor=False)
DATA_DIR = open_data_folder(env.text("SUPPORTDESK_DATA_DIR", _default_data_dir))
SECRET_KEY = env.text("SECRET_KEY") or secret_key_in(DATA_DIR)

# The address

PUBLIC_URL = "" if DEMO else env.parsed("SUPPORTDESK_PUBLIC_URL", as_origin, "")
_public = urlsplit(PUBLIC_URL)
_https = _public.scheme == "https"
ALLOWED_HOSTS = (
    [f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname]
    if _public.hostname
    else ["127.0.0.1", "localhost", "[::1]"]
)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _https else None
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF],
        "font-src": [SELF],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

# Storage

_sqlite: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATA_DIR / "supportdesk.sqlite3")}
_database = env.parsed("DATABASE_URL", env.database_url, _sqlite)
if _database["ENGINE"] == _sqlite["ENGINE"]:
    _options: dict[str, Any] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # FULL, because NORMAL can lose an acknowledged question in a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
    _database["CONN_MAX_AGE"] = None  # each new connection parses the whole schema
else:
    _connections = env.number("SUPPORTDESK_DATABASE_CONNECTIONS", int, 10, least=1)
    _options = {
        "pool": {"min_size": 1, "max_size": _connections, "timeout": 10},
        "connect_timeout": 5,
        "tcp_user_timeout": 10_000,
        "options": "-c jit=off",  # compiling takes longer than any of our queries
    }
    _database |= {"CONN_MAX_AGE": 0, "CONN_HEALTH_CHECKS": True}
DATABASES = {"default": _database | {"OPTIONS": _options | _database.get("OPTIONS", {})}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.parsed("REDIS_URL", env.redis_url, "")
# Pub/sub ignores Redis's database numbers, so installations that share a Redis need their own prefixes.
_installation = hashlib.sha256(f"relay:{SECRET_KEY}:{_database['NAME']}".encode()).hexdigest()[:16]
CHANNEL_LAYERS = (
    {
        "relay": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [REDIS_URL], "prefix": f"supportdesk.{_installation}."},
        }
    }
    if REDIS_URL
    else {}
)

_email: dict[str, Any] = env.parsed("EMAIL_URL", env.email_url, {})
EMAIL_ENABLED = bool(_email)
globals().update(_email)
DEFAULT_FROM_EMAIL = env.text("SUPPORTDESK_EMAIL_FROM", f"supportdesk@{_public.hostname or 'localhost'}")
EMAIL_TIMEOUT = 10

# Signing in

ENTRA_CLIENT_ID = "" if DEMO else env.text("SUPPORTDESK_ENTRA_CLIENT_ID").lower()
ENTRA_CLIENT_SECRET = env.text("SUPPORTDESK_ENTRA_CLIENT_SECRET")
ENTRA_AUTHORITY = (
    env.text("SUPPORTDESK_ENTRA_AUTHORITY").rstrip("/") or "https://login.microsoftonline.com/organizations"
)
if ENTRA_CLIENT_ID and not ENTRA_CLIENT_SECRET:
    raise ImproperlyConfigured("SUPPORTDESK_ENTRA_CLIENT_ID needs SUPPORTDESK_ENTRA_CLIENT_SECRET.")
if not ENTRA_AUTHORITY.startswith("https://") or not urlsplit(ENTRA_AUTHORITY).path:
    raise ImproperlyConfigured("SUPPORTDESK_ENTRA_AUTHORITY must look like https://HOST/organizations.")
SESSION_COOKIE_AGE = round(env.number("SUPPORTDESK_SESSION_HOURS", float, 12, least=0.01) * 3600)
PROXIES = env.number("SUPPORTDESK_PROXIES", int, 1 if _https else 0, least=0)  # how many add to X-Forwarded-For

# Foundry

AZURE_CREDENTIAL = env.text("SUPPORTDESK_AZURE_CREDENTIAL", "managed-identity")
FOUNDRY_HEADERS: dict[str, str] = env.parsed("SUPPORTDESK_FOUNDRY_HEADERS", env.headers, {})
RETRY_SECONDS = env.number("SUPPORTDESK_RETRY_SECONDS", float, 60, least=0)
FIRST_EVENT_SECONDS = env.number("SUPPORTDESK_FIRST_EVENT_SECONDS", float, 90, least=0.1)
SILENCE_SECONDS = env.number("SUPPORTDESK_SILENCE_SECONDS", float, 120, least=0.1)
TURN_SECONDS = env.number("SUPPORTDESK_TURN_SECONDS", float, 600, least=0.1)

METRICS_TOKEN = env.text("SUPPORTDESK_METRICS_TOKEN")

# Django

INSTALLED_APPS = [
    "supportdesk",
    "tenants",
    "tenants.entra",
    "supportdesk.pools",
    "supportdesk.pools.reports",
    "supportdesk.knowledge",
    "supportdesk.chat",
    "supportdesk.web.operator_site.OperatorSiteConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "supportdesk.management.assets.serve_assets",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "tenants.middleware.operator_scope",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "supportdesk.urls"
ASGI_APPLICATION = "supportdesk.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel holds the templates inside the package; a checkout holds them beside it.
        "DIRS": [next(path for path in (PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates") if path.is_dir())],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["supportdesk.web.tags"],
        },
    }
]
STATIC_URL = f"/static/{version_of(PACKAGE_DIR / 'static')}/"
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_MAX_AGE = 365 * 24 * 3600

AUTH_USER_MODEL = "tenants.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "tenants.backends.PasswordBackend",
    "tenants.backends.EntraBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
CSRF_FAILURE_VIEW = "supportdesk.web.errors.stale_form"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # a whole support floor may share one address
AXES_USERNAME_CALLABLE = "tenants.throttle.counted_name"
AXES_CLIENT_IP_CALLABLE = "tenants.throttle.client_address"
AXES_HANDLER = "tenants.throttle.Handler"
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "email", "next", "again", "current", "csrfmiddlewaretoken"]
AXES_LOCKOUT_CALLABLE = "supportdesk.web.errors.locked_out"
AXES_RESET_ON_SUCCESS = False  # or a guesser could clear the count with an account of their own under the same email
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SECURE = _https
TIME_ZONE = "UTC"
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "supportdesk.management.logs.TextFreeFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "supportdesk": {"level": env.parsed("SUPPORTDESK_LOG_LEVEL", env.log_level, "WARNING" if DEMO else "INFO")},
        "django": {"handlers": [], "level": "ERROR"},  # its warnings hold paths, and an invitation's path is a secret
        "daphne": {"level": "ERROR"},  # likewise
        "axes": {"level": "ERROR"},  # its warnings hold whatever was typed as a name
        "msal": {"level": "CRITICAL"},  # it quotes the provider's answers
        "channels_redis": {"level": "CRITICAL"},  # the relay reports an outage once, not every second
    },
}
