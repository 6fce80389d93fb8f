"""Makes the database agree with a setup file: all of it or none of it, and nothing is deleted."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model

from supportdesk.operations.setup_file import Entry, PoolEntry, Setup, TenantEntry
from supportdesk.pools import capacity, configuration, moves
from supportdesk.pools.models import Assistant, Pool, Project, TeamRoute
from tenants.errors import Refused
from tenants.models import Membership, Team, Tenant
from tenants.scope import locked_tenant

M = TypeVar("M", bound=Model)


def apply(setup: Setup) -> list[str]:
    """Returns a line for each change."""
    run = _Run()
    with _blaming("sessions"), capacity.within_limits():
        for given in setup.projects:
            project = Project.objects.filter(endpoint=given.endpoint).first() or Project(endpoint=given.endpoint)
            run.update(f"project {given.endpoint}", project, _given(given, "endpoint"), capacity.save_project)
        for entry in setup.assistants:
            assistant = run.assistants.setdefault(entry.name, Assistant(name=entry.name))
            run.update(
                f"assistant {entry.name}",
                assistant,
                _given(entry, "name"),
                partial(configuration.save_assistant, check=False),
            )
        for tenant in sorted(setup.tenants, key=lambda tenant: tenant.slug):  # one order, so two runs cannot deadlock
            run.tenant(tenant)
        for entry in setup.assistants:  # last, because the file may change an assistant and its pools together
            with _blaming(f"assistant {entry.name}"):
                configuration.check_assistant(run.assistants[entry.name])
    return run.changes


def _given(entry: Entry, *leave_out: str) -> dict[str, Any]:
    return entry.model_dump(exclude_none=True, exclude=set(leave_out))


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        by_field = error.message_dict if hasattr(error, "error_dict") else {NON_FIELD_ERRORS: error.messages}
        reasons = (
            "".join(texts if key == NON_FIELD_ERRORS else [f"{key}: ", *texts]) for key, texts in by_field.items()
        )
        raise Refused("invalid", f"Nothing was changed. {what}: {' '.join(reasons)}") from None


def _named(what: str, kind: str, name: str, rows: Mapping[str, M]) -> M:
    if name not in rows:
        known = ", ".join(sorted(rows)) or "none"
        raise Refused("invalid", f"Nothing was changed. {what}: there is no {kind} {name!r} (known: {known}).")
    return rows[name]


def _validate_and_save(row: Model) -> None:
    # Names were looked up beforehand, so the queries that check references and uniqueness can be spared.
    row.clean_fields(exclude=[field.name for field in row._meta.fields if field.is_relation])
    row.save()


class _Run:
    def __init__(self) -> None:
        self.changes: list[str] = []
        self.assistants = {assistant.name: assistant for assistant in Assistant.objects.all()}

    def update(
        self, what: str, row: M, values: dict[str, Any], save: Callable[[M], object] = _validate_and_save
    ) -> None:
        is_new = row.pk is None
        changed = {} if is_new else {k: (getattr(row, k), v) for k, v in values.items() if getattr(row, k) != v}
        if not (is_new or changed):
            return
        for key, value in values.items():
            setattr(row, key, value)
        with _blaming(what):
            save(row)
        details = ", ".join(f"{key} {old} -> {new}" for key, (old, new) in changed.items())
        self.changes.append(f"created {what}" if is_new else f"changed {what}: {details}")

    def tenant(self, entry: TenantEntry) -> None:
        tenant = Tenant.objects.filter(slug=entry.slug).first() or Tenant(slug=entry.slug, name=entry.slug)
        self.update(f"tenant {entry.slug}", tenant, _given(entry, "slug", "session_cap", "pools", "teams", "members"))
        with locked_tenant(tenant.pk):
            self._cap(tenant, entry.session_cap)
            for pool in entry.pools:
                self._pool(tenant, pool)
            self._members(tenant, entry, self._teams(tenant, entry))

    def _cap(self, tenant: Tenant, wanted: int | None) -> None:
        if wanted is not None and (wanted or None) != (old := capacity.cap_of(tenant.pk)):
            with _blaming(f"tenant {tenant.slug}: session_cap"):
                capacity.set_cap(tenant.pk, wanted or None)
            self.changes.append(f"changed tenant {tenant.slug}: session_cap {old or 'none'} -> {wanted or 'none'}")

    def _pool(self, tenant: Tenant, entry: PoolEntry) -> None:
        what = f"pool {tenant.slug}/{entry.name}"
        pool = Pool.objects.filter(name=entry.name).first() or Pool(tenant=tenant, name=entry.name)
        values = _given(entry, "name", "assistant", "default")
        if entry.default is not None:
            values["is_default"] = entry.default
        if entry.assistant or not pool.pk:
            assistant = _named(what, "assistant", entry.assistant or "", self.assistants)
            values["grant"], granted = configuration.grant_assistant(tenant.pk, assistant)
            if granted:
                self.changes.append(f"granted assistant {assistant} to {tenant.slug}")
        old_limits = pool.limits
        self.update(what, pool, values, configuration.save_pool)
        if pool.limits != old_limits and (staying := moves.to_fit(pool, pool.limits).count):
            self.changes.append(f"kept {staying} of {what}'s members in their sessions: rebalance it in the console")

    def _teams(self, tenant: Tenant, entry: TenantEntry) -> dict[str, Team]:
        pools = {pool.name: pool for pool in Pool.objects.all()}
        teams = {team.name: team for team in Team.objects.all()}
        routes = dict(TeamRoute.objects.values_list("team", "pool__name"))
        for wanted in entry.teams:
            what = f"team {tenant.slug}/{wanted.name}"
            team = teams.setdefault(wanted.name, Team(tenant=tenant, name=wanted.name))
            self.update(what, team, {})
            if wanted.pool is not None and wanted.pool != routes.get(team.pk, ""):
                configuration.route_team(team, _named(what, "pool", wanted.pool, pools) if wanted.pool else None)
                self.changes.append(f"routed {what} to {wanted.pool or 'the default pool'}")
        return teams

    def _members(self, tenant: Tenant, entry: TenantEntry, teams: dict[str, Team]) -> None:
        members = {member.email: member for member in Membership.objects.select_related("team")}
        for wanted in entry.members:
            what = f"member {tenant.slug}/{wanted.email}"
            values = _given(wanted, "email")
            if wanted.team is not None:
                values["team"] = _named(what, "team", wanted.team, teams) if wanted.team else None
            self.update(what, members.get(wanted.email) or Membership(tenant=tenant, email=wanted.email), values)
