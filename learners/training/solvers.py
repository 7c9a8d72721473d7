"""The SVM and the advised logistic regression: encoded, tuned and fitted inside the training fold."""

from collections.abc import Callable

import numpy as np

from learners.definition.prediction import Parameters
from learners.estimators.encoding import Encoder
from learners.estimators.linear import LinearFit
from learners.training.cases import Cases
from learners.training.folds import inner_split
from learners.training.problem import Problem
from learners.training.scorers import MatrixScorer, Scorer, rule_columns
from learners.training.trained import ARMS, CALIBRATION_CASES, Trained
from learners.training.tuning import TUNING_CASES, tune

INNER_FOLDS = 3


class SolverTrainer:
    def __init__(self, cases: Cases, parameters: Parameters, tick: Callable[[], None]):
        """`tick` is called before every fit, so that a long fold can be cancelled."""
        self.cases, self.parameters, self.tick = cases, parameters, tick
        self.table = cases.table[list(cases.variables)]

    def train(
        self, train: np.ndarray, held: np.ndarray, arms: tuple[str, ...], without_rules: bool
    ) -> Trained:
        cases, table = self.cases, self.table.iloc[train]
        encoder, truths = Encoder().fit(table), cases.truths[train]
        rates = (truths > 0).sum(axis=0) / np.maximum((truths >= 0).sum(axis=0), 1)
        X = np.hstack([encoder.transform(table), rule_columns(truths, rates)])
        X_held = np.hstack(
            [encoder.transform(self.table.iloc[held]), rule_columns(cases.truths[held], rates)]
        )
        width = len(encoder.sources)
        signs = np.array([0] * width + list(cases.directions), int)
        whole = Problem(X, cases.y[train], cases.weights_of(train), signs, self.parameters, self.tick)
        inner = inner_split(train, cases.y, cases.patient, INNER_FOLDS, CALIBRATION_CASES)
        sample = inner_split(train, cases.y, cases.patient, INNER_FOLDS, TUNING_CASES)

        scorers: list[Scorer] = []
        margins, inner_margins, own = [], [], []
        for data, rules in map(ARMS.__getitem__, arms):
            columns = slice(0 if data else width, None if rules else width)
            problem = whole.columns(columns)
            setting, held_out = tune(problem, sample.part, inner.part)
            fit = problem.solve(setting)
            used = encoder if data else Encoder(), rates if rules else rates[:0]
            scorers.append(MatrixScorer(*used, problem.X.mean(axis=0), fit, setting._asdict()))
            margins.append(fit.decision(X_held[:, columns]))
            inner_margins.append(held_out)
            own.append(fit.decision(problem.X[np.flatnonzero(cases.y[inner.rows])]))
        for column in range(width, X.shape[1]) if without_rules else ():
            if isinstance(fit, LinearFit) and fit.coef[column] == 0:
                margins.append(margins[len(arms) - 1])
            else:
                others = np.delete(np.arange(X.shape[1]), column)
                margins.append(whole.columns(others).solve(setting).decision(X_held[:, others]))
        return Trained(
            scorers, np.array(margins), np.array(inner_margins), cases.y[inner.rows], np.array(own)
        )
