"""One iteration of a prediction study, from its table to its evaluation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kb.errors import Refusal
from learners.cohort import Cohort
from learners.definition.prediction import PredictionDefinition
from learners.evaluation import Evaluation
from learners.metrics.giveaways import giveaways
from learners.metrics.repeats import repeat_report
from learners.metrics.sample_size import count_parameters, sample_size
from learners.prediction.check import checked_cohort, draw_folds
from learners.prediction.scores import scores_table
from learners.prediction.summary import Report, summarise
from learners.prediction.validation import open_sealed_cases
from learners.progress import Progress, silent, within
from learners.training.crossval import CrossValidation, HeldOut


def evaluate(
    table: pd.DataFrame, definition: PredictionDefinition, *, open_sealed: bool, progress: Progress | None
) -> Evaluation:
    report = progress or silent
    report(0, "Reading the cases")
    cohort = checked_cohort(table, definition)
    if open_sealed and not cohort.aside.any():
        raise Refusal(
            "No case is sealed, so there is nothing to open.", "Seal some first.", where="task.sealed"
        )
    folds = draw_folds(table, cohort)
    validation = CrossValidation(cohort, definition.parameters)
    marks = np.linspace(0.05, 0.85, len(folds) + 1).tolist()
    repeats = [
        validation.run(fold, without_rules=not at, progress=within(report, marks[at], marks[at + 1]))
        for at, fold in enumerate(folds)
    ]
    report(0.85, "Working out the results")
    summary = summarise(cohort, repeats[0])
    summary |= _development(cohort, repeats, summary["arms"][summary["arm"]]["auc"])
    tables = {}
    if open_sealed:
        summary["validation"], tables["validation"] = open_sealed_cases(table, cohort, within(report, 0.9, 1))
    return Evaluation(summary, scores_table(cohort, repeats), repeats[0].models, cohort.definition, tables)


def _development(cohort: Cohort, repeats: Sequence[HeldOut], auc: float | None) -> Report:
    """What concerns development alone. Repeats show how steady a result is; they never narrow an interval."""
    variables, y = cohort.table[list(cohort.variables)], cohort.y
    parameters = count_parameters(variables) + len(cohort.rules)
    steadiness = {
        arm: repeat_report(
            y,
            np.array([held.scores[arm] for held in repeats]),
            np.array([held.acts(arm) for held in repeats]),
        ).to_data()
        for arm in (repeats[0].scores if len(repeats) > 1 else ())
    }
    size = sample_size(cohort.patients, float(y.mean()), parameters, auc)
    return {
        "folds": len(repeats[0].models),
        "sealed": int(cohort.aside.sum()),
        "repeats": steadiness or None,
        "sample_size": size.to_data() if size else None,
        "giveaways": [one.to_data() for one in giveaways(variables, y)],
    }
