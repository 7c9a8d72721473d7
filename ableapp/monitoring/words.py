"""A monitoring study's draft and results, in words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from django.template.defaultfilters import pluralize

from ableapp.studies.values import Figure, Headline
from kb.conflicts.figures import Verdict
from kb.logic import Proof
from kb.records import RecordSettings
from kb.records.vocabulary import OTHER_MEASUREMENTS, complete_vitals, drug_label
from learners.definition.monitoring import HISTORIES, TITRATION, MonitoringDraft, TaskDraft
from learners.monitoring.summary.study import DroppedRows, KeyFigure, MonitoringSummary
from learners.training import registry
from learners.words.numbers import percent

VERDICTS: dict[Verdict, str] = {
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


def vital_labels(settings: RecordSettings) -> dict[str, str]:
    signs = OTHER_MEASUREMENTS | complete_vitals(settings.vitals)
    return {name: sign.label for name, sign in signs.items()}


def spelt_out(text: str, labels: Mapping[str, str]) -> str:
    """The libraries speak of map and hr, and a physician of mean arterial pressure and heart rate."""
    return re.sub(r"(?<![\w/])\w+", lambda word: (labels.get(word[0]) or "").lower() or word[0], text)


def dropped_in_words(rows: Iterable[DroppedRows], labels: dict[str, str]) -> list[DroppedRows]:
    return [row.model_copy(update={"reason": spelt_out(row.reason, labels | _OF_STAYS)}) for row in rows]


def _is_trivial(proof: Proof) -> bool:
    """That a drug contains itself tells a physician nothing."""
    return re.fullmatch(r"contains\((.+),\1\)", proof.fact) is not None


def proof_in_words(proof: Proof, labels: Mapping[str, str]) -> Proof:
    premises = tuple(
        proof_in_words(premise, labels) for premise in proof.premises if not _is_trivial(premise)
    )
    return replace(proof, words=spelt_out(proof.words, labels), premises=premises)


def task_lines(draft: MonitoringDraft) -> Iterator[str]:
    task = draft.task
    if task.drugs:
        yield f"Learn the dosing of {', '.join(task.drugs)}."
        history = ", ".join(HISTORIES[name].lower() for name in task.history) or "none"
        yield f"From {_variables(task)}. History: {history}."


def _variables(task: TaskDraft) -> str:
    others = sum(name != TITRATION for name in task.variables)
    counted = f"{others} variable{pluralize(others)}"
    if TITRATION not in task.variables:
        return counted
    return f"the titration state and {counted}" if others else "the titration state"


def protocol_lines(draft: MonitoringDraft) -> Iterator[str]:
    for drug, protocol in draft.protocols.items():
        conditions = {"raise": protocol.up, "lower": protocol.down}
        moves = "; ".join(f"{verb} when {when}" for verb, when in conditions.items() if when)
        example = "" if drug in draft.protocol else " (an example)"
        yield f"{drug_label(drug)}: {moves}{example}."


def knowledge_lines(draft: MonitoringDraft, approver: str) -> list[str]:
    knowledge = draft.knowledge
    rules = sum(rule.enabled for rule in knowledge.rules)
    return [
        f"{len(knowledge.effects)} drug effects, {len(knowledge.relations)} relations and {rules} rules.",
        f"Approved by {approver}." if approver else "An example until a member approves it.",
    ]


def limit_lines(draft: MonitoringDraft) -> Iterator[str]:
    labels = vital_labels(draft)
    for name, target in draft.all_targets.items():
        limits = {"from": target.low, "to": target.high}
        if ends := [f"{word} {limit:g}" for word, limit in limits.items() if limit is not None]:
            example = "" if name in draft.targets else " (an example)"
            yield f"{labels.get(name, name)}: aim {' '.join(ends)}{example}."


def parameter_lines(draft: MonitoringDraft) -> Iterator[str]:
    parameters = draft.parameters
    if parameters.cost_ratio == "balanced":
        yield "Balanced costs."
    else:
        yield f"A missed change is as bad as {parameters.cost_ratio:g} needless ones."
    if parameters.costs:
        yield f"Costs of their own: {', '.join(parameters.costs)}."
    yield f"Learner: {registry.named(parameters.learner).title}, {parameters.folds} folds."


def headline(summary: MonitoringSummary) -> Headline:
    return Headline(sentence=summary.headline, figures=tuple(map(_figure, summary.figures)))


def _figure(figure: KeyFigure) -> Figure:
    counts = f"{figure.count:,} of {figure.of:,}; {figure.baseline_label} {percent(figure.baseline)}"
    detail = counts if figure.of else "nothing to judge"
    return Figure(label=figure.label, value=figure.value, text=percent(figure.value), detail=detail)
