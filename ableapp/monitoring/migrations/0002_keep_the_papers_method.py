"""Format 1 took the paper's variables and SVM unless told otherwise. Stored studies now name them."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

VITALS = ["dap", "sap", "map", "hr", "cvp", "dpap", "spap", "mpap"]
DRUGS = ["dobutamine", "adrenaline", "nitroglycerin", "noradrenaline", "dopamine", "nifedipine"]
FORMER_DEFAULTS: dict[str, dict[str, str | list[str]]] = {
    "task": {"variables": [*VITALS, *DRUGS, "broca", "age", "bsa", "emergency"]},
    "parameters": {"learner": "svm"},
}


def name_the_method(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for study in apps.get_model("studies", "Study").objects.filter(kind_name="monitoring"):
        for section, former in FORMER_DEFAULTS.items():
            empty = {"value": {}, "editor_id": study.author_id}
            item, _ = study.items.get_or_create(section=section, key="", defaults=empty)
            item.value = former | item.value
            item.save(update_fields=["value"])
        for iteration in study.iterations.only("mapping", "completed", "items", "study_id").iterator():
            for section, former in FORMER_DEFAULTS.items():
                for definition in filter(None, (iteration.mapping, iteration.completed)):
                    definition[section] = former | definition.get(section, {})
                others = [row for row in iteration.items if row[0] != section]
                iteration.items = [*others, (section, "", iteration.mapping[section])]
            iteration.save(update_fields=["mapping", "completed", "items"])


class Migration(migrations.Migration):
    dependencies = [("monitoring", "0001_initial"), ("studies", "0001_initial")]
    operations = [migrations.RunPython(name_the_method)]
