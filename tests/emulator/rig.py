"""The real Azure client, pointed at an emulator on loopback."""

import asyncio
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

import openai
from azure.ai.projects.aio import AIProjectClient
from azure.core.credentials import AccessToken

from supportdesk.agent.settings import AgentSettings
from supportdesk.emulator import Emulator, files

SESSION = "session-one"
OTHER_SESSION = "session-two"


class PlaceholderCredential:
    async def get_token(self, *scopes, **options):
        return AccessToken("placeholder", int(time.time()) + 3600)

    async def close(self):
        pass


def item(role, text):
    return {"type": "message", "role": role, "content": text}


def identity(user):
    return {"x-ms-user-identity": user} if user is not None else {}


@dataclass
class Turn:
    response: object
    deltas: list

    @property
    def id(self):
        return self.response.id

    @property
    def text(self):
        return "".join(self.deltas)

    @property
    def outcome(self):
        return self.response.error.code if self.response.error else self.response.status


async def finish(stream):
    events = [event async for event in stream]
    return Turn(events[-1].response, [event.delta for event in events if event.type == "response.output_text.delta"])


async def read_until(stream, kind):
    while (event := await anext(stream)).type != kind:
        pass
    return event


async def eventually(check):
    async with asyncio.timeout(10):
        while True:
            result = check()
            if await result if asyncio.iscoroutine(result) else result:
                return
            await asyncio.sleep(0.02)


def files_holding(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


class Client:
    def __init__(self, project, responses, emulator):
        self.agents = project.agents
        self.responses = responses
        self.emulator = emulator

    async def start(self, question, *, user="alice", session=SESSION, after=None, before=(), headers=None, **options):
        return await self.responses.create(
            **{"stream": True, "store": True, **options},
            input=[*before, item("user", question)],
            previous_response_id=after.id if after else openai.omit,
            extra_body={"agent_session_id": session},
            extra_headers=identity(user) | (headers or {}),
        )

    async def ask(self, question, **options):
        """Returns once the turn is stored, as a member who reads the answer would find it."""
        turn = await finish(await self.start(question, **options))
        if self.emulator and not self.emulator.switches.storage_delay:
            await self.stored(turn.id)
        return turn

    async def stored(self, response_id):
        def ended():
            paths = self.emulator.folder.glob(f"users/*/responses/{files.name_for(response_id)}.json")
            return any(files.read(path)["response"]["status"] != "in_progress" for path in paths)

        await eventually(ended)

    async def retrieve(self, response_id, user="alice", **options):
        return await self.responses.retrieve(response_id, extra_headers=identity(user), **options)

    async def delete(self, response_id, user="alice"):
        await self.responses.delete(response_id, extra_headers=identity(user))

    async def session(self, verb, session=SESSION, user="alice"):
        call = getattr(self.agents, f"{verb}_session")
        return await call("support", session, enforce_https=False, headers=identity(user))

    async def has_status(self, status, session=SESSION):
        return (await self.session("get", session)).status == status


@asynccontextmanager
async def connect(endpoint, emulator=None):
    async with (
        AIProjectClient(endpoint, PlaceholderCredential(), retry_total=0) as project,
        project.get_openai_client(
            agent_name="support", max_retries=0, http_client=openai.DefaultAioHttpClient()
        ) as client,
    ):
        yield Client(project, client.responses, emulator)


@asynccontextmanager
async def running(folder, **agent_settings):
    settings = AgentSettings(**{"word_delay": 0, **agent_settings})
    async with Emulator(folder, agent_settings=settings) as emulator, connect(emulator.endpoint, emulator) as client:
        yield client
