from typing import Any

from django import forms
from django.http import QueryDict
from django.template.loader import render_to_string

from ableapp.prediction import words
from ableapp.prediction.case_lists import CaseLists
from ableapp.prediction.doors import PredictionHeldOut
from ableapp.prediction.parts.blind import findings
from ableapp.prediction.views.cases import reasons
from ableapp.studies.forms import ItemForm
from ableapp.studies.kinds import Mapping, plain
from ableapp.studies.models import DraftItem
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.slides import CaseList, CaseRow, SlidesPart
from ableapp.web.templatetags.figures import cell
from kb.conditions import Condition
from learners import contradictions
from learners.definition.prediction import PredictionDefinition, PredictionDraft
from learners.prediction.summary import PredictionSummary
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


def _listing(scored: CaseLists, keys: Any, first: list[str], most: int, sentence: str) -> CaseList:
    names = list(dict.fromkeys([*first, *scored.variables]))[:COLUMNS]
    is_risk, listed = scored.iteration.summary["is_risk"], scored.rows(scored.frame(), keys[:most], names)
    rows = []
    for row in listed["rows"]:
        score = percent(row["score"], 1) if is_risk else fixed(row["score"], 3)
        rows.append(CaseRow(int(row["key"]), [score, *map(cell, row["values"])]))
    columns = ["Risk" if is_risk else "Score", *(label for _, label in listed["columns"])]
    return CaseList(sentence, len(keys), columns, rows)


class PredictionSlides(SlidesPart[PredictionDraft, PredictionDefinition, PredictionSummary]):
    def cost_form(self, data: QueryDict | None, parameters: DraftItem, draft: PredictionDraft) -> ItemForm:
        return CostForm(data, parameters, plain(draft))

    def costs_differ(self, one: PredictionDefinition, other: PredictionDefinition) -> bool:
        costs = {"parameters": {"cost_ratio", "threshold", "cost_method"}}
        return one.weights != other.weights or one.model_dump(include=costs) != other.model_dump(
            include=costs
        )

    def missed(self, held_out: PredictionHeldOut, most: int) -> CaseList:
        scored = CaseLists(held_out)
        frame = scored.frame()
        keys = scored.listed(frame, "missed")
        own = held_out.iteration.summary["words"]
        of = f"of the {frame['event'].sum():,} {own['event']} cases"
        sentence = (
            f"It advised no {own['action']} for {len(keys):,} {of}." if len(keys) else f"It missed none {of}."
        )
        return _listing(scored, keys, [], most, sentence)

    def against(self, held_out: PredictionHeldOut, rule_name: str, most: int) -> CaseList:
        scored, summary = CaseLists(held_out), held_out.iteration.summary
        [rule] = (one for one in held_out.definition.rules if one.name == rule_name)
        [verdict] = (one for one in summary["advice"] if one["name"] == rule_name)
        keys = contradictions.contradictory_cases(scored.frame(), scored.truth(rule_name), rule.direction)
        named = Condition.parse(rule.when).columns(held_out.cases.dictionary)
        rates = render_to_string("prediction/rule_rates.html", {"rule": verdict, "words": summary["words"]})
        return _listing(scored, keys, named, most, rates)

    def case(self, held_out: PredictionHeldOut, key: int) -> Panel:
        scored, summary = CaseLists(held_out), held_out.iteration.summary
        context = {"findings": findings(held_out, key), "summary": summary, "words": summary["words"]}
        if key in scored.scores.index:
            context["row"] = scored.frame().loc[key, ["event", "score", "act"]].to_dict()
            context["reasons"] = [part for part in reasons(scored, key)["parts"][:REASONS] if part["value"]]
        return Panel("meetings/prediction/case.html", context)
