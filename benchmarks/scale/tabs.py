"""A browser tab for each member: all arrive at once, as after a restart, and then sit idle."""

import asyncio
import contextlib
import itertools
import random
import time

import aiohttp

from benchmarks.scale.pages import timed
from benchmarks.scale.rig import browser, cpu_seconds, megabytes

# As in the workspace's socket.js
HANDSHAKE_SECONDS, LAST_RETRY_SECONDS, PING_SECONDS = 10, 10, 120
BUSY, BUSY_SECONDS = 4529, (5, 45)
CALLS = ["/conversations?news=true", "/conversations", "/actions"]  # a tab in the background makes only the first

WATCH_SECONDS = 110  # two rounds of the server's own pings
PATIENCE_SECONDS = 400


async def idle(rig, figures):
    """Browsers, since a cookie costs more to check than a token."""
    everyone = rig.facts["members"]
    async with rig.server() as server:
        began, sockets, readers, calls = time.monotonic(), [], [], []

        async def arrive(member, slug):
            sockets.append(socket := await _connect_as_a_page_does(rig, server, member, slug))
            readers.append(asyncio.create_task(_listen(socket)))
            calls.append(await _catch_up(rig, server, member, slug))

        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*itertools.starmap(arrive, everyone)), PATIENCE_SECONDS)
        line = f"{len(sockets):,} of {len(everyone):,} tabs connected in {time.monotonic() - began:.0f} s"
        figures.say(f"{line}; their calls took up to {max(calls) / 1000:.1f} s", len(calls) == len(everyone))
        pinging = asyncio.create_task(_ping(sockets))
        await asyncio.sleep(12)  # for daphne to forget the attempts that failed
        before = cpu_seconds(server)
        await asyncio.sleep(WATCH_SECONDS)
        share, memory = (cpu_seconds(server) - before) / WATCH_SECONDS, megabytes(server)
        still_open = sum(not each.done() for each in readers)
        line = f"{still_open:,} idle tabs: {memory:.0f} MB in all, {share:.1%} of a core"
        figures.say(line, still_open == len(readers) and memory < 500 and share < 0.08)
        for each in (pinging, *readers):
            each.cancel()
        await asyncio.wait(readers)
        await asyncio.gather(*(each.close() for each in sockets))


async def _connect_as_a_page_does(rig, server, member, slug):
    chance, headers = random.Random(member), browser(member)
    await asyncio.sleep(chance.uniform(0, LAST_RETRY_SECONDS))
    while True:
        socket = None
        with contextlib.suppress(TimeoutError, aiohttp.ClientError):
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                socket = await rig.http.ws_connect(f"{server.url}/ws/{slug}/", headers=headers, origin=server.url)
                async for message in socket:
                    if message.json()["type"] == "ready":
                        return socket
        is_busy = socket and socket.close_code == BUSY
        if socket:
            await socket.close()
        await asyncio.sleep(chance.uniform(*BUSY_SECONDS) if is_busy else LAST_RETRY_SECONDS * chance.uniform(0.5, 1))


async def _catch_up(rig, server, member, slug):
    """Returns how long the slowest call took."""
    headers = browser(member) | {"X-Tenant": slug}
    answers = await asyncio.gather(
        *(timed(rig, "GET", f"{server.url}/api/v1{path}", headers=headers) for path in CALLS)
    )
    assert all(response.ok for response, _, _ in answers)
    return max(milliseconds for _, _, milliseconds in answers)


async def _listen(socket):
    async for _ in socket:  # which answers the server's pings
        pass


async def _ping(sockets):
    began = time.monotonic()
    for number, socket in enumerate(itertools.cycle(sockets)):
        await asyncio.sleep(began + number * PING_SECONDS / len(sockets) - time.monotonic())
        await socket.send_str('{"type":"ping"}')
