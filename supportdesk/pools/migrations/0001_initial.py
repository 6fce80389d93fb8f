from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import supportdesk.pools.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assistant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "project_endpoint",
                    models.CharField(max_length=300, validators=[supportdesk.pools.models.validate_endpoint]),
                ),
                (
                    "agent_name",
                    models.CharField(max_length=63, validators=[supportdesk.pools.models.validate_agent_name]),
                ),
                (
                    "stateless",
                    models.BooleanField(default=False, help_text="It keeps no member's data in its session."),
                ),
                (
                    "idle_timeout",
                    models.PositiveIntegerField(
                        default=900,
                        help_text="Seconds that its sessions stay awake after a turn.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(14400),
                        ],
                    ),
                ),
                ("currency", models.CharField(default="USD", max_length=3)),
                (
                    "session_hour_price",
                    models.DecimalField(
                        decimal_places=4,
                        default=Decimal("0.0615"),
                        help_text="For one session that is awake for an hour.",
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "input_token_price",
                    models.DecimalField(
                        decimal_places=4,
                        default=Decimal("0"),
                        help_text="For a million tokens sent to the model.",
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "output_token_price",
                    models.DecimalField(
                        decimal_places=4,
                        default=Decimal("0"),
                        help_text="For a million tokens written by the model.",
                        max_digits=12,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "blocked",
                    models.BooleanField(
                        default=False,
                        editable=False,
                        help_text="It failed the isolation test, and takes no turns until it passes.",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "endpoint",
                    models.CharField(
                        max_length=300, unique=True, validators=[supportdesk.pools.models.validate_endpoint]
                    ),
                ),
                (
                    "session_quota",
                    models.PositiveIntegerField(
                        default=1000,
                        help_text="Sessions that the desk may keep awake there, for all tenants together.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("examining_since", models.DateTimeField(editable=False, null=True)),
                (
                    "assistant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="grants", to="pools.assistant"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Checkup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("passed", models.BooleanField()),
                (
                    "checks",
                    models.JSONField(
                        help_text="A list of {name, result, answer, advice}; `operations.doctor` words them."
                    ),
                ),
                ("made_at", models.DateTimeField()),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
                (
                    "grant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="checkup", to="pools.grant"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "is_default",
                    models.BooleanField(
                        default=False, help_text="For members whose team has no pool.", verbose_name="default"
                    ),
                ),
                (
                    "strategy",
                    models.CharField(
                        choices=[
                            ("least-loaded", "least-loaded"),
                            ("sticky-fill", "sticky-fill"),
                            ("hash", "hash"),
                            ("round-robin", "round-robin"),
                            ("elastic", "elastic"),
                        ],
                        default="least-loaded",
                        max_length=20,
                        verbose_name="strategy",
                    ),
                ),
                (
                    "max_sessions",
                    models.PositiveIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2000),
                        ],
                        verbose_name="sessions",
                    ),
                ),
                (
                    "users_per_session",
                    models.PositiveIntegerField(
                        default=80,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="members per session",
                    ),
                ),
                (
                    "turns_per_session",
                    models.PositiveIntegerField(
                        default=8,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="turns at once per session",
                    ),
                ),
                ("paused", models.BooleanField(default=False, verbose_name="paused")),
                (
                    "own_knowledge",
                    models.BooleanField(default=False, help_text="No help articles are sent with its questions."),
                ),
                ("cursor", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "grant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="pools",
                        to="pools.grant",
                        verbose_name="assistant",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="PooledSession",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        default=supportdesk.pools.models.new_session_key, editable=False, max_length=63, unique=True
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Its place in the pool, which a replacement inherits."),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("draining", "Draining"), ("retired", "Retired")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("woke_at", models.DateTimeField(blank=True, null=True)),
                ("used_at", models.DateTimeField(blank=True, help_text="When its last turn ended.", null=True)),
                (
                    "unready_turns",
                    models.PositiveIntegerField(default=0, help_text="Turns in a row that it never woke for."),
                ),
                ("retired_because", models.CharField(blank=True, max_length=40)),
                ("retired_at", models.DateTimeField(blank=True, null=True)),
                ("delete_confirmed", models.BooleanField(db_default=False, default=False)),
                (
                    "tend_at",
                    models.DateTimeField(
                        blank=True, help_text="When Foundry is next asked to stop or delete it.", null=True
                    ),
                ),
                (
                    "tend_answer",
                    models.CharField(blank=True, db_default="", help_text="Foundry's last refusal.", max_length=140),
                ),
                ("stopped_at", models.DateTimeField(blank=True, null=True)),
                ("deleted_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "assistant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="pools.assistant"
                    ),
                ),
                (
                    "pool",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="sessions", to="pools.pool"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("served_at", models.DateTimeField(blank=True, null=True)),
                (
                    "leaving",
                    models.BooleanField(default=False, help_text="The member is placed afresh at their next shift."),
                ),
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="placement", to="tenants.membership"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="placements",
                        to="pools.pooledsession",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SessionCap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "sessions",
                    models.PositiveIntegerField(
                        help_text="The most sessions that the tenant's pools may add up to.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TeamRoute",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "pool",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="routes", to="pools.pool"
                    ),
                ),
                (
                    "team",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="route", to="tenants.team"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("turn_number", models.BigIntegerField(unique=True)),
                ("asked_at", models.DateTimeField()),
                ("status", models.CharField(max_length=10)),
                ("problem", models.CharField(blank=True, max_length=40)),
                ("foundry_answer", models.CharField(blank=True, max_length=140)),
                ("request_id", models.CharField(blank=True, max_length=128)),
                (
                    "queued_for",
                    models.CharField(blank=True, help_text="Why it waited for a slot, if it did.", max_length=40),
                ),
                (
                    "retried_for",
                    models.CharField(blank=True, help_text="Why Foundry made it wait, if it did.", max_length=40),
                ),
                ("wait_ms", models.PositiveIntegerField(help_text="From being ready to run until it had a slot.")),
                (
                    "first_text_ms",
                    models.PositiveIntegerField(help_text="From having a slot until its first text.", null=True),
                ),
                ("duration_ms", models.PositiveIntegerField(help_text="How long it held its slot.")),
                ("started_at", models.DateTimeField(null=True)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                (
                    "member",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tenants.membership",
                    ),
                ),
                (
                    "pool",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="pools.pool",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="pools.pooledsession",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "usage",
            },
        ),
        migrations.AddConstraint(
            model_name="grant",
            constraint=models.UniqueConstraint(fields=("tenant", "assistant"), name="grant_once"),
        ),
        migrations.AddConstraint(
            model_name="pool",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="pool_name_once"),
        ),
        migrations.AddConstraint(
            model_name="pool",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_default", True)), fields=("tenant",), name="one_default_pool"
            ),
        ),
        migrations.AddConstraint(
            model_name="pooledsession",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open")), fields=("pool", "number"), name="one_open_session_per_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="sessioncap",
            constraint=models.UniqueConstraint(fields=("tenant",), name="one_cap_per_tenant"),
        ),
        migrations.AddIndex(
            model_name="usage",
            index=models.Index(fields=["pool", "asked_at"], name="usage_by_pool"),
        ),
        migrations.AddIndex(
            model_name="usage",
            index=models.Index(
                condition=models.Q(("status", "failed")), fields=["pool", "asked_at"], name="failures_by_pool"
            ),
        ),
    ]
