"""A Foundry gateway that says what a test tells it to, and records what it was asked.

Unless scripted, it answers "Re: " and the question. Like the real one, it fences each chain to its maker.
"""

import asyncio
import json
import secrets
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import web

HANG_UP = object()  # a step: close the connection
VANISH = object()  # likewise, without TLS's goodbye


class Gate(threading.Event):
    """A step: the stream waits here until the test calls `set`."""


@dataclass
class Refusal:
    status: int
    code: str
    headers: dict = field(default_factory=dict)

    def response(self):
        error = {"code": self.code, "message": "upstream words", "type": "error", "param": None}
        return web.json_response({"error": error}, status=self.status, headers={"x-request-id": "req-7"} | self.headers)


def text_item(text, **part):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text, **part}]}


def created():
    return {"type": "response.created", "response": {"status": "in_progress", "output": []}}


def delta(text, item=0):
    return {"type": "response.output_text.delta", "output_index": item, "delta": text}


def ended(status, *output, **fields):
    return {"type": f"response.{status}", "response": {"status": status, "output": list(output), **fields}}


def failed(code):
    return ended("failed", error={"code": code, "message": "upstream words"})


def says(*steps):
    """A whole reply. Strings are its text, numbers are pauses in seconds, and other steps pass through."""
    whole = text_item("".join(step for step in steps if isinstance(step, str)))
    done = ended("completed", whole, usage={"input_tokens": 11, "output_tokens": 7})
    return [created(), *(delta(step) if isinstance(step, str) else step for step in steps), done]


@dataclass
class Call:
    headers: dict
    body: dict
    at: float = field(default_factory=time.monotonic)
    response_id: str = ""
    ended_at: float = 0

    identity = property(lambda self: self.headers["x-ms-user-identity"])
    session = property(lambda self: self.body["agent_session_id"])
    previous = property(lambda self: self.body.get("previous_response_id"))
    items = property(lambda self: [(i["role"], i["content"]) for i in self.body["input"] if i["role"] != "developer"])
    briefing = property(lambda self: "".join(i["content"] for i in self.body["input"] if i["role"] == "developer"))
    question = property(lambda self: self.items[-1][1])


class ScriptedFoundry:
    def __init__(self, tls=None):
        self._tls = tls
        self.calls = []
        self.owners = {}  # identity by response id
        self.fences_chains = True
        self.session_statuses = {}
        self.session_requests = []  # (method, session)
        self.running, self.peak = Counter(), Counter()  # streams by session
        self.default = lambda call: says("Re: ", call.question)
        self._scripts = {}

    def script(self, question, *answers):
        """The answers to successive calls with this question: each a Refusal or a list of steps."""
        self._scripts[question] = list(answers)

    def calls_of(self, question):
        return [call for call in self.calls if call.question == question]

    async def __aenter__(self):
        app = web.Application(client_max_size=2**25)
        base = "/api/projects/scripted/agents/support/endpoint"
        app.router.add_post(f"{base}/protocols/openai/responses", self._respond)
        app.router.add_delete(f"{base}/protocols/openai/responses/{{id}}", self._delete)
        app.router.add_route("*", f"{base}/sessions/{{session}}", self._session)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024, ssl_context=self._tls).start()
        host = "https://localhost" if self._tls else "http://127.0.0.1"
        self.endpoint = f"{host}:{self._runner.addresses[0][1]}/api/projects/scripted"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _session(self, request):
        session = request.match_info["session"]
        self.session_requests.append((request.method, session))
        if request.method != "GET":
            return web.Response(status=204)
        return web.json_response({"agent_session_id": session, "status": self.session_statuses.get(session, "active")})

    async def _delete(self, request):
        response_id = request.match_info["id"]
        if self.owners.get(response_id) != request.headers["x-ms-user-identity"]:
            return Refusal(404, "not_found").response()
        del self.owners[response_id]
        return web.json_response({"id": response_id, "deleted": True})

    async def _respond(self, request):
        call = Call({name.lower(): value for name, value in request.headers.items()}, await request.json())
        self.calls.append(call)
        owner = self.owners.get(call.previous)
        if call.previous and (not owner or (self.fences_chains and owner != call.identity)):
            return Refusal(404, "not_found").response()
        answer = self._scripts[call.question].pop(0) if self._scripts.get(call.question) else self.default(call)
        if isinstance(answer, Refusal):
            return answer.response()
        call.response_id = f"caresp_{secrets.token_hex(25)}"
        self.owners[call.response_id] = call.identity
        self.running[call.session] += 1
        self.peak[call.session] = max(self.peak[call.session], self.running[call.session])
        stream = web.StreamResponse(headers={"content-type": "text/event-stream", "x-request-id": "req-7"})
        try:
            await self._play(answer, call, request, stream)
        except ConnectionError:
            pass
        finally:
            self.running[call.session] -= 1
            call.ended_at = time.monotonic()
        return stream

    async def _play(self, steps, call, request, stream):
        for step in steps:
            if step is HANG_UP or step is VANISH:
                request.transport.close() if step is HANG_UP else request.transport.abort()
                return
            if isinstance(step, Gate):
                while not step.is_set():  # noqa: ASYNC110 (it is set from another thread)
                    await asyncio.sleep(0.02)
            elif isinstance(step, int | float):
                await asyncio.sleep(step)
            else:
                await stream.prepare(request)
                if isinstance(step, dict) and "response" in step:
                    step = step | {"response": step["response"] | {"id": call.response_id}}
                await stream.write(step if isinstance(step, bytes) else f"data: {json.dumps(step)}\n\n".encode())
