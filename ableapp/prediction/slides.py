"""A prediction study in a meeting; `ableapp.meetings.parts.Slides` says what each name is for."""

from typing import Any

from django import forms
from django.template.loader import render_to_string

from ableapp.prediction import words
from ableapp.prediction.blind import findings
from ableapp.prediction.scored import Scored
from ableapp.prediction.views.cases import reasons
from ableapp.studies.cases import Cases
from ableapp.studies.forms import ItemForm
from ableapp.studies.kinds import Mapping, Panel
from ableapp.studies.models import DraftItem, Iteration
from ableapp.web.templatetags.figures import cell
from kb.conditions import Condition
from learners import contradictions
from learners.words.numbers import fixed, percent

COLUMNS = 5
REASONS = 6


class CostForm(ItemForm):
    cost_ratio = forms.FloatField(min_value=0.001, max_value=1_000_000)

    def __init__(self, data: Any, item: DraftItem, mapping: Mapping) -> None:
        super().__init__(data, item)
        own, field = words.own_words(mapping), self.fields["cost_ratio"]
        field.label = "How many needless {actions} are as bad as one missed {event} case?".format(**own)
        field.help_text = (
            f"Now: {words.threshold_words(item.value, own)}" if words.has_costs(item.value) else ""
        )

    def shown(self, value: Mapping) -> Mapping:
        ratio = value.get("cost_ratio")
        return {"cost_ratio": f"{ratio:.12g}"} if isinstance(ratio, int | float) else {}

    def value(self) -> Mapping:
        value = super().value()  # but for reweighting, ratio and threshold are one setting
        return value if value.get("cost_method") == "reweight" else value | {"threshold": None}


def costs(mapping: Mapping) -> object:
    given = mapping["parameters"]
    reweights = given.get("cost_method") == "reweight"
    return given.get("cost_ratio"), given.get("threshold"), reweights, mapping.get("weights", [])


def case_of(key: int) -> int:
    return key


def _listing(scored: Scored, keys: Any, first: list[str], most: int) -> Mapping:
    names = list(dict.fromkeys([*first, *scored.variables]))[:COLUMNS]
    is_risk, listed = scored.iteration.summary["is_risk"], scored.rows(scored.frame(), keys[:most], names)
    return {
        "total": len(keys),
        "columns": ["Risk" if is_risk else "Score", *(label for _, label in listed["columns"])],
        "rows": [
            {
                "key": int(row["key"]),
                "cells": [
                    percent(row["score"], 1) if is_risk else fixed(row["score"], 3),
                    *map(cell, row["values"]),
                ],
            }
            for row in listed["rows"]
        ],
    }


def missed(iteration: Iteration, cases: Cases, most: int) -> Mapping:
    scored = Scored(iteration, cases)
    frame = scored.frame()
    keys = scored.listed(frame, "missed")
    own = iteration.summary["words"]
    of = f"of the {frame['event'].sum():,} {own['event']} cases"
    sentence = (
        f"It advised no {own['action']} for {len(keys):,} {of}." if len(keys) else f"It missed none {of}."
    )
    return _listing(scored, keys, [], most) | {"sentence": sentence}


def against(iteration: Iteration, cases: Cases, rule: Mapping, most: int) -> Mapping:
    scored, summary = Scored(iteration, cases), iteration.summary
    direction = 1 if rule["risk"] == "raises" else -1
    keys = contradictions.contradictory_cases(scored.frame(), scored.truth(rule["name"]), direction)
    rates = {"rule": cases.kind.verdicts(summary)[rule["name"]], "words": summary["words"]}
    named = Condition.parse(rule["when"]).columns(cases.dictionary)
    return _listing(scored, keys, named, most) | {
        "sentence": render_to_string("prediction/rule_rates.html", rates)
    }


def case(iteration: Iteration, cases: Cases, key: int) -> Panel:
    scored, summary = Scored(iteration, cases), iteration.summary
    context = {"findings": findings(iteration, cases, key), "summary": summary, "words": summary["words"]}
    if key in scored.scores.index:
        context["row"] = scored.frame().loc[key, ["event", "score", "act"]].to_dict()
        context["reasons"] = [part for part in reasons(scored, key)["parts"][:REASONS] if part["value"]]
    return Panel("meetings/prediction/case.html", context)
