import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_pinned_items(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    apps.get_model("meetings", "Item").objects.filter(why__startswith="Pinned").update(is_pinned=True)


class Migration(migrations.Migration):
    dependencies = [("meetings", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("reading", "reading_closed_by_someone"),
        migrations.RemoveConstraint("reading", "reading_numbers_differ"),
        migrations.RemoveConstraint("answer", "one_case_a_position"),
        migrations.RenameModel("Reading", "BlindComparison"),
        migrations.RenameModel("Answer", "BlindAnswer"),
        migrations.RenameField("blindanswer", "reading", "comparison"),
        migrations.AlterField(
            "blindcomparison",
            "study",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="blind_comparisons",
                to="studies.study",
            ),
        ),
        migrations.AddConstraint(
            "blindcomparison",
            models.CheckConstraint(
                condition=models.Q(closed_at=None, closed_by=None)
                | models.Q(closed_at__isnull=False, closed_by__isnull=False),
                name="blindcomparison_closed_by_someone",
            ),
        ),
        migrations.AddConstraint(
            "blindcomparison",
            models.UniqueConstraint(fields=("study", "number"), name="blind_comparison_numbers_differ"),
        ),
        migrations.AddConstraint(
            "blindanswer",
            models.UniqueConstraint(fields=("comparison", "position"), name="one_case_a_position"),
        ),
        migrations.AddField("item", "is_pinned", models.BooleanField(default=False)),
        migrations.RunPython(mark_pinned_items, migrations.RunPython.noop),
    ]
