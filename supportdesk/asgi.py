"""The ASGI application. Run it with `supportdesk serve`, which also starts the engine that answers questions."""

from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.asgi import ASGIHandler
from django.urls import path, re_path

from supportdesk.api.monitoring import Health, Metrics
from supportdesk.realtime.consumer import MemberSocket


class NoSuchSocket(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.close()


pages = ASGIHandler()
# Probes come by IP address over plain HTTP, so they are answered before Django checks the host.
probes = {"/healthz": Health.as_asgi(), "/metrics": Metrics.as_asgi()}


async def http(scope: Any, receive: Any, send: Any) -> None:
    await probes.get(scope["path"], pages)(scope, receive, send)


sockets = URLRouter([path("ws/<slug:slug>/", MemberSocket.as_asgi()), re_path("", NoSuchSocket.as_asgi())])
application = ProtocolTypeRouter({"http": http, "websocket": sockets})
