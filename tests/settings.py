"""The product's settings, on a throwaway database: SQLite on a file, or PostgreSQL if TEST_DATABASE says so."""

import atexit
import os
import shutil
import tempfile

from tests.support.services import free_port

ON_POSTGRES = os.environ.get("TEST_DATABASE") == "postgres"
POSTGRES_PORT = free_port()

_folder = tempfile.mkdtemp(prefix="supportdesk-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(  # set even when empty, so that a developer's .env cannot reach the tests
    SUPPORTDESK_DATA_DIR=_folder,
    DATABASE_URL=f"postgres://postgres@127.0.0.1:{POSTGRES_PORT}/postgres" if ON_POSTGRES else "",
    REDIS_URL="",
    EMAIL_URL="",
    SUPPORTDESK_ENTRA_CLIENT_ID="",
    SUPPORTDESK_PUBLIC_URL="",
)

from supportdesk.settings import *  # noqa: E402, F403
from supportdesk.settings import DATABASES  # noqa: E402

if not ON_POSTGRES:
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
STATIC_URL = "/static/"  # so that tests can import a module by its name
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
