"""JSON records on disk. With a file for each, deleting one leaves its text in no journal and no free page."""

import hashlib
import json
from pathlib import Path
from typing import Any


def name_for(identifier: str) -> str:
    """A file name that no id can steer, and that keeps ids apart on a disk that ignores letter case."""
    return hashlib.sha256(identifier.encode(errors="surrogatepass")).hexdigest()[:32]


def read(path: Path) -> Any:
    """None if the record is missing, or was cut short by a power failure."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write(path: Path, record: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(record))
    draft.replace(path)


def remove(path: Path) -> None:
    path.with_suffix(".draft").unlink(missing_ok=True)
    path.unlink(missing_ok=True)
