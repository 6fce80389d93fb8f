"""A reader that pauses between reads, on the server's own loop, and over TLS as Foundry is."""

import asyncio
import ssl
import sys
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
from tests.support.scripted_foundry import (
    HANG_UP,
    VANISH,
    Gate,
    ScriptedFoundry,
    created,
    delta,
    ended,
    failed,
    text_item,
)

WORDS = [f"{number} " for number in range(40)]
SPOKEN = [step for word in WORDS for step in (delta(word), 0.002)]
WHOLE = "Well: " + "".join(WORDS)


@pytest.fixture(params=["plain", "tls"])
def gateway(request, background, tmp_path, monkeypatch):
    tls = None
    if request.param == "tls":
        write_certificate(path := tmp_path / "gateway.pem", ec.generate_private_key(ec.SECP256R1()))
        tls, trusting = server_context(path), ssl.create_default_context(cafile=path)
        monkeypatch.setattr(openai, "DefaultAioHttpClient", partial(openai.DefaultAioHttpClient, verify=trusting))
    with background.enter(ScriptedFoundry(tls)) as scripted:
        yield scripted


async def ask(gateway, reply, *steps):
    """After the first text, reads nothing until the gateway has taken all the steps."""
    gateway.script("hi", [created(), delta("Well: "), gate := Gate(), *steps])

    async def until_all_is_said():
        gate.set()
        while not gateway.calls[-1].ended_at:  # noqa: ASYNC110 (it is set from another thread)
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.05)

    def after_read(emptied):
        return until_all_is_said() if reply.pieces and not gate.is_set() else None

    foundry, caller = Foundry("client-secret", Deadlines()), Caller(HostedAgent(gateway.endpoint, "support"), "ana")
    try:
        await foundry.respond(caller, "s" * 8, [message("user", "hi")], None, reply, after_read)
    finally:
        await foundry.close()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems read each event as it comes")
def test_events_that_arrive_during_a_pause_are_read_together(gateway, monkeypatch):
    reads, receive = [], ResponseHandler.data_received
    monkeypatch.setattr(ResponseHandler, "data_received", lambda self, data: receive(self, reads.append(data) or data))
    uvloop.run(ask(gateway, reply := Reply(), *SPOKEN, ended("completed", text_item(WHOLE))))
    assert reply.text == WHOLE
    assert len(list(filter(None, reads))) < len(WORDS) / 4


@pytest.mark.parametrize("closing", [[], [HANG_UP], [VANISH]], ids=["kept open", "closed", "dropped"])
def test_a_reply_that_finishes_during_a_pause_is_whole_whatever_becomes_of_the_connection(gateway, closing):
    uvloop.run(ask(gateway, reply := Reply(), *SPOKEN, ended("completed", text_item(WHOLE)), *closing))
    assert (reply.finished, reply.text) == (True, WHOLE)


@pytest.mark.parametrize(
    ("ending", "fault"),
    [([HANG_UP], Fault.CUT), ([VANISH], Fault.CUT), ([failed("content_filter"), VANISH], Fault.FILTERED)],
)
def test_a_stream_that_breaks_during_a_pause_keeps_its_text_and_its_cause(gateway, ending, fault):
    with pytest.raises(FoundryError) as raised:
        uvloop.run(ask(gateway, reply := Reply(), *SPOKEN, *ending))
    assert (raised.value.fault, reply.text) == (fault, WHOLE)
