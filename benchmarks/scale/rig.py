"""A seeded installation, a gateway that keeps time, and real servers that each have one core."""

import asyncio
import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections import deque
from pathlib import Path

import aiohttp

from benchmarks.scale import text
from benchmarks.scale.sizes import SIZES, cookie_of
from tests.support.installation import Installation
from tests.support.scripted_foundry import ScriptedFoundry, created, delta, ended, text_item
from tests.support.services import Postgres

ROOT = Path(__file__).parents[2]
CORES = sorted(os.sched_getaffinity(0))
CSRF = "madeup".ljust(32, "0")
METRICS_TOKEN = "made-up"
DELTAS, GAP = 200, 0.02
PIECES = [f"{word} " for word in " ".join(text.sentences("reply", DELTAS)).split()[:DELTAS]]
REPLY = "".join(PIECES)
BRIEF = "Briefly."  # a question that ends so is answered at once
_EVENTS = [f"data: {json.dumps(delta(piece))}\n\n".encode() for piece in PIECES]


def _paced(call):
    """Each delta is due at a fixed time, so a late one does not delay the rest."""
    yield created()
    if call.question.endswith(BRIEF):
        yield delta(REPLY)
    else:
        for number, event in enumerate(_EVENTS, 1):
            yield max(0, call.at + number * GAP - time.monotonic())
            yield event
    yield ended("completed", text_item(REPLY), usage={"input_tokens": 1500, "output_tokens": DELTAS})


class KeptPostgres(Postgres):
    """With its default settings, and its files in a folder that the caller may keep."""

    def __init__(self, folder):
        super().__init__(durable=True)
        if folder.exists():
            shutil.rmtree(self.folder)
        else:
            shutil.move(self.folder, folder)
        self.folder = self._as_owner["cwd"] = folder

    def __exit__(self, *_):
        self.stop()


class Rig(contextlib.AsyncExitStack):
    def __init__(self, folder, database, size):
        super().__init__()
        self.folder, self.database, self.size_name, self.size = folder, database, size, SIZES[size]

    async def __aenter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        env = {"SUPPORTDESK_METRICS_TOKEN": METRICS_TOKEN, "SUPPORTDESK_LOG_LEVEL": "INFO"}
        if self.database == "postgres":
            env["DATABASE_URL"] = self.enter_context(KeptPostgres(self.folder / "postgres")).url()
        self.installation = self.enter_context(Installation(self.folder, **env))
        self.foundry = await self.enter_async_context(ScriptedFoundry())
        self.foundry.default, self.foundry.calls = _paced, deque(maxlen=1)
        self.http = await self.enter_async_context(
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar())
        )
        try:
            self.facts = await asyncio.to_thread(self._seed)
        except BaseException:
            await self.aclose()
            raise
        return self

    def _seed(self):
        command = [sys.executable, "-m", "benchmarks.scale.seed", self.size_name, self.foundry.endpoint]
        env = self.installation.env | {"PYTHONPATH": str(ROOT)}
        return json.loads(subprocess.check_output(command, env=env, cwd=self.folder))

    @contextlib.asynccontextmanager
    async def server(self):
        async with on_the_servers_core(self.installation.launch) as server:
            try:
                await asyncio.to_thread(server.wait_until_healthy)
                yield server
            finally:
                server.process.terminate()
                await asyncio.to_thread(server.process.wait)


@contextlib.asynccontextmanager
async def on_the_servers_core(launch, *arguments, **options):
    """A server gets the last core. The clients and the gateway keep off that core while it runs."""
    os.sched_setaffinity(0, CORES[-1:])  # which a new process inherits
    try:
        launched = launch(*arguments, **options)
        os.sched_setaffinity(0, CORES[:-1] or CORES)
        yield launched
    finally:
        os.sched_setaffinity(0, CORES)


def browser(member):
    """The headers of a member's signed-in browser."""
    return {"Cookie": f"sessionid={cookie_of(member)}; csrftoken={CSRF}", "X-CSRFToken": CSRF}


def cpu_seconds(server):
    user, system = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(server):
    resident_pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
    return resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6
