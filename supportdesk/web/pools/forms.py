import math
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from supportdesk.pools import capacity
from supportdesk.pools.models import DEFAULTS, Grant, Pool
from supportdesk.pools.planner import limits_for_head_count
from supportdesk.pools.policy import MOST_SESSIONS, MOST_TURNS_PER_SESSION, MOST_USERS_PER_SESSION, STRATEGIES

MOST_MEMBERS = 1_000_000
RARE_STRATEGIES = ("hash", "round-robin")
STRATEGY_WORDS = {
    "least-loaded": (
        _("Keep each member in one session"),
        _("Right for almost everyone. A newcomer joins the emptiest session. Another opens when all are full."),
    ),
    "elastic": (
        _("Follow the load"),
        _("Usually the cheapest. Any question takes any free slot, so sessions sleep through the quiet hours."),
    ),
    "sticky-fill": (
        _("Fill one session, then the next"),
        _("Members keep their session here too. A newcomer takes the first free place, so the last session may sleep."),
    ),
    "hash": (
        _("Spread members by a fixed rule"),
        _("Choose it if a member's session must be predictable. It uses every session, even for a small team."),
    ),
    "round-robin": (
        _("Take the sessions in turn"),
        _("For load tests. It keeps every session awake, so it costs the most."),
    ),
}


def sessions_for(members: int, users_per_session: int, room: int | None) -> int:
    """As far as the tenant's cap leaves room."""
    wanted = limits_for_head_count(math.ceil(members * DEFAULTS.users_per_session / users_per_session)).max_sessions
    return wanted if room is None else max(min(wanted, room), 1)


class SizeForm(forms.Form):
    head_count = forms.IntegerField(
        label=_("How many people will use it?"),
        min_value=1,
        max_value=MOST_MEMBERS,
        required=False,
        help_text=_("Count everyone, on all shifts. The number of sessions follows from it, with room to grow."),
    )
    users_per_session = forms.IntegerField(
        label=_("Members per session"),
        min_value=1,
        max_value=MOST_USERS_PER_SESSION,
        help_text=_("Lower it if people often wait; raise it to pay for fewer sessions."),
    )


class PoolForm(SizeForm):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("Only admins see it."))
    grant = forms.ModelChoiceField[Grant](
        None, label=_("Assistant"), empty_label=None, help_text=_("Your operator decides which ones you may use.")
    )
    max_sessions = forms.IntegerField(
        label=_("Sessions, at most"),
        min_value=1,
        max_value=MOST_SESSIONS,
        required=False,
        help_text=_("A session is a small machine that runs the assistant for many people. It costs only while awake."),
    )
    strategy = forms.ChoiceField(choices=[(name, name) for name in STRATEGIES])
    turns_per_session = forms.IntegerField(
        label=_("Replies at once per session"),
        min_value=1,
        max_value=MOST_TURNS_PER_SESSION,
        help_text=_("Further questions wait in a fair queue. Raise it only if the assistant's machine can bear more."),
    )

    own_knowledge = forms.BooleanField(
        label=_("The assistant has knowledge of its own"),
        required=False,
        help_text=_("Your help articles are then not sent with questions. Your instructions still are."),
    )

    SAVED = ("name", "grant", "strategy", "max_sessions", "users_per_session", "turns_per_session", "own_knowledge")

    def __init__(self, pool: Pool, data: Any = None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=self.values_of(pool) | (initial or {}))
        self.pool, self.room = pool, capacity.room_for(pool)
        field = self.fields["grant"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = Grant.objects.select_related("assistant").order_by("assistant__name")
        self.grants = list(field.queryset)

    @staticmethod
    def values_of(pool: Pool) -> dict[str, Any]:
        return {name: pool.serializable_value(name) for name in PoolForm.SAVED}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Pool.objects.filter(name=name).exclude(pk=self.pool.pk).exists():
            raise forms.ValidationError(_("Another pool has this name."))
        return name

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors and not values["max_sessions"]:
            if not values["head_count"]:
                self.add_error("head_count", _("Give a head count, or a number of sessions."))
            else:
                values["max_sessions"] = sessions_for(values["head_count"], values["users_per_session"], self.room)
        return values

    def filled_in(self, pool: Pool) -> Pool:
        for name in self.SAVED:
            setattr(pool, name, self.cleaned_data[name])
        return pool

    def strategies(self) -> list[dict[str, object]]:
        any_stateless = any(grant.assistant.stateless for grant in self.grants)
        return [
            {
                "name": name,
                "title": title,
                "advice": advice,
                "rare": name in RARE_STRATEGIES,
                "moving": not STRATEGIES[name].sticky,
                "checked": name == self["strategy"].value(),
                "possible": STRATEGIES[name].sticky or any_stateless,
            }
            for name, (title, advice) in STRATEGY_WORDS.items()
        ]

    def shows_advanced(self) -> bool:
        """Nothing unusual or wrong may be folded away."""
        unusual = any(
            str(self[name].value()) != str(getattr(DEFAULTS, name))
            for name in ("users_per_session", "turns_per_session")
        )
        return unusual or self["own_knowledge"].value() or self["strategy"].value() in RARE_STRATEGIES
