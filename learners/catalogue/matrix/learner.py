"""A learner on a matrix: encoded, tuned and fitted inside the training fold."""

from dataclasses import dataclass

import numpy as np

from learners.catalogue.matrix.cases import Solver, TrainingMatrix
from learners.catalogue.matrix.columns import MatrixColumns
from learners.catalogue.matrix.scorer import MatrixScorer
from learners.catalogue.matrix.tuning import C_GRID, TUNING_CASES, tune
from learners.estimators.interior_point import ACCEPTED_GAP
from learners.estimators.linear import LinearFit, Matrix
from learners.estimators.solution import Solution
from learners.estimators.weighting import Weighting
from learners.training.cases import Cases
from learners.training.demands import SECONDS_FOR_A_CELL, SECONDS_FOR_A_PRODUCT, Demands, Size
from learners.training.folds import inner_split, shuffled_rows
from learners.training.learner import Learner
from learners.training.scorer import Scorer, Stored, Tuned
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

    def demands(self, size: Size) -> Demands:
        columns = 2 * size.numbers + size.levels + size.pieces
        filled = size.variables + size.pieces / 4

        def fit(cases: int) -> float:
            cells = self.solver.passes * cases * (filled + 10)
            products = self.solver.grams * cases * columns**2 + self.solver.factors * columns**3
            return SECONDS_FOR_A_CELL * cells + SECONDS_FOR_A_PRODUCT * products

        arms = 2 if size.pieces else 1  # that of the advice alone is small
        tuning = INNER_FOLDS * len(C_GRID["linear"]) * fit(min(size.cases, TUNING_CASES))
        fold = arms * (tuning + (1 + INNER_FOLDS) * fit(size.cases))
        seconds = size.shared_seconds + size.folds * (size.repeats * fold + size.pieces * fit(size.cases))
        return Demands(seconds, size.shared_bytes + 50 * size.cases * filled + 80 * columns**2)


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
        held_X = columns.compact_matrix(cases.at(fold.held).findings)
        inner = inner_split(fold.train, cases.y, cases.patient, INNER_FOLDS, CALIBRATION_CASES)
        sample = inner_split(fold.train, cases.y, cases.patient, INNER_FOLDS, TUNING_CASES)
        inner_y = cases.y[inner.rows]

        scorers, held, inner_margins, own = [], [], [], []
        for arm in fold.arms:
            sources = ARMS[arm]
            first = 0 if sources.variables else columns.first_of_advice
            used = slice(first, None if sources.advice else columns.first_of_advice)
            matrix = whole.columns(used)
            setting, inner_models = tune(matrix, self.settings, sample.part, inner.part)
            solution = matrix.solve(setting, near=inner_models.last)
            fit = solution.fit
            scorers.append(MatrixScorer(columns.keeping(*sources), matrix.X.mean(axis=0), fit, setting))
            held.append(fit.decision(held_X[:, used]))
            inner_margins.append(inner_models.margins)
            own.append(fit.decision(matrix.X[np.flatnonzero(inner_y)]))
        if fold.without_each_piece:
            held += _without_each_piece(whole, setting, solution, columns.first_of_advice, held_X)
        return Trained(list(scorers), np.array(held), np.array(inner_margins), inner_y, np.array(own))

    def _matrix(self, cases: Cases, columns: MatrixColumns) -> TrainingMatrix:
        X = columns.compact_matrix(cases.findings)
        signs = np.zeros(X.shape[1], int)
        if self.learner.holds_directions(self.settings):
            signs[columns.first_of_advice :] = cases.directions
        weighting = self.learner.weighting(self.settings)
        return TrainingMatrix(X, cases.y, cases.weights, signs, weighting, self.learner.solver, self.tick)


def _without_each_piece(
    matrix: TrainingMatrix, setting: Tuned, full: Solution, first: int, held_X: Matrix
) -> list[np.ndarray]:
    """The held-out margins of the full model, refitted without each column from the `first` on."""
    matrix = matrix.ignoring(*full.silenced)
    margins = []
    for column in range(first, matrix.X.shape[1]):
        is_unused = isinstance(full.fit, LinearFit) and full.fit.coef[column] == 0
        without = full if is_unused else matrix.ignoring(column).solve(setting, ACCEPTED_GAP, near=full)
        margins.append(without.fit.decision(held_X))
    return margins
