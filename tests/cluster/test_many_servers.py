"""Servers share limits, the queue, streams and Stop, and cover for each other."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg

from tests.cluster.rig import COMPLETED, INTERRUPTED, MEMBERS, METRICS_TOKEN, SLOTS, figures, get, outcome, start_reply
from tests.support.scripted_foundry import Refusal, says
from tests.support.services import eventually


def test_a_turn_that_runs_on_one_server_is_stopped_through_another(cluster):
    ana = cluster.socket(0)
    turn, _ = start_reply(cluster.foundry, ana, "stop me")
    cluster.api(1).post(f"/turns/{turn['id']}/stop").raise_for_status()
    assert outcome(ana.ended(turn["client_id"])) == ("stopped", None, "so far")
    eventually(lambda: cluster.foundry.calls_of("stop me")[0].ended_at)


def test_a_question_posted_to_one_server_streams_to_its_members_sockets_on_the_others_and_to_no_one_else(cluster):
    words = [f"{number} " for number in range(40)]
    cluster.foundry.script("count", says(*(step for word in words for step in (word, 0.05))))
    early, colleague, api = cluster.socket(1), cluster.socket(1, member=1), cluster.api(0)
    conversation = api.post("/conversations").json()["id"]
    api.post(f"/conversations/{conversation}/turns", json={"client_id": "count", "text": "count"}).raise_for_status()
    early.streaming("count")
    late = cluster.socket(2)
    for tab in (early, late):
        assert tab.ended("count")["reply"] == "".join(words)
        assert tab.frames_of("delta")
    assert colleague.frames == [{"type": "ready"}]


def test_fifty_questions_over_three_servers_fill_the_slots_and_never_exceed_them(cluster):
    sockets = [cluster.socket(member % 3, member) for member in range(MEMBERS)]
    for number in range(50):
        cluster.foundry.script(f"rush {number}", says("a", 0.3, "b"))
    sent = [(socket, socket.send(f"rush {number}")) for number, socket in enumerate(sockets * 5)]
    assert {socket.ended(client_id)["status"] for socket, client_id in sent} == {"completed"}
    assert list(cluster.foundry.peak.values()) == [SLOTS]


def test_one_client_id_sent_to_every_server_at_once_runs_once(cluster):
    tabs = [cluster.socket(server) for server in range(3)]
    for tab in tabs:
        tab.send("only once", client_id="same")
    assert len({tab.ended("same")["id"] for tab in tabs}) == 1
    assert len(cluster.foundry.calls_of("only once")) == 1


def test_metrics_need_their_token(cluster):
    server = cluster.servers[0]
    assert get(server, "/metrics").status_code == 401
    assert get(server, "/metrics", authorization=f"Bearer {cluster.desk.tokens[0]}").status_code == 401


def test_metrics_and_the_log_show_waits_first_text_and_outcomes(cluster):
    def total(name):
        return sum(figures(server).get(f"supportdesk_{name}", 0) for server in cluster.servers)

    names = ("queue_wait_seconds_sum", "first_text_seconds_sum", "turns_total completed")
    names += ("turns_total unauthorized failed",)
    before = {name: total(name) for name in names}
    cluster.limit(1)
    cluster.foundry.script("slow to begin", says(1.0, "at last"))
    cluster.foundry.script("refused", Refusal(401, "unauthorized"))
    ana = cluster.socket(0)
    slow, refused = ana.send("slow to begin"), ana.send("refused")
    ana.when(refused)
    now = figures(cluster.servers[1])
    assert [now[f"supportdesk_{name}"] for name in ("turns_running", "turns_queued", "sessions_awake")] == [1, 1, 1]
    slow, refused = ana.ended(slow), ana.ended(refused)

    waited, first_text, *outcomes = (total(name) - before[name] for name in names)
    assert (waited > 0.5, first_text >= 1, outcomes) == (True, True, [1, 1])
    lines = (line for server in cluster.servers for line in server.log.read_text().splitlines())
    logged = {record.get("turn"): record for record in (json.loads(line) for line in lines if line.startswith("{"))}
    assert logged[slow["id"]]["first_text_ms"] >= 1000
    assert (
        logged[refused["id"]].items() >= {"status": "failed", "queued_for": "pool_full", "request_id": "req-7"}.items()
    )


def test_logs_are_json_without_text_or_secrets_even_when_things_fail(cluster):
    cluster.foundry.script("private words", says("private reply", b"data: private rubbish\n\n"))
    ana = cluster.socket(2)
    assert ana.ask("private words")["status"] == "failed"
    with cluster.link_cut():
        assert ana.refusal(ana.send("private and refused"))["code"] == "unavailable"
    assert get(cluster.servers[2], "/invite/private-link/?q=private").status_code < 500
    (call,) = cluster.foundry.calls_of("private words")
    key = (cluster.desk.folder / "data" / "secret-key").read_text()

    log = cluster.servers[2].log.read_text()
    secrets = ("private", "upstream words", call.identity, call.response_id, key, METRICS_TOKEN, *cluster.desk.tokens)
    assert [secret for secret in secrets if secret in log] == []
    messages = {json.loads(line)["message"] for line in log.splitlines() if not line.startswith("Supportdesk is at")}
    assert messages >= {"turn ended", "database unavailable"}


def test_a_server_without_redis_cannot_join_those_with_it(cluster):
    assert "REDIS_URL" in cluster.desk.launch(REDIS_URL="").refusal()


def test_a_draining_server_finishes_its_reply_and_requests_and_leaves_new_questions_to_the_others(cluster):
    leaving, ana, elsewhere = cluster.servers[0], cluster.socket(0), cluster.socket(1)
    turn, gate = start_reply(cluster.foundry, ana, "during a deploy")
    leaving.process.terminate()
    eventually(lambda: leaving.health() == 503)
    later = ana.ask("asked of the one that leaves")
    assert later["status"] == "completed"
    assert cluster.row(later)["server"] != cluster.row(turn)["server"]
    with ThreadPoolExecutor() as threads, psycopg.connect(cluster.postgres.url()) as obstacle:
        obstacle.execute("LOCK TABLE tenants_apitoken")
        slow_request = threads.submit(cluster.api(0).get, "/conversations")
        time.sleep(0.5)
        gate.set()
        ana.ended(turn["client_id"])
        time.sleep(1)
    assert slow_request.result().status_code == 200
    assert leaving.process.wait(15) == 0
    assert outcome(ana.ended(turn["client_id"])) == outcome(elsewhere.ended(turn["client_id"])) == COMPLETED


def test_the_only_slot_comes_back_after_a_stop_a_timeout_and_a_killed_server(cluster):
    cluster.limit(1)
    ana, ben = cluster.socket(1), cluster.socket(2, member=1)
    turn, _ = start_reply(cluster.foundry, ana, "to be stopped")
    ana.frame(type="stop", turn=turn["id"])
    assert ben.ask("after a stop")["status"] == "completed"

    cluster.foundry.script("never answered", [600])
    ana.when(silent := ana.send("never answered"))
    assert ben.ask("after a timeout")["status"] == "completed"
    assert ana.ended(silent)["error"]["code"] == "no_answer"

    turn, _ = start_reply(cluster.foundry, ana, "to be killed")
    survivor = cluster.socket(2)
    queued = ana.when(ana.send("queued on the dead server"))
    eventually(lambda: cluster.row(turn)["reply"])
    cluster.servers[1].kill()
    assert outcome(survivor.ended(turn["client_id"], seconds=25)) == INTERRUPTED
    assert survivor.ended(queued["client_id"])["status"] == "completed"
    assert len(cluster.foundry.calls_of("to be killed")) == 1
    assert list(cluster.foundry.peak.values()) == [1]
