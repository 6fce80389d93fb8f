"""Changes to a tenant's teams."""

import unicodedata

from django.db.models import ProtectedError, RestrictedError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import audit, members
from tenants.bulk import insert_copies
from tenants.errors import Refused
from tenants.models import Team
from tenants.scope import locked_tenant
from tenants.text import storable

LONGEST_NAME = 100
MOST_TEAMS = 1000

CREATED = audit.Action("team.created", gettext_noop("Created the team %(subject)s"))
RENAMED = audit.Action("team.renamed", gettext_noop("Renamed the team %(subject)s"))
DELETED = audit.Action("team.deleted", gettext_noop("Deleted the team %(subject)s"))


def normal_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", storable(name)).split())


def name_key(name: str) -> str:
    """Names that differ only in case or spacing are one team's."""
    return normal_name(name).casefold()


def require_room(teams: int) -> None:
    if teams > MOST_TEAMS:
        raise Refused("too_many_teams", _("That would make more than %(most)d teams.") % {"most": MOST_TEAMS})


def _name(team: Team, name: str) -> None:
    team.name = normal_name(name)
    team.clean_fields(exclude=["tenant"])
    if name_key(name) in map(name_key, Team.objects.exclude(pk=team.pk).values_list("name", flat=True)):
        raise Refused("team_exists", _("A team named %(name)s already exists.") % {"name": team.name})
    team.save()


def create_team(tenant_id: int, name: str) -> Team:
    """Raises ValidationError for a bad name."""
    with locked_tenant(tenant_id):
        require_room(Team.objects.count() + 1)
        _name(team := Team(tenant_id=tenant_id), name)
        CREATED.record(tenant_id, team)
    return team


def rename_team(team: Team, name: str) -> None:
    with locked_tenant(team.tenant_id):
        before = Team.objects.get(pk=team.pk)
        _name(team, name)
        if details := audit.differences(before, team, "name"):
            RENAMED.record(team.tenant_id, team, details=details)


def delete_team(team: Team) -> None:
    """Its members stay, with no team."""
    with locked_tenant(team.tenant_id):
        left = members.CHANGED.entry(team.tenant_id, details={"team": [team.name, None]})
        insert_copies(left, member=team.members.values_list("pk", flat=True))
        DELETED.record(team.tenant_id, team)
        try:
            team.delete()
        except (ProtectedError, RestrictedError) as error:
            users = ", ".join(sorted({str(row._meta.verbose_name) for row in error.args[1]}))
            message = _("The team %(name)s is still used by: %(users)s. Change that first.")
            raise Refused("team_in_use", message % {"name": team.name, "users": users}) from None
