"""The ASGI application. Run it with `supportdesk serve`, which also starts the engine that answers questions."""

from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import ProtocolTypeRouter, URLRouter
from django.urls import path, re_path

from supportdesk.api.monitoring import Health, Metrics
from supportdesk.management.assets import is_asset
from supportdesk.management.line import Line
from supportdesk.management.page_threads import OneTripHandler
from supportdesk.realtime.consumer import MemberSocket


class NoSuchSocket(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.close()


line = Line()
django = OneTripHandler()
pages = line.before(django)
# Probes come by IP address over plain HTTP, so they are answered before Django checks the host.
probes = {"/healthz": Health.as_asgi(), "/metrics": Metrics.as_asgi()}


async def http(scope: Any, receive: Any, send: Any) -> None:
    # Assets skip the line: one page asks for dozens at once, and each is quick.
    await probes.get(scope["path"], django if is_asset(scope["path"]) else pages)(scope, receive, send)


sockets = URLRouter([path("ws/<slug:slug>/", MemberSocket.as_asgi()), re_path("", NoSuchSocket.as_asgi())])
application = ProtocolTypeRouter({"http": http, "websocket": line.before(sockets)})
