import pyarrow.parquet as pq
from django.core.files.storage import default_storage
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def mark_declined(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Only an upload's note said that corrections were declined, and these must not come back."""
    corrections = apps.get_model("datasets", "Correction").objects
    versions = apps.get_model("studies", "DataVersion").objects
    for export in versions.filter(note__contains="Corrections not carried over"):
        earlier = corrections.filter(version__study=export.study_id, version__number__lt=export.number)
        for table in export.tables.values():
            with default_storage.open(table["file"]) as file:
                stored = pq.ParquetFile(file)
                columns = stored.schema_arrow.names  # the keys' column is "", as an exclusion's is
                keys = set(stored.read([""]).column(0).to_pylist())
            if 0 in keys:  # rows of readings or doses, and not cases, which count from 1
                continue
            for correction in earlier.filter(column__in=columns):
                if correction.key in keys:
                    correction.withdrawn = True
                    correction.save(update_fields=["withdrawn"])


class Migration(migrations.Migration):
    dependencies = [("datasets", "0002_correct_entries")]

    operations = [
        migrations.AddField("correction", "withdrawn", models.BooleanField(default=False)),
        migrations.RunPython(mark_declined, migrations.RunPython.noop),
    ]
