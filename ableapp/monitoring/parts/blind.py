import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ableapp.monitoring.doors import MonitoringHeldOut, MonitoringResults
from ableapp.studies.kinds import Mapping
from ableapp.studies.parts.blind import BlindPart, BlindQuestion, Finding, LabelWords
from ableapp.web.templatetags.figures import cell
from kb.conditions import Condition
from learners.definition.monitoring import MonitoringDefinition
from learners.monitoring.evaluation.results import rows_of
from learners.monitoring.summary import MonitoringSummary

LABELS = {
    "up": LabelWords("Raise", "Raised"),
    "keep": LabelWords("Keep", "Kept"),
    "down": LabelWords("Lower", "Lowered"),
}
_CODED = re.compile(r"(.+) \((-?\d [a-z ]+(?:, -?\d [a-z ]+)+)\)")  # "Dopamine running (1 yes, 0 no)"
_MODELS = {"intervention": ("up", "down"), "direction": ("direction",)}


def _question(task: str, drug: str) -> BlindQuestion:
    if task == "intervention":
        return BlindQuestion(
            title=f"{drug.capitalize()}: raise, keep or lower",
            ask=f"What would you do with {drug}?",
            hint="The doctor changed some drug at this minute, perhaps another. "
            "Starting counts as raising, and stopping as lowering.",
            labels=LABELS,
        )
    return BlindQuestion(
        title=f"{drug.capitalize()}: which way, given that it was changed",
        ask=f"Would you raise or lower {drug}?",
        hint="The doctor changed its dose at this minute.",
        labels={way: LABELS[way] for way in ("up", "down")},
    )


def _finding(variable: Mapping, value: Any) -> Finding:
    label, codes = variable["label"], {}
    if coded := _CODED.fullmatch(label):
        label, codes = coded[1], dict(entry.split(" ", 1) for entry in coded[2].split(", "))
    if pd.isna(value):
        return Finding(label, "not recorded")
    text = cell(float(f"{value:.4g}") if isinstance(value, float) else value)
    return Finding(label, f"{codes.get(text, text)} {variable.get('unit', '')}".strip())


def state(held_out: MonitoringHeldOut, key: int, names: Iterable[str]) -> list[Finding]:
    """From the stored state, which holds only what was known before the minute."""
    values, dictionary = held_out.table("state").loc[key], held_out.iteration.summary["state"]["dictionary"]
    return [_finding({"label": name} | dictionary[name], values[name]) for name in dict.fromkeys(names)]


class MonitoringBlind(BlindPart[MonitoringDefinition, MonitoringSummary]):
    def questions(self, results: MonitoringResults) -> dict[str, BlindQuestion]:
        return {
            f"{task} {drug}": _question(task, drug)
            for task in _MODELS
            for drug in results.definition.task.drugs
            if not results.iteration.summary[task][drug]["too_few"]
        }

    def answers(self, held_out: MonitoringHeldOut, question: str) -> pd.DataFrame:
        task, _, drug = question.partition(" ")
        rows = rows_of(held_out.scores, drug, task)
        return rows[["patient", "actual"]].assign(case=rows["stay"], model=rows["recommended"])

    def seen(self, held_out: MonitoringHeldOut, question: str, key: int) -> list[Finding]:
        task, _, drug = question.partition(" ")
        fold = rows_of(held_out.scores, drug, task).at[key, "fold"]
        own = tuple(f"{drug}/{way}/" for way in _MODELS[task])
        models = [model for name, model in held_out.models(int(fold)).items() if name.startswith(own)]
        dictionary = held_out.iteration.summary["state"]["dictionary"]
        names = [name for model in models for name in model.variables]
        for rule in held_out.definition.rules_for(drug):
            names += Condition.parse(rule.when).columns(list(dictionary))
        return state(held_out, key, names)
