"""Ratings, and the turns that members send to their admins for review."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import F, QuerySet, Sum
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.chat import privacy
from supportdesk.chat.models import Conversation, DailyQuality, Review, Turn
from supportdesk.chat.state import TurnState
from tenants import audit
from tenants.errors import NotFound, Refused
from tenants.models import Membership
from tenants.scope import database_time, locked_tenant

UP, DOWN = "up", "down"
OPEN, RESOLVED = "open", "resolved"

REVIEWED = audit.Action("workspace.review_resolved", gettext_noop("Resolved review %(subject)s"))
REOPENED = audit.Action("workspace.review_reopened", gettext_noop("Reopened review %(subject)s"))


def _ended_turn(member: Membership, turn_id: int) -> Turn:
    if not (turn := Turn.objects.filter(member=member, pk=turn_id).first()):
        raise NotFound
    if not turn.ended_at:
        raise Refused("conflict", _("Wait for the reply to finish."))
    return turn


def rate(member: Membership, turn_id: int, rating: str, reason: str = "") -> TurnState:
    """A thumbs down shares the turn with the tenant's admins, and taking it back withdraws it. "" means no rating."""
    reason = privacy.masked_note(member.tenant_id, reason)
    with locked_tenant(member.tenant_id) as now:
        turn = _ended_turn(member, turn_id)
        day = DailyQuality.objects.get_or_create(tenant_id=member.tenant_id, day=turn.created_at.date())[0]
        steps = {column: (rating == column) - (turn.rating == column) for column in (UP, DOWN)}
        DailyQuality.objects.filter(pk=day.pk).update(**{column: F(column) + step for column, step in steps.items()})
        if rating == DOWN:
            _share(turn, Review.Kind.THUMBS_DOWN, reason, now)
        elif Review.objects.filter(turn=turn, kind=Review.Kind.THUMBS_DOWN).delete()[0]:
            turn.review_state = ""
        turn.rating = rating
        turn.save(update_fields=["rating", "review_state"])
    return TurnState.of(turn)


def report_missing_article(member: Membership, turn_id: int) -> TurnState:
    """Shares the question, and not the reply."""
    with locked_tenant(member.tenant_id) as now:
        turn = _ended_turn(member, turn_id)
        if not turn.review_state:
            _share(turn, Review.Kind.NO_ARTICLE, "", now)
            turn.save(update_fields=["review_state"])
    return TurnState.of(turn)


def _share(turn: Turn, kind: str, reason: str, now: datetime) -> None:
    values = {"kind": kind, "reason": reason, "created_at": now, "resolved_at": None}
    Review.objects.update_or_create(tenant_id=turn.tenant_id, turn=turn, defaults=values)
    turn.review_state = OPEN


def reviews(*, resolved: bool) -> QuerySet[Review]:
    """Open ones oldest first, and resolved ones latest first."""
    if resolved:
        return Review.objects.filter(resolved_at__isnull=False).order_by("-resolved_at")
    return Review.objects.filter(resolved_at=None).order_by("pk")


def set_resolved(review: Review, *, resolved: bool) -> TurnState:
    with locked_tenant(review.tenant_id) as now:
        if not Review.objects.filter(pk=review.pk).update(resolved_at=now if resolved else None):
            raise NotFound
        Turn.objects.filter(pk=review.turn_id).update(review_state=RESOLVED if resolved else OPEN)
        conversation = Conversation.objects.filter(turns=review.turn_id)
        if resolved:
            conversation.update(news=Conversation.News.RESOLVED)
        elif not Turn.objects.filter(conversation__in=conversation, review_state=RESOLVED).exists():
            conversation.filter(news=Conversation.News.RESOLVED).update(news="")
        (REVIEWED if resolved else REOPENED).record(review.tenant_id, review.pk)
        return TurnState.of(Turn.objects.get(pk=review.turn_id))


@dataclass(frozen=True)
class Quality:
    since: date
    searched: int
    no_article: int
    up: int
    down: int

    @property
    def no_article_percent(self) -> float | None:
        return 100 * self.no_article / self.searched if self.searched else None

    @property
    def up_percent(self) -> float | None:
        return 100 * self.up / (self.up + self.down) if self.up + self.down else None


def quality(days: int) -> Quality:
    since = database_time().date() - timedelta(days=days - 1)
    columns = ("searched", "no_article", UP, DOWN)
    sums = DailyQuality.objects.filter(day__gte=since).aggregate(*(Sum(column) for column in columns))
    return Quality(since, *(sums[f"{column}__sum"] or 0 for column in columns))
