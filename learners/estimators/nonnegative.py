"""Non-negative least squares, for many targets whose solutions have nearly the same zeros."""

import numpy as np
from scipy.linalg.lapack import dpotrs
from scipy.optimize import nnls

from learners.estimators.linear import upper_factor

FEW = 30  # unknowns, for which a guess saves nothing
MOST_GUESSES = 8


class NonNegative:
    """Minimises |matrix · x − target| over x ≥ 0.

    >>> NonNegative(np.eye(2)).solve(np.array([3.0, -1.0]), np.ones(2, bool)).tolist()
    [3.0, 0.0]
    """

    def __init__(self, matrix: np.ndarray):
        self.matrix = matrix
        self.gram = matrix.T @ matrix

    def solve(self, target: np.ndarray, positive: np.ndarray) -> np.ndarray:
        """`positive` guesses which unknowns are not zero, and changes only the speed."""
        if not len(target):
            return target
        pull = target @ self.matrix
        for _ in range(MOST_GUESSES if len(target) > FEW else 0):
            solution = self._with_only(positive, pull)
            wanted = np.where(positive, solution > 0, pull > self.gram @ solution)
            if np.array_equal(wanted, positive):
                return solution
            positive = wanted
        # Guesses can go round in a circle. This always ends, but takes the cube of the unknowns.
        return nnls(self.matrix, target, maxiter=30 * len(target))[0]

    def _with_only(self, free: np.ndarray, pull: np.ndarray) -> np.ndarray:
        solution = np.zeros(len(pull))
        if free.any():
            solution[free] = dpotrs(upper_factor(self.gram[free][:, free]), pull[free])[0]
        return solution
