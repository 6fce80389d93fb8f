"""The things that go wrong, in a seeded order."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable

from benchmarks.chaos.members import Tab
from tests.support.installation import Installation, Server
from tests.support.services import Postgres, Redis


class Havoc:
    def __init__(self, desk: Installation, postgres: Postgres, redis: Redis, servers: list[Server], seed: int) -> None:
        self.desk, self.postgres, self.redis, self.servers = desk, postgres, redis, servers
        self.dice = random.Random(seed)
        self.tabs: list[Tab] = []
        self.done: Counter[str] = Counter()
        self.rounds = 0
        self.drain_statuses: list[int] = []

    async def wreak(self, pause: float, long_outage: float, more_to_ask: Callable[[], bool]) -> None:
        async def long_postgres_outage() -> None:
            await self._postgres_away(long_outage, crash=False)

        acts = [self.kill_server, self.drain_server, self.restart_redis, self.crash_postgres, self.drop_sockets]
        while more_to_ask():
            this_round = [*acts, long_postgres_outage] if long_outage and not self.rounds else acts
            for act in self.dice.sample(this_round, len(this_round)):
                await asyncio.sleep(pause * self.dice.uniform(0.5, 1.5))
                if not more_to_ask():
                    return
                await act()
                self.done[act.__name__] += 1
            self.rounds += 1

    async def kill_server(self) -> None:
        server = self.dice.choice(self.servers)
        server.kill()
        await self._replace(server)

    async def drain_server(self) -> None:
        server = self.dice.choice(self.servers)
        server.process.terminate()
        self.drain_statuses.append(await asyncio.to_thread(server.process.wait, 60))
        await self._replace(server)

    async def restart_redis(self) -> None:
        self.redis.stop()
        await asyncio.sleep(self.dice.uniform(0, 4))
        await asyncio.to_thread(self.redis.start)

    async def crash_postgres(self) -> None:
        await self._postgres_away(self.dice.uniform(0, 3), crash=True)

    async def drop_sockets(self) -> None:
        for tab in self.dice.sample(self.tabs, len(self.tabs) // 2):
            tab.drop()

    async def _postgres_away(self, seconds: float, *, crash: bool) -> None:
        await asyncio.to_thread(self.postgres.stop, crash=crash)
        await asyncio.sleep(seconds)
        await asyncio.to_thread(self.postgres.start)

    async def _replace(self, server: Server) -> None:
        self.servers[self.servers.index(server)] = await asyncio.to_thread(self.desk.serve, port=server.port)
