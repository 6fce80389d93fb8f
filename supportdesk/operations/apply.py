"""Makes the database agree with a setup file: all of it or none of it, and nothing is deleted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model

from supportdesk.operations.setup_file import Entry, PoolEntry, Setup, TenantEntry
from supportdesk.pools import capacity, configuration, moves
from supportdesk.pools.models import Assistant, Pool, Project, TeamRoute
from tenants import lifecycle, roster, teams
from tenants.entra.configuration import trust_directory
from tenants.errors import Refused
from tenants.models import Team, Tenant
from tenants.scope import locked_tenant

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Change:
    line: str
    only_adds: bool = False  # it undoes nobody's earlier choice


def apply(setup: Setup) -> list[Change]:
    run = _Run()
    with _blaming("Nothing was changed"), capacity.within_limits():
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
    except Refused as refusal:
        raise Refused(refusal.code, f"{what}: {refusal.message}") from None
    except ValidationError as error:
        by_field = error.message_dict if hasattr(error, "error_dict") else {NON_FIELD_ERRORS: error.messages}
        reasons = (
            "".join(texts if key == NON_FIELD_ERRORS else [f"{key}: ", *texts]) for key, texts in by_field.items()
        )
        raise Refused("invalid", f"{what}: {' '.join(reasons)}") from None


def _named(what: str, kind: str, name: str, rows: Mapping[str, M]) -> M:
    if name not in rows:
        known = ", ".join(sorted(rows)) or "none"
        raise Refused("invalid", f"{what}: there is no {kind} {name!r} (known: {known}).")
    return rows[name]


class _Run:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.assistants = {assistant.name: assistant for assistant in Assistant.objects.all()}

    def update(self, what: str, row: M, values: dict[str, Any], save: Callable[[M], object]) -> None:
        is_new = row.pk is None
        changed = {} if is_new else {k: (getattr(row, k), v) for k, v in values.items() if getattr(row, k) != v}
        if not (is_new or changed):
            return
        for key, value in values.items():
            setattr(row, key, value)
        with _blaming(what):
            save(row)
        self._report(what, changed)

    def tenant(self, entry: TenantEntry) -> None:
        what = f"tenant {entry.slug}"
        if not (tenant := Tenant.objects.filter(slug=entry.slug).first()):
            with _blaming(what):
                tenant = lifecycle.create_tenant(entry.slug, entry.name or entry.slug)
            self._report(what, None)
        self.update(
            what, tenant, {"name": entry.name or tenant.name}, lambda row: lifecycle.change_tenant(row, name=row.name)
        )
        with locked_tenant(tenant.pk):
            self._cap(tenant, entry.session_cap)
            for pool in entry.pools:
                self._pool(tenant, pool)
            self._teams(tenant, entry)
            self._members(tenant, entry)
            for directory in entry.entra_directories:
                with _blaming(what):
                    if trust_directory(tenant.pk, directory):
                        self._note(f"trusted directory {directory} for {tenant.slug}")

    def _cap(self, tenant: Tenant, wanted: int | None) -> None:
        if wanted is not None and (wanted or None) != (old := capacity.cap_of(tenant.pk)):
            with _blaming(f"tenant {tenant.slug}: session_cap"):
                capacity.set_cap(tenant.pk, wanted or None)
            self._note(f"changed tenant {tenant.slug}: session_cap {old or 'none'} -> {wanted or 'none'}")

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
                self._note(f"granted assistant {assistant} to {tenant.slug}", only_adds=True)
        old_limits = pool.limits
        displaced = Pool.objects.filter(is_default=True).exclude(pk=pool.pk).first() if entry.default else None
        self.update(what, pool, values, configuration.save_pool)
        if displaced:
            self._report(f"pool {tenant.slug}/{displaced.name}", {"is_default": (True, False)})
        if pool.limits != old_limits and (staying := moves.to_fit(pool, pool.limits).count):
            self._note(f"kept {staying} of {what}'s members in their sessions: rebalance it in the console")

    def _teams(self, tenant: Tenant, entry: TenantEntry) -> None:
        pools = {pool.name: pool for pool in Pool.objects.all()}
        known = {teams.name_key(team.name): team for team in Team.objects.all()}
        routes = dict(TeamRoute.objects.values_list("team", "pool__name"))
        for wanted in entry.teams:
            what = f"team {tenant.slug}/{wanted.name}"
            if not (team := known.get(teams.name_key(wanted.name))):
                with _blaming(what):
                    team = teams.create_team(tenant.pk, wanted.name)
                self._report(what, None)
            if wanted.pool is not None and wanted.pool != routes.get(team.pk, ""):
                configuration.route_team(team, _named(what, "pool", wanted.pool, pools) if wanted.pool else None)
                self._note(f"routed {what} to {wanted.pool or 'the default pool'}")

    def _members(self, tenant: Tenant, entry: TenantEntry) -> None:
        with _blaming(f"members of {tenant.slug}"):
            plan = roster.set_members(tenant.pk, [roster.Wanted(**dict(member)) for member in entry.members])
        for change in plan.changes:
            self._report(f"member {tenant.slug}/{change.email}", change.details if change.before else None)

    def _report(self, what: str, changed: Mapping[str, Sequence[object]] | None) -> None:
        details = ", ".join(f"{key} {old} -> {new}" for key, (old, new) in (changed or {}).items())
        self._note(f"changed {what}: {details}" if changed else f"created {what}", only_adds=not changed)

    def _note(self, line: str, *, only_adds: bool = False) -> None:
        self.changes.append(Change(line, only_adds))
