import asyncio
import contextlib

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from tests.support.clients import SocketClient
from tests.support.installation import Installation
from tests.support.scripted_foundry import Gate, ScriptedFoundry, says
from tests.support.services import Postgres, Redis, eventually, query

METRICS_TOKEN = "made-up-metrics-token"
MEMBERS, SLOTS = 10, 5


def get(server, path, **headers):
    return httpx2.get(server.url + path, headers=headers, trust_env=False, verify=False, timeout=30)


def figures(server):
    """The server's metrics, by name and then label values."""
    page = get(server, "/metrics", authorization=f"Bearer {METRICS_TOKEN}").raise_for_status()
    samples = (sample for family in text_string_to_metric_families(page.text) for sample in family.samples)
    return {" ".join([each.name, *filter(None, each.labels.values())]): each.value for each in samples}


def start_reply(foundry, socket, question):
    """Returns the turn, which has said "so far", and the gate that keeps back " and the rest"."""
    foundry.script(question, says("so far", gate := Gate(), " and the rest"))
    return socket.streaming(socket.send(question)), gate


def outcome(turn):
    return turn["status"], turn["error"] and turn["error"]["code"], turn["reply"]


COMPLETED = ("completed", None, "so far and the rest")
INTERRUPTED = ("failed", "interrupted", "so far")


class Link:
    """The network between one server and PostgreSQL."""

    def __init__(self, target):
        self.lose_commit_after = None  # bytes: the answer to the next commit that follows them never arrives
        self._target, self._writers, self._is_cut = target, set(), False

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        self.url = f"postgres://postgres@127.0.0.1:{self._listener.sockets[0].getsockname()[1]}/postgres"
        return self

    async def __aexit__(self, *_):
        self._listener.close()

    @contextlib.asynccontextmanager
    async def cut(self):
        self._is_cut = True
        for writer in self._writers:
            writer.close()
        try:
            yield
        finally:
            self._is_cut = False

    async def _carry(self, from_server, to_server):
        self._writers.add(to_server)
        with contextlib.suppress(OSError), contextlib.closing(to_server):
            if not self._is_cut:
                from_database, to_database = await asyncio.open_connection("127.0.0.1", self._target)
                await asyncio.gather(self._pipe(from_server, to_database), self._pipe(from_database, to_server, True))
        self._writers.discard(to_server)

    async def _pipe(self, reader, writer, is_answer=False):
        marked = False
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(2**16):
                marked = marked or (is_answer and self.lose_commit_after and self.lose_commit_after in data)
                if marked and b"COMMIT" in data:
                    self.lose_commit_after = None
                    return
                writer.write(data)


class Cluster(contextlib.ExitStack):
    """The last of its servers reaches PostgreSQL through `link`."""

    def __init__(self, background, folder):
        super().__init__()
        self._background, self._folder = background, folder

    def __enter__(self):
        with contextlib.ExitStack() as parts:
            self.postgres, self.redis = parts.enter_context(Postgres()), parts.enter_context(Redis())
            self.foundry = parts.enter_context(self._background.enter(ScriptedFoundry()))
            self.link = parts.enter_context(self._background.enter(Link(self.postgres.port)))
            env = {"REDIS_URL": self.redis.url, "SUPPORTDESK_METRICS_TOKEN": METRICS_TOKEN}
            env |= {"DATABASE_URL": self.postgres.url(), "SUPPORTDESK_FIRST_EVENT_SECONDS": "3"}
            self.desk = parts.enter_context(Installation(self._folder, **env))
            self.desk.set_up(self.foundry.endpoint, MEMBERS, max_sessions=1)
            self.servers = [self._launch(number) for number in range(3)]
            self.push(parts.pop_all())
        return self

    def _launch(self, number):
        return self.desk.launch(DATABASE_URL=self.link.url if number == 2 else self.postgres.url())

    @contextlib.contextmanager
    def borrowed(self):
        self.servers = [self._launch(n) if s.process.poll() is not None else s for n, s in enumerate(self.servers)]
        self.wait_until_whole()
        self.limit(SLOTS)
        self.foundry.peak.clear()
        with contextlib.ExitStack() as self._sockets:
            yield

    def wait_until_whole(self):
        for server in self.servers:
            server.wait_until_healthy()
            eventually(lambda server=server: figures(server)["supportdesk_redis_up"])

    def socket(self, server, member=0):
        client = SocketClient(self.servers[server].url, "acme", self.desk.tokens[member])
        self._sockets.callback(client.close)
        return client

    def api(self, server, member=0):
        return self.desk.api(self.servers[server], member)

    def limit(self, slots):
        query(self.postgres.url(), "UPDATE pools_pool SET turns_per_session = %s RETURNING id", slots)

    def row(self, turn):
        return query(self.postgres.url(), "SELECT * FROM chat_turn WHERE id = %s", turn["id"])[0]

    def link_cut(self):
        return self._background.enter(self.link.cut())
