"""The linear SVM, solved exactly by Mehrotra's primal-dual interior point method.

    minimise ½ w·w + Σ costᵢ ξᵢ   subject to   yᵢ (w·xᵢ + b) + ξᵢ - sᵢ = 1,   ξ ≥ 0,   s ≥ 0

The multipliers are α for s and ν = cost - α for ξ. Everything of the size of the cases can be eliminated
from Newton's equations, which leaves one system of the size of the features per step.
"""

import numpy as np
from scipy.linalg.lapack import dpotrs

from learners.estimators.kernel import solve_wide
from learners.estimators.linear import LinearFit, dense, penalised_gram, upper_factor
from learners.estimators.multipliers import duality_gap, solve_by_multipliers
from learners.estimators.signed import SignedCases

MAX_STEPS = 300
WANTED_GAP = 1e-9  # between the objective and the dual's lower bound on it, relative
ACCEPTED_GAP = 1e-6  # where rounding stops progress sooner
MANY = 1_000  # cases, from which the method of multipliers is the faster
NARROW = 200  # this many features are cheap however few the cases


def solve_svm(cases: SignedCases, wanted_gap: float = WANTED_GAP, near: LinearFit | None = None) -> LinearFit:
    """Each case's weight is its C.

    >>> X = np.array([[0.0], [2.0]])
    >>> solve_svm(SignedCases(X, np.array([False, True]), np.ones(2))).decision(X).round(4).tolist()
    [-1.0, 1.0]
    """
    features = len(cases.means)
    if features > max(len(cases), NARROW):
        return solve_wide(cases)
    if len(cases) >= MANY and (fit := solve_by_multipliers(cases, wanted_gap, near)).converged:
        return fit
    return _by_interior_point(cases, wanted_gap)


def _by_interior_point(cases: SignedCases, wanted_gap: float) -> LinearFit:
    design = np.ones((len(cases.used), len(cases)))
    design[:-1] = dense(cases.X).T * cases.used[:-1, None]
    design *= cases.sign
    point = _Point(design, cases.y, cases.weights)
    best_gap, best = np.inf, point.beta
    for _ in range(MAX_STEPS):
        gap, exhausted = point.gap()
        if gap < best_gap:
            best_gap, best = gap, point.beta
        if gap < wanted_gap or exhausted:
            break
        point.advance()
    return cases.fit_at(best, bool(best_gap < max(wanted_gap, ACCEPTED_GAP)))


class _Point:
    """`beta` is (w, b); `slack` stacks s on ξ, and `dual` stacks α on ν, so that each pairs with its own."""

    def __init__(self, design: np.ndarray, y: np.ndarray, costs: np.ndarray):
        self.design, self.costs = design, costs
        self.penalty = np.append(np.ones(len(design) - 1), 0.0)
        # Both classes start with the same total α, as the unpenalised bias demands.
        totals = np.where(y, costs[y].sum(), costs[~y].sum())
        alpha = costs * totals.min() / totals / 2
        self.dual = np.stack([alpha, costs - alpha])
        self.slack = np.stack([np.ones(len(y)), np.full(len(y), 2.0)])
        self.beta = np.zeros(len(design))
        self._measure()

    def _measure(self) -> None:
        self.shortfall = 1 - self.beta @ self.design
        self.pull = self.design @ self.dual[0]
        self.complementarity = float(np.vdot(self.slack, self.dual))

    def gap(self) -> tuple[float, bool]:
        """How far the objective can lie above the optimum, and whether further steps would be rounding."""
        gap = duality_gap(self.beta, self.shortfall, self.costs, self.dual[0], self.pull)
        return gap, self.complementarity < 1e-13 * self.dual[0].sum()

    def advance(self) -> None:
        slack, dual = self.slack, self.dual
        ratio = slack / dual
        weights = 1 / (ratio[0] + ratio[1])
        factor = upper_factor(penalised_gram(self.design, weights, self.penalty))
        residual = self.pull - self.penalty * self.beta

        def direction(aim: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
            """Newton's step towards slack × dual = aim × dual, and the inverse of its longest length."""
            wanted = self.shortfall + aim[0] - aim[1]
            d_beta = dpotrs(factor, residual + self.design @ (weights * wanted))[0]
            d_dual = _OPPOSITE * (weights * (wanted - d_beta @ self.design))
            d_slack = aim - slack - ratio * d_dual
            return d_beta, d_slack, d_dual, -min((d_slack / slack).min(), (d_dual / dual).min())

        _, d_slack, d_dual, limit = direction(np.zeros((2, 1)))
        reach = 1 / max(limit, 1)
        second_order = d_slack * d_dual
        shrink = 1 - reach + reach**2 * second_order.sum() / self.complementarity
        centre = shrink**3 * self.complementarity / slack.size
        d_beta, d_slack, d_dual, limit = direction((centre - second_order) / dual)
        length = 1 / max(limit / 0.995, 1)
        self.beta = self.beta + length * d_beta
        slack += length * d_slack
        dual += length * d_dual
        self._measure()


_OPPOSITE = np.array([[1.0], [-1.0]])  # α + ν is constant
