"""Settings come from the environment or `.env`. docs/settings.md describes each."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import platformdirs
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from supportdesk.management.assets import version_of
from supportdesk.management.data_folder import secret_key_in

django_stubs_ext.monkeypatch()  # lets Django's classes take type arguments

env = environ.Env()
env.read_env(Path.cwd() / ".env")

PACKAGE_DIR = Path(__file__).parent
DEBUG = False
DEMO = env.bool("SUPPORTDESK_DEMO", False)  # set by the `demo` command

_default_data_dir = platformdirs.user_data_dir("supportdesk-demo" if DEMO else "supportdesk", appauthor=False)
DATA_DIR = Path(env.str("SUPPORTDESK_DATA_DIR", "") or _default_data_dir).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = env.str("SECRET_KEY", "") or secret_key_in(DATA_DIR)

# The address

PUBLIC_URL = "" if DEMO else env.str("SUPPORTDESK_PUBLIC_URL", "").rstrip("/").lower()
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("SUPPORTDESK_PUBLIC_URL must look like https://desk.example.com, with no path.")
PUBLIC_URL = PUBLIC_URL.removesuffix(":443" if _public.scheme == "https" else ":80")  # as browsers write an origin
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

_database: dict[str, Any] = (
    env.db("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATA_DIR / "supportdesk.sqlite3")}
)
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _options: dict[str, Any] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # FULL, because NORMAL can lose an acknowledged question in a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
    _database["CONN_MAX_AGE"] = None  # each new connection parses the whole schema
elif _database["ENGINE"] == "django.db.backends.postgresql":
    _options = {
        "pool": {"min_size": 1, "max_size": env.int("SUPPORTDESK_DATABASE_CONNECTIONS", 10), "timeout": 10},
        "connect_timeout": 5,
        "tcp_user_timeout": 10_000,
        "options": "-c jit=off",  # compiling takes longer than any of our queries
    }
    _database |= {"CONN_MAX_AGE": 0, "CONN_HEALTH_CHECKS": True}
else:
    raise ImproperlyConfigured("DATABASE_URL must name PostgreSQL or SQLite.")
DATABASES = {"default": _database | {"OPTIONS": _options | _database.get("OPTIONS", {})}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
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

if EMAIL_ENABLED := bool(env.str("EMAIL_URL", "")):
    globals().update(env.email("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("SUPPORTDESK_EMAIL_FROM", f"supportdesk@{_public.hostname or 'localhost'}")
EMAIL_TIMEOUT = 10

# Signing in

ENTRA_CLIENT_ID = "" if DEMO else env.str("SUPPORTDESK_ENTRA_CLIENT_ID", "").strip().lower()
ENTRA_CLIENT_SECRET = env.str("SUPPORTDESK_ENTRA_CLIENT_SECRET", "")
ENTRA_AUTHORITY = (
    env.str("SUPPORTDESK_ENTRA_AUTHORITY", "").rstrip("/") or "https://login.microsoftonline.com/organizations"
)
if ENTRA_CLIENT_ID and not ENTRA_CLIENT_SECRET:
    raise ImproperlyConfigured("SUPPORTDESK_ENTRA_CLIENT_ID needs SUPPORTDESK_ENTRA_CLIENT_SECRET.")
if not ENTRA_AUTHORITY.startswith("https://") or not urlsplit(ENTRA_AUTHORITY).path:
    raise ImproperlyConfigured("SUPPORTDESK_ENTRA_AUTHORITY must look like https://HOST/organizations.")
SESSION_COOKIE_AGE = round(env.float("SUPPORTDESK_SESSION_HOURS", 12) * 3600)
PROXIES = env.int("SUPPORTDESK_PROXIES", 1 if _https else 0)  # how many add to X-Forwarded-For

# Foundry

AZURE_CREDENTIAL = env.str("SUPPORTDESK_AZURE_CREDENTIAL", "managed-identity")
FOUNDRY_HEADERS = env.dict("SUPPORTDESK_FOUNDRY_HEADERS", default={})
RETRY_SECONDS = env.float("SUPPORTDESK_RETRY_SECONDS", 60)
FIRST_EVENT_SECONDS = env.float("SUPPORTDESK_FIRST_EVENT_SECONDS", 90)
SILENCE_SECONDS = env.float("SUPPORTDESK_SILENCE_SECONDS", 120)
TURN_SECONDS = env.float("SUPPORTDESK_TURN_SECONDS", 600)

METRICS_TOKEN = env.str("SUPPORTDESK_METRICS_TOKEN", "")

# Django

INSTALLED_APPS = [
    "supportdesk",
    "tenants",
    "tenants.entra",
    "supportdesk.pools",
    "supportdesk.pools.reports",
    "supportdesk.knowledge",
    "supportdesk.chat",
    "django.contrib.admin",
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
    "supportdesk.management.assets.CompressAssets",
    "servestatic.middleware.ServeStaticMiddleware",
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
        "supportdesk": {"level": env.str("SUPPORTDESK_LOG_LEVEL", "WARNING" if DEMO else "INFO").upper()},
        "django": {"handlers": [], "level": "ERROR"},  # its warnings hold paths, and an invitation's path is a secret
        "daphne": {"level": "ERROR"},  # likewise
        "axes": {"level": "ERROR"},  # its warnings hold whatever was typed as a name
        "msal": {"level": "CRITICAL"},  # it quotes the provider's answers
        "channels_redis": {"level": "CRITICAL"},  # the relay reports an outage once, not every second
    },
}
