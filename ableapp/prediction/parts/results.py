from collections.abc import Iterator, Sequence

import pandas as pd

from ableapp.prediction import charts, curves, matrices, words
from ableapp.prediction.doors import PredictionHeldOut, PredictionResults
from ableapp.prediction.plainly import plainly
from ableapp.prediction.validations import validation_panel
from ableapp.studies.cases import Cases
from ableapp.studies.models import Iteration, Validation
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.results import Decisions, ResultsPart, Tested, Verdict
from ableapp.studies.tables import Tables
from ableapp.studies.values import Flag, Headline
from learners.definition.prediction import PredictionDefinition
from learners.evaluation import Evaluation
from learners.overlap.matching import Overlap
from learners.prediction.findings import NAMED_GIVEAWAYS, calibration_finding
from learners.prediction.overlap import overlap_of
from learners.prediction.run import evaluate
from learners.prediction.scores import arm_scores
from learners.prediction.summary import PredictionSummary
from learners.prediction.validation import validate_on_table
from learners.progress import Progress


class PredictionResultsPart(ResultsPart[PredictionDefinition, PredictionSummary]):
    def evaluate(
        self, cases: Cases[PredictionDefinition], progress: Progress
    ) -> Evaluation[PredictionDefinition, PredictionSummary]:
        return evaluate(cases.cells, cases.draft, open_sealed=False, progress=progress, with_portrait=True)

    def follow_up(self, iteration: Iteration, summary: PredictionSummary) -> None:
        if summary.advice and not iteration.batch_id:  # a sweep's runs get one only on request
            curves.queue_curve(iteration)

    def validate(
        self,
        development: Tables,
        new: Tables,
        definition: PredictionDefinition,
        same_ids: bool | None,
        progress: Progress,
    ) -> Tested[PredictionSummary]:
        found = validate_on_table(
            development["cases"], new["cases"], definition, same_ids=same_ids, progress=progress
        )
        return Tested(found.summary, found.scores)

    def overlap(self, old: Tables, new: Tables, definition: PredictionDefinition) -> Overlap:
        return overlap_of(old["cases"], new["cases"], definition)

    def validation(
        self, validation: Validation, summary: PredictionSummary, definition: PredictionDefinition
    ) -> Panel:
        return validation_panel(validation, summary, self.brief(summary, definition))

    def headline(self, summary: PredictionSummary) -> Headline:
        flags = tuple(Flag(words=warning) for warning in _warnings(summary))
        return words.headline(summary).model_copy(update={"flags": flags})

    def brief(
        self, summary: PredictionSummary, definition: PredictionDefinition, listed_by: Iteration | None = None
    ) -> Panel:
        matrix = matrices.main_matrix(summary, listed_by)
        context = {"matrix": matrix, "summary": summary, "words": summary.words, "plainly": plainly(summary)}
        return Panel("prediction/brief.html", context)

    def comparison(self, compared: Sequence[PredictionResults]) -> Panel:
        context = {
            "table": matrices.table_one(compared),
            "charts": charts.compared(compared),
            "overlaid": [one.iteration.number for one in compared[:2]],
        }
        return Panel("prediction/comparison.html", context)

    def verdicts(self, summary: PredictionSummary) -> dict[str, Verdict]:
        return {
            entry.name: Verdict(entry.verdict, entry.contradictions, entry.little_effect)
            for entry in summary.advice
        }

    def scores_by_case(self, held_out: PredictionHeldOut) -> pd.DataFrame:
        return held_out.scores

    def decisions(self, held_out: PredictionHeldOut) -> list[Decisions]:
        scores = held_out.scores
        rows = arm_scores(scores).assign(case=scores.index, fold=scores["fold"])
        return [Decisions("Recommendations", rows)]


def _warnings(summary: PredictionSummary) -> Iterator[str]:
    """What must follow the headline wherever it is shown."""
    if summary.giveaways:
        named = ", ".join(one.variable for one in summary.giveaways[:NAMED_GIVEAWAYS])
        yield f"This may be too good to be true: the outcome is nearly given away by {named}."
    risks = calibration_finding(summary, summary.arm, "") if summary.source else None
    if risks and risks.tone == "bad":
        yield "On these cases, its risks could not be taken at their word."
    if summary.as_released and summary.as_released.refusals:
        yield f"A release with the usual settings was tried too. {summary.as_released.refusals}"
