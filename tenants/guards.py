"""Database triggers that keep rows inside their tenant, whether they come from save(), update() or plain SQL.

They are derived from the models after each migration, because SQLite drops a table's triggers when it alters it.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.db import connection, transaction
from django.db.models import Field, Model

from tenants.models import TenantOwned

PREFIX = "tenant_guard_"
PG_FUNCTION = """
CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
IF {broken} THEN RAISE integrity_constraint_violation USING MESSAGE = '{message}'; END IF;
RETURN COALESCE(NEW, OLD); END $$
"""


def _owned(model: type[Model]) -> bool:
    return any(field.name == "tenant" for field in model._meta.concrete_fields)


def _rules(model: type[Model], declared: type[TenantOwned]) -> Iterator[tuple[str, str, str]]:
    """Yield (event, condition that breaks the rule, message)."""
    differs = "IS NOT" if connection.vendor == "sqlite" else "IS DISTINCT FROM"
    fields: tuple[Field[Any, Any], ...] = model._meta.concrete_fields
    fixed = [field.column for field in fields if field.name in ("tenant", *declared.write_once)]
    changed = " OR ".join(f'(OLD."{name}" IS NOT NULL AND NEW."{name}" {differs} OLD."{name}")' for name in fixed)
    yield f"UPDATE OF {', '.join(map(str, fixed))}", changed, "this field cannot change once it is set"

    if declared.append_only:
        yield "UPDATE", "TRUE", "this table is append-only"
        purging = "EXISTS (SELECT 1 FROM tenants_tenant WHERE id = OLD.tenant_id AND purging)"
        yield "DELETE", f"NOT {purging}", "this table is append-only"

    targets = {
        str(field.column): field.related_model._meta.db_table
        for field in fields
        if isinstance(field.related_model, type) and _owned(field.related_model)
    }
    if targets:
        strays = " OR ".join(
            f'EXISTS (SELECT 1 FROM "{table}" WHERE id = NEW."{column}" AND tenant_id <> NEW.tenant_id)'
            for column, table in targets.items()
        )
        for event in ("INSERT", f"UPDATE OF {', '.join(targets)}"):
            yield event, strays, "a row cannot point into another tenant"


def _wanted(apps: Apps) -> dict[str, list[str]]:
    """The statements that make each trigger, by a name that changes whenever they do."""
    declared = {m._meta.db_table: m for m in current_apps.get_models() if issubclass(m, TenantOwned)}
    triggers = {}
    for model in filter(_owned, apps.get_models()):
        table = model._meta.db_table
        for event, broken, message in _rules(model, declared.get(table, TenantOwned)):
            name = PREFIX + hashlib.sha256(f"{table}{event}{broken}".encode()).hexdigest()[:16]
            head = f'CREATE TRIGGER {name} BEFORE {event} ON "{table}" FOR EACH ROW'
            triggers[name] = (
                [f"{head} WHEN {broken} BEGIN SELECT RAISE(ABORT, '{message}'); END"]
                if connection.vendor == "sqlite"
                else [
                    PG_FUNCTION.format(name=name, broken=broken, message=message),
                    f"{head} EXECUTE FUNCTION {name}()",
                ]
            )
    return triggers


def _keep_only(wanted: dict[str, list[str]]) -> None:
    listing, drop = (
        ("SELECT name FROM sqlite_master WHERE type = 'trigger'", "DROP TRIGGER {}")
        if connection.vendor == "sqlite"
        else ("SELECT proname FROM pg_proc WHERE pg_function_is_visible(oid)", "DROP FUNCTION {}() CASCADE")
    )
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(listing)
        present = {name for (name,) in cursor.fetchall() if name.startswith(PREFIX)}
        for name in present - wanted.keys():
            cursor.execute(drop.format(name))
        for name in wanted.keys() - present:
            for statement in wanted[name]:
                cursor.execute(statement)


def remove_before_migrating(plan: list[Any], **_: Any) -> None:
    if plan:
        _keep_only({})


def install_after_migrating(apps: Apps | None = None, **_: Any) -> None:
    if apps:  # `flush` sends the same signal, without changing any table
        _keep_only(_wanted(apps))
