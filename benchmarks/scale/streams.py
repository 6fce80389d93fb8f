"""Members who ask over sockets."""

import asyncio
import contextlib
import itertools
import json
import time
import uuid
from dataclasses import dataclass

from benchmarks.scale import text
from benchmarks.scale.figures import percentile
from benchmarks.scale.rig import BRIEF, DELTAS, GAP, REPLY, browser, cpu_seconds
from benchmarks.scale.sizes import LARGEST
from tests.support.clients import ENDED

MEMBERS = 50
REPLY_SECONDS = DELTAS * GAP
READING_SECONDS = 1.2  # longer than the pause that the desk keeps before a follow-up
TURNS_PER_CONVERSATION = 4
_asked = itertools.count()


@dataclass
class Heard:
    added_ms: float = 0  # to the first text, beyond the gateway's own delay
    longest_gap_ms: float = 0
    late: float = 0  # as a share of the reply's own time
    whole: bool = False
    cited: bool = False


async def open_socket(rig, server, member):
    socket = await rig.http.ws_connect(f"{server.url}/ws/{LARGEST}/", headers=browser(member), origin=server.url)
    while (await socket.receive_json())["type"] != "ready":
        pass
    return socket


class Member:
    def __init__(self, rig, socket):
        self.rig, self.socket, self.conversation, self.turns = rig, socket, None, 0

    async def ask(self, suffix=""):
        question = text.question(next(_asked) % self.rig.size.articles) + suffix
        client_id, heard, streamed = uuid.uuid4().hex, Heard(), ""
        frame = {"type": "send", "conversation": self.conversation, "client_id": client_id, "text": question}
        began = last = time.monotonic()
        await self.socket.send_json(frame)
        while True:
            frame, now = json.loads(await self.socket.receive_str(timeout=120)), time.monotonic()
            assert frame["type"] != "error", frame
            if frame["type"] == "delta":
                if streamed:
                    heard.longest_gap_ms = max(heard.longest_gap_ms, (now - last) * 1000)
                else:
                    heard.added_ms = (now - began - GAP) * 1000
                streamed, last = streamed + frame["text"], now
            elif frame["type"] == "turn" and (turn := frame["turn"])["status"] in ENDED:
                assert turn["client_id"] == client_id
                break
        heard.added_ms = heard.added_ms or (now - began - GAP) * 1000
        heard.late = (now - began) / REPLY_SECONDS - 1
        heard.whole = turn["status"] == "completed" and turn["reply"] == REPLY and REPLY.startswith(streamed)
        heard.cited = bool(turn["sources"])
        self.turns += not suffix
        self.conversation = turn["conversation"] if self.turns % TURNS_PER_CONVERSATION else None
        return heard


@contextlib.asynccontextmanager
async def members(rig, server, count):
    """Each has asked once, so that nothing is measured cold."""
    people = [Member(rig, await open_socket(rig, server, number)) for number in range(2, count + 2)]
    try:
        for each in people:
            await each.ask(f" {BRIEF}")
        yield people
    finally:
        await asyncio.gather(*(each.socket.close() for each in people))


async def talk(people, goes_on):
    """They start over the time of one reply. Each asks again while `goes_on(their turns so far)`."""

    async def one(place, member):
        await asyncio.sleep(REPLY_SECONDS * place / len(people))
        heard = [await member.ask()]
        while goes_on(len(heard)):
            await asyncio.sleep(READING_SECONDS)
            heard.append(await member.ask())
        return heard

    return list(itertools.chain(*await asyncio.gather(*itertools.starmap(one, enumerate(people)))))


def first_text(heard):
    return [percentile([each.added_ms for each in heard], percent) for percent in (50, 99)]


async def cpu_per_turn(server, people):
    """In milliseconds, with what the people heard."""
    before = cpu_seconds(server)
    heard = await talk(people, lambda turns: turns < TURNS_PER_CONVERSATION)
    return (cpu_seconds(server) - before) * 1000 / len(heard), heard


async def burst(rig, figures):
    async with rig.server() as server, members(rig, server, 200) as people:
        before, began = cpu_seconds(server), time.monotonic()
        heard = await talk(people, lambda turns: False)
        share = (cpu_seconds(server) - before) / (time.monotonic() - began)
    whole, latest = sum(each.whole for each in heard), max(each.late for each in heard)
    line = f"200 replies: {whole} whole, the latest {latest:.1%} late, {share:.0%} of a core"
    figures.say(line, whole == len(heard) and latest <= 0.1)
