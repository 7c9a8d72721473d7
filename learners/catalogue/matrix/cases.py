"""Training cases as a matrix, with the solver that fits them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from learners.estimators.interior_point import WANTED_GAP
from learners.estimators.linear import LinearFit, Matrix
from learners.estimators.signed import SignedCases
from learners.estimators.solution import Solution
from learners.estimators.weighting import Weighting
from learners.training.scorer import Tuned
from learners.training.trainer import Tick

# Inner models only tune and calibrate, and the last digits take half of the steps.
INNER_GAP = 1e-3
SHARE_OF_CHANCE = 0.1  # chance alone moves the objective by about columns / cases


class Solver(ABC):
    # What a typical fit takes.
    passes: float  # over the matrix
    grams: float  # products of the matrix with itself
    factors: float  # of such a product

    @abstractmethod
    def solve(self, matrix: "TrainingMatrix", setting: Tuned, gap: float, near: Solution | None) -> Solution:
        """`gap` is how close to the optimum is close enough, relatively."""

    @abstractmethod
    def loss(self, signed_margins: np.ndarray) -> np.ndarray:
        """What it minimises for each case, given margins that are positive on the right side."""


@dataclass(frozen=True)
class InnerModels:
    margins: np.ndarray  # of the first cases, each from a model without its part
    last: Solution


@dataclass(frozen=True)
class TrainingMatrix:
    X: Matrix
    y: np.ndarray
    weight: np.ndarray
    signs: np.ndarray  # for each column: +1 or -1 where advice fixes its direction, else 0
    weighting: Weighting
    solver: Solver
    tick: Tick = lambda: None
    ignored: tuple[int, ...] = ()  # columns that count as zero

    def __len__(self) -> int:
        return len(self.y)

    def rows(self, rows: np.ndarray | slice) -> "TrainingMatrix":
        return replace(self, X=self.X[rows], y=self.y[rows], weight=self.weight[rows])

    def columns(self, columns: slice) -> "TrainingMatrix":
        signs = self.signs[columns]
        return self if len(signs) == len(self.signs) else replace(self, X=self.X[:, columns], signs=signs)

    def ignoring(self, *columns: int) -> "TrainingMatrix":
        return replace(self, ignored=(*self.ignored, *columns))

    def costs(self) -> np.ndarray:
        return self.weighting.of_cases(self.y, self.weight)

    def signed(self, scale: float = 1) -> SignedCases:
        return SignedCases(self.X, self.y, scale * self.costs(), self.ignored)

    def solve(self, setting: Tuned, gap: float = WANTED_GAP, near: Solution | None = None) -> Solution:
        self.tick()
        outcomes = self.y[self.weight > 0]
        if outcomes.all() or not outcomes.any():  # an inner fold can hold out a class's only patient
            return Solution(LinearFit(np.zeros(self.X.shape[1]), 1.0 if outcomes.any() else -1.0, True))
        return self.solver.solve(self, setting, gap, near)

    def inner_models(self, setting: Tuned, parts: np.ndarray, near: Solution | None = None) -> InnerModels:
        """Each model starts from the one before it."""
        gap = max(INNER_GAP, SHARE_OF_CHANCE * min(self.X.shape[1] / len(self), 0.2))
        margins = np.empty(len(parts))
        for part in np.unique(parts):
            held = np.flatnonzero(parts == part)
            near = self.rows(np.delete(np.arange(len(self)), held)).solve(setting, gap, near)
            margins[held] = near.fit.decision(self.X[held])
        assert near
        return InnerModels(margins, near)
