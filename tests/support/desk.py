"""The real server inside the test process, where it shares the tests' database and settings."""

import contextlib
import functools
import threading

from tenants.access import issue_token
from tests.support.background import BackgroundLoop
from tests.support.clients import SocketClient, api_client


@functools.cache
def _listen():
    """Twisted runs only once in a process, so the listener lasts and each test gets a new engine."""
    from supportdesk.asgi import application
    from supportdesk.management.bounded_daphne import BoundedServer, loop

    ready = threading.Event()
    server = BoundedServer(application, "127.0.0.1", 0, ready.set)
    threading.Thread(target=server.run, daemon=True).start()
    assert ready.wait(30)
    return f"http://127.0.0.1:{server.listening_addresses[0][1]}", BackgroundLoop(loop)


class Desk(contextlib.ExitStack):
    def __enter__(self):
        from supportdesk.management.serving import running_engine

        self.url, self.loop = _listen()
        self.engine = self.enter_context(self.loop.enter(running_engine(alone=True)))
        self.callback(self.drop_sockets)
        return self

    def drop_sockets(self):
        from supportdesk.realtime import consumer

        for socket in list(consumer.connected.values()):
            self.loop.run(socket.shut(consumer.TRY_LATER))

    def socket(self, member):
        client = SocketClient(self.url, member.tenant.slug, issue_token(member))
        self.callback(client.close)
        return client

    def api(self, member):
        return self.enter_context(api_client(self.url, issue_token(member)))
