"""The line in which pages, API calls and new sockets wait for the server's attention.

Without it a rush, such as every tab returning after a restart, is served all at once and so too late for anyone.
"""

import asyncio
import json
from typing import Any

from supportdesk.management.page_threads import Application

PLACES = 8
# Whoever takes longer is likely waiting for something else, such as the planner or Foundry, and lets the next one in.
HOLD_SECONDS = 0.25
# Sockets are turned away first, since each tab that gets in goes on to make calls.
LONGEST_FOR_SOCKETS = 100
LONGEST_FOR_REQUESTS = 2000
BUSY = 4529  # a close code


class Line:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(PLACES)
        self.length = 0

    def before(self, application: Application) -> Application:
        async def in_turn(scope: Any, receive: Any, send: Any) -> None:
            if scope["type"] == "websocket" and self.length >= LONGEST_FOR_SOCKETS:
                await _refuse_socket(receive, send)
            elif self.length >= LONGEST_FOR_REQUESTS:
                await _refuse_request(send)
            else:
                await self._serve(application, scope, receive, send)

        return in_turn

    async def _serve(self, application: Application, scope: Any, receive: Any, send: Any) -> None:
        """A place is held until the answer begins."""
        self.length += 1
        try:
            await self._places.acquire()
        finally:
            self.length -= 1
        has_place = True

        def leave() -> None:
            nonlocal has_place
            if has_place:
                has_place = False
                self._places.release()

        def leave_and_send(message: Any) -> Any:
            leave()
            return send(message)

        asyncio.get_running_loop().call_later(HOLD_SECONDS, leave)
        try:
            await application(scope, receive, leave_and_send)
        finally:
            leave()


async def _refuse_socket(receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "websocket.accept"})  # only an open socket can carry a close code
    await send({"type": "websocket.close", "code": BUSY})


async def _refuse_request(send: Any) -> None:
    headers = [(b"Content-Type", b"application/json"), (b"Retry-After", b"10")]
    error = {"code": "unavailable", "message": "The server is busy. Try again in a moment."}
    await send({"type": "http.response.start", "status": 503, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"error": error}).encode()})
