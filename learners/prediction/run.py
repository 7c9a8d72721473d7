"""One iteration of a prediction study, from its table to its evaluation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kb.errors import Refusal
from learners.cohort import Cohort
from learners.cohort.checking import checked_cohort
from learners.definition.prediction import PredictionDefinition
from learners.estimators.one_thread import on_one_thread
from learners.evaluation import Evaluation
from learners.metrics.arms import Arm, arms_among
from learners.metrics.giveaways import giveaways
from learners.metrics.repeats import Steadiness, repeat_report
from learners.metrics.sample_size import count_parameters, sample_size, worth_of_a_case
from learners.portrait.portraying import portray
from learners.prediction.folds import draw_folds, results_by_fold
from learners.prediction.rivals import with_rival_results
from learners.prediction.scores import main_arm, scores_table
from learners.prediction.summarising import summarise
from learners.prediction.summary import DevelopmentFacts, PredictionSummary
from learners.prediction.validation import open_sealed_cases
from learners.progress import Progress, silent, within
from learners.rivals.held_out import cross_validate_rivals, rival_columns
from learners.training.crossval import CrossValidation, HeldOut

PredictionEvaluation = Evaluation[PredictionDefinition, PredictionSummary]


@on_one_thread()
def evaluate(
    table: pd.DataFrame,
    definition: PredictionDefinition,
    *,
    open_sealed: bool,
    progress: Progress | None,
    with_portrait: bool = False,
) -> PredictionEvaluation:
    report = progress or silent
    report(0, "Reading the cases")
    cohort = checked_cohort(table, definition, new_run=True)
    if open_sealed and not cohort.aside.any():
        raise Refusal(
            "No case is sealed, so there is nothing to open.", "Seal some first.", where="task.sealed"
        )
    repeats = _cross_validate(cohort, draw_folds(table, cohort), within(report, 0.05, 0.8))
    rivals, card = cross_validate_rivals(cohort, repeats[0], within(report, 0.8, 0.85))
    report(0.85, "Working out the results")
    summary = with_rival_results(summarise(cohort, repeats[0]), cohort, repeats[0], rivals)
    summary = summary.with_facts(_development_facts(cohort, repeats, summary.main.auc))
    if by_fold := results_by_fold(table, cohort, repeats[0]):
        summary = summary.model_copy(update={"by_fold": by_fold})
    if card:
        summary = summary.model_copy(update={"card": card})
    tables = {}
    if open_sealed:
        opened = open_sealed_cases(table, cohort, within(report, 0.9, 1))
        tables["validation"] = opened.scores
        summary = summary.with_validation(opened.summary)
    scores = scores_table(cohort, repeats).assign(**rival_columns(rivals))
    portrait = (
        portray(cohort, cohort.definition.parameters, within(report, 0.9, 1)) if with_portrait else None
    )
    return Evaluation(summary, scores, repeats[0].models, cohort.definition, tables, portrait)


def _cross_validate(cohort: Cohort, folds: Sequence[np.ndarray], progress: Progress) -> list[HeldOut]:
    """Once for each repeat's folds. Only the first repeat also trains the model without each rule."""
    validation = CrossValidation(cohort, cohort.definition.parameters)
    repeats = []
    for done, fold in enumerate(folds):
        this_repeat = within(progress, done / len(folds), (done + 1) / len(folds))
        held = validation.run(fold, without_rules=done == 0, progress=this_repeat)
        repeats.append(held.obeying(cohort.overruling))
    return repeats


def _development_facts(cohort: Cohort, repeats: Sequence[HeldOut], auc: float | None) -> DevelopmentFacts:
    variables = cohort.columns
    parameters = _fitted_parameters(repeats[0]) or count_parameters(variables) + len(cohort.advice)
    known = cohort.known
    of_known = variables if known.all() else {name: column[known] for name, column in variables.items()}
    return DevelopmentFacts(
        folds=len(repeats[0].models),
        sealed=int(cohort.aside.sum()),
        repeats=_steadiness(cohort, repeats) if len(repeats) > 1 else None,
        sample_size=sample_size(
            cohort.patients, cohort.event_rate, parameters, auc, worth_of_a_case(cohort.follow_up)
        ),
        giveaways=giveaways(of_known, cohort.y[known]),
    )


def _fitted_parameters(held: HeldOut) -> int:
    """The most that the main arm fitted in any fold; 0 if its learner does not say."""
    arm = main_arm(held.scores)
    return max(models[arm].scorer.parameters or 0 for models in held.models.values())


def _steadiness(cohort: Cohort, repeats: Sequence[HeldOut]) -> dict[Arm, Steadiness]:
    """Repeats show how steady a result is; they never narrow an interval."""
    by_arm = {}
    for arm in arms_among(repeats[0].scores):
        scores = np.array([held.scores[arm] for held in repeats])
        acts = np.array([held.acts(arm) for held in repeats])
        by_arm[arm] = repeat_report(cohort.y, scores, acts, cohort.as_patients)
    return by_arm
