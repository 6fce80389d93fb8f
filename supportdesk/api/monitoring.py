import contextlib
import hmac

from channels.db import database_sync_to_async
from channels.generic.http import AsyncHttpConsumer
from django.conf import settings
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from supportdesk.chat import engine, metrics
from supportdesk.chat.database import OUTAGES, Unavailable

PLAIN = [(b"Content-Type", b"text/plain"), (b"Cache-Control", b"no-store")]


class Health(AsyncHttpConsumer):  # type: ignore[misc]
    async def handle(self, body: bytes) -> None:
        with contextlib.suppress(Unavailable):
            if engine.current().healthy:
                await self.send_response(200, b"ok\n", headers=PLAIN)
                return
        await self.send_response(503, b"not taking turns\n", headers=PLAIN)


class Metrics(AsyncHttpConsumer):  # type: ignore[misc]
    async def handle(self, body: bytes) -> None:
        offered = dict(self.scope["headers"]).get(b"authorization", b"")
        if not settings.METRICS_TOKEN:
            await self.send_response(404, b"Set SUPPORTDESK_METRICS_TOKEN to switch metrics on.\n", headers=PLAIN)
        elif not hmac.compare_digest(offered, f"Bearer {settings.METRICS_TOKEN}".encode()):
            await self.send_response(401, b"Send the metrics token as a bearer token.\n", headers=PLAIN)
        else:
            try:
                figures = await database_sync_to_async(generate_latest, thread_sensitive=False)(metrics.registry)
            except OUTAGES:
                await self.send_response(503, b"The database is unavailable.\n", headers=PLAIN)
            else:
                await self.send_response(200, figures, headers=[(b"Content-Type", CONTENT_TYPE_PLAIN_0_0_4.encode())])
