"""Calls to hosted agents. Every one names the person it acts for."""

import asyncio
import contextlib
import email.utils
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import aiohttp
import httpx2
import openai
from azure.ai.projects.aio import AIProjectClient
from azure.core.credentials_async import AsyncTokenCredential
from azure.core.exceptions import AzureError, ClientAuthenticationError, HttpResponseError

from supportdesk.foundry.agents import HostedAgent, check_endpoint, is_local
from supportdesk.foundry.credentials import PlaceholderCredential, azure_credential
from supportdesk.foundry.errors import Fault, FoundryError, from_refusal, label
from supportdesk.foundry.reply import Reply
from supportdesk.foundry.stream import AfterRead, Deadlines, read_events

IDENTITY = re.compile(r"[A-Za-z0-9._:@-]{1,256}")
CONNECT_SECONDS = 5
MANAGEMENT_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Caller:
    """A person, at an agent. Without the identity, Foundry would treat everyone as one user."""

    agent: HostedAgent
    identity: str

    def __post_init__(self) -> None:
        if not IDENTITY.fullmatch(self.identity):
            raise ValueError("A call to Foundry needs a valid identity.")

    @property
    def headers(self) -> dict[str, str]:
        return {"x-ms-user-identity": self.identity}


@dataclass(frozen=True, slots=True)
class Clients:
    project: AIProjectClient
    responses: openai.AsyncOpenAI


def message(role: str, text: str) -> dict[str, str]:
    return {"type": "message", "role": role, "content": text}


class Foundry:
    """One per event loop: it keeps the connections and the token."""

    def __init__(self, credential_kind: str, deadlines: Deadlines, headers: Mapping[str, str] | None = None) -> None:
        self._credential_kind = credential_kind
        self._deadlines = deadlines
        self._headers = dict(headers or {})
        self._credential: AsyncTokenCredential | None = None
        self._clients: dict[HostedAgent, Clients] = {}
        self._preparing = threading.Lock()

    def prepare(self, agent: HostedAgent) -> Clients:
        """Build the agent's clients, which is slow the first time. Nothing is sent."""
        if agent not in self._clients:
            check_endpoint(agent.project_endpoint)
            local = is_local(agent.project_endpoint)
            credential = PlaceholderCredential() if local else self._azure_credential()
            project = AIProjectClient(agent.project_endpoint.rstrip("/"), credential, retry_total=0)
            responses = project.get_openai_client(
                agent_name=agent.name,
                max_retries=0,  # no idempotency key is sent, so the SDK's retries could run a turn twice
                timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
                default_headers=dict(self._headers),
                http_client=openai.DefaultAioHttpClient(
                    limits=httpx2.Limits(max_connections=10_000), follow_redirects=False, trust_env=not local
                ),
            )
            responses.responses.with_streaming_response  # noqa: B018 (imports the SDK's types now, not mid-turn)
            self._clients[agent] = Clients(project, responses)
        return self._clients[agent]

    async def _prepared(self, agent: HostedAgent) -> Clients:
        """An assistant that was added after start-up must not hold up the others' streams."""

        def prepare_once() -> Clients:
            with self._preparing:
                return self.prepare(agent)

        return self._clients.get(agent) or await asyncio.to_thread(prepare_once)

    def _azure_credential(self) -> AsyncTokenCredential:
        try:
            self._credential = self._credential or azure_credential(self._credential_kind)
        except ValueError as error:
            raise FoundryError(Fault.CREDENTIAL, code="credential_not_configured") from error
        return self._credential

    async def respond(
        self,
        caller: Caller,
        session: str,
        items: Sequence[Mapping[str, str]],
        previous: str | None,
        reply: Reply,
        after_read: AfterRead | None = None,
    ) -> None:
        """Stream one response into `reply`. Returns only if it finished; cancelling the task cancels the response."""
        # As `extra_body`, the input skips the SDK's slow walk over its parameter types.
        body: dict[str, Any] = {"input": items, "agent_session_id": session, "store": True}
        if previous:
            body["previous_response_id"] = previous
        create = (await self._prepared(caller.agent)).responses.responses.with_streaming_response.create
        try:
            with _openai_errors(reply):
                async with (
                    asyncio.timeout(self._deadlines.first_event) as timeout,
                    create(stream=True, extra_body=body, extra_headers=caller.headers) as response,
                ):
                    reply.request_id = _request_id(response.headers)
                    await read_events(response.http_response, reply, timeout, self._deadlines.silence, after_read)
        except FoundryError:
            if not reply.finished:
                raise
        if not reply.finished:
            raise FoundryError(Fault.CUT)

    async def delete_response(self, caller: Caller, response_id: str) -> None:
        """Under any identity but its maker's, Foundry answers 404, just as for one that is already gone."""
        responses = (await self._prepared(caller.agent)).responses.responses
        with _openai_errors(Reply()), contextlib.suppress(openai.NotFoundError):
            await responses.delete(response_id, extra_headers=caller.headers, timeout=MANAGEMENT_SECONDS)

    async def session_status(self, caller: Caller, session: str) -> str:
        found = await self._manage("get_session", caller, session)
        return label(getattr(found.status, "value", found.status))

    async def stop_session(self, caller: Caller, session: str) -> None:
        await self._manage("stop_session", caller, session)

    async def delete_session(self, caller: Caller, session: str) -> None:
        await self._manage("delete_session", caller, session)

    async def _manage(self, operation: str, caller: Caller, session: str) -> Any:
        call = getattr((await self._prepared(caller.agent)).project.agents, operation)
        https = not is_local(caller.agent.project_endpoint)
        try:
            async with asyncio.timeout(MANAGEMENT_SECONDS):
                return await call(
                    caller.agent.name, session, headers=self._headers | caller.headers, enforce_https=https
                )
        except HttpResponseError as error:
            if isinstance(error, ClientAuthenticationError) and error.status_code != 401:
                raise FoundryError(Fault.CREDENTIAL) from error
            raise from_refusal(error.status_code or 0, {"code": getattr(error.error, "code", "")}) from error
        except (AzureError, TimeoutError) as error:
            raise FoundryError(Fault.UNREACHABLE) from error

    async def close(self) -> None:
        for clients in list(self._clients.values()):
            await clients.responses.close()
            await clients.project.close()
        if self._credential:
            await self._credential.close()


@contextlib.contextmanager
def _openai_errors(reply: Reply) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        reply.request_id = _request_id(error.response.headers)
        raise from_refusal(error.status_code, error.body, _retry_after(error.response.headers)) from None
    except (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError) as error:
        raise FoundryError(Fault.UNREACHABLE if _never_connected(error) else Fault.CUT) from error
    except AzureError as error:  # on this path, only the credential raises these
        raise FoundryError(Fault.CREDENTIAL) from error
    except TimeoutError:
        raise FoundryError(Fault.STALLED if reply.events else Fault.NO_FIRST_EVENT) from None


def _never_connected(error: BaseException | None) -> bool:
    """The transport reports a connection lost after sending as a connect timeout too, so ask aiohttp's own error."""
    while error and not isinstance(error, aiohttp.ClientError):
        error = error.__cause__
    return isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)


def _request_id(headers: httpx2.Headers) -> str:
    return label(headers.get("x-request-id") or headers.get("apim-request-id") or headers.get("x-ms-request-id"))


def _retry_after(headers: httpx2.Headers) -> float:
    value = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    date = email.utils.parsedate_tz(value)
    return max(0, email.utils.mktime_tz(date) - time.time()) if date else 0
