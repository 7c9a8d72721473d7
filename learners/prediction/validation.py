"""The test of a study's final model on sealed or new cases."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from learners.cohort import Cohort
from learners.cohort.checking import checked_cohort
from learners.cohort.follow_up import few_reach
from learners.definition.prediction import PredictionDefinition
from learners.metrics.rates import Rate, event_rate
from learners.prediction.new_cases import NewCases, read_new_cases, with_the_studys_columns
from learners.prediction.new_levels import Caveat, unlearnt_levels
from learners.prediction.overlap import overlap_of
from learners.prediction.recalibration import possible_recalibrations
from learners.prediction.rivals import with_rival_results
from learners.prediction.scores import main_arm, scores_table
from learners.prediction.shift import shifts
from learners.prediction.summarising import summarise
from learners.prediction.summary import PredictionSummary, ValidationFacts
from learners.prediction.trial import answers_for, trial_of
from learners.progress import Progress
from learners.released.fitting import Study
from learners.released.freezing import as_released, usually_recorded
from learners.rivals.fitting import Rivals
from learners.rivals.held_out import rival_columns, score_rivals
from learners.training.crossval import CrossValidation, HeldOut

_ONE_SIDED = Caveat("These cases all have the same outcome, so they test only half of the model")
_FEW_FOLLOWED = Caveat("Few of these cases were followed up to the horizon, so the figures are unsure")


@dataclass(frozen=True)
class Validated:
    summary: PredictionSummary
    scores: pd.DataFrame  # as an evaluation's, under the new table's index
    cases: NewCases
    required: tuple[str, ...]  # by the release that was tried


def validate(
    development: pd.DataFrame,
    new: pd.DataFrame,
    definition: Study,
    *,
    same_ids: bool | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """The summary of `validate_on_table`, as plain data."""
    parsed = PredictionDefinition.parse(definition)
    return validate_on_table(development, new, parsed, same_ids=same_ids, progress=progress).summary.to_data()


def validate_on_table(
    development: pd.DataFrame,
    new: pd.DataFrame,
    definition: PredictionDefinition,
    *,
    same_ids: bool | None = None,
    progress: Progress | None = None,
) -> Validated:
    """Train on the development table and test on a new one. Patients that were trained on are left out.

    `same_ids` says whether both tables have one hospital's ids. Unsaid, `IdsInDoubt` asks where it must.
    """
    trained = checked_cohort(development, definition)
    new = with_the_studys_columns(new, trained.definition)
    seen = overlap_of(development.iloc[trained.rows], new, trained.definition).known_patients(same_ids)
    return _validated(
        trained, development.columns, read_new_cases(new, trained.definition, seen), "table", progress
    )


def open_sealed_cases(table: pd.DataFrame, trained: Cohort, progress: Progress | None) -> Validated:
    cases = read_new_cases(table, trained.definition, ~trained.aside, "development")
    return _validated(trained, table.columns, cases, "sealed", progress)


def _scored(trained: Cohort, cohort: Cohort, progress: Progress | None) -> HeldOut:
    """The new `cohort` as one fold, scored by each arm's model of all the `trained` cases."""
    training = CrossValidation(trained, trained.definition.parameters)
    # Rules are evaluated with the new cases' levels; what was learnt stays as it is.
    models = {
        arm: replace(model, dictionary=cohort.dictionary) for arm, model in training.fit_all(progress).items()
    }
    scores = {arm: model.score(cohort.table) for arm, model in models.items()}
    held = HeldOut(
        fold=np.zeros(len(cohort), int),
        scores=scores,
        at_sensitivity={arm: scores[arm] >= model.sensitivity_threshold for arm, model in models.items()},
        without=np.empty(0),
        models={0: models},
        threshold=training.threshold,
    )
    return held.obeying(cohort.overruling)


def _validated(
    trained: Cohort,
    columns: pd.Index,
    cases: NewCases,
    source: Literal["sealed", "table"],
    progress: Progress | None,
) -> Validated:
    """`columns` are those of the development table."""
    cohort = cases.cohort
    held = _scored(trained, cohort, progress)
    variables = list(trained.variables)
    caveats = [*cases.caveats, *unlearnt_levels(trained.table[variables], cohort.table[variables])]
    one_sided = not (cohort.y.any() and (cohort.known & ~cohort.y).any())
    if one_sided:
        caveats.append(_ONE_SIDED)
    if cohort.follow_up and few_reach(cohort.follow_up):
        caveats.append(_FEW_FOLLOWED)
    model = replace(held.models[0][main_arm(held.scores)], dictionary=trained.dictionary)
    required = usually_recorded(trained.table[variables].notna().mean().to_dict(), trained.dictionary)
    released = as_released(model, trained, columns, required)
    answers = answers_for(released, cases.cells)
    facts = ValidationFacts(
        source=source,
        trained_on=len(trained),
        caveats=tuple(caveat.without_cells for caveat in caveats),
        one_sided=one_sided,
        shifts=shifts(trained.table[variables], cohort.table[variables], trained.dictionary),
        event_rates=(_event_rate(trained), _event_rate(cohort)),
        as_released=trial_of(released, cohort, answers),
        recalibrations=possible_recalibrations(released, cases, answers),
    )
    summary = summarise(cohort, held, [caveat.with_cells for caveat in caveats])
    rivals = score_rivals(cohort, held.fold, {0: Rivals(trained).on_all_cases()})
    summary = with_rival_results(summary, cohort, held, rivals)
    scores = scores_table(cohort, [held]).assign(**rival_columns(rivals))
    return Validated(summary.with_facts(facts), scores, cases, released.required)


def _event_rate(cohort: Cohort) -> Rate:
    return event_rate(cohort.y, np.ones_like(cohort.y), cohort.as_patients)
