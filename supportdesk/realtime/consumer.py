import asyncio
import logging
from typing import Any

from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.http import HttpRequest
from django.http.cookie import parse_cookie
from django.utils import translation
from django.utils.translation import gettext as _

from supportdesk.chat import engine
from supportdesk.chat.database import OUTAGES, Unavailable
from supportdesk.chat.hub import encode
from supportdesk.realtime import admission, frames
from tenants.errors import Refused
from tenants.text import storable

log = logging.getLogger(__name__)

SOCKETS_PER_MEMBER = 25
SOCKETS_PER_SERVER = 10_000
RECHECK_SECONDS = 3  # a revoked socket must close within 5
# Close codes
TRY_LATER, REVOKED, TOO_MANY_SOCKETS = 4503, 4401, 4429

connected: dict[admission.Pass, "MemberSocket"] = {}


def _language(headers: dict[str, str]) -> str:
    request = HttpRequest()
    request.COOKIES = parse_cookie(headers.get("cookie", ""))
    request.META["HTTP_ACCEPT_LANGUAGE"] = headers.get("accept-language", "")
    return translation.get_language_from_request(request)


class MemberSocket(AsyncWebsocketConsumer):  # type: ignore[misc]
    """Carries all of one member's turns in one tenant."""

    entry: admission.Pass | None = None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """For each frame, Channels would start a task, and hop to a shared thread to tidy database connections."""
        self.scope, self.base_send = scope, send
        try:
            while (message := await receive())["type"] != "websocket.disconnect":
                await getattr(self, get_handler_name(message))(message)
        finally:
            self._leave()

    async def connect(self) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        try:
            self.engine = engine.current()
            if not self.engine.healthy:
                await self.accept()  # only an open socket can carry a close code
                raise Unavailable
            slug, query = self.scope["url_route"]["kwargs"]["slug"], self.scope["query_string"].decode("latin-1")
            entry = await database_sync_to_async(admission.admit)(slug, headers, query)
            if not entry:
                await self.close()
                return
            await self.accept()
            translation.activate(_language(headers))  # for this socket's task alone
            mine = self.engine.hub.sockets.get(entry.member.pk, ())
            if len(mine) >= SOCKETS_PER_MEMBER or len(connected) >= SOCKETS_PER_SERVER:
                await self._turn_away()
                return
            self.entry, self.allowance = entry, frames.Allowance()
            connected[entry] = self
            await self.engine.join(entry.member, self.send)
            self._reply({"type": "ready"})
        except (Unavailable, *OUTAGES):
            await self.shut(TRY_LATER)

    async def _turn_away(self) -> None:
        refusal = Refused("too_many_sockets", _("Too many tabs are open. Close one, and this one will connect."))
        await self.send(encode(self._error(refusal, {})))
        await self.close(TOO_MANY_SOCKETS)

    async def shut(self, code: int) -> None:
        self._leave()
        await self.close(code)

    def _leave(self) -> None:
        if self.entry:
            del connected[self.entry]
            self.engine.leave(self.entry.member, self.send)
            self.entry = None

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self.entry:
            return
        data: dict[str, Any] = {}
        try:
            try:
                data = frames.decode(text_data)
            finally:
                self.allowance.spend()
            await self._handle(self.entry, frames.validate(data))
        except Refused as refusal:
            self._reply(self._error(refusal, data))

    async def _handle(self, entry: admission.Pass, frame: frames.Frame) -> None:
        match frame:
            case frames.Send():
                turn, is_new = await self.engine.ask(entry.member, frame.conversation, frame)
                if not is_new:
                    self.engine.show(turn, self.send)
            case frames.Stop():
                await self.engine.stop(entry.member, frame.turn)
            case frames.Sync():
                await self.engine.sync(entry.member, frame.turn, self.send)
            case frames.Ping():
                self._reply({"type": "pong"})

    @staticmethod
    def _error(refusal: Refused, about: dict[str, Any]) -> dict[str, Any]:
        client_id, turn = about.get("client_id"), about.get("turn")
        return {
            "type": "error",
            "client_id": storable(client_id[:200]) if isinstance(client_id, str) else None,
            "turn": turn if isinstance(turn, int) else None,
            "code": refusal.code,
            "message": refusal.message,
        }

    def _reply(self, frame: dict[str, Any]) -> None:
        self.engine.hub.send([self.send], frame)  # through the hub, to stay in order with its frames


async def close_revoked_sockets() -> None:
    """Runs for the life of the process."""
    while True:
        await asyncio.sleep(RECHECK_SECONDS)
        try:
            # On a thread of its own: a rush of new sockets must not delay it.
            check = database_sync_to_async(admission.revoked, thread_sensitive=False)
            for entry in await check(list(connected)) if connected else ():
                if socket := connected.get(entry):
                    await socket.shut(REVOKED)
        except OUTAGES:
            continue
        except Exception:
            log.exception("sockets not rechecked")
