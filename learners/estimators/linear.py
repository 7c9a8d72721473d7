"""What the linear solvers share."""

from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import cholesky
from scipy.sparse import csr_array

from kb.errors import Refusal

Matrix: TypeAlias = np.ndarray | csr_array  # cases × features


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if isinstance(X, csr_array) else X


def squared_length(X: Matrix) -> float:
    """Of the average row."""
    return float(np.linalg.norm(X.data if isinstance(X, csr_array) else X) ** 2 / X.shape[0])


class LinearFit(NamedTuple):
    coef: np.ndarray
    intercept: float
    converged: bool

    def decision(self, X: Matrix) -> np.ndarray:
        return X @ self.coef + self.intercept

    def slopes(self, columns: np.ndarray) -> np.ndarray:
        """How far the decision moves when each of these columns rises by 1."""
        return self.coef[columns]


def counted_rows(X: Matrix, y: np.ndarray, weights: np.ndarray) -> tuple[Matrix, np.ndarray, np.ndarray]:
    """The rows that carry weight, refused unless both outcomes are among them."""
    y, weights = np.asarray(y, bool), np.asarray(weights, float)
    counted = weights > 0
    if not counted.all():
        X, y, weights = X[counted], y[counted], weights[counted]
    require_both_outcomes(y)
    return X, y, weights


def require_both_outcomes(y: np.ndarray) -> None:
    if y.all() or not y.any():
        raise Refusal(
            "The training cases all have the same outcome, and nothing can be learnt from one class.",
            "Include cases with and without the event.",
        )


def penalised_gram(design: np.ndarray, weights: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """design · diag(weights) · designᵀ + diag(penalty), in blocks that stay in the processor's cache."""
    gram = np.diag(penalty)
    roots = np.sqrt(weights)
    for start in range(0, len(weights), 2048):
        block = design[:, start : start + 2048] * roots[start : start + 2048]
        gram += block @ block.T
    return gram


def upper_factor(gram: np.ndarray) -> np.ndarray:
    """Cholesky's factor, in the matrix's own memory.

    The diagonal is raised by a hair, or rounding makes collinear columns singular.
    """
    gram.flat[:: len(gram) + 1] *= 1 + 1e-14 * len(gram)
    return cholesky(gram.T, overwrite_a=True, check_finite=False)  # transposed, LAPACK needs no copy
