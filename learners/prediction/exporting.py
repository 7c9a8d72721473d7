"""A study file's validated model as a file for `able score`, where no server makes a release."""

import pandas as pd

from learners.definition.prediction import PredictionDefinition
from learners.prediction import shortfalls
from learners.prediction.recalibration import Method, recalibrate
from learners.prediction.trial import try_release
from learners.prediction.validation import Validated
from learners.released import freeze
from learners.released.file import write_model_file


def model_file(
    development: pd.DataFrame,
    definition: PredictionDefinition,
    validated: Validated,
    intended_use: str,
    method: Method | None = None,
) -> bytes:
    """The model that was `validated`, recalibrated on those cases if a `method` is given."""
    released = freeze(development, definition, required=validated.required)
    if method:
        mended = recalibrate(released, validated.cases, method)
        released = mended.released
        recalibration = mended.recalibration
        found = f"Recalibrated, and not tested since. {recalibration.formula}"
        found += f" Held out in turn: {recalibration.estimate.sentence}"
    else:
        trial = try_release(released, validated.cases)
        found = " ".join([f"Tried on another table: {trial.sentence}", *shortfalls.of_trial(trial)])
    about = {
        "study": definition.name,
        "intended_use": intended_use,
        "validation": " ".join([found, *validated.summary.caveats]),
    }
    return write_model_file(released.to_data(), about)
