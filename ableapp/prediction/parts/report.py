from ableapp.prediction import (
    advice_charts,
    charts,
    incidence_charts,
    matrices,
    publishable,
    validation_charts,
    words,
)
from ableapp.prediction.cards import PrintedCard
from ableapp.prediction.curves import curve_state
from ableapp.prediction.doors import PredictionResults
from ableapp.prediction.effects import Gallery, Portrayed
from ableapp.prediction.parts.release import PredictionRelease
from ableapp.prediction.plainly import plainly
from ableapp.prediction.printed_model import PrintedModel
from ableapp.prediction.rivals import Rivals
from ableapp.prediction.rules import LinkedRule, linked_rules
from ableapp.prediction.statistics import Statistics
from ableapp.prediction.validations import shift_context
from ableapp.studies.cases import Cases
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.release import FrozenModel
from ableapp.studies.parts.report import ReportContent, ReportPart
from ableapp.web.charts import Chart
from kb.dictionary import Dictionary
from learners.definition.prediction import PredictionDefinition
from learners.portrait.specification import specify
from learners.prediction.rival_words import rival_paragraphs
from learners.prediction.summary import PredictionSummary
from learners.released import ReleasedModel
from learners.training import registry

MOST_PLOTS = 18


class ReportedRule(LinkedRule):
    said: str  # its condition in words, or that its calculation rises


class PredictionReport(ReportPart[PredictionDefinition, PredictionSummary]):
    def report(self, results: PredictionResults) -> ReportContent:
        definition = results.definition
        task = definition.task
        summary = publishable.summary(results)
        learner = registry.named(summary.learner)

        def said(condition: str | None) -> str:
            return publishable.condition_words(condition, task, definition.variables)

        context = {
            "words": summary.words,
            "task": task,
            "parameters": definition.parameters,
            "learner": learner.title,
            "said": {
                "population": said(task.population),
                "outcome": said(task.outcome),
                "non_event_when": said(task.non_event_when),
                "competing": said(task.competing),
                "baseline": said(task.baseline),
                "sealed": _seal_words(results),
            },
            "sealed_share": results.written.task.sealed_share,
            "variables": [_predictor(name, definition.variables) for name in task.variables],
            "weights": [(said(weight.when), weight.times) for weight in definition.weights],
            "safeguards": words.safeguards_in_words(definition, said),
            "acting": words.threshold_words(definition.parameters, summary.words),
            "table": matrices.table_one([results]),
            "plainly": plainly(summary),
            "statistics": Statistics(summary),
            "rivals": Rivals(results),
            "charts": charts.statistics(summary),
            "by_risk": incidence_charts.by_risk(summary),
            "by_advice": incidence_charts.of_all_advice(summary),
            "by_fold": _by_fold(summary),
            "strengths": advice_charts.strengths(summary),
            "curve": curve_state(results.iteration),
            "fewest": publishable.FEWEST,
            **_effects(results),
        }
        return ReportContent(
            blocks=Panel("releases/report/prediction.html", context),
            summary=summary,
            method=learner.method(definition.parameters),
            rules=[_reported(rule, results) for rule in linked_rules(results)],
        )

    def whole_model(
        self, results: PredictionResults, model: FrozenModel | None, *, with_rare: bool
    ) -> Panel | None:
        if isinstance(model, ReleasedModel):
            if card := PrintedCard.of_release(model, results.definition, results.summary.words):
                return Panel("releases/report/prediction_card.html", {"card": card})
            specification = specify(model.model, model.unseen)
            required = frozenset(model.required)
        else:
            specification = results.portrait.specification if results.portrait else None
            offered = PredictionRelease().requirable(results)
            required = frozenset(name for name, variable in offered.items() if variable.by_default)
        if not specification:
            return None
        return Panel(
            "releases/report/prediction_tables.html",
            {"printed": PrintedModel(results, specification, required, with_rare)},
        )

    def validation(self, summary: PredictionSummary, definition: PredictionDefinition) -> Panel:
        # The template leaves out its notes: they name levels that may be a single patient's.
        summary = publishable.with_large_curves(summary)
        context = {
            "summary": summary,
            "by_risk": incidence_charts.by_risk(summary),
            "words": summary.words,
            "plainly": plainly(summary),
            "statistics": Statistics(summary),
            "charts": charts.statistics(summary)[:2],
            "rival_paragraphs": rival_paragraphs(summary),
        }
        return Panel("releases/report/prediction_validation.html", context | shift_context(summary))


def _effects(results: PredictionResults) -> dict[str, object]:
    if not results.portrait:
        return {}
    gallery = Gallery(Portrayed(results, publishable.portrait(results.portrait)))
    return {"gallery": gallery, "effects": [one.chart for one in gallery.draw(gallery.pairs[:MOST_PLOTS])]}


def _reported(rule: LinkedRule, results: PredictionResults) -> ReportedRule:
    definition = results.definition
    in_words = publishable.trend_words if rule.is_trend else publishable.condition_words
    return ReportedRule(
        **dict(rule), said=in_words(rule.when or rule.trend, definition.task, definition.variables)
    )


def _by_fold(summary: PredictionSummary) -> Chart | None:
    """Left out if a hospital is so small that its row could describe one patient."""
    groups = summary.by_fold.groups if summary.by_fold else ()
    return (
        None if any(one.cases < publishable.FEWEST for one in groups) else validation_charts.by_fold(summary)
    )


def _predictor(name: str, dictionary: Dictionary) -> str:
    label = publishable.variable_label(name, dictionary)
    formula = dictionary[name].formula
    return f"{label}, derived as {formula}" if formula else label


def _seal_words(results: PredictionResults) -> str:
    """The run itself never saw the sealing rule, so its definition may not describe that rule's columns."""
    task = results.written.task
    if not task.sealed:
        return ""
    cases = Cases(results.iteration.study, results.iteration.data, results.written)
    return publishable.condition_words(task.sealed, task, cases.dictionary)
