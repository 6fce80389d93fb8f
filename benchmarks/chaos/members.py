"""Members' tabs. They follow the socket protocol, but never poll: an open socket must be told everything."""

import asyncio
import contextlib
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from benchmarks.chaos import gateway
from tests.support.clients import ENDED

STOPPED_SHARE, FOLLOW_UP_SHARE = 0.05, 0.6


@dataclass
class View:
    """All that one tab was shown."""

    member: int
    turns: dict[str, dict] = field(default_factory=dict)  # by client_id, with deltas applied
    members_named: set[int] = field(default_factory=set)
    garbled: set[str] = field(default_factory=set)
    refusals: list[str] = field(default_factory=list)
    connections: int = 0

    def unfinished(self) -> list[dict]:
        return [turn for turn in self.turns.values() if turn["status"] not in ENDED]


class Tab:
    def __init__(self, member: int, slug: str, token: str, ports: list[int], seed: str) -> None:
        self.view = View(member)
        self.asked: dict[str, str] = {}  # text by client_id
        self.dice = random.Random(seed)
        self._network_dice = random.Random(f"{seed} network")
        self._slug, self._token, self._ports = slug, token, ports
        self._unacknowledged: dict[str, dict] = {}
        self._by_id: dict[int, dict] = {}
        self._socket: ClientConnection | None = None

    async def stay_connected(self) -> None:
        """To any server, as behind a load balancer with no stickiness."""
        headers = {"Authorization": f"Bearer {self._token}"}
        while True:
            address = f"ws://127.0.0.1:{self._network_dice.choice(self._ports)}/ws/{self._slug}/"
            with contextlib.suppress(OSError, WebSocketException):
                async with connect(address, additional_headers=headers, proxy=None, close_timeout=1) as self._socket:
                    async for text in self._socket:
                        self.view.members_named |= gateway.members_named_in(text)
                        await self._take(json.loads(text))
            await asyncio.sleep(self._network_dice.uniform(0.2, 1.5))

    def drop(self) -> None:
        if self._socket:
            self._socket.transport.abort()

    async def ask(self, fate: str, conversation: int | None = None) -> str:
        """Returns the client_id."""
        text = gateway.question(self.view.member, len(self.asked), fate)
        client_id = f"m{self.view.member}q{len(self.asked)}"
        self.asked[client_id] = text
        frame = {"type": "send", "conversation": conversation, "client_id": client_id, "text": text}
        self._unacknowledged[client_id] = frame
        await self._send(frame)
        return client_id

    async def work(self, more_to_ask: Callable[[], bool]) -> None:
        conversation = None
        while more_to_ask():
            (fate,) = self.dice.choices(list(gateway.FATES), list(gateway.FATES.values()))
            stops, follows_up = self.dice.random() < STOPPED_SHARE, self.dice.random() < FOLLOW_UP_SHARE
            client_id = await self.ask(fate, conversation if follows_up else None)
            turn = await self.when(client_id, lambda turn: True)
            if stops:
                await asyncio.sleep(self.dice.random())
                await self._send({"type": "stop", "turn": turn["id"]})
            conversation = (await self.when(client_id, lambda turn: turn["status"] in ENDED))["conversation"]

    async def when(self, client_id: str, holds: Callable[[dict], bool]) -> dict:
        while not ((turn := self.view.turns.get(client_id)) and holds(turn)):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        return turn

    async def _send(self, frame: dict) -> None:
        with contextlib.suppress(OSError, WebSocketException):
            if self._socket:
                await self._socket.send(json.dumps(frame))

    async def _take(self, frame: dict) -> None:
        match frame["type"]:
            case "ready":
                self.view.connections += 1
                await self._catch_up()
            case "turn":
                turn = frame["turn"]
                self._unacknowledged.pop(turn["client_id"], None)
                self.view.turns[turn["client_id"]] = self._by_id[turn["id"]] = turn
                self._read(turn)
            case "delta":
                turn = self._by_id.get(frame["turn"])
                if turn and frame["seq"] == turn["seq"] + 1:
                    turn.update(seq=frame["seq"], reply=turn["reply"] + frame["text"])
                    self._read(turn)
                elif not turn or frame["seq"] > turn["seq"]:
                    await self._send({"type": "sync", "turn": frame["turn"]})
            case "error":
                self.view.refusals.append(frame["code"])
                await asyncio.sleep(0.5)
                if again := self._unacknowledged.get(frame["client_id"]):
                    await self._send(again)
                elif frame["turn"]:
                    await self._send({"type": "sync", "turn": frame["turn"]})

    async def _catch_up(self) -> None:
        syncs = [{"type": "sync", "turn": turn["id"]} for turn in self.view.unfinished()]
        for frame in (*self._unacknowledged.values(), *syncs):
            await self._send(frame)

    def _read(self, turn: dict) -> None:
        if not "".join(gateway.words_for(turn["text"])).startswith(turn["reply"]):
            self.view.garbled.add(turn["client_id"])
