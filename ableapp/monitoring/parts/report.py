from dataclasses import dataclass, replace

from ableapp.monitoring import charts, conformity, matrices, words
from ableapp.monitoring.conformity import ConformityTable
from ableapp.monitoring.doors import MonitoringResults
from ableapp.monitoring.verdicts import judged_rules
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.report import ReportContent, ReportPart
from kb.conditions import Condition
from kb.conflicts.figures import Grouping
from learners.definition.monitoring import HISTORIES, MonitoringDefinition
from learners.monitoring.summary import MonitoringSummary
from learners.monitoring.summary.shortcomings import shortcomings
from learners.training import registry

FEWEST_PATIENTS = 5
_GROUPINGS: tuple[Grouping, ...] = ("total", "rule", "drug")


@dataclass(frozen=True)
class Predictor:
    label: str
    unit: str
    missing: int  # the minutes with an intervention at which it was unknown


def _predictors(results: MonitoringResults) -> list[Predictor]:
    state = results.summary.state
    return [
        Predictor(state.dictionary[name].label or name, state.dictionary[name].unit, state.missing[name])
        for name in results.definition.task.findings
    ]


def _conformity(results: MonitoringResults, grouping: Grouping) -> ConformityTable:
    table = conformity.table(results, grouping, linked=False)
    return replace(table, rows=[row for row in table.rows if row.patients >= FEWEST_PATIENTS])


def _response_minutes(summary: MonitoringSummary) -> str:
    """Such as "30", or "30 to 120"."""
    minutes = summary.conflicts.response_minutes.values()
    shortest = min(minutes, default=0)
    longest = max(minutes, default=0)
    return f"{shortest:g}" if shortest == longest else f"{shortest:g} to {longest:g}"


class MonitoringReport(ReportPart[MonitoringDefinition, MonitoringSummary]):
    def report(self, results: MonitoringResults) -> ReportContent:
        summary = results.summary
        definition = results.definition
        seal = results.written.task.seal_rule
        learner = registry.named(summary.learner)
        drugs = matrices.drugs(summary, definition)
        context = {
            "task": definition.task,
            "definition": definition,
            "parameters": definition.parameters,
            "learner": learner.title,
            "drugs": drugs,
            "starts_apart": definition.learns_starts_apart,
            "shortcomings": shortcomings(summary),
            "computed": [summary.state.dictionary[name].label for name in summary.state.computed_from],
            "variables": _predictors(results),
            "histories": [HISTORIES[name].lower() for name in definition.task.history],
            # Only the names: the condition itself may list patients.
            "sealed_by": Condition.parse(seal.sealed).names if seal.sealed else (),
            "sealed_share": seal.sealed_share,
            "response_minutes": _response_minutes(summary),
            "labels": {name: variable.label for name, variable in summary.state.dictionary.items()},
            "dropped": words.dropped_in_words(summary.dropped, words.vital_labels(definition)),
            "fewest": FEWEST_PATIENTS,
            "knowledge_rules": sum(rule.enabled for rule in definition.knowledge.rules),
            "conformity": [_conformity(results, grouping) for grouping in _GROUPINGS],
            "charts": list(filter(None, [charts.direction(drugs), charts.effects(summary.conflicts.total)])),
        }
        return ReportContent(
            blocks=Panel("releases/report/monitoring.html", context),
            summary=summary,
            method=learner.method(definition.parameters.settings),
            rules=judged_rules(results),
        )

    def validation(self, summary: MonitoringSummary, definition: MonitoringDefinition) -> Panel:
        context = {"summary": summary, "drugs": matrices.drugs(summary, definition)}
        return Panel("releases/report/monitoring_validation.html", context)
