"""After an erasure, a real installation holds no trace of what the person wrote, or of who they were."""

import subprocess

from supportdesk.agent.settings import AgentSettings
from supportdesk.emulator.server import Emulator
from tests.support.services import eventually, postgres_programs

MARKER = "zqkumquatzq"
ERASE = """
from supportdesk.operations.erasure import erase_member
from tenants.access import members_named, tenant_named
erase_member(*members_named(tenant_named("acme"), ["m0@acme.example"]))
"""


def test_a_marker_is_nowhere_in_the_database_the_data_folder_the_logs_or_the_emulator(installation, background):
    def places_with(word):
        files = (path for path in installation.folder.rglob("*") if path.is_file() and path.name != "setup.toml")
        places = {path.relative_to(installation.folder).parts[0] for path in files if word.encode() in read(path)}
        if url := installation.env.get("DATABASE_URL"):
            dump = subprocess.run([postgres_programs() / "pg_dump", url], capture_output=True, text=True, check=True)
            places |= {"data"} if word in dump.stdout else set()
        return places

    agent = AgentSettings(word_delay=0)
    with background.enter(Emulator(installation.folder / "emulator", agent_settings=agent)) as emulator:
        installation.set_up(emulator.endpoint, members=2)
        server = installation.serve()
        ana, bob = installation.socket(server, 0), installation.socket(server, 1)
        turn = ana.ask(f"The customer {MARKER} wants a refund")
        assert MARKER in ana.ask(f"/note call {MARKER} back", turn["conversation"])["text"]
        assert MARKER in ana.ask("/notes")["reply"]
        bob.ask("/note persimmon")
        assert places_with(MARKER) == {"data", "emulator"}

        installation.run("shell", "-c", ERASE)
        eventually(lambda: not places_with(MARKER), 60)
        assert places_with("m0@acme.example") == set()
        assert "persimmon" in bob.ask("/notes")["reply"]


def read(path):
    try:
        return path.read_bytes()
    except FileNotFoundError:  # it was being deleted
        return b""
