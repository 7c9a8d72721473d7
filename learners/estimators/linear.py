"""What the linear solvers share."""

from typing import NamedTuple

import numpy as np

from kb.errors import Refusal


class LinearFit(NamedTuple):
    coef: np.ndarray
    intercept: float
    converged: bool

    def decision(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef + self.intercept

    def slopes(self, columns: np.ndarray) -> np.ndarray:
        """How far the decision moves when each of these columns rises by 1."""
        return self.coef[columns]

    def ignoring(self, columns: np.ndarray) -> "LinearFit":
        """For a fit on a matrix in which these columns were all zero."""
        coef = self.coef.copy()
        coef[columns] = 0
        return self._replace(coef=coef)


def counted_rows(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that carry weight, refused unless both outcomes are among them."""
    X, y, weights = np.asarray(X, float), np.asarray(y, bool), np.asarray(weights, float)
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


def centred_design(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centred columns as rows, with a last row of ones for the bias; and the columns' means.

    An unpenalised bias absorbs any shift, so centring changes the arithmetic's accuracy and not the problem.
    """
    design = np.ones((X.shape[1] + 1, len(X)))
    design[:-1] = X.T
    means = design[:-1].mean(axis=1)
    design[:-1] -= means[:, None]
    return design, means


def penalised_gram(design: np.ndarray, weights: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """design · diag(weights) · designᵀ + diag(penalty), in blocks that stay in the processor's cache."""
    gram = np.diag(penalty)
    roots = np.sqrt(weights)
    for start in range(0, len(weights), 2048):
        block = design[:, start : start + 2048] * roots[start : start + 2048]
        gram += block @ block.T
    return gram


def upper_factor(gram: np.ndarray) -> np.ndarray:
    """Cholesky's factor. The diagonal is raised by a hair, or rounding makes collinear columns singular."""
    gram.flat[:: len(gram) + 1] *= 1 + 1e-14 * len(gram)
    return np.linalg.cholesky(gram, upper=True)
