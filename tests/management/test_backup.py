import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.installation import Installation
from tests.support.scripted_foundry import Gate, says


@pytest.fixture
def on_sqlite(tmp_path):
    with Installation(tmp_path) as installation:
        yield installation


def test_a_backup_made_while_turns_run_restores_to_a_working_desk(on_sqlite, foundry, tmp_path):
    on_sqlite.set_up(foundry.endpoint, members=2)
    key = "a key that only the environment holds " * 2 + "."
    server = on_sqlite.serve(SECRET_KEY=key)
    ana, ben = on_sqlite.socket(server, 0), on_sqlite.socket(server, 1)
    foundry.script("held", says("Half", gate := Gate(), " and the rest"))
    held = ana.streaming(ana.send("held"))
    before, during = ben.ask("before"), []
    with ThreadPoolExecutor() as pool:
        backup = pool.submit(on_sqlite.run, "backup", "backups/monday", SECRET_KEY=key)
        while not backup.done():
            during.append(ben.ask("during"))
        backup.result()
    after = ben.ask("after")
    gate.set()
    assert {turn["status"] for turn in [*during, ana.ended(held["client_id"])]} == {"completed"}

    wrong_key = on_sqlite.run("backup", "backups/tuesday", check=False)
    assert (wrong_key.returncode, "another SECRET_KEY" in wrong_key.stderr) == (1, True)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "backups").rglob("*")}
    assert modes == {"monday": 0o700, "supportdesk.sqlite3": 0o600, "secret-key": 0o600}

    server.kill()
    shutil.rmtree(tmp_path / "data")
    shutil.copytree(tmp_path / "backups/monday", tmp_path / "data")
    assert (tmp_path / "data/secret-key").read_text() == key
    with closing(sqlite3.connect(tmp_path / "data/supportdesk.sqlite3")) as database:
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
    restored = on_sqlite.serve()
    bens = on_sqlite.api(restored, 1)
    assert bens.get(f"/turns/{before['id']}").json()["reply"] == before["reply"]
    assert [each["id"] for each in bens.get("/conversations?q=before").json()["results"]] == [before["conversation"]]
    kept = [bens.get(f"/turns/{turn['id']}").status_code for turn in [before, *during, after]]
    assert (kept, kept[-1]) == (sorted(kept), 404)  # everything up to one moment, and nothing later
    assert on_sqlite.api(restored, 0).get(f"/turns/{held['id']}").json()["error"]["code"] == "interrupted"
    assert on_sqlite.socket(restored, 1).ask("again", before["conversation"])["status"] == "completed"


def test_it_copies_nothing_from_nowhere_replaces_nothing_and_waits_for_no_writer(on_sqlite, tmp_path):
    assert "There is no installation" in on_sqlite.run("backup", "copy", check=False).stderr
    assert not (tmp_path / "copy").exists()
    with closing(sqlite3.connect(tmp_path / "data/supportdesk.sqlite3")) as writer:
        writer.executescript("PRAGMA journal_mode=WAL; CREATE TABLE tenants_installation (key_fingerprint)")
        writer.execute("INSERT INTO tenants_installation VALUES ('not committed')")
        on_sqlite.run("backup", "copy")
    assert "already exists" in on_sqlite.run("backup", "copy", check=False).stderr
    assert "No backup was made" in on_sqlite.run("backup", "copy/secret-key/below", check=False).stderr


def test_on_postgresql_it_says_what_to_use_instead(on_sqlite, postgres_server, tmp_path):
    refused = on_sqlite.run("backup", "copy", check=False, DATABASE_URL=postgres_server.url())
    assert (refused.returncode, "pg_dump" in refused.stderr) == (1, True)
    assert not (tmp_path / "copy").exists()
