"""A monitoring study's blind comparison; `ableapp.meetings.parts.Blind` says what each name is for."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ableapp.studies import results
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration
from ableapp.web.templatetags.figures import cell
from kb.conditions import Condition
from learners.monitoring.evaluation.results import rows_of

LABELS = {"up": ("Raise", "Raised"), "keep": ("Keep", "Kept"), "down": ("Lower", "Lowered")}
_CODED = re.compile(r"(.+) \((-?\d [a-z ]+(?:, -?\d [a-z ]+)+)\)")  # "Dopamine running (1 yes, 0 no)"
_MODELS = {"intervention": ("up", "down"), "direction": ("direction",)}


def _question(task: str, drug: str) -> Mapping:
    if task == "intervention":
        return {
            "title": f"{drug.capitalize()}: raise, keep or lower",
            "ask": f"What would you do with {drug}?",
            "hint": "The doctor changed some drug at this minute, perhaps another. "
            "Starting counts as raising, and stopping as lowering.",
            "labels": LABELS,
        }
    return {
        "title": f"{drug.capitalize()}: which way, given that it was changed",
        "ask": f"Would you raise or lower {drug}?",
        "hint": "The doctor changed its dose at this minute.",
        "labels": {way: LABELS[way] for way in ("up", "down")},
    }


def questions(iteration: Iteration) -> dict[str, Mapping]:
    return {
        f"{task} {drug}": _question(task, drug)
        for task in _MODELS
        for drug in iteration.definition.task.drugs
        if not iteration.summary[task][drug]["too_few"]
    }


def held_out(iteration: Iteration, question: str) -> pd.DataFrame:
    task, _, drug = question.partition(" ")
    rows = rows_of(results.scores(iteration), drug, task)
    return rows[["patient", "actual"]].assign(case=rows["stay"], model=rows["recommended"])


def _finding(variable: Mapping, value: Any) -> tuple[str, str]:
    label, codes = variable["label"], {}
    if coded := _CODED.fullmatch(label):
        label, codes = coded[1], dict(entry.split(" ", 1) for entry in coded[2].split(", "))
    if pd.isna(value):
        return label, "not recorded"
    text = cell(float(f"{value:.4g}") if isinstance(value, float) else value)
    return label, f"{codes.get(text, text)} {variable.get('unit', '')}".strip()


def state(iteration: Iteration, key: int, names: Iterable[str]) -> list[tuple[str, str]]:
    """From the stored state, which holds only what was known before the minute."""
    values, dictionary = results.table(iteration, "state").loc[key], iteration.summary["state"]["dictionary"]
    return [_finding({"label": name} | dictionary[name], values[name]) for name in dict.fromkeys(names)]


def seen(iteration: Iteration, cases: Cases, question: str, key: int) -> list[tuple[str, str]]:
    task, _, drug = question.partition(" ")
    fold = rows_of(results.scores(iteration), drug, task).at[key, "fold"]
    own = tuple(f"{drug}/{way}/" for way in _MODELS[task])
    models = [model for name, model in results.models(iteration, int(fold)).items() if name.startswith(own)]
    dictionary = iteration.summary["state"]["dictionary"]
    names = [name for model in models for name in model.variables]
    for rule in iteration.definition.rules_for(drug):
        names += Condition.parse(rule.when).columns(list(dictionary))
    return state(iteration, key, names)
