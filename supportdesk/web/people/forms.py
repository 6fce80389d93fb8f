from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenants import invitations, roster, teams
from tenants.models import Membership, Role, Team
from tenants.text import normal_email

NO_TEAM = "none"


class StandingForm(forms.Form):
    role = forms.ChoiceField(
        label=_("Role"),
        choices=Role.choices,
        help_text=_("Admins manage people, pools and settings. Nobody can read another member's conversations."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["team"] = forms.ModelChoiceField(
            Team.objects.all(),
            label=_("Team"),
            required=False,
            empty_label=_("No team"),
            help_text=_("The team chooses the member's pool."),
        )


class NewMemberForm(StandingForm):
    email = forms.EmailField(
        label=_("Email"),
        max_length=roster.LONGEST_EMAIL,
        widget=forms.EmailInput({"autofocus": True, "autocomplete": "off"}),
    )
    field_order = ["email"]


class TeamForm(forms.Form):
    name = forms.CharField(label=_("Team name"), max_length=teams.LONGEST_NAME)


class MemberFilter(forms.Form):
    q = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=300,
        widget=forms.SearchInput({"placeholder": _("Email or team"), "autocomplete": "off"}),
    )
    role = forms.ChoiceField(label=_("Role"), required=False, choices=[("", _("Any")), *Role.choices])
    team = forms.ChoiceField(label=_("Team"), required=False)
    state = forms.ChoiceField(
        label=_("State"),
        required=False,
        choices=[
            ("", _("Any")),
            ("joined", _("Joined")),
            ("invited", _("Invited")),
            ("uninvited", _("Not invited")),
            ("deactivated", _("Deactivated")),
        ],
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        team: Any = self.fields["team"]
        team.choices = [("", _("Any")), (NO_TEAM, _("No team")), *Team.objects.values_list("pk", "name")]

    def members(self) -> QuerySet[Membership]:
        if not self.is_valid():
            return Membership.objects.none()
        chosen, now = self.cleaned_data, timezone.now()
        everyone = Membership.objects.all()
        found = {
            "": everyone,
            "joined": everyone.filter(active=True, user__isnull=False),
            "invited": everyone.filter(active=True, user=None, invitation__expires_at__gt=now),
            "uninvited": invitations.without_link(now),
            "deactivated": everyone.filter(active=False),
        }[chosen["state"]]
        if chosen["role"]:
            found = found.filter(role=chosen["role"])
        if chosen["team"]:
            found = found.filter(team=None if chosen["team"] == NO_TEAM else chosen["team"])
        # SQLite ignores the case of ASCII letters only, so team names are compared here.
        names = list(Team.objects.values_list("pk", "name")) if chosen["q"] else []
        for word in chosen["q"].split()[:5]:
            named = [pk for pk, name in names if teams.name_key(word) in teams.name_key(name)]
            found = found.filter(Q(email__contains=normal_email(word)) | Q(team__in=named))
        return found.order_by("email")
