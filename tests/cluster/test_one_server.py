"""A server that is alone starts, stops and dies. These run on both databases."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

from supportdesk.chat import limits
from tests.cluster.rig import COMPLETED, INTERRUPTED, get, outcome, start_reply
from tests.support.scripted_foundry import Gate, says
from tests.support.services import eventually


def test_sigterm_drains_a_second_signal_interrupts_and_nothing_queued_is_lost_even_to_kill_9(installation, foundry):
    installation.set_up(foundry.endpoint, max_sessions=1, turns_per_session=1)

    server = installation.serve()
    ana = installation.socket(server)
    drained, gate = start_reply(foundry, ana, "drained")
    server.process.terminate()
    eventually(lambda: server.health() == 503)
    foundry.script("hurried", says("so far", Gate()))
    ana.when(hurried := ana.send("hurried"))
    gate.set()
    assert server.process.wait(15) == 0
    assert outcome(ana.ended(drained["client_id"])) == COMPLETED
    assert not foundry.calls_of("hurried")

    server = installation.serve()
    ana = installation.socket(server)
    ana.streaming(hurried)
    server.process.terminate()
    eventually(lambda: server.health() == 503)
    server.process.terminate()
    assert server.process.wait(15) == 0
    assert outcome(ana.ended(hurried)) == INTERRUPTED

    server = installation.serve()
    ana = installation.socket(server)
    killed, _ = start_reply(foundry, ana, "killed")
    queued = ana.when(ana.send("queued"))
    time.sleep(limits.CHECKPOINT_SECONDS + 2 * limits.POLL_SECONDS)
    server.kill()

    api = installation.api(installation.serve())
    assert outcome(api.get(f"/turns/{killed['id']}").json()) == INTERRUPTED  # at once: it waits for no lease
    eventually(lambda: api.get(f"/turns/{queued['id']}").json()["status"] == "completed")
    assert [call.question for call in foundry.calls] == ["drained", "hurried", "killed", "queued"]


def test_serve_needs_no_settings_and_refuses_a_second_server_without_redis(installation):
    del installation.env["SUPPORTDESK_DATA_DIR"]
    server = installation.serve()
    assert get(server, "/sign-in/").status_code == 200
    assert get(server, "/metrics").status_code == 404
    (key,) = installation.folder.rglob("secret-key")
    assert key.stat().st_mode & 0o077 == 0
    assert "set REDIS_URL" in installation.launch().refusal()
    assert server.health() == 200


def test_a_port_in_use_is_refused_in_one_line(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = installation.launch(port=taken.getsockname()[1]).refusal()
    assert "already in use" in said
    assert "--port" in said


def test_pages_load_during_200_slow_streams_with_10_database_connections(installation, foundry):
    installation.set_up(foundry.endpoint, members=20, max_sessions=1, turns_per_session=200)
    gate = Gate()
    foundry.default = lambda call: says("so far", gate, " and the rest")
    server = installation.serve(SUPPORTDESK_DATABASE_CONNECTIONS="10")
    apis = [installation.api(server, member) for member in range(20)]

    def ask(number):
        api = apis[number % 20]
        conversation = api.post("/conversations").raise_for_status().json()["id"]
        question = {"client_id": str(number), "text": "slow"}
        return api, api.post(f"/conversations/{conversation}/turns", json=question).raise_for_status().json()["id"]

    with ThreadPoolExecutor(30) as threads:
        asked = list(threads.map(ask, range(200)))
        eventually(lambda: foundry.running.total() == 200)
        assert set(threads.map(lambda _: get(server, "/sign-in/").status_code, range(30))) == {200}
        assert set(threads.map(lambda api: len(api.get("/conversations").json()["results"]), apis)) == {10}
    gate.set()
    api, turn = asked[-1]
    eventually(lambda: outcome(api.get(f"/turns/{turn}").json()) == COMPLETED)
    eventually(lambda: server.log.read_text().count('"status": "completed"') == 200)
