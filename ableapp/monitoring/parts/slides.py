from typing import Any

import pandas as pd
from django.http import QueryDict
from django.template.loader import render_to_string

from ableapp.monitoring import timeline, words
from ableapp.monitoring.doors import MonitoringHeldOut
from ableapp.monitoring.forms.task import ParametersForm
from ableapp.monitoring.minute_lists import MinuteLists
from ableapp.monitoring.parts import blind
from ableapp.monitoring.parts.links import stay_and_minute
from ableapp.monitoring.stay import Stay
from ableapp.studies.forms import ItemForm
from ableapp.studies.kinds import Mapping, plain
from ableapp.studies.models import DraftItem
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.slides import CaseList, CaseRow, SlidesPart
from ableapp.web import charts
from ableapp.web.templatetags.figures import cell
from kb.conditions import Condition
from learners.definition.monitoring import MonitoringDefinition, MonitoringDraft
from learners.monitoring.evaluation.results import contradictions
from learners.monitoring.state.variables import HEART_RATE, PRESSURE
from learners.monitoring.summary import MonitoringSummary

AROUND = 180  # minutes charted on each side of the one in question
REASONS = 3


class CostForm(ParametersForm):
    def __init__(self, data: Any, item: DraftItem, mapping: Mapping) -> None:
        super().__init__(data, item, mapping)
        self.fields = {
            name: field for name, field in self.fields.items() if name.startswith(("cost", "revision"))
        }


def _listing(
    judged: MinuteLists, rows: pd.DataFrame, said: dict[str, Any], first: list[str], most: int, sentence: str
) -> CaseList:
    """`said` holds the columns of words that precede the state."""
    listed = judged.minutes(rows.iloc[:most], [*first, PRESSURE, HEART_RATE])
    sayings = pd.DataFrame(said).iloc[:most].to_numpy().tolist()
    shown = [
        CaseRow(int(key), [*saying, *map(cell, row["values"])])
        for key, saying, row in zip(rows.index, sayings, listed["rows"], strict=False)
    ]
    return CaseList(sentence, len(rows), [*said, *(column["label"] for column in listed["columns"])], shown)


def _chart(stay: Stay, at: int | None) -> charts.Chart | None:
    vitals, lines = stay.records.vitals, []
    if at is not None:
        vitals = vitals[(vitals["minute"] - at).abs() <= AROUND]
    for style, name in enumerate(name for name in (PRESSURE, HEART_RATE) if name in stay.measurements):
        shown = timeline.thinned(vitals[vitals["vital"] == name])
        values = shown["value"].astype(float).round(1).tolist()
        label = stay.measurements[name][0]
        lines.append(charts.Line(label, shown["minute"].tolist(), values, charts.pen(style)))
    if not lines:
        return None
    return charts.Chart(
        "The stay" if at is None else f"Around minute {at}",
        x=charts.Axis("Minutes since admission", whole_numbers=True),
        y=charts.Axis(),
        lines=lines,
        landmarks=[] if at is None else [charts.Landmark(at)],
    )


class MonitoringSlides(SlidesPart[MonitoringDraft, MonitoringDefinition, MonitoringSummary]):
    def cost_form(self, data: QueryDict | None, parameters: DraftItem, draft: MonitoringDraft) -> ItemForm:
        return CostForm(data, parameters, plain(draft))

    def costs_differ(self, one: MonitoringDefinition, other: MonitoringDefinition) -> bool:
        costs = {"cost_ratio", "costs"}
        return one.parameters.model_dump(include=costs) != other.parameters.model_dump(include=costs)

    def missed(self, held_out: MonitoringHeldOut, most: int) -> CaseList:
        """Changes of dose that the model would not have made, those furthest from its mind first."""
        judged = MinuteLists(held_out)
        changes = judged.scores[
            (judged.scores["task"] == "intervention") & (judged.scores["actual"] != "keep")
        ]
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
        sentence = (
            f"The model did not recommend {len(rows):,} of the doctors' {len(changes):,} changes of dose."
        )
        return _listing(judged, rows, said, [], most, sentence)

    def against(self, held_out: MonitoringHeldOut, rule_name: str, most: int) -> CaseList:
        judged, summary = MinuteLists(held_out), held_out.iteration.summary
        [advice] = (one for one in held_out.definition.rules if one.name == rule_name)
        rows = contradictions(held_out.table("interventions"), held_out.table("truths"), advice)
        said = {"The doctor": [f"{words.CHANGES[change]} it" for change in rows["change"]]}
        named = Condition.parse(advice.when).columns(list(summary["state"]["dictionary"]))
        [verdict] = (one for one in summary["advice"] if one["name"] == rule_name)
        rates = render_to_string("monitoring/rule_rates.html", {"rule": verdict})
        return _listing(judged, rows, said, named, most, rates)

    def case(self, held_out: MonitoringHeldOut, key: int) -> Panel:
        number, at = stay_and_minute(key)
        stay = Stay(number, held_out.cases, held_out)
        changes = stay.interventions
        context: Mapping = {
            "at": at,
            "figure": _chart(stay, at),
            "changes": len(changes),
            "verbs": words.CHANGES,
        }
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
        if key in held_out.table("state").index:
            context["findings"] = blind.state(held_out, key, held_out.definition.task.variables)
        return Panel("meetings/monitoring/case.html", context)
