"""The model that is trained on all development cases."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from kb.errors import Refusal
from learners.cohort import Cohort
from learners.cohort.checking import checked_cohort
from learners.definition.prediction import PredictionDefinition
from learners.progress import Progress
from learners.rivals.fitting import Rivals
from learners.training.crossval import CrossValidation, arms_of
from learners.training.model import Model

Study = PredictionDefinition | Mapping[str, Any]  # a definition, or a study file's mapping


def fit_final(
    table: pd.DataFrame, definition: Study, arm: str | None = None, *, progress: Progress | None = None
) -> Model:
    """One arm, by default the fullest, trained on all development cases. Sealed cases stay sealed."""
    return final_model(checked_cohort(table, PredictionDefinition.parse(definition)), arm, progress)


def final_model(cohort: Cohort, arm: str | None, progress: Progress | None) -> Model:
    arms = arms_of(cohort)
    arm = arm or arms[-1]
    if cohort.definition.parameters.points:
        arms += ("points",)
    if arm not in arms:
        raise Refusal(f'This study has no arm "{arm}".', f"Choose from: {', '.join(arms)}.", where="arm")
    if arm == "points":
        return _card(cohort)
    return CrossValidation(cohort, cohort.definition.parameters, [arm]).fit_all(progress)[arm]


def _card(cohort: Cohort) -> Model:
    card = Rivals(cohort).on_all_cases().card
    if not card or card.is_flat:
        raise Refusal("The card is empty: no finding earns a point.", "Choose another arm.", where="arm")
    return card
