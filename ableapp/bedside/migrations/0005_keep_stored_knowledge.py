"""Writes out the drug effects that stored studies took from the starter base, which now says more.

So an approval still stands for what was approved, and an iteration's proofs for what was derived. A draft
whose knowledge base nobody has touched follows the starter.
"""

from typing import Any

from django.db import migrations

EFFECTS = [
    {"substance": "noradrenaline", "vital": "map", "direction": "up"},
    {"substance": "adrenaline", "vital": "map", "direction": "up"},
    {"substance": "adrenaline", "vital": "hr", "direction": "up"},
    {"substance": "dobutamine", "vital": "hr", "direction": "up", "low": 1, "high": 10, "unit": "mcg/kg/min"},
    {
        "substance": "dobutamine",
        "vital": "hr",
        "direction": "up",
        "low": 10,
        "high": 30,
        "unit": "mcg/kg/min",
    },
    {"substance": "dopamine", "vital": "hr", "direction": "up", "low": 3, "unit": "mcg/kg/min"},
    {"substance": "dopamine", "vital": "map", "direction": "up", "low": 5, "unit": "mcg/kg/min"},
    {"substance": "nitroglycerin", "vital": "map", "direction": "down"},
    {"substance": "nitroglycerin", "vital": "cvp", "direction": "down"},
    {"substance": "nitroglycerin", "vital": "mpap", "direction": "down"},
    {"substance": "nifedipine", "vital": "map", "direction": "down"},
    {"substance": "nifedipine", "vital": "hr", "direction": "up"},
    {"substance": "phenylephrine", "vital": "map", "direction": "up"},
    {"substance": "phenylephrine", "vital": "hr", "direction": "down"},
    {"substance": "vasopressin", "vital": "map", "direction": "up"},
]


def written_out(knowledge: dict[str, Any]) -> dict[str, Any]:
    return knowledge if knowledge.get("file") else {"effects": EFFECTS} | knowledge


def keep(apps: Any, _: object) -> None:
    of_monitoring = {"study__kind_name": "monitoring"}
    for item in apps.get_model("studies", "DraftItem").objects.filter(section="knowledge", **of_monitoring):
        item.value = written_out(item.value)
        item.save(update_fields=["value"])
    for iteration in apps.get_model("studies", "Iteration").objects.filter(**of_monitoring):
        for definition in filter(None, (iteration.mapping, iteration.completed)):
            definition["knowledge"] = written_out(definition.get("knowledge", {}))
        others = [row for row in iteration.items if row[0] != "knowledge"]
        iteration.items = [*others, ["knowledge", "", iteration.mapping["knowledge"]]]
        iteration.save(update_fields=["mapping", "completed", "items"])


class Migration(migrations.Migration):
    dependencies = [("bedside", "0004_every_mark_has_a_ward"), ("studies", "0001_initial")]
    operations = [migrations.RunPython(keep)]
