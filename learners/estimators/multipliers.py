"""The linear SVM for many cases, solved exactly by the method of multipliers.

The hinge is rounded off over a band around the margin, and Newton's method minimises that. Only cases in the
band bend the objective, and few enter or leave it in a step, so the Hessian is cheap to keep up to date.
Each case's multiplier then shifts its own band, until the rounded problem has the hinge's optimum.
Unlike merging far cases, this also works where most cases lie on the margin, as among categories they do.
"""

import numpy as np
from scipy.linalg.lapack import dpotrs

from learners.estimators.linear import LinearFit, upper_factor
from learners.estimators.signed import SignedCases

MAX_STEPS = 300
NARROWING = 4  # of the band, in each round
NEAR_WIDTH = 0.1  # of the first band, around a neighbouring problem's solution
NARROWEST = 1e-5
NEAR_ENOUGH = 0.03  # a round ends once a step would gain this share of what shifting the bands does


def solve_by_multipliers(cases: SignedCases, wanted_gap: float, near: LinearFit | None = None) -> LinearFit:
    """The cases' weights are their costs. The gap is that between the objective and the dual's bound."""
    costs = cases.weights
    beta = np.zeros(len(cases.used)) if near is None else cases.point_of(near)
    shortfall = 1 - cases.margins(beta)
    multiplier = np.full(len(cases), 0.5)  # as a share of the case's cost
    width = 1.0 if near is None else NEAR_WIDTH
    band = _Band(cases)
    # The bias has no penalty, so an empty band would leave its step unbounded.
    ridge = np.where(cases.penalised, 1, 1e-9 * costs.sum())
    for _ in range(MAX_STEPS):
        place = multiplier + shortfall / width  # from 0 to 1 inside the band
        share = place.clip(0, 1)
        alpha = costs * share
        pull = cases.weighted_sum(alpha)
        if duality_gap(beta, shortfall, costs, alpha, pull) < wanted_gap:
            return cases.fit_at(beta, True)
        downhill = pull - cases.penalised * beta
        hessian = cases.hessian(band.gram(place == share), 1 / width, ridge)
        step = dpotrs(upper_factor(hessian.T), downhill)[0]
        if downhill @ step < NEAR_ENOUGH * width * (costs @ (share - multiplier) ** 2):
            multiplier = share
            width = max(width / NARROWING, NARROWEST)
            continue
        closing = cases.margins(step)
        length = _length(cases, step, downhill @ step, place, closing, width)
        beta = beta + length * step
        shortfall -= length * closing
    return cases.fit_at(beta, False)


def duality_gap(
    beta: np.ndarray, shortfall: np.ndarray, costs: np.ndarray, alpha: np.ndarray, pull: np.ndarray
) -> float:
    """How far the objective can lie above its optimum, as a share of it. `pull` is Σ αᵢ yᵢ xᵢ."""
    objective = beta[:-1] @ beta[:-1] / 2 + costs @ np.maximum(shortfall, 0)
    bound = alpha.sum() - pull[:-1] @ pull[:-1] / 2 - abs(beta[-1] * pull[-1])
    return float(abs(objective - bound) / objective)


class _Band:
    """The Gram matrix of the cases in the band, corrected for those that have entered or left."""

    def __init__(self, cases: SignedCases):
        self.cases = cases
        self.inside = np.zeros(len(cases), bool)
        self._gram = cases.gram(cases.weights, np.flatnonzero(self.inside))

    def gram(self, inside: np.ndarray) -> np.ndarray:
        cases = self.cases
        if np.count_nonzero(inside != self.inside) >= np.count_nonzero(inside):
            self._gram = cases.gram(cases.weights, np.flatnonzero(inside))
        else:
            cases.add_to_gram(self._gram, cases.weights, np.flatnonzero(inside & ~self.inside))
            cases.add_to_gram(self._gram, cases.weights, np.flatnonzero(self.inside & ~inside), times=-1)
        self.inside = inside
        return self._gram


def _length(
    cases: SignedCases, step: np.ndarray, promise: float, place: np.ndarray, closing: np.ndarray, width: float
) -> float:
    """A share of the step at which the rounded objective is nearly level, by the Illinois method."""
    gains = cases.weights * closing
    speed = closing / width
    at_start = gains @ place.clip(0, 1)

    def slope(length: float) -> float:
        of_loss = at_start - gains @ (place - length * speed).clip(0, 1)
        return float(length * (step[:-1] @ step[:-1]) + of_loss - promise)

    short, falling = 0.0, -promise
    long, rising = 1.0, slope(1)
    if rising <= promise / 10:
        return long
    for _ in range(30):
        length = short - falling * (long - short) / (rising - falling)
        here = slope(length)
        if abs(here) < promise / 10:
            break
        if here > 0:
            long, rising, falling = length, here, falling / 2
        else:
            short, falling, rising = length, here, rising / 2
    return length
