from typing import Any

from ableapp.monitoring import tables, words
from ableapp.monitoring.doors import MonitoringResults
from ableapp.studies.kinds import Mapping, plain
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.report import ReportPart
from ableapp.web import charts
from ableapp.web.charts import Chart
from kb.conditions import Condition
from kb.dictionary import Variable
from learners.definition.monitoring import HISTORIES, MonitoringDefinition
from learners.definition.prediction import LEARNERS
from learners.monitoring.summary import MonitoringSummary

FEWEST_PATIENTS = 5


def _conformity(summary: Mapping, definition: Any, group: str) -> Mapping:
    table = tables.conformity(summary, definition, group)
    return table | {"rows": [row for row in table["rows"] if row["patients"] >= FEWEST_PATIENTS]}


def _bars(title: str, groups: list[str], series: dict[str, list[float]], measure: str, caption: str) -> Chart:
    colours = (charts.BLUE, charts.ORANGE, charts.GREY)
    bars = [
        charts.Bars(name, values, colour, is_hatched=colour == charts.ORANGE)
        for (name, values), colour in zip(series.items(), colours, strict=False)
    ]
    x = charts.Axis(categories=[group[: 54 // len(groups)] for group in groups])
    return Chart(title, x, charts.Axis(measure, (0, 1), percent=True), bars=bars, caption=caption)


def _direction_chart(drugs: list[Mapping]) -> Chart | None:
    learned = {drug["name"]: drug["direction"] for drug in drugs if not drug["direction"]["too_few"]}
    series = {
        "The model": [one["accuracy"] for one in learned.values()],
        "Mean pressure alone": [one["pressure"]["accuracy"] for one in learned.values()],
        "Commonest answer": [one["commonest"]["value"] for one in learned.values()],
    }
    title, caption = "The direction of a dose change", "On held-out patients. The table gives the intervals."
    return _bars(title, list(learned), series, "The same as the doctor", caption) if learned else None


def _effects_chart(summary: Mapping) -> Chart | None:
    total = summary["conflicts"]["total"]
    if not total["observed"]:
        return None
    verdicts = {"strong": "As expected", "weak": "Stable", "contradictory": "The other way"}
    series = {
        name: [total[key][verdict] for verdict in verdicts]
        for name, key in (("After a dose change", "observed"), ("With no intervention", "chance"))
    }
    caption = "Both start from the same level of the vital sign."
    return _bars("How the vital signs moved", list(verdicts.values()), series, "Expected effects", caption)


class MonitoringReport(ReportPart[MonitoringDefinition, MonitoringSummary]):
    def report(self, results: MonitoringResults) -> Panel:
        summary, definition, task = results.iteration.summary, results.definition, results.definition.task
        dictionary = {name: Variable(**entry) for name, entry in summary["state"]["dictionary"].items()}
        rules, drugs = {rule.name: rule for rule in definition.rules}, tables.drugs(summary, definition)
        responses = summary["conflicts"]["response_minutes"].values()
        context = {
            "summary": summary,
            "task": task,
            "definition": definition,
            "learner": LEARNERS[summary["learner"]],
            "drugs": drugs,
            "variables": [
                {
                    "label": dictionary[name].label or name,
                    "unit": dictionary[name].unit,
                    "missing": summary["state"]["missing"].get(name),
                }
                for name in task.variables
            ],
            "histories": [HISTORIES[name].lower() for name in task.history],
            # Only the names: the condition itself may list patients.
            "sealed_by": Condition.parse(seal).names if (seal := results.written.task.sealed) else (),
            "rules": [
                entry
                | {
                    "author": rule.author,
                    "said": Condition.parse(rule.when).words(dictionary),
                    "suggested": rule.suggested,
                }
                for entry in summary["advice"]
                if (rule := rules[entry["name"]])
            ],
            "response_minutes": " to ".join(
                dict.fromkeys(f"{pick(responses, default=0):g}" for pick in (min, max))
            ),
            "labels": {name: variable.label for name, variable in dictionary.items()},
            "dropped": words.dropped_in_words(summary["dropped"], words.vital_labels(definition)),
            "fewest": FEWEST_PATIENTS,
            "knowledge_rules": sum(rule.enabled for rule in definition.knowledge.rules),
            "conformity": [_conformity(summary, definition, group) for group in ("total", "rule", "drug")],
            "charts": list(filter(None, [_direction_chart(drugs), _effects_chart(summary)])),
        }
        return Panel("releases/report/monitoring.html", context)

    def validation(self, summary: MonitoringSummary, definition: MonitoringDefinition) -> Panel:
        context = {"summary": plain(summary), "drugs": tables.drugs(plain(summary), definition)}
        return Panel("releases/report/monitoring_validation.html", context)
