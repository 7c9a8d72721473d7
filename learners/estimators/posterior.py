"""Bayesian logistic regression, averaged over a few priors by how well each explains the cases.

Near a point, the log-likelihood is a quadratic. One eigendecomposition then solves for the variables at
every spread, which leaves a system the size of the advice for each prior. The point moves to the average of
the solutions until it rests, as in Newton's method, and Laplace's approximation gives each prior's evidence.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Protocol, TypeVar

import numpy as np
from scipy.special import softmax

from learners.estimators.likelihood import Design, Quadratic
from learners.estimators.priors import Prior

MOST_STEPS = 40
LONGEST_STEP = 6.0  # in any case's log-odds; further off, the quadratic says little
AT_REST = 0.05  # the typical change of log-odds in a last step, whose error is about its square


class Posterior:
    """The solution under each prior of the grid, given one quadratic."""

    def __init__(self, design: Design, prior: Prior, quadratic: Quadratic):
        self.prior = prior
        self.quadratic = quadratic
        self._remove_variables()
        grid = prior.grid
        self._system = np.eye(len(prior.stated)) + self._advice_hessian @ grid.covariance
        pull = self._advice_linear - np.einsum("kij,kj->ki", self._advice_hessian, grid.mean)
        pull = np.linalg.solve(self._system, pull[..., None])[..., 0]
        shift = np.einsum("kij,kj->ki", grid.covariance, pull)
        self.advice_weights = grid.mean + shift
        self.coefficients = self._coefficients(self.advice_weights, self._variances)

        squared_spreads = np.square(prior.spreads)[grid.spread, None]
        in_basis = self._in_basis(self.advice_weights, self._variances)
        penalty = (in_basis**2 / squared_spreads).sum(axis=1) + (shift * pull).sum(axis=1)
        complexity = np.log1p(squared_spreads * self._curvatures).sum(axis=1)
        complexity += np.linalg.slogdet(self._system).logabsdet
        fit = design.log_likelihoods(design.log_odds(self.coefficients))
        self.log_evidence = fit - (penalty + complexity) / 2
        self.probabilities = softmax(self.log_evidence + grid.log_probability)

    def _remove_variables(self) -> None:
        """Integrate the variables' weights out of the quadratic, in a basis in which they are independent."""
        prior, variables = self.prior, len(self.prior.covariance)
        hessian = self.quadratic.centred_hessian
        linear = self.quadratic.centred_linear
        curvatures, rotation = np.linalg.eigh(prior.root.T @ hessian[:variables, :variables] @ prior.root)
        self._curvatures = np.maximum(curvatures, 0)
        self._basis = prior.root @ rotation
        self._variances = 1 / (self._curvatures + 1 / np.square(prior.spreads)[prior.grid.spread, None])
        self._pull = linear[:variables] @ self._basis
        self._overlap = hessian[prior.column, :variables] @ self._basis
        absorbed = self._overlap * self._variances[:, None, :]
        self._advice_hessian = hessian[np.ix_(prior.column, prior.column)] - absorbed @ self._overlap.T
        self._advice_linear = linear[prior.column] - absorbed @ self._pull

    def _in_basis(self, advice_weights: np.ndarray, variances: np.ndarray) -> np.ndarray:
        return variances * (self._pull - advice_weights @ self._overlap)

    def _coefficients(self, advice_weights: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """For each row of the advice's weights, the best coefficients of all the design's columns."""
        weights = np.zeros((len(advice_weights), len(self.quadratic.point) - 1))
        weights[:, : len(self._basis)] = self._in_basis(advice_weights, variances) @ self._basis.T
        np.add.at(weights.T, self.prior.column, advice_weights.T)
        return self.quadratic.with_intercepts(weights)

    @property
    def mode(self) -> np.ndarray:
        return self.probabilities @ self.coefficients

    @property
    def belief(self) -> float:
        """The probability that the advice is to be believed, having seen the cases."""
        return float(self.probabilities[self.prior.grid.believes].sum())

    @cached_property
    def _inverse_systems(self) -> np.ndarray:
        return np.linalg.inv(self._system)

    @property
    def advice_variances(self) -> np.ndarray:
        """Of each piece's weight, under each prior."""
        return np.einsum("kij,kji->ki", self.prior.grid.covariance, self._inverse_systems)

    @cached_property
    def case_variances(self) -> np.ndarray:
        """Under each prior, the posterior variance of a typical training case's log-odds."""
        of_variables = (self._curvatures * self._variances).sum(axis=1)
        of_advice = len(self.prior.stated) - np.trace(self._inverse_systems, axis1=1, axis2=2)
        return (1 + of_variables + of_advice) / self.quadratic.information

    def moderated(self) -> np.ndarray:
        """The mean weights, each prior's shrunk by its own uncertainty so that risks are not too extreme."""
        shrinkage = 1 / np.sqrt(1 + np.pi * self.case_variances / 8)
        return (self.probabilities * shrinkage) @ self.coefficients[:, :-1]

    def changes_without_each_piece(self) -> np.ndarray:
        """Pieces × coefficients: how the likeliest prior's solution moves when that piece is left out.

        To leave a piece out is to zero its mean, and its row and column of the covariance. That changes the
        system by a matrix of rank two, so Woodbury's identity spares solving it again.
        """
        likeliest, pieces = int(np.argmax(self.probabilities)), len(self.prior.stated)
        mean = self.prior.grid.mean[likeliest]
        covariance = self.prior.grid.covariance[likeliest]
        inverse = self._inverse_systems[likeliest]
        response = inverse @ self._advice_hessian[likeliest]
        pull_of_all = inverse @ self._advice_linear[likeliest] - response @ mean
        advice_weights = np.empty((pieces, pieces))
        for piece, alone in enumerate(np.eye(pieces)):
            others = 1 - alone
            left = response @ np.column_stack([alone, covariance[piece]])
            right = np.array([others * covariance[piece], alone])
            pull = pull_of_all + response[:, piece] * mean[piece]
            pull += left @ np.linalg.solve(np.eye(2) - right @ left, right @ pull)
            advice_weights[piece] = others * (mean + covariance @ (others * pull))
        return self._coefficients(advice_weights, self._variances[likeliest]) - self.coefficients[likeliest]


class _Solution(Protocol):
    @property
    def mode(self) -> np.ndarray: ...


S = TypeVar("S", bound=_Solution)


def fit_posterior(design: Design, prior: Prior, start: Quadratic) -> Posterior:
    return settle(design, partial(Posterior, design, prior), start)


def settle(design: Design, solve: Callable[[Quadratic], S], start: Quadratic) -> S:
    """Move the quadratic until its solution lies where it was taken."""
    quadratic = start
    pace, last_change = 1.0, np.inf
    for _ in range(MOST_STEPS):
        solution = solve(quadratic)
        step = solution.mode - quadratic.point
        change = np.sqrt(max(step @ quadratic.hessian @ step, 0) / quadratic.information)
        if change < AT_REST:
            break
        pace = pace / 2 if change > last_change else min(1, 2 * pace)
        last_change = change
        longest = np.abs(design.log_odds(step)).max()
        quadratic = design.quadratic(quadratic.point + step * min(pace, LONGEST_STEP / longest))
    return solution
