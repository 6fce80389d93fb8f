"""Shift notes on disk: one file for each (session, user), in a folder that all users of the session share."""

import hashlib
import json
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

LIFETIME_HOURS = 12
MOST_NOTES = 100
LONGEST_NOTE = 4000


class Owner(NamedTuple):
    session_id: str
    user_id: str


class Note(NamedTuple):
    text: str
    written_at: float


class NoteRefused(Exception):
    """The note was not saved. The message tells the member why."""


class Notebook:
    """Its methods block on the disk, so call them from a thread."""

    def __init__(self, folder: Path, clock: Callable[[], float] = time.time) -> None:
        self._folder = folder
        self.clock = clock
        self._lock = threading.Lock()

    def read(self, owner: Owner) -> list[Note]:
        with self._lock:
            return self._current(self._path(owner))

    def add(self, owner: Owner, text: str) -> None:
        if len(text) > LONGEST_NOTE:
            raise NoteRefused(f"A note holds at most {LONGEST_NOTE:,} characters, and this one has {len(text):,}.")
        path = self._path(owner)
        with self._lock:
            notes = self._current(path)
            if len(notes) >= MOST_NOTES:
                raise NoteRefused(f"You already have {MOST_NOTES} notes. Clear them with `/forget`.")
            self._write(path, [*notes, Note(text, self.clock())])

    def remove(self, owner: Owner, position: int) -> bool:
        """Removes the note at this place in the list, counted from 1. False if there is none."""
        path = self._path(owner)
        with self._lock:
            notes = self._current(path)
            if not 1 <= position <= len(notes):
                return False
            del notes[position - 1]
            self._write(path, notes)
            return True

    def forget(self, owner: Owner) -> None:
        with self._lock:
            self._write(self._path(owner), [])

    def sweep(self) -> None:
        """Takes expired notes off the disk, those of members who never come back included."""
        for path in self._folder.glob("*"):
            with self._lock:
                if path.suffix == ".json":
                    self._current(path)
                else:
                    path.unlink(missing_ok=True)  # a draft left by a crash

    def _path(self, owner: Owner) -> Path:
        # No character of an id reaches the path, and JSON keeps ("ab", "c") apart from ("a", "bc").
        return self._folder / f"{hashlib.sha256(json.dumps(owner).encode()).hexdigest()}.json"

    def _current(self, path: Path) -> list[Note]:
        try:
            stored = [Note(*row) for row in json.loads(path.read_bytes())]
        except FileNotFoundError:
            return []
        except (ValueError, TypeError):  # a damaged file must not fail every turn of its member
            path.unlink()
            return []
        oldest = self.clock() - LIFETIME_HOURS * 3600
        notes = [note for note in stored if note.written_at > oldest]
        if len(notes) < len(stored):
            self._write(path, notes)
        return notes

    def _write(self, path: Path, notes: list[Note]) -> None:
        draft = path.with_suffix(".draft")
        if not notes:
            draft.unlink(missing_ok=True)
            path.unlink(missing_ok=True)
            return
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_text(json.dumps(notes))
        draft.replace(path)
