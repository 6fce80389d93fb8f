"""Chainlit, with no storage, relays the same replies on the same core. It gets a virtual environment of its own."""

import asyncio
import contextlib
import json
import subprocess
import sys
import time
import uuid
from pathlib import Path
from types import SimpleNamespace

from benchmarks.scale import streams, text
from benchmarks.scale.rig import BRIEF, GAP, REPLY, on_the_servers_core
from tests.support.services import eventually, free_port, is_listening

PACKAGES = ["chainlit>=2.12,<2.13", "openai"]
APP = Path(__file__).with_name("peer_app.py")
TIMES_LESS = 3


def _installed(folder):
    if not (program := folder / "bin" / "chainlit").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", "--disable-pip-version-check", *PACKAGES], check=True)
    return program


@contextlib.asynccontextmanager
async def _chainlit(rig):
    home, port = rig.folder.parent / "chainlit", free_port()
    command = [await asyncio.to_thread(_installed, home), "run", APP, "--headless", "--port", str(port)]
    env = {
        "HOME": str(home),
        "OPENAI_BASE_URL": f"{rig.foundry.endpoint}/agents/support/endpoint/protocols/openai",
        "OPENAI_API_KEY": "made-up",
        "DO_NOT_TRACK": "true",
    }
    with (home / "log").open("w") as log:
        async with on_the_servers_core(subprocess.Popen, command, cwd=home, env=env, stdout=log, stderr=log) as process:
            try:
                await asyncio.to_thread(eventually, lambda: is_listening(port), 90)
                yield SimpleNamespace(process=process, url=f"http://127.0.0.1:{port}")
            finally:
                process.kill()
                process.wait()


class Visitor:
    """Speaks just enough Socket.IO: 2 and 3 are ping and pong, 40 joins, and 42 carries an event."""

    async def join(self, rig, server):
        self.socket = await rig.http.ws_connect(f"{server.url}/ws/socket.io/?EIO=4&transport=websocket")
        await self.socket.receive()
        who = {"sessionId": str(uuid.uuid4()), "clientType": "webapp", "userEnv": "{}"}
        await self.socket.send_str(f"40{json.dumps(who)}")
        await self.socket.receive()
        await self._emit("connection_successful")
        async for name, *_ in self._events():
            if name == "task_end":
                break
        await self.ask(f" {BRIEF}")
        return self

    async def _emit(self, *event):
        await self.socket.send_str(f"42{json.dumps(event)}")

    async def _events(self):
        while True:
            if (packet := await self.socket.receive_str(timeout=60)) == "2":
                await self.socket.send_str("3")
            elif packet.startswith("42"):
                yield json.loads(packet[2:])

    async def ask(self, suffix=""):
        question = {"id": str(uuid.uuid4()), "type": "user_message", "output": text.question(0) + suffix}
        heard, began = streams.Heard(), time.monotonic()
        await self._emit("client_message", {"message": question | {"name": "Made up", "createdAt": ""}})
        async for name, *about in self._events():
            if name == "stream_start":
                heard.added_ms = (time.monotonic() - began - GAP) * 1000
            elif name == "update_message" and about[0]["type"] == "assistant_message":
                heard.whole = about[0]["output"] == REPLY
                break
        return heard


async def relay(rig, figures):
    async with rig.server() as server, streams.members(rig, server, streams.MEMBERS) as people:
        ours, heard = await streams.cpu_per_turn(server, people)
    whole, cited = sum(each.whole for each in heard), sum(each.cited for each in heard)
    figures.say(f"{len(people)} members: {len(heard)} turns, {whole} whole, {cited} with passages", whole == len(heard))
    p50, p99 = streams.first_text(heard)
    figures.say(f"Added time to first text: p50 {p50:.0f} ms, p99 {p99:.0f} ms", p50 < 25 and p99 < 75)

    async with _chainlit(rig) as server:
        visitors = [await Visitor().join(rig, server) for _ in range(streams.MEMBERS)]
        theirs, heard = await streams.cpu_per_turn(server, visitors)
    assert all(each.whole for each in heard)
    figures.say("Chainlit's: p50 {:.0f} ms, p99 {:.0f} ms".format(*streams.first_text(heard)))
    line = f"CPU a turn: {ours:.1f} ms against Chainlit's {theirs:.1f} ms, {theirs / ours:.1f} times less"
    figures.say(line, theirs >= TIMES_LESS * ours)
