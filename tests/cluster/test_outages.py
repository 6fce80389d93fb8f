"""Redis and PostgreSQL go away and come back, and no server is restarted."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from supportdesk.chat import limits
from tests.cluster.rig import COMPLETED, INTERRUPTED, figures, outcome, start_reply
from tests.support.scripted_foundry import says
from tests.support.services import eventually, frozen


@contextlib.contextmanager
def stopped(service, **how):
    service.stop(**how)
    try:
        yield
    finally:
        service.start()


@pytest.mark.parametrize("away", [stopped, lambda redis: frozen(redis.process.pid)], ids=["restarted", "frozen"])
def test_turns_and_stop_cross_servers_without_redis_and_streams_do_again_once_it_is_back(cluster, away):
    here, there = cluster.socket(0), cluster.socket(1)
    with away(cluster.redis):
        brief = here.ask("over before the next poll")
        assert there.ended(brief["client_id"], seconds=5) == brief
        turn, _ = start_reply(cluster.foundry, here, "stopped without redis")
        there.frame(type="stop", turn=turn["id"])
        assert outcome(there.ended(turn["client_id"])) == ("stopped", None, "so far")
        eventually(lambda: not figures(cluster.servers[1])["supportdesk_redis_up"])
        assert cluster.servers[1].health() == 200
    cluster.wait_until_whole()

    cluster.foundry.script("after redis", says(*["word ", 0.05] * 600))
    sent = here.send("after redis")
    eventually(lambda: len(there.frames_of("delta")) >= 5)  # the database carries no deltas
    there.frame(type="stop", turn=there.turns[sent]["id"])
    assert there.ended(sent) == here.ended(sent)
    assert here.turns[sent]["status"] == "stopped"


def test_replies_outlast_postgres_being_away_for_longer_than_a_lease(cluster):
    ana, ben, watcher = cluster.socket(0), cluster.socket(1, member=1), cluster.socket(2)
    finishing, finish = start_reply(cluster.foundry, ana, "finishes meanwhile")
    lasting, last = start_reply(cluster.foundry, ben, "still running afterwards")
    api = cluster.api(0)
    with ThreadPoolExecutor(10) as threads:  # fills the pages' pool with connections that are about to die
        list(threads.map(lambda _: api.get("/conversations"), range(50)))
        with stopped(cluster.postgres, crash=True):
            page = threads.submit(api.get, "/conversations")
            finish.set()
            assert ana.refusal(ana.send("asked meanwhile", client_id="meanwhile"))["code"] == "unavailable"
            assert cluster.servers[0].health() == 503
            assert figures(cluster.servers[0])["supportdesk_database_up"] == 0
            time.sleep(limits.LEASE_SECONDS + 1)
            assert page.result().status_code == 503

    assert outcome(ana.ended(finishing["client_id"])) == outcome(watcher.ended(finishing["client_id"])) == COMPLETED
    assert api.get("/conversations", timeout=5).status_code == 200
    assert ana.ask("asked meanwhile", finishing["conversation"], client_id="meanwhile")["status"] == "completed"
    (first,), (second,) = map(cluster.foundry.calls_of, ("finishes meanwhile", "asked meanwhile"))
    assert second.previous == first.response_id
    time.sleep(limits.RECOVERY_SECONDS)
    assert cluster.row(lasting)["status"] == "running"
    last.set()
    assert outcome(ben.ended(lasting["client_id"])) == COMPLETED


def test_a_frozen_postgres_hangs_neither_the_health_check_nor_a_question_nor_an_exit(cluster):
    ana, leaving = cluster.socket(0), cluster.servers[1]
    turn, gate = start_reply(cluster.foundry, ana, "during a freeze")
    with cluster.postgres.frozen():
        gate.set()
        leaving.process.terminate()
        eventually(lambda: leaving.health() == 503)
        leaving.process.terminate()
        eventually(lambda: cluster.servers[0].health() == 503)
        assert ana.refusal(ana.send("not now"))["code"] == "unavailable"
        assert leaving.process.wait(15) == 0
    assert outcome(ana.ended(turn["client_id"])) == COMPLETED


def test_a_cut_off_servers_replies_replace_interrupted_and_join_the_chain_only_if_no_later_turn_started(cluster):
    foundry, cut_off, ana = cluster.foundry, cluster.socket(2), cluster.socket(0)
    (left, first), (overtaken, second), (unfinished, _) = (
        start_reply(foundry, cut_off, question) for question in ("left alone", "overtaken", "unfinished")
    )
    eventually(lambda: cluster.row(unfinished)["reply"])
    with cluster.link_cut():
        first.set()
        second.set()
        for turn in (left, overtaken, unfinished):
            assert outcome(ana.ended(turn["client_id"])) == INTERRUPTED
        ana.ask("the overtaker", overtaken["conversation"])

    for tab in (ana, cut_off):
        for turn in (left, overtaken):
            assert outcome(tab.when(turn["client_id"], lambda turn: turn["status"] == "completed")) == COMPLETED
    eventually(lambda: foundry.calls_of("unfinished")[0].ended_at)  # its slot is no longer its own
    assert outcome(cut_off.ended(unfinished["client_id"])) == INTERRUPTED
    assert [cluster.row(turn)["in_chain"] for turn in (left, overtaken)] == [True, False]
    for turn, head in ((left, "left alone"), (overtaken, "the overtaker")):
        ana.ask(f"after {head}", turn["conversation"])
        assert foundry.calls[-1].previous == foundry.calls_of(head)[0].response_id


def test_a_question_whose_commit_was_not_confirmed_runs_once(cluster):
    ana = cluster.socket(2)
    cluster.link.lose_commit_after = b"was it stored"
    sent = ana.send("was it stored")
    assert ana.refusal(sent)["code"] == "unavailable"
    ana.send("was it stored", client_id=sent)
    assert ana.ended(sent, seconds=10)["reply"] == "Re: was it stored"
    assert len(cluster.foundry.calls_of("was it stored")) == 1


def test_a_reply_whose_commit_was_not_confirmed_is_shown_and_its_slot_is_handed_on(cluster):
    cluster.limit(1)
    ana = cluster.socket(2)
    turn, gate = start_reply(cluster.foundry, ana, "was the reply stored")
    ana.when(waiting := ana.send("next in line"))
    cluster.link.lose_commit_after = b"and the rest"
    gate.set()
    assert outcome(ana.ended(turn["client_id"], seconds=10)) == COMPLETED
    assert ana.ended(waiting, seconds=10)["status"] == "completed"
    assert cluster.link.lose_commit_after is None
    assert len(cluster.foundry.calls_of("next in line")) == 1
