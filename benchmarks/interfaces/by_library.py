"""The features through `learners`, in a process that has loaded it."""

from datetime import date
from pathlib import Path

import pandas as pd

from ableapp.files import read_table, write_csv
from benchmarks.interfaces.features import Clock, Feature
from benchmarks.interfaces.inputs import Inputs
from kb.doubts import questions_in
from kb.errors import Refusal
from learners import evaluate
from learners.cohort import prepare
from learners.definition.prediction import PredictionDefinition
from learners.definition.schema import Plain
from learners.prediction import learning_curve, portrait
from learners.prediction.recalibration import recalibrate
from learners.prediction.validation import validate_on_table
from learners.released import freeze, score_table
from learners.watch import Export, watch


def _cells(path: Path) -> pd.DataFrame:
    return read_table(path).cells


def _answered(cells: pd.DataFrame, study: Plain) -> Plain:
    try:
        prepare(cells, PredictionDefinition.parse(study))
    except Refusal as refusal:
        [question] = questions_in(refusal.problems)
        return study | question.answers[0].sets
    raise AssertionError("No question was asked.")


def use(inputs: Inputs, clock: Clock) -> None:
    with clock.timing(Feature.READING):
        cells = _cells(inputs.cases)
        prepare(cells, PredictionDefinition.parse(_answered(cells, inputs.unanswered)))
    for feature, study in inputs.runs.items():
        with clock.timing(feature):
            definition = evaluate(cells, study).definition
    with clock.timing(Feature.CURVE):
        learning_curve(cells, definition)
    with clock.timing(Feature.PORTRAIT):
        portrait(cells, definition)
    _put_to_use(cells, definition, inputs, clock)

    ward = {name: _cells(path) for name, path in inputs.ward.items()}
    with clock.timing(Feature.MONITORING):
        evaluate(ward, inputs.monitoring)


def _put_to_use(cells: pd.DataFrame, definition: PredictionDefinition, inputs: Inputs, clock: Clock) -> None:
    with clock.timing(Feature.RELEASE):
        released = freeze(cells, definition)
    with clock.timing(Feature.SCORING):
        write_csv(score_table(released, _cells(inputs.new_cases)).table)
    with clock.timing(Feature.VALIDATION):
        validated = validate_on_table(cells, _cells(inputs.new_cases), definition)
    with clock.timing(Feature.RECALIBRATION):
        recalibrate(released, validated.cases)
    with clock.timing(Feature.WATCH):
        watch(released, definition, cells, [Export(date(2030, 1, 1), _cells(inputs.later_export))])
