"""A reader that pauses between reads, on the server's own loop, and over TLS as Foundry is."""

import asyncio
import contextlib
import ssl
from functools import partial

import openai
import pytest
import uvloop
from aiohttp.client_proto import ResponseHandler
from cryptography.hazmat.primitives.asymmetric import ec

from supportdesk.foundry.agents import HostedAgent
from supportdesk.foundry.client import Caller, Foundry, message
from supportdesk.foundry.errors import Fault, FoundryError
from supportdesk.foundry.reply import Reply
from supportdesk.foundry.stream import Deadlines
from tests.support.certificate import server_context, write_certificate
from tests.support.scripted_foundry import HANG_UP, Gate, ScriptedFoundry, says

WORDS = [f"{number} " for number in range(40)]
SPOKEN = [step for word in WORDS for step in (word, 0.002)]


@pytest.fixture(params=["plain", "tls"])
def gateway(request, background, tmp_path, monkeypatch):
    tls = None
    if request.param == "tls":
        write_certificate(path := tmp_path / "gateway.pem", ec.generate_private_key(ec.SECP256R1()))
        tls, trusting = server_context(path), ssl.create_default_context(cafile=path)
        monkeypatch.setattr(openai, "DefaultAioHttpClient", partial(openai.DefaultAioHttpClient, verify=trusting))
    with background.enter(ScriptedFoundry(tls)) as scripted:
        yield scripted


@contextlib.asynccontextmanager
async def asking(gateway):
    """Yields a function that asks, and after the first text reads nothing until the gateway has said all."""
    foundry = Foundry("client-secret", Deadlines())

    async def ask(reply, *steps):
        gateway.script("hi", says("Well: ", gate := Gate(), *steps))

        async def until_all_is_said():
            gate.set()
            while not gateway.calls[-1].ended_at:  # noqa: ASYNC110 (it is set from another thread)
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.05)

        def after_read(emptied):
            return until_all_is_said() if reply.pieces and not gate.is_set() else None

        caller = Caller(HostedAgent(gateway.endpoint, "support"), "ana")
        await foundry.respond(caller, "s" * 8, [message("user", "hi")], None, reply, after_read)

    try:
        yield ask
    finally:
        await foundry.close()


def test_events_that_arrive_during_a_pause_are_read_together(gateway, monkeypatch):
    reads, receive = [], ResponseHandler.data_received
    monkeypatch.setattr(ResponseHandler, "data_received", lambda self, data: receive(self, reads.append(data) or data))

    async def twice():
        async with asking(gateway) as ask:
            for _ in range(2):  # the connection is fit for the next turn
                reads.clear()
                await ask(reply := Reply(), *SPOKEN)
                assert reply.text == "Well: " + "".join(WORDS)
                assert len(list(filter(None, reads))) < 10

    uvloop.run(twice())


def test_a_stream_that_is_cut_during_a_pause_keeps_its_text(gateway):
    async def cut(reply):
        async with asking(gateway) as ask:
            await ask(reply, *SPOKEN, HANG_UP)

    with pytest.raises(FoundryError) as raised:
        uvloop.run(cut(reply := Reply()))
    assert (raised.value.fault, reply.text) == (Fault.CUT, "Well: " + "".join(WORDS))
