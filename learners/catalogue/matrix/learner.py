"""A learner on a matrix: encoded, tuned and fitted inside the training fold."""

from dataclasses import dataclass

import numpy as np

from learners.catalogue.matrix.cases import Solver, TrainingMatrix
from learners.catalogue.matrix.columns import MatrixColumns
from learners.catalogue.matrix.scorer import MatrixScorer
from learners.catalogue.matrix.tuning import TUNING_CASES, tune
from learners.estimators.linear import LinearFit
from learners.estimators.weighting import Weighting
from learners.training.cases import Cases
from learners.training.folds import inner_split, shuffled_rows
from learners.training.learner import Learner
from learners.training.scorer import Scorer, Stored
from learners.training.settings import Settings
from learners.training.trainer import ARMS, CALIBRATION_CASES, INNER_FOLDS, Tick, Trained, TrainingFold

MISSING_VALUES = (
    "A missing number was replaced by the training fold's median and flagged, "
    "and a missing category was a level of its own."
)
ADVICE = (
    "Each piece of advice was one more predictor: a rule as true or false, and a trend as the normal score "
    "of its rank. Its stated strength was not used."
)


def encoding_words(settings: Settings) -> str:
    """The report's sentences on what both learners do to a table."""
    how = f"fixed at {settings.C:g}" if settings.C else "tuned on inner folds of each training fold"
    return (
        "Numbers were standardised, and categories spread over a column for each common level. "
        f"The cost of training errors, C, was {how}."
    )


class MatrixLearner(Learner):
    solver: Solver

    def weighting(self, settings: Settings) -> Weighting:
        return settings.weighting

    def holds_directions(self, settings: Settings) -> bool:
        """Whether advice may only push the way that its author stated."""
        return True

    def fit(self, cases: Cases, settings: Settings) -> Scorer:
        rows = shuffled_rows(cases.patient, settings.seed)
        fold = TrainingFold(rows, held=rows[:0], arms=("data_rules",), without_each_piece=False)
        return self.trainer(cases, settings, lambda: None).train(fold).scorers[0]

    def trainer(self, cases: Cases, settings: Settings, tick: Tick) -> "MatrixTrainer":
        return MatrixTrainer(self, cases, settings, tick)

    def read_scorer(self, data: Stored) -> Scorer:
        return MatrixScorer.from_data(data)


@dataclass(frozen=True)
class MatrixTrainer:
    """Encodes a fold once, for all its arms."""

    learner: MatrixLearner
    cases: Cases
    settings: Settings
    tick: Tick

    def train(self, fold: TrainingFold) -> Trained:
        cases = self.cases
        training_cases = cases.at(fold.train)
        columns = MatrixColumns.learn(training_cases)
        whole = self._matrix(training_cases, columns)
        held_X = columns.matrix(cases.at(fold.held).findings)
        inner = inner_split(fold.train, cases.y, cases.patient, INNER_FOLDS, CALIBRATION_CASES)
        sample = inner_split(fold.train, cases.y, cases.patient, INNER_FOLDS, TUNING_CASES)
        inner_y = cases.y[inner.rows]

        scorers, held, inner_margins, own = [], [], [], []
        for arm in fold.arms:
            sources = ARMS[arm]
            first = 0 if sources.variables else columns.first_of_advice
            used = slice(first, None if sources.advice else columns.first_of_advice)
            matrix = whole.columns(used)
            setting, margins = tune(matrix, self.settings, sample.part, inner.part)
            fit = matrix.solve(setting)
            scorers.append(MatrixScorer(columns.keeping(*sources), matrix.X.mean(axis=0), fit, setting))
            held.append(fit.decision(held_X[:, used]))
            inner_margins.append(margins)
            own.append(fit.decision(matrix.X[np.flatnonzero(inner_y)]))
        if fold.without_each_piece:
            held += _without_each_piece(scorers[-1], whole, held_X)
        return Trained(list(scorers), np.array(held), np.array(inner_margins), inner_y, np.array(own))

    def _matrix(self, cases: Cases, columns: MatrixColumns) -> TrainingMatrix:
        X = columns.matrix(cases.findings)
        signs = np.zeros(X.shape[1], int)
        if self.learner.holds_directions(self.settings):
            signs[columns.first_of_advice :] = cases.directions
        weighting = self.learner.weighting(self.settings)
        return TrainingMatrix(X, cases.y, cases.weights, signs, weighting, self.learner.solver, self.tick)


def _without_each_piece(full: MatrixScorer, matrix: TrainingMatrix, held_X: np.ndarray) -> list[np.ndarray]:
    """The held-out margins of the full model, refitted with its own setting but one column less."""
    margins = []
    for column in range(full.columns.first_of_advice, matrix.X.shape[1]):
        if isinstance(full.fit, LinearFit) and full.fit.coef[column] == 0:
            margins.append(full.fit.decision(held_X))
        else:
            others = np.delete(np.arange(matrix.X.shape[1]), column)
            margins.append(matrix.columns(others).solve(full.setting).decision(held_X[:, others]))
    return margins
