"""Every operation of the OpenAPI description, called by the heavy member's browser."""

import asyncio
import json
import uuid
from collections import defaultdict

from benchmarks.scale import text
from benchmarks.scale.pages import REQUESTS, timed
from benchmarks.scale.rig import BRIEF, browser
from benchmarks.scale.sizes import LARGEST
from tests.support.clients import ENDED


class Caller:
    def __init__(self, rig, server):
        self.rig, self.url, self.times = rig, f"{server.url}/api/v1", defaultdict(list)

    async def __call__(self, operation, id=None, *, note="", body=None, member=1, **query):
        method, path = operation.split()
        headers = browser(member) | {"X-Tenant": LARGEST}
        url = self.url + path.format(id=id)
        response, answer, milliseconds = await timed(self.rig, method, url, headers=headers, json=body, params=query)
        assert response.ok, (operation, answer)
        self.times[operation, note].append(milliseconds)
        return json.loads(answer) if answer and response.content_type == "application/json" else None


async def _read(call, thread, number):
    newest = await call("GET /conversations")
    await call("GET /conversations", note="second page", before=newest["before"])
    await call("GET /conversations", note="archived", archived="true")
    await call("GET /conversations", note="a common word", q=text.WORDS[number])
    await call("GET /conversations", note="three rare words", q=" ".join(text.WORDS[5000 + number :][:3]))
    await call("GET /conversations", note="a word that is nowhere", q=f"zyzzyva{number}")
    await call("GET /conversations", note="likewise, an ordinary member", q=f"zyzzyva{number}", member=2)
    latest = await call("GET /conversations/{id}", thread, note="500 turns")
    await call("GET /conversations/{id}", thread, note="500 turns, earlier page", before=latest["before"])
    await call("GET /conversations/{id}/export", thread, note="500 turns")
    await call("GET /turns/{id}/sources", latest["turns"][0]["id"])
    await call("GET /colleagues", q=f"m1{number}")
    await call("GET /articles/search", q=text.question(number))
    await call("GET /actions")


async def _write(call, number):
    conversation = (await call("POST /conversations", body={"title": "Made up"}))["id"]
    await call("PATCH /conversations/{id}", conversation, body={"ticket": f"B-{number}"})
    question = {"client_id": uuid.uuid4().hex, "text": f"Zyzzyva? {BRIEF}"}
    turn = (await call("POST /conversations/{id}/turns", conversation, body=question))["id"]
    while (await call("GET /turns/{id}", turn))["status"] not in ENDED:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    await call("POST /turns/{id}/stop", turn)
    await call("POST /turns/{id}/review", turn)
    await call("PUT /turns/{id}/rating", turn, body={"rating": "down", "reason": "Made up."})
    await call("POST /conversations/{id}/hand-over", conversation, body={"to": 3})
    await call("DELETE /conversations/{id}", conversation)
    action = {"name": "Made up", "text": "Say it again."}
    saved = (await call("POST /actions", body=action))["id"]
    await call("PUT /actions/{id}", saved, body=action | {"is_rewrite": True})
    await call("DELETE /actions/{id}", saved)


async def calls(rig, figures):
    async with rig.server() as server:
        call = Caller(rig, server)
        for number in range(1 + REQUESTS):
            described = await call("GET /openapi.json")
            await _read(call, rig.facts["long_thread"], number)
            await _write(call, number)
            if not number:
                call.times.clear()
    for (operation, note), times in call.times.items():
        figures.request(f"{operation} ({note})" if note else operation, times)
    paths = described["paths"]
    operations = {f"{method.upper()} {path.removeprefix('/api/v1')}" for path in paths for method in paths[path]}
    for operation in sorted(operations - {operation for operation, _ in call.times}):
        figures.not_timed(operation)
