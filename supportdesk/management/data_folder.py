import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def open_data_folder(name: str) -> Path:
    """Makes it on first use, for its owner alone."""
    folder = Path(name).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"SUPPORTDESK_DATA_DIR: {folder} cannot be a folder: {error.strerror}.") from None
    return folder


def secret_key_in(folder: Path) -> str:
    """Read the installation's key, making it on first use."""
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
