import contextlib
import hmac
from typing import Any

from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.generic.http import AsyncHttpConsumer
from django.conf import settings
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from supportdesk.chat import engine, metrics
from supportdesk.chat.database import OUTAGES, Unavailable

PLAIN = [(b"Content-Type", b"text/plain"), (b"Cache-Control", b"no-store")]


class Probe(AsyncHttpConsumer):  # type: ignore[misc]
    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first hop to a shared thread, which during an outage is waiting for the database.
        await getattr(self, get_handler_name(message))(message)


class Health(Probe):
    async def handle(self, body: bytes) -> None:
        with contextlib.suppress(Unavailable):
            if engine.current().healthy:
                await self.send_response(200, b"ok\n", headers=PLAIN)
                return
        await self.send_response(503, b"not taking turns\n", headers=PLAIN)


class Metrics(Probe):
    async def handle(self, body: bytes) -> None:
        offered = dict(self.scope["headers"]).get(b"authorization", b"")
        if not settings.METRICS_TOKEN:
            await self.send_response(404, b"Set SUPPORTDESK_METRICS_TOKEN to switch metrics on.\n", headers=PLAIN)
        elif not hmac.compare_digest(offered, f"Bearer {settings.METRICS_TOKEN}".encode()):
            await self.send_response(401, b"Send the metrics token as a bearer token.\n", headers=PLAIN)
        else:
            figures = await self._figures()
            await self.send_response(200, figures, headers=[(b"Content-Type", CONTENT_TYPE_PLAIN_0_0_4.encode())])

    @staticmethod
    async def _figures() -> bytes:
        shared, redis_is_up = b"", False
        with contextlib.suppress(Unavailable, *OUTAGES):
            running = engine.current()
            redis_is_up = bool(running.relay and running.relay.connected)
            if running.database.is_up:
                shared = await database_sync_to_async(generate_latest, thread_sensitive=False)(metrics.installation)
        metrics.DATABASE_UP.set(bool(shared))
        metrics.REDIS_UP.set(redis_is_up)
        return generate_latest(metrics.registry) + shared
