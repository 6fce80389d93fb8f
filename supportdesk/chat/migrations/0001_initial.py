import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("pools", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(blank=True, max_length=80)),
                ("ticket", models.CharField(blank=True, db_default="", default="", max_length=100)),
                ("archived", models.BooleanField(db_default=False, default=False)),
                ("hand_over_note", models.TextField(blank=True, db_default="", default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "asked_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When its last question was asked."
                    ),
                ),
                ("ready_at", models.DateTimeField(help_text="Its next turn starts no earlier.", null=True)),
                (
                    "handed_from",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tenants.membership",
                    ),
                ),
                (
                    "handed_to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tenants.membership",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to="tenants.membership",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DailyQuality",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("searched", models.IntegerField(db_default=0)),
                ("no_article", models.IntegerField(db_default=0)),
                ("up", models.IntegerField(db_default=0)),
                ("down", models.IntegerField(db_default=0)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "daily quality",
            },
        ),
        migrations.CreateModel(
            name="Helpdesk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url_pattern", models.CharField(max_length=500)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Leftover",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("response", "Response"), ("notes", "Notes")], default="response", max_length=10
                    ),
                ),
                ("identity", models.CharField(max_length=64)),
                ("target", models.CharField(max_length=128)),
                ("due_at", models.DateTimeField(db_index=True)),
                ("tries", models.PositiveIntegerField(default=0)),
                ("last_answer", models.CharField(blank=True, max_length=140)),
                (
                    "assistant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="pools.assistant",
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
            name="MaskedNumber",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "label",
                    models.CharField(
                        help_text="What members see in its place, such as “loyalty number”.",
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[^\\[\\]\\r\\n]+\\Z", "Leave out square brackets."
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                (
                    "prefix",
                    models.CharField(
                        help_text="Letters or digits. Only digits follow them.",
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9 -]*\\Z", "Use letters and digits."
                            )
                        ],
                        verbose_name="starts with",
                    ),
                ),
                (
                    "length",
                    models.PositiveSmallIntegerField(
                        help_text="With the start, and without spaces or dashes.",
                        validators=[
                            django.core.validators.MinValueValidator(4),
                            django.core.validators.MaxValueValidator(40),
                        ],
                        verbose_name="length",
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
                "ordering": ["label"],
            },
        ),
        migrations.CreateModel(
            name="Retention",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "days",
                    models.PositiveIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ]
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
            name="SavedPrompt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("built_in", models.CharField(blank=True, max_length=20)),
                ("name", models.CharField(max_length=60, verbose_name="name")),
                ("text", models.TextField(max_length=4000, verbose_name="prompt")),
                (
                    "is_rewrite",
                    models.BooleanField(
                        default=False,
                        help_text="The last reply's articles go with it again, instead of a new search.",
                        verbose_name="It reworks what is already there",
                    ),
                ),
                ("hidden", models.BooleanField(default=False, verbose_name="Hide it from members")),
                (
                    "member",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.membership",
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
            name="Turn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("client_id", models.CharField(max_length=100)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("completed", "Completed"),
                            ("stopped", "Stopped"),
                            ("failed", "Failed"),
                        ],
                        db_default="queued",
                        max_length=10,
                    ),
                ),
                ("problem", models.CharField(blank=True, db_default="", max_length=40)),
                ("problem_detail", models.CharField(blank=True, db_default="", max_length=200)),
                ("queued_for", models.CharField(blank=True, db_default="", max_length=40)),
                ("masked", models.TextField(blank=True, db_default="")),
                ("stop_requested", models.BooleanField(db_default=False)),
                ("replaces", models.BigIntegerField(help_text="The turn that this one retries or edits.", null=True)),
                ("replaced", models.BooleanField(db_default=False)),
                ("retries", models.PositiveIntegerField(db_default=0)),
                (
                    "in_chain",
                    models.BooleanField(db_default=False, help_text="A later turn may continue from its response."),
                ),
                ("response_ids", models.TextField(blank=True, db_default="")),
                ("server", models.CharField(blank=True, db_default="", max_length=32)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("wait_ms", models.PositiveIntegerField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("action", models.CharField(blank=True, db_default="", max_length=60)),
                ("typed_from", models.PositiveIntegerField(db_default=0)),
                ("is_rewrite", models.BooleanField(db_default=False)),
                ("no_article", models.BooleanField(db_default=False)),
                ("rating", models.CharField(blank=True, db_default="", max_length=4)),
                ("review_state", models.CharField(blank=True, db_default="", max_length=10)),
                ("sources", models.TextField(blank=True, db_default="")),
                ("seq", models.PositiveIntegerField(db_default=0)),
                ("text", models.TextField()),
                ("reply", models.TextField(blank=True, db_default="")),
                (
                    "assistant",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="pools.assistant",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="chat.conversation",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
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
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("thumbs_down", "Thumbs down"), ("no_article", "No article")], max_length=12
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("resolved_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
                (
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="review", to="chat.turn"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchWords",
            fields=[
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="words",
                        serialize=False,
                        to="chat.conversation",
                    ),
                ),
                ("heading", models.TextField(db_default="")),
                ("body", models.TextField(db_default="")),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "search words",
            },
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["member", "tenant", "-asked_at", "-id"], name="conversations_newest_first"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["member", "tenant", "ticket"], name="conversations_by_ticket"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["tenant", "asked_at"], name="conversations_by_age"),
        ),
        migrations.AddConstraint(
            model_name="dailyquality",
            constraint=models.UniqueConstraint(fields=("tenant", "day"), name="quality_day_once"),
        ),
        migrations.AddConstraint(
            model_name="helpdesk",
            constraint=models.UniqueConstraint(fields=("tenant",), name="one_helpdesk"),
        ),
        migrations.AddConstraint(
            model_name="retention",
            constraint=models.UniqueConstraint(fields=("tenant",), name="one_retention_period"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["conversation", "id"], name="turns_in_order"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("ended_at", None)), fields=["tenant", "status"], name="unfinished_turns"
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("member", "client_id"), name="client_id_once"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["tenant", "resolved_at", "id"], name="reviews_to_do"),
        ),
    ]
