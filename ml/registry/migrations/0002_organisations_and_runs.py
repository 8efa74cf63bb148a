from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import portal.fields


def fill_in_versions(apps: Any, editor: Any) -> None:
    """Each goes to the organisation that trained it. They learnt an earlier simulator, so none stays active."""
    if editor.connection.vendor == "postgresql":  # a table with checks still to run cannot be altered
        editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    for version in apps.get_model("registry", "ModelVersion").objects.select_related("job"):
        version.organisation_id, version.is_active = version.job.organisation_id, False
        version.card = {name: getattr(version, name) for name in ("kind", "preset", "seed", "metrics")}
        version.card |= {"trained_at": version.created_at.isoformat(), "parent": version.rival}
        version.card["training"] = {"groups": version.observed_cases, "reviewed": version.observed_cases}
        version.save()


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("jobs", "0002_cancelled"),
        ("registry", "0001_initial"),
        ("terminals", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Side",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("stgnn", "Port forecast (STGNN)"),
                            ("casrel", "Triple extractor (OSS-CasRel)"),
                        ],
                        max_length=20,
                    ),
                ),
                ("group", models.CharField(max_length=100)),
                ("is_reviewed", models.BooleanField()),
                ("is_held_out", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="TrainingRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("stgnn", "Port forecast (STGNN)"),
                            ("casrel", "Triple extractor (OSS-CasRel)"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "preset",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("quick", "Quick"),
                            ("full", "Full"),
                            ("paper", "The paper's settings"),
                            ("smoke", "Trial: only check that training works"),
                        ],
                        max_length=20,
                    ),
                ),
                ("settings", models.JSONField()),
                ("seed", models.PositiveIntegerField(default=0)),
                ("nominal_seconds", models.FloatField(default=0)),
                ("dataset", models.FileField(blank=True, upload_to="datasets")),
                ("parent", models.CharField(blank=True, max_length=64)),
                ("curve", models.JSONField(default=list, encoder=portal.fields.CompactJSON)),
                ("log", models.JSONField(default=list, encoder=portal.fields.CompactJSON)),
                ("seconds_left", models.FloatField(blank=True, null=True)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AlterModelOptions(
            name="modelversion",
            options={"ordering": ["-id"], "verbose_name": "model", "verbose_name_plural": "models"},
        ),
        migrations.RemoveConstraint(
            model_name="modelversion",
            name="one_active_version",
        ),
        migrations.AddField(
            model_name="modelversion",
            name="card",
            field=models.JSONField(default=dict, encoder=portal.fields.CompactJSON),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="comparison",
            field=models.JSONField(default=dict, encoder=portal.fields.CompactJSON),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="dataset",
            field=models.FileField(blank=True, upload_to="datasets"),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="learnt_from",
            field=models.JSONField(default=list, encoder=portal.fields.CompactJSON),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="organisation",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
            ),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="terminal",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="terminals.terminal",
            ),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="was_active",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="modelversion",
            name="kind",
            field=models.CharField(
                choices=[
                    ("stgnn", "Port forecast (STGNN)"),
                    ("casrel", "Triple extractor (OSS-CasRel)"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="modelversion",
            name="metrics",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="modelversion",
            name="rival",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AlterField(
            model_name="modelversion",
            name="rival_metrics",
            field=models.JSONField(default=dict),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_active", True), ("terminal", None)),
                fields=("organisation", "kind"),
                name="one_active_version_a_kind",
            ),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_active", True)),
                fields=("organisation", "terminal"),
                name="one_active_version_a_terminal",
            ),
        ),
        migrations.AddConstraint(
            model_name="side",
            constraint=models.UniqueConstraint(fields=("kind", "group", "is_reviewed"), name="one_side_a_group"),
        ),
        migrations.AddField(
            model_name="trainingrun",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="training", to="jobs.job"
            ),
        ),
        migrations.AddField(
            model_name="trainingrun",
            name="terminal",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="terminals.terminal",
            ),
        ),
        migrations.AddField(
            model_name="trainingrun",
            name="version",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="registry.modelversion",
            ),
        ),
        migrations.RunPython(fill_in_versions),
        migrations.AlterField(
            model_name="modelversion",
            name="organisation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
            ),
        ),
        migrations.RemoveField(
            model_name="modelversion",
            name="job",
        ),
        migrations.RemoveField(
            model_name="modelversion",
            name="observed_cases",
        ),
        migrations.RemoveField(
            model_name="modelversion",
            name="preset",
        ),
        migrations.RemoveField(
            model_name="modelversion",
            name="seed",
        ),
    ]
