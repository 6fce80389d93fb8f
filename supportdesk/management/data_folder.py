import secrets
from pathlib import Path

from filelock import FileLock


def secret_key_in(folder: Path) -> str:
    """Read the installation's key, making it on first use."""
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
