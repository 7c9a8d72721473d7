"""Everything that would stop a run, found without training anything."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from kb.errors import Problem, Refusal
from learners.cohort import Cohort, prepare
from learners.cohort.sealing import read_ids
from learners.definition.prediction import PredictionDefinition
from learners.training import registry
from learners.training.folds import patient_folds

MOST_FOLDS = 100
_WHERE = "parameters.fold_column"


def check(table: pd.DataFrame, definition: PredictionDefinition | Mapping[str, Any]) -> list[Problem]:
    """The problems that a run would be refused for; none when it can go ahead."""
    try:
        draw_folds(table, checked_cohort(table, definition))
    except Refusal as refusal:
        return list(refusal.problems)
    return []


def checked_cohort(table: pd.DataFrame, definition: PredictionDefinition | Mapping[str, Any]) -> Cohort:
    """The development cases, refused unless a model can be trained on them."""
    cohort = prepare(table, PredictionDefinition.parse(definition))
    Refusal.raise_if_any(_cohort_problems(cohort))
    return cohort


def draw_folds(table: pd.DataFrame, cohort: Cohort) -> list[np.ndarray]:
    """Each repeat's folds, refused unless every fold leaves both outcomes to train on."""
    parameters = cohort.definition.parameters
    if parameters.fold_column:
        repeats = [_given_folds(read_ids(table, parameters.fold_column, cohort.definition), cohort)]
    else:
        Refusal.raise_if_any(_too_few(cohort))
        seeds = (parameters.seed + repeat * 2**31 for repeat in range(parameters.repeats))
        repeats = [patient_folds(cohort.y, cohort.patient, parameters.folds, seed) for seed in seeds]
    for fold in repeats:
        for side, word in _sides(cohort):
            if np.ptp(fold[side]) == 0:
                raise Refusal(
                    f"All {word} cases fall in one fold, so that fold's model would have none to learn from.",
                    "Choose other folds, or add cases.",
                    where=_WHERE if parameters.fold_column else "parameters.folds",
                )
    return repeats


def left_out_words(cohort: Cohort) -> str:
    return "; ".join(f"{step['words'].lower()}: {step['cases']:,}" for step in cohort.flow["left_out"])


def _sides(cohort: Cohort) -> list[tuple[np.ndarray, str]]:
    return [(cohort.y, cohort.definition.task.event), (~cohort.y, cohort.definition.task.non_event)]


def _cohort_problems(cohort: Cohort) -> Iterator[Problem]:
    task, parameters = cohort.definition.task, cohort.definition.parameters
    if not len(cohort):
        yield Problem(
            f"No case is left to learn from ({left_out_words(cohort)}).",
            "Widen the population, seal fewer cases, or check the outcome.",
            "task.population",
        )
    elif cohort.y.all() or not cohort.y.any():
        yield Problem(
            f"All {len(cohort):,} cases are {task.event if cohort.y.any() else task.non_event}, "
            "and nothing can be learnt from one class.",
            "Check the outcome, and that the population holds cases of both kinds.",
            "task.outcome",
        )
    yield from registry.named(parameters.learner).problems(len(cohort), parameters)


def _too_few(cohort: Cohort) -> Iterator[Problem]:
    folds = cohort.definition.parameters.folds
    unit = "cases" if cohort.clusters is None else "patients"
    for side, word in _sides(cohort):
        if (count := np.count_nonzero(np.bincount(cohort.patient[side]))) < folds:
            yield Problem(
                f"Each of the {folds} folds needs one of the {word} {unit}, and there "
                f"{'is only one' if count == 1 else f'are only {count}'}.",
                f"Use at most {count} folds, or add cases." if count > 1 else "Add cases.",
                "parameters.folds",
            )


def _given_folds(column: pd.Series, cohort: Cohort) -> np.ndarray:
    """Whole numbers stay as they are; any other labels are numbered in their order."""
    codes, labels = pd.factorize(column.iloc[cohort.rows], sort=True)
    if len(blank := cohort.rows[codes < 0]):
        what = f'"{column.name}" is blank in {len(blank):,} of the rows, first in data row {blank[0] + 1}.'
        raise Refusal(what, "Fill it in, or remove fold_column.", where=_WHERE)
    if not 2 <= len(labels) <= MOST_FOLDS:
        what = f'"{column.name}" must name between 2 and {MOST_FOLDS} folds, and names {len(labels):,}.'
        raise Refusal(what, "Choose another column, or remove fold_column.", where=_WHERE)
    fold = labels.astype(int).to_numpy()[codes] if labels.str.fullmatch("[0-9]{1,4}").all() else codes + 1
    of_patient = np.empty(cohort.patients, fold.dtype)
    of_patient[cohort.patient] = fold
    if len(split := cohort.rows[of_patient[cohort.patient] != fold]):
        raise Refusal(
            f'"{column.name}" puts the patient of data row {split[0] + 1} in more than one fold, '
            "so a model would be tested on a patient that it was trained on.",
            "Give all of a patient's cases the same fold, or remove fold_column.",
            where=_WHERE,
        )
    return fold
