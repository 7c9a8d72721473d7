"""Format 1 took Naive Bayes for a study that named no learner. Its drafts and iterations now name it."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

FORMER_DEFAULT = {"learner": "naive_bayes"}


def name_the_learner(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for study in apps.get_model("studies", "Study").objects.filter(kind_name="prediction"):
        item, _ = study.items.get_or_create(
            section="parameters", key="", defaults={"value": {}, "editor_id": study.author_id}
        )
        item.value = FORMER_DEFAULT | item.value
        item.save(update_fields=["value"])
        for iteration in study.iterations.only("mapping", "items", "study_id").iterator():
            parameters = FORMER_DEFAULT | iteration.mapping.get("parameters", {})
            others = [row for row in iteration.items if row[0] != "parameters"]
            iteration.mapping["parameters"] = parameters
            iteration.items = [*others, ["parameters", "", parameters]]
            iteration.save(update_fields=["mapping", "items"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial")]
    operations = [migrations.RunPython(name_the_learner)]
