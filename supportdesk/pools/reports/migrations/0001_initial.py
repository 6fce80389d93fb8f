import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("pools", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("last_usage", models.BigIntegerField(default=0)),
                (
                    "unsettled",
                    models.JSONField(
                        default=list, help_text="Earlier rows that are left out, because they may change."
                    ),
                ),
                (
                    "version",
                    models.BigIntegerField(default=0, help_text="Goes up with every change to the tenant's roll-ups."),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("tenant",), name="one_bookmark")],
            },
        ),
        migrations.CreateModel(
            name="HourlyUsage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("hour", models.IntegerField(help_text="Hours since the start of 1970, in UTC.")),
                ("counts", models.JSONField()),
                ("waits", models.JSONField()),
                ("first_texts", models.JSONField()),
                (
                    "awake",
                    models.JSONField(
                        help_text="It names members, so it is kept only while turns may be added.", null=True
                    ),
                ),
                (
                    "pool",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="pools.pool"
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
            options={
                "verbose_name_plural": "hourly usage",
                "indexes": [
                    models.Index(
                        condition=models.Q(("awake__isnull", False)), fields=["hour"], name="hours_naming_members"
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("pool", "hour"), name="pool_hour_once")],
            },
        ),
    ]
