"""One arm's training cases as a matrix: fitting them, and judging margins that were held out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from learners.definition.prediction import Parameters
from learners.estimators.interior_point import WANTED_GAP, solve_svm
from learners.estimators.kernel import KernelFit, default_gamma, solve_rbf
from learners.estimators.linear import LinearFit
from learners.estimators.newton import solve_logistic
from learners.training.costs import calibrate, class_weights, event_weight

INNER_GAP = 1e-3  # inner models only tune and calibrate, and the last digits take half of the steps


class Setting(NamedTuple):
    kernel: str
    C: float


@dataclass(frozen=True)
class Problem:
    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    signs: np.ndarray
    parameters: Parameters
    tick: Callable[[], None]

    def rows(self, rows: np.ndarray | slice) -> "Problem":
        return replace(self, X=self.X[rows], y=self.y[rows], weight=self.weight[rows])

    def columns(self, columns: np.ndarray | slice) -> "Problem":
        return replace(self, X=self.X[:, columns], signs=self.signs[columns])

    def costs(self) -> np.ndarray:
        totals = np.bincount(self.y, self.weight, 2)
        reweighted = self.parameters.cost_method == "reweight"
        if self.parameters.learner == "svm":  # unbalanced, it would collapse on rare events
            ratio = event_weight(self.parameters.cost_ratio if reweighted else "balanced", totals)
            return self.weight * np.where(self.y, ratio, 1)
        weights = class_weights(self.parameters.cost_ratio if reweighted else 1.0, totals)
        return self.weight * weights[self.y.astype(int)]

    def solve(self, setting: Setting, gap: float = WANTED_GAP) -> LinearFit | KernelFit:
        self.tick()
        if self.y.all() or not self.y.any():  # an inner fold can hold out a class's only patient
            return LinearFit(np.zeros(self.X.shape[1]), 1.0 if self.y.any() else -1.0, True)
        if self.parameters.learner == "logistic":
            return solve_logistic(self.X, self.y, self.costs(), C=setting.C, signs=self.signs)
        if setting.kernel == "rbf":
            return solve_rbf(self.X, self.y, setting.C * self.costs(), default_gamma(self.X))
        return solve_svm(self.X, self.y, setting.C * self.costs(), gap)

    def inner_margins(self, setting: Setting, parts: np.ndarray) -> np.ndarray:
        """The margins of the first cases, each from a model without its part."""
        margins = np.empty(len(parts))
        for part in np.unique(parts):
            held = np.flatnonzero(parts == part)
            fit = self.rows(np.delete(np.arange(len(self.y)), held)).solve(setting, INNER_GAP)
            margins[held] = fit.decision(self.X[held])
        return margins

    def losses(self, margins: np.ndarray) -> np.ndarray:
        """How badly rows of held-out margins serve each case: calibrated, or by the learner's own loss."""
        sign = np.where(self.y, 1, -1)
        if self.parameters.cost_method == "threshold":
            lines = calibrate(margins, self.y)
            log_odds = np.array([line.log_odds(row) for line, row in zip(lines, margins, strict=True)])
            return np.logaddexp(0, -sign * log_odds) * self.weight
        if self.parameters.learner == "svm":
            return np.maximum(1 - sign * margins, 0) * self.costs()
        return np.logaddexp(0, -sign * margins) * self.costs()
