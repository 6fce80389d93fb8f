"""Foundry's front door: the Responses and session routes of one agent."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from azure.ai.agentserver.core.platform_headers import CLIENT_HEADER_PREFIX, FOUNDRY_CALL_ID, SESSION_ID, USER_ID
from azure.ai.agentserver.responses import ResponsesAgentServerHost
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .callers import Caller, identify
from .errors import Refusal, invalid, not_found
from .sessions import LIFETIME, Session, Sessions, chosen_session_id
from .store import ResponseStore
from .switches import Switches

PROJECT_PATH = "/api/projects/local"
AGENT_NAME = "support"
AGENT_VERSION = "1"
LARGEST_BODY = 32 * 2**20

_AGENT = f"{PROJECT_PATH}/agents/{AGENT_NAME}/endpoint"
_PROTOCOL = f"{_AGENT}/protocols/openai"
_VERSION = {"type": "version_ref", "agent_version": AGENT_VERSION}
_PASSED_HEADERS = (CLIENT_HEADER_PREFIX, "traceparent", "x-request-id")


class Gateway:
    def __init__(self, sessions: Sessions, store: ResponseStore, switches: Switches) -> None:
        self._sessions = sessions
        self._store = store
        self._switches = switches
        # Serves stored responses without waking a session. It has no handler, and never gets a turn.
        self._archive = ResponsesAgentServerHost(store=store, configure_observability=None)

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/readiness", lambda _: JSONResponse({"status": "healthy"})),
                self._route(f"{_PROTOCOL}/responses", self._create_response, "POST"),
                self._route(f"{_PROTOCOL}/responses/{{id}}", self._reach_response, "GET", "DELETE"),
                self._route(f"{_PROTOCOL}/responses/{{id}}/cancel", self._reach_response, "POST"),
                self._route(f"{_PROTOCOL}/responses/{{id}}/input_items", self._reach_response, "GET"),
                self._route(f"{_AGENT}/sessions", self._create_session, "POST"),
                self._route(f"{_AGENT}/sessions", self._list_sessions, "GET"),
                self._route(f"{_AGENT}/sessions/{{id}}:stop", self._stop_session, "POST"),
                self._route(f"{_AGENT}/sessions/{{id}}", self._get_session, "GET"),
                self._route(f"{_AGENT}/sessions/{{id}}", self._delete_session, "DELETE"),
            ],
            # Any token will do here, so a web page must not get in by pointing its own name at loopback.
            middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
            exception_handlers={Refusal: _refuse, HTTPException: _refuse, ClientDisconnect: _refuse},
        )

    def _route(self, path: str, view: Callable[[Request, Caller], Awaitable[ASGIApp]], *methods: str) -> Route:
        async def endpoint(request: Request) -> ASGIApp:
            return await view(request, identify(request, self._switches))

        return Route(path, endpoint, methods=methods)

    async def _create_response(self, request: Request, caller: Caller) -> ASGIApp:
        body = await _read_object(request)
        if body.get("conversation"):
            raise invalid("The emulator has no conversation objects. Chain turns with previous_response_id.")
        session_id = body["agent_session_id"] = chosen_session_id(body.get("agent_session_id"))
        body["agent_reference"] = {"type": "agent_reference", "name": AGENT_NAME, "version": AGENT_VERSION}
        body.pop("response_id", None)  # a chosen id could collide with another user's in the container's memory
        if not self._switches.chains_cross_sessions:
            previous = self._store.find(caller.user_id, str(body.get("previous_response_id")))
            if previous and previous.get("agent_session_id") != session_id:
                raise Refusal(403, "session_not_accessible", "The previous response belongs to another session.")

        async def turn(scope: Scope, receive: Receive, send: Send) -> None:
            async with self._sessions.enter(session_id, caller) as host:
                await _forward(host, caller, json.dumps(body).encode())(scope, receive, send)

        return turn

    async def _reach_response(self, request: Request, caller: Caller) -> ASGIApp:
        response = self._store.find(caller.user_id, request.path_params["id"])
        if response is None:
            raise not_found("response")
        host = self._sessions.running_host(response.get("agent_session_id", ""))
        # A container answers 404 to deleting a foreground turn that is still winding down, and keeps its text.
        if host is None or (request.method == "DELETE" and not response.get("background")):
            host = self._archive
        return _forward(host, caller, b"")

    async def _create_session(self, request: Request, caller: Caller) -> Response:
        body = await _read_object(request)
        if body.get("version_indicator") != _VERSION:
            raise invalid(f"version_indicator must be a version_ref to version {AGENT_VERSION}.")
        session_id = chosen_session_id(body.get("agent_session_id"))
        if self._sessions.find(session_id, caller):
            raise Refusal(409, "conflict", "A session with this id already exists.")
        return JSONResponse(self._describe(self._sessions.wake(session_id, caller)), 201)

    async def _list_sessions(self, request: Request, caller: Caller) -> Response:
        query = request.query_params
        limit, order = query.get("limit", "20"), query.get("order", "desc")
        if limit not in map(str, range(1, 101)) or order not in ("asc", "desc"):
            raise invalid("limit must be from 1 to 100, and order must be asc or desc.")
        sessions = self._sessions.visible_to(caller)[:: 1 if order == "asc" else -1]
        places = {session.id: place for place, session in enumerate(sessions)}
        if any(query[cursor] not in places for cursor in ("after", "before") if cursor in query):
            raise invalid("after and before must name a session.")
        sessions = sessions[places.get(query.get("after", ""), -1) + 1 : places.get(query.get("before", ""))]
        page = sessions[: int(limit)]
        return JSONResponse(
            {
                "data": [self._describe(session) for session in page],
                "first_id": page[0].id if page else None,
                "last_id": page[-1].id if page else None,
                "has_more": len(page) < len(sessions),
            }
        )

    async def _get_session(self, request: Request, caller: Caller) -> Response:
        return JSONResponse(self._describe(self._sessions.get(request.path_params["id"], caller)))

    async def _stop_session(self, request: Request, caller: Caller) -> Response:
        await self._sessions.stop(self._sessions.get(request.path_params["id"], caller))
        return Response(status_code=204)

    async def _delete_session(self, request: Request, caller: Caller) -> Response:
        if session := self._sessions.find(request.path_params["id"], caller):
            await self._sessions.delete(session)
        return Response(status_code=204)

    def _describe(self, session: Session) -> dict[str, Any]:
        return {
            "agent_session_id": session.id,
            "version_indicator": _VERSION,
            "status": self._sessions.status(session),
            "created_at": int(session.created_at),
            "last_accessed_at": int(session.last_accessed_at),
            "expires_at": int(session.last_accessed_at + LIFETIME),
            "stopped_at": session.stopped_at and int(session.stopped_at),
        }


def _forward(host: ResponsesAgentServerHost, caller: Caller, body: bytes) -> ASGIApp:
    """Hands a request to a container as the platform does: the caller's token and identity stay outside."""

    async def forward(scope: Scope, receive: Receive, send: Send) -> None:
        injected = {USER_ID: caller.user_id, FOUNDRY_CALL_ID: caller.new_call_id(), "content-type": "application/json"}
        headers = [header for header in scope["headers"] if header[0].decode("latin-1").startswith(_PASSED_HEADERS)]
        headers += [(name.encode(), value.encode()) for name, value in injected.items()]
        path = scope["path"].removeprefix(_PROTOCOL)
        inner = {key: scope[key] for key in ("type", "asgi", "http_version", "method", "scheme", "query_string")}
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_inside() -> Message:
            return unread.pop() if unread else await receive()  # after the body, only the disconnect

        await host({**inner, "path": path, "raw_path": path.encode(), "headers": headers}, receive_inside, send)

    return forward


async def _read_object(request: Request) -> dict[str, Any]:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > LARGEST_BODY:
            raise Refusal(413, "request_too_large", f"A request holds at most {LARGEST_BODY // 2**20} MiB.")
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise invalid("The request body must be a JSON object.")
    return body


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, HTTPException):
        message = f"No such route. The emulator serves the responses and sessions of {_AGENT}."
        refusal = Refusal(error.status_code, "not_found", message)
    else:
        refusal = invalid("The request ended before its body did.")
    headers = {SESSION_ID: refusal.session_id} if refusal.session_id else None
    return JSONResponse(refusal.body, refusal.status, headers)
