"""A monitoring study in a meeting; `ableapp.meetings.parts.Slides` says what each name is for."""

from typing import Any

import pandas as pd
from django.template.loader import render_to_string

from ableapp.monitoring import blind, timeline, words
from ableapp.monitoring.forms.task import ParametersForm
from ableapp.monitoring.judged import Judged
from ableapp.monitoring.kind import stay_and_minute
from ableapp.monitoring.stay import Stay
from ableapp.studies import results
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping, Panel
from ableapp.studies.models import DraftItem, Iteration
from ableapp.web import charts
from ableapp.web.templatetags.figures import cell
from kb.conditions import Condition
from learners.monitoring.evaluation.results import contradictions
from learners.monitoring.state.variables import HEART_RATE, PRESSURE

AROUND = 180  # minutes charted on each side of the one in question
REASONS = 3


class CostForm(ParametersForm):
    def __init__(self, data: Any, item: DraftItem, mapping: Mapping) -> None:
        super().__init__(data, item, mapping)
        self.fields = {
            name: field for name, field in self.fields.items() if name.startswith(("cost", "revision"))
        }


def costs(mapping: Mapping) -> object:
    parameters = mapping["parameters"]
    return parameters.get("cost_ratio", "balanced"), parameters.get("costs", {})


def case_of(key: int) -> int:
    return stay_and_minute(key)[0]


def _listing(
    judged: Judged, rows: pd.DataFrame, said: dict[str, Any], first: list[str], most: int
) -> Mapping:
    """`said` holds the columns of words that precede the state."""
    listed = judged.minutes(rows.iloc[:most], [*first, PRESSURE, HEART_RATE])
    sayings = pd.DataFrame(said).iloc[:most].to_numpy().tolist()
    return {
        "total": len(rows),
        "columns": [*said, *(column["label"] for column in listed["columns"])],
        "rows": [
            {"key": int(key), "cells": [*saying, *map(cell, row["values"])]}
            for key, saying, row in zip(rows.index, sayings, listed["rows"], strict=False)
        ],
    }


def missed(iteration: Iteration, cases: Cases, most: int) -> Mapping:
    """Changes of dose that the model would not have made, those furthest from its mind first."""
    judged = Judged(iteration, cases)
    changes = judged.scores[(judged.scores["task"] == "intervention") & (judged.scores["actual"] != "keep")]
    rows = changes[changes["recommended"].astype("str") != changes["actual"].astype("str")]
    rows = rows.iloc[
        rows["score_up"].where(rows["actual"] == "up", rows["score_down"]).argsort(kind="stable")
    ]
    # Stays take turns, or the same hour of one patient fills the slide.
    rows = rows.iloc[rows.groupby("stay").cumcount().argsort(kind="stable")]
    said = {
        "The doctor": [
            f"{words.CHANGES[way]} {drug}" for way, drug in zip(rows["actual"], rows["drug"], strict=True)
        ],
        "The model": [blind.LABELS[way][0].lower() for way in rows["recommended"]],
    }
    sentence = f"The model did not recommend {len(rows):,} of the doctors' {len(changes):,} changes of dose."
    return _listing(judged, rows, said, [], most) | {"sentence": sentence}


def against(iteration: Iteration, cases: Cases, rule: Mapping, most: int) -> Mapping:
    judged, summary = Judged(iteration, cases), iteration.summary
    [advice] = (one for one in iteration.definition.rules if one.name == rule["name"])
    rows = contradictions(judged.table("interventions"), results.table(iteration, "truths"), advice)
    said = {"The doctor": [f"{words.CHANGES[change]} it" for change in rows["change"]]}
    named = Condition.parse(advice.when).columns(list(summary["state"]["dictionary"]))
    rates = render_to_string(
        "monitoring/rule_rates.html", {"rule": cases.kind.verdicts(summary)[advice.name]}
    )
    return _listing(judged, rows, said, named, most) | {"sentence": rates}


def _chart(stay: Stay, at: int | None) -> charts.Chart | None:
    vitals, lines = stay.records.vitals, []
    if at is not None:
        vitals = vitals[(vitals["minute"] - at).abs() <= AROUND]
    for style, name in enumerate(name for name in (PRESSURE, HEART_RATE) if name in stay.measurements):
        shown = timeline.thinned(vitals[vitals["vital"] == name])
        values = shown["value"].astype(float).round(1).tolist()
        lines.append(charts.line(stay.measurements[name][0], shown["minute"].tolist(), values, style))
    layout: Mapping = {"xaxis": charts.axis("Minutes since admission", tickformat=",d"), "showlegend": True}
    if at is not None:
        layout["shapes"] = [{"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1}]
    return charts.Chart("The stay" if at is None else f"Around minute {at}", lines, layout) if lines else None


def case(iteration: Iteration, cases: Cases, key: int) -> Panel:
    number, at = stay_and_minute(key)
    stay = Stay(number, cases, iteration)
    changes = stay.interventions
    context: Mapping = {"at": at, "figure": _chart(stay, at), "changes": len(changes), "verbs": words.CHANGES}
    if at is None:
        context["by_drug"] = list(changes["drug"].astype("str").value_counts().items())
        return Panel("meetings/monitoring/case.html", context)
    context["done"] = changes[changes["minute"] == at].to_dict("records")
    answers = stay.answers(at)
    answers = answers[
        (answers["task"] == "intervention") & (answers[["actual", "recommended"]] != "keep").any(axis=1)
    ]
    context["answers"] = [
        {
            "drug": row["drug"],
            "words": blind.LABELS[row["recommended"]][0],
            "same": row["recommended"] == row["actual"],
        }
        | {"reasons": stay.reasons(row)[:REASONS] if row["actual"] != "keep" else []}
        for _, row in answers.sort_values("actual", key=lambda actual: actual == "keep").iterrows()
    ]
    if key in results.table(iteration, "state").index:
        context["findings"] = blind.state(iteration, key, iteration.definition.task.variables)
    return Panel("meetings/monitoring/case.html", context)
