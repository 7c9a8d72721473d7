"""Training cases as a matrix, with the solver that fits them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from learners.estimators.interior_point import WANTED_GAP
from learners.estimators.kernel import KernelFit
from learners.estimators.linear import LinearFit
from learners.estimators.weighting import Weighting
from learners.training.scorer import Tuned
from learners.training.trainer import Tick

INNER_GAP = 1e-3  # inner models only tune and calibrate, and the last digits take half of the steps


class Solver(ABC):
    @abstractmethod
    def solve(self, matrix: "TrainingMatrix", setting: Tuned, gap: float) -> LinearFit | KernelFit:
        """`gap` is how close to the optimum is close enough, relatively."""

    @abstractmethod
    def loss(self, signed_margins: np.ndarray) -> np.ndarray:
        """What it minimises for each case, given margins that are positive on the right side."""


@dataclass(frozen=True)
class TrainingMatrix:
    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    signs: np.ndarray  # for each column: +1 or -1 where advice fixes its direction, else 0
    weighting: Weighting
    solver: Solver
    tick: Tick = lambda: None

    def __len__(self) -> int:
        return len(self.y)

    def rows(self, rows: np.ndarray | slice) -> "TrainingMatrix":
        return replace(self, X=self.X[rows], y=self.y[rows], weight=self.weight[rows])

    def columns(self, columns: np.ndarray | slice) -> "TrainingMatrix":
        return replace(self, X=self.X[:, columns], signs=self.signs[columns])

    def costs(self) -> np.ndarray:
        return self.weighting.of_cases(self.y, self.weight)

    def solve(self, setting: Tuned, gap: float = WANTED_GAP) -> LinearFit | KernelFit:
        self.tick()
        if self.y.all() or not self.y.any():  # an inner fold can hold out a class's only patient
            return LinearFit(np.zeros(self.X.shape[1]), 1.0 if self.y.any() else -1.0, True)
        return self.solver.solve(self, setting, gap)

    def inner_margins(self, setting: Tuned, parts: np.ndarray) -> np.ndarray:
        """The margins of the first cases, each from a model without its part."""
        margins = np.empty(len(parts))
        for part in np.unique(parts):
            held = np.flatnonzero(parts == part)
            others = self.rows(np.delete(np.arange(len(self)), held))
            margins[held] = others.solve(setting, INNER_GAP).decision(self.X[held])
        return margins
