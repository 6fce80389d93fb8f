"""The /note, /notes and /forget commands, which the agent answers without its model."""

import re
from typing import NamedTuple

from .markdown import literal
from .notes import LIFETIME_HOURS, Note, Notebook, NoteRefused, Owner

_COMMAND = re.compile(r"\s*/(notes|note|forget)(?:[\s:]+|\Z)", re.IGNORECASE | re.ASCII)
_HOW_TO_ADD = "Add one with `/note` and its text."


class Command(NamedTuple):
    name: str
    argument: str


def read_command(text: str) -> Command | None:
    match = _COMMAND.match(text)
    return Command(match[1].lower(), text[match.end() :].strip()) if match else None


def run_command(command: Command, notebook: Notebook, owner: Owner) -> str:
    if command.name == "note":
        return _add(command.argument, notebook, owner)
    if command.name == "forget":
        return _forget(command.argument, notebook, owner)
    listing = _list(notebook.read(owner), notebook.clock())
    if command.argument:
        return f"Nothing was saved: `/notes` only lists, and `/note` adds.\n\n{listing}"
    return listing


def decline_command(command: Command, notebook: Notebook, owner: Owner) -> str:
    """With notes turned off. An erasure must still reach those that were written before."""
    if command.name == "forget":
        _forget(command.argument, notebook, owner)
    return "Shift notes are turned off for this assistant."


def _add(text: str, notebook: Notebook, owner: Owner) -> str:
    if not text:
        return "Write the note after the command, such as `/note Call back about order 1042`."
    try:
        notebook.add(owner, text)
    except NoteRefused as refusal:
        return f"That note was not saved. {refusal}"
    return f"Noted. I will keep it for {LIFETIME_HOURS} hours, and `/notes` lists your notes."


def _forget(which: str, notebook: Notebook, owner: Owner) -> str:
    if which.lower() in ("", "all"):
        notebook.forget(owner)
        return "Your shift notes are deleted."
    # Anything else is aimed at one note, and must never take the others with it.
    if re.fullmatch("[0-9]{1,3}", which) and notebook.remove(owner, int(which)):
        return f"Note {int(which)} is deleted."
    return "Nothing was deleted. Use `/forget` with a note's number from `/notes`, or alone to delete them all."


def _list(notes: list[Note], now: float) -> str:
    if not notes:
        return f"You have no shift notes. {_HOW_TO_ADD}"
    lines = (f"{n}. *{_age(now - note.written_at)}:* {literal(note.text)}" for n, note in enumerate(notes, start=1))
    return "Your shift notes:\n\n" + "\n".join(lines)


def _age(seconds: float) -> str:
    """An age, because the agent does not know the member's time zone."""
    minutes = int(seconds // 60)
    if minutes < 1:
        return "Just now"
    return f"{minutes} min ago" if minutes < 60 else f"{minutes // 60} h ago"
