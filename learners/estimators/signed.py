"""Training cases as the linear solvers read them, whether their matrix is dense or sparse."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.sparse import csr_array

from learners.estimators.linear import LinearFit, Matrix, counted_rows, dense

_BLOCK_CELLS = 2**17  # so that a block stays in the processor's cache


class SignedCases:
    """The cases that carry weight, each with a last feature of 1, and negated where it is a non-event.

    A point is the coefficients followed by the bias. Its margins are positive on the right side.
    The `ignored` columns count as zero.
    """

    def __init__(self, X: Matrix, y: np.ndarray, weights: np.ndarray, ignored: Sequence[int] = ()):
        X, self.y, self.weights = counted_rows(X, y, weights)
        # An unpenalised bias absorbs any shift, so centring changes the accuracy and not the problem.
        # A sparse matrix holds indicators and standardised numbers, which need none.
        if isinstance(X, csr_array):
            self.means = np.zeros(X.shape[1])
        else:
            self.means = X.mean(axis=0)
            X = X - self.means
        self.X = X
        self._transposed = X.T
        self.sign = np.where(self.y, 1.0, -1.0)
        self.used = np.ones(X.shape[1] + 1)
        self.used[list(ignored)] = 0
        self.penalised = np.append(np.ones(X.shape[1]), 0.0)

    def __len__(self) -> int:
        return len(self.y)

    def margins(self, point: np.ndarray) -> np.ndarray:
        return self.sign * (self.X @ point[:-1] + point[-1])

    def weighted_sum(self, weights: np.ndarray) -> np.ndarray:
        signed = self.sign * weights
        return self.used * np.append(self._transposed @ signed, signed.sum())

    def gram(self, weights: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The weighted sum of the outer products of these cases, or of all. Only its upper half is filled."""
        gram = np.zeros((len(self.used), len(self.used)), order="F")
        self.add_to_gram(gram, weights, np.arange(len(self)) if rows is None else rows)
        return gram

    def add_to_gram(self, gram: np.ndarray, weights: np.ndarray, rows: np.ndarray, times: int = 1) -> None:
        length = max(_BLOCK_CELLS // len(gram), 512)
        for start in range(0, len(rows), length):
            some = rows[start : start + length]
            block = np.ones((len(some), len(gram)))
            block[:, :-1] = dense(self.X[some])
            block *= np.sqrt(weights[some])[:, None]
            dsyrk(times, block.T, beta=1, c=gram, overwrite_c=True)

    def hessian(self, gram: np.ndarray, times: float, penalty: np.ndarray) -> np.ndarray:
        """A multiple of a Gram matrix, without the ignored columns, and with a penalty on its diagonal."""
        hessian = gram * times
        ignored = np.flatnonzero(self.used == 0)
        hessian[ignored] = 0
        hessian[:, ignored] = 0
        hessian[np.diag_indices(len(gram))] += penalty
        return hessian

    def point_of(self, fit: LinearFit) -> np.ndarray:
        return self.used * np.append(fit.coef, fit.intercept + self.means @ fit.coef)

    def fit_at(self, point: np.ndarray, converged: bool) -> LinearFit:
        return LinearFit(point[:-1], float(point[-1] - self.means @ point[:-1]), converged)
