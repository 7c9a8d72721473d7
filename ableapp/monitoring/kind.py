from collections.abc import Iterable
from itertools import product
from typing import Any

import pandas as pd
from django.urls import reverse

from ableapp.monitoring import presets, records, steps, words
from ableapp.monitoring import tables as arranged
from ableapp.monitoring.approval import vouched
from ableapp.monitoring.forms.advice import AdviceForm
from ableapp.monitoring.links import result_url, timeline_url
from ableapp.studies import results
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import AdviceCases, Kind, Mapping, Panel, Preset, Progress, Shape, Step
from ableapp.studies.models import Iteration, Study
from ableapp.studies.tables import Tables
from kb.dictionary import Dictionary
from kb.errors import Problem
from kb.records import load_stays, without_stays
from kb.records.model import split_moment
from learners import monitoring
from learners.evaluation import evaluate
from learners.monitoring.evaluation.results import paired_frame
from learners.monitoring.state.values import is_running
from learners.monitoring.study.check import check
from learners.monitoring.study.sealing import sealed_stays, stays_dictionary

QUESTIONS = {
    "up": ("When to raise {}", "raise {}"),
    "down": ("When to lower {}", "lower {}"),
    "direction": ("Raising {} rather than lowering it", "raise {} rather than lower it"),
}


def stay_and_minute(key: int | str) -> tuple[int, int | None]:
    """A key is a stay's, or else a `moment`: a minute of a stay, which may lie before admission."""
    stay, minute = split_moment(int(key))
    return (stay, minute) if stay else (int(key), None)


class Monitoring(Kind):
    name = "monitoring"
    title = "Monitoring"
    about = "intensive care records over time, and the decision to raise, keep or lower a drug's dose."
    sections = {
        "": Shape.WHOLE,
        "columns": Shape.NAMED,
        "vitals": Shape.NAMED,
        "drugs": Shape.NAMED,
        "derived": Shape.NAMED,
        "task": Shape.WHOLE,
        "advice": Shape.LIST,
        "knowledge": Shape.WHOLE,
        "targets": Shape.NAMED,
        "dosing": Shape.NAMED,
        "parameters": Shape.WHOLE,
    }
    layout = ("columns",)
    libraries = ("learners.monitoring.evaluation.run", "ableapp.files.parquet")
    advice_form = AdviceForm

    def main_table(self, tables: Tables, mapping: Mapping) -> str:
        return records.stays_columns(tables, mapping)[0]

    def id_columns(self, tables: Tables, mapping: Mapping) -> tuple[str | None, str | None]:
        return records.stays_columns(tables, mapping)[1:]

    def seal_dictionary(self, cases: Cases) -> Dictionary:
        return stays_dictionary(load_stays(cases.tables, records.settings_of(cases.mapping)))

    def sealed_keys(self, tables: Tables, mapping: Mapping) -> pd.Index:
        definition = records.drafted(mapping)
        stays = load_stays(tables, definition)
        return stays.index[sealed_stays(stays, definition)]

    def only(self, tables: Tables, mapping: Mapping, keys: pd.Index) -> Tables:
        others = tables[self.main_table(tables, mapping)].index.difference(keys)
        return without_stays(tables, others, records.settings_of(mapping))

    def pages(self, study: Study) -> list[tuple[str, str]]:
        return steps.pages(study)

    def steps(self, study: Study, mapping: Mapping) -> list[Step]:
        return steps.steps(study, mapping)

    def presets(self, study: Study, mapping: Mapping) -> dict[str, Preset]:
        return presets.offered(records.drafted(mapping))

    def advice_dictionary(self, cases: Cases) -> Dictionary:
        return records.recorded_variables(cases)

    def advice_cases(self, cases: Cases, columns: Iterable[str], rule: Mapping) -> AdviceCases:
        drugs = [rule["drug"]] if rule.get("drug") else cases.mapping["task"].get("drugs", ())
        state, change = records.at_dose_changes(cases, drugs, columns)
        way = "down" if rule.get("dose") == "down" else "up"
        return AdviceCases(state, change == way, words.CHANGES[way], "dose changes")

    def direction_words(self, rule: Mapping, mapping: Mapping) -> str:
        return f"{rule['drug']} should go {rule['dose']}" if rule.get("drug") and rule.get("dose") else ""

    def problems(self, cases: Cases, definition: Any) -> list[Problem]:
        return check(records.records_of(cases), definition)

    def evaluate(self, cases: Cases, definition: Any, progress: Progress) -> Any:
        definition = definition.model_copy(update={"knowledge": vouched(cases.study, definition.knowledge)})
        return evaluate(records.records_of(cases), definition, progress=progress)

    def validate(self, development: Tables, new: Tables, definition: Any, progress: Progress) -> Mapping:
        return monitoring.validate(development, new, definition, progress=progress).to_data()

    def headline(self, summary: Mapping, definition: Any) -> Mapping:
        return words.headline(summary)

    def brief(self, summary: Mapping, definition: Any, iteration: Iteration | None = None) -> Panel:
        context = {"summary": summary, "drugs": arranged.drugs(summary, definition, iteration)}
        return Panel(
            "monitoring/brief.html", context | {"never": arranged.never_advised(summary, definition)}
        )

    def comparison(self, iterations: list[Iteration]) -> Panel:
        return Panel("monitoring/comparison.html", arranged.compared(iterations))

    def decisions(self, iteration: Iteration) -> dict[str, pd.DataFrame]:
        scores, state, frames = results.scores(iteration), results.table(iteration, "state"), {}
        for drug, (question, (title, choice)) in product(iteration.definition.task.drugs, QUESTIONS.items()):
            frame = paired_frame(scores, drug, question)
            if question == "down" and len(frame):  # a drug that is off cannot go down, whatever it scores
                frame = frame[is_running(state.loc[frame.index], drug) | frame["event"]].copy()
            if len(frame):
                frame["case"] = split_moment(frame.index)[0]
                frame.attrs["choice"] = choice.format(drug)
                frames[title.format(drug)] = frame
        return frames

    def verdicts(self, summary: Mapping) -> dict[str, Mapping]:
        return {entry["name"]: entry for entry in summary["advice"]}

    def result_pages(self, iteration: Iteration) -> list[tuple[str, str]]:
        routes = {
            "Summary": "results",
            "Recommendations": "recommendations",
            "Expected effects": "effects",
            "Advice": "verdicts",
        }
        return [(label, result_url(iteration, route)) for label, route in routes.items()]

    def case_url(self, study: Study, key: int | str, iteration: Iteration | None = None) -> str:
        stay, minute = stay_and_minute(key)
        return timeline_url(study.pk, stay, iteration, at=minute)

    def case_label(self, key: int | str) -> str:
        stay, minute = stay_and_minute(key)
        return f"Stay {stay}" if minute is None else f"Stay {stay}, minute {minute}"

    def rule_url(self, iteration: Iteration, key: str) -> str:
        return reverse("monitoring:rule", args=[iteration.study_id, iteration.number, key])
