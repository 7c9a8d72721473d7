"""A monitoring study's draft and results, in words."""

import re
from collections.abc import Iterator
from typing import Any

from ableapp.studies.kinds import Mapping
from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import HISTORIES, MonitoringDefinition
from learners.definition.prediction import LEARNERS
from learners.words.numbers import percent

VERDICTS = {
    "strong": "Strongly conform",
    "weak": "Weakly conform",
    "contradictory": "Contradictory",
    "not_assessable": "Not assessable",
}
CHANGES = {"start": "started", "stop": "stopped", "up": "raised", "down": "lowered"}
_OF_STAYS = {"height_cm": "height", "weight_kg": "weight", "los_min": "length of stay"}
SEARCHED = {  # the explanation's predicates, where their names do not speak for themselves
    "change": "kind of change",
    "change_percent": "size of the change",
    "combined": "changed together with another drug",
    "emergency": "emergency admission",
    "height_cm": "height",
    "vital": "vital sign",
    "weight_kg": "weight",
}


def vital_labels(definition: MonitoringDefinition) -> dict[str, str]:
    return {name: vital.label for name, vital in complete_vitals(definition.vitals).items()}


def spelt_out(text: str, labels: dict[str, str]) -> str:
    """The libraries speak of map and hr, and a physician of mean arterial pressure and heart rate."""
    return re.sub(r"(?<![\w/])\w+", lambda word: (labels.get(word[0]) or "").lower() or word[0], text)


def dropped_in_words(rows: list[Any], labels: dict[str, str]) -> list[Mapping]:
    return [row | {"reason": spelt_out(row["reason"], labels | _OF_STAYS)} for row in rows]


def proof_in_words(proof: Mapping, labels: dict[str, str]) -> Mapping:
    premises = [proof_in_words(premise, labels) for premise in proof["premises"]]
    return proof | {"words": spelt_out(proof["words"], labels), "premises": premises}


def task_lines(definition: MonitoringDefinition) -> Iterator[str]:
    task = definition.task
    if task.drugs:
        yield f"Learn the dosing of {', '.join(task.drugs)}."
        history = ", ".join(HISTORIES[name].lower() for name in task.history) or "none"
        yield f"From {len(task.variables)} variables. History: {history}."


def knowledge_lines(definition: MonitoringDefinition, approver: str) -> list[str]:
    knowledge = definition.knowledge
    rules = sum(rule.enabled for rule in knowledge.rules)
    return [
        f"{len(knowledge.effects)} drug effects, {len(knowledge.relations)} relations and {rules} rules.",
        f"Approved by {approver}." if approver else "An example until a member approves it.",
    ]


def limit_lines(definition: MonitoringDefinition) -> Iterator[str]:
    labels = vital_labels(definition)
    for name, target in definition.all_targets.items():
        ends = [
            f"{word} {end:g}" for word, end in (("from", target.low), ("to", target.high)) if end is not None
        ]
        if ends:
            example = "" if name in definition.targets else " (an example)"
            yield f"{labels.get(name, name)}: aim {' '.join(ends)}{example}."


def parameter_lines(definition: MonitoringDefinition) -> Iterator[str]:
    parameters = definition.parameters
    ratio = parameters.cost_ratio
    yield (
        "Balanced costs." if ratio == "balanced" else f"A missed change is as bad as {ratio:g} needless ones."
    )
    if parameters.costs:
        yield f"Costs of their own: {', '.join(parameters.costs)}."
    yield f"Learner: {LEARNERS[parameters.learner]}, {parameters.folds} folds."


def headline(summary: Mapping) -> Mapping:
    figures = [
        {
            "label": figure["label"],
            "value": figure["value"],
            "text": percent(figure["value"]),
            "detail": f"{figure['count']:,} of {figure['of']:,}; "
            f"{figure['baseline_label']} {percent(figure['baseline'])}"
            if figure["of"]
            else "nothing to judge",
        }
        for figure in summary["figures"]
    ]
    return {"sentence": summary["headline"], "figures": figures}
