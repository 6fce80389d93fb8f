"""Figures for Prometheus and the log. No label names a member or a conversation."""

import logging
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Count
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from supportdesk.chat.models import Status, Turn
from supportdesk.chat.state import Json
from supportdesk.pools.models import Assistant, PooledSession
from tenants.scope import across_tenants, database_time

log = logging.getLogger(__name__)

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)

registry = CollectorRegistry()
ProcessCollector(registry=registry)
TURNS = Counter("supportdesk_turns", "Turns that this server ended.", ["status", "problem"], registry=registry)
QUEUE_WAIT = Histogram("supportdesk_queue_wait_seconds", "Waiting for a slot.", buckets=SECONDS, registry=registry)
FIRST_TEXT = Histogram(
    "supportdesk_first_text_seconds", "From having a slot to the first text.", buckets=SECONDS, registry=registry
)
DATABASE_UP = Gauge("supportdesk_database_up", "Whether this server can use the database.", registry=registry)
REDIS_UP = Gauge("supportdesk_redis_up", "Whether this server is connected to Redis.", registry=registry)


def record_ending(figures: Json) -> None:
    TURNS.labels(figures["status"], figures["problem"]).inc()
    QUEUE_WAIT.observe(figures["wait_ms"] / 1000)
    if figures["first_text_ms"] is not None:
        FIRST_TEXT.observe(figures["first_text_ms"] / 1000)
    log.info("turn ended", extra=figures)


def sessions_awake() -> int:
    """In the current scope. Foundry keeps a session awake until its idle timeout has passed."""
    now = database_time()
    awake = set(Turn.objects.filter(ended_at=None, status=Status.RUNNING).values_list("session", flat=True))
    for timeout in Assistant.objects.order_by().values_list("idle_timeout", flat=True).distinct():
        recent = PooledSession.objects.filter(
            assistant__idle_timeout=timeout, used_at__gt=now - timedelta(seconds=timeout)
        )
        awake.update(recent.values_list("pk", flat=True))
    return len(awake)


class InstallationGauges(Collector):
    """Read from the database, so every server reports the same values."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with across_tenants():
            awake = sessions_awake()
            counts = dict(Turn.objects.filter(ended_at=None).values_list("status").annotate(Count("pk")))
        yield GaugeMetricFamily("supportdesk_sessions_awake", "Sessions that are being paid for.", awake)
        yield GaugeMetricFamily("supportdesk_turns_queued", "Turns that wait.", counts.get(Status.QUEUED, 0))
        yield GaugeMetricFamily("supportdesk_turns_running", "Turns that hold a slot.", counts.get(Status.RUNNING, 0))


installation = CollectorRegistry()  # apart, so that a server's own figures can be read during an outage
installation.register(InstallationGauges())
