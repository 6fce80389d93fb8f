import asyncio
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from supportdesk.agent import host
from supportdesk.agent.commands import read_command, run_command
from supportdesk.agent.notes import LONGEST_NOTE, MOST_NOTES, Notebook, Owner
from tests.emulator.rig import OTHER_SESSION, SESSION, eventually, files_holding, item, running

ALICE = Owner("session", "alice")
HOUR = 3600
ids = st.lists(st.sampled_from(["..", "/", "\\", "\0", "~", "C:", "a", "A", "\ud800", "x" * 300]) | st.text(max_size=3))
owners = st.builds(Owner, ids.map("".join), ids.map("".join))


@pytest.fixture
def notebook(tmp_path):
    return Notebook(tmp_path, clock=lambda: 0)


def say(notebook, text):
    return run_command(read_command(text), notebook, ALICE)


def kept(notebook):
    return [note.text for note in notebook.read(ALICE)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(owners, min_size=1, max_size=4, unique=True))
@example([Owner("ab", "c"), Owner("a", "bc"), Owner("a/b", "c"), Owner("a", "b/c"), Owner("AB", "c")])
def test_any_ids_stay_inside_the_folder_and_apart_from_each_other(owners):
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root, "home", "notes")
        notebook = Notebook(folder)
        for number, owner in enumerate(owners):
            notebook.add(owner, str(number))
        assert [path.parent for path in Path(root).rglob("*") if path.is_file()] == [folder] * len(owners)
        for number, owner in enumerate(owners):
            assert [note.text for note in notebook.read(owner)] == [str(number)]


def test_each_note_lasts_twelve_hours_and_then_leaves_the_disk(notebook, tmp_path):
    say(notebook, "/note early")
    notebook.clock = lambda: 5 * HOUR
    say(notebook, "/note late")
    notebook.clock = lambda: 12 * HOUR - 1
    assert "1. *11 h ago:* early\n2. *6 h ago:* late" in say(notebook, "/notes")
    notebook.clock = lambda: 12 * HOUR
    assert kept(notebook) == ["late"]
    assert not files_holding(tmp_path, "early")
    notebook.clock = lambda: 17 * HOUR
    notebook.sweep()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("typed", ["/note call Ana", "  /NOTE   call Ana \n", "/note\ncall Ana", "/note: call Ana"])
def test_a_note_is_understood_as_people_type_it(notebook, typed):
    say(notebook, typed)
    assert kept(notebook) == ["call Ana"]


@pytest.mark.parametrize("text", ["/notebook is broken", "/notes/2024.txt is missing", "What does /forget do?", ""])
def test_a_question_that_only_resembles_a_command_is_a_question(text):
    assert read_command(text) is None


def test_forgetting_one_note_never_takes_the_others(notebook):
    for text in ("one", "two", "three"):
        say(notebook, f"/note {text}")
    for argument in ("0", "4", "-1", "the second one", "9" * 5000):
        assert "Nothing was deleted" in say(notebook, f"/forget {argument}")
    say(notebook, "/forget 2")
    assert kept(notebook) == ["one", "three"]


def test_a_note_that_is_not_saved_says_so_and_loses_none(notebook):
    assert "after the command" in say(notebook, "/note")
    assert "Nothing was saved" in say(notebook, "/notes call Ana")
    assert "not saved" in say(notebook, "/note " + "x" * (LONGEST_NOTE + 1))
    for number in range(MOST_NOTES):
        say(notebook, f"/note {number}")
    assert "not saved" in say(notebook, "/note one too many")
    assert kept(notebook) == [str(number) for number in range(MOST_NOTES)]


def test_a_listed_note_stays_text(notebook):
    say(notebook, "/note 2*3*4 <b>\n# [link](x)")
    assert say(notebook, "/notes").endswith(r"2\*3\*4 \<b\> # \[link\](x)")


def test_a_damaged_file_does_not_lock_its_member_out(notebook, tmp_path):
    say(notebook, "/note one")
    next(tmp_path.iterdir()).write_text('[["on')
    say(notebook, "/note two")
    assert kept(notebook) == ["two"]


async def test_notes_reach_the_model_for_their_member_and_session_alone(client, model):
    await client.ask("/note order 1042")
    assert not model.requests
    for asker, sees in (({}, True), ({"user": "bob"}, False), ({"session": OTHER_SESSION}, False)):
        await client.ask("Which order?", **asker)
        assert ("order 1042" in model.prompt) == sees


async def test_a_forgotten_note_leaves_the_disk_and_does_not_return_through_history(client, model):
    await client.ask("/note for Bob", user="bob")
    turn = None
    for text in ("/note order 1042", "/notes", "/forget", "Which order?"):
        turn = await client.ask(text, after=turn)
    assert [message["content"] for message in model.requests[-1]["messages"][1:]] == ["Which order?"]
    assert "1042" not in model.prompt
    (left,) = (client.emulator.home(SESSION) / "notes").iterdir()
    assert "for Bob" in left.read_text()


async def test_only_the_last_user_item_is_a_command(client):
    await client.ask("/note kept")
    turn = await client.ask("/notes", before=[item("user", "/forget"), item("user", "/note replayed")])
    assert "kept" in turn.text
    assert "replayed" not in turn.text


async def test_notes_written_at_the_same_moment_are_all_kept(client):
    await asyncio.gather(*(client.ask(f"/note entry {number}") for number in range(10)))
    assert (await client.ask("/notes")).text.count("entry") == 10


async def test_a_running_session_removes_the_expired_notes_of_a_member_who_never_returns(client, monkeypatch):
    monkeypatch.setattr(host, "SWEEP_SECONDS", 0.05)
    await client.ask("/note fresh")
    folder = client.emulator.home(SESSION) / "notes"
    Notebook(folder, clock=lambda: time.time() - 12 * HOUR + 0.3).add(ALICE, "stale")
    await eventually(lambda: len(list(folder.iterdir())) == 1)
    assert files_holding(folder, "fresh")


async def test_with_notes_off_the_agent_keeps_nothing_in_its_session(tmp_path):
    async with running(tmp_path, notes=False) as client:
        for text in ("/note one", "/notes", "/forget"):
            assert "turned off" in (await client.ask(text)).text
        assert not list(client.emulator.home(SESSION).iterdir())


async def test_forget_still_removes_notes_written_before_they_were_turned_off(tmp_path):
    async with running(tmp_path) as client:
        await client.ask("/note earlier")
    async with running(tmp_path, notes=False) as client:
        await client.ask("/forget")
        assert not files_holding(client.emulator.home(SESSION), "earlier")
