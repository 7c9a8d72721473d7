"""Ridge logistic regression in which chosen coefficients are held to a sign.

    minimise Σ weightᵢ · log(1 + exp(-yᵢ (w·xᵢ + b))) + w·w / 2C   subject to   signⱼ · wⱼ ≥ 0

Each step minimises a quadratic model exactly under the constraints, so wrong advice ends at exactly zero.
The model's curvature costs the square of the columns for each case. So it is taken over from a neighbouring
problem, and conjugate directions make up for its error. It is worked out anew only once slow steps have cost
as much as that would.
"""

from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtrtrs

from learners.estimators.linear import upper_factor
from learners.estimators.nonnegative import NonNegative
from learners.estimators.signed import SignedCases
from learners.estimators.solution import Solution

MAX_STEPS = 500
WANTED_GAIN = 1e-13  # what the last step promises, as a share of the objective
SLOW = 0.1  # a step that promises this share of what the one before did
COLUMNS_FOR_A_STEP = 30  # the curvature costs about one step for each so many columns


def solve_logistic(
    cases: SignedCases,
    *,
    C: float,
    signs: np.ndarray,
    near: Solution | None = None,
    last_gain: float = WANTED_GAIN,
) -> Solution:
    """`signs` holds -1, 0 (free) or +1 for each feature. `near` changes the speed, and not the result.

    >>> cases = SignedCases(np.array([[0.0], [1.0]]), np.array([False, True]), np.ones(2))
    >>> solve_logistic(cases, C=1, signs=np.array([-1])).fit.coef.tolist()
    [0.0]
    """
    signs = np.append(signs, 0)
    here, curvature = _start(cases, C, near)
    search = _Search(here, curvature, signs)
    for _ in range(MAX_STEPS):
        if search.slow_steps * COLUMNS_FOR_A_STEP > len(signs):
            curvature = search.here.curvature()
            search = _Search(search.here, curvature, signs)
        if search.promise < last_gain * search.here.objective:
            return Solution(cases.fit_at(search.here.beta + search.step, True), curvature)
        search.advance()
    return Solution(cases.fit_at(search.here.beta, False), curvature)


def _start(cases: SignedCases, C: float, near: Solution | None) -> tuple["_Point", np.ndarray]:
    """The neighbour's point and curvature, or else the same risk for every case.

    A neighbour that does worse than even odds is sure of cases that it gets wrong. The loss is straight
    there, so Newton's steps would crawl.
    """
    if near is not None and near.curvature is not None:
        neighbour = _Point(cases, C, cases.point_of(near.linear))
        if neighbour.objective < np.log(2) * cases.weights.sum():
            return neighbour, near.curvature
    non_events, events = np.bincount(cases.y, cases.weights)
    flat = _Point(cases, C, np.append(np.zeros(len(cases.means)), np.log(events / non_events)))
    return flat, flat.curvature()


class _Point:
    def __init__(self, cases: SignedCases, C: float, beta: np.ndarray, margins: np.ndarray | None = None):
        self.cases, self.C, self.beta = cases, C, beta
        self.penalty = cases.penalised / C
        self.margins = cases.margins(beta) if margins is None else margins
        odds_of_wrong = np.exp(-np.maximum(self.margins, -700))
        self.wrong = odds_of_wrong / (1 + odds_of_wrong)
        self.objective = cases.weights @ np.log1p(odds_of_wrong) + self.penalty @ beta**2 / 2

    @cached_property
    def gradient(self) -> np.ndarray:
        return self.penalty * self.beta - self.cases.weighted_sum(self.cases.weights * self.wrong)

    @cached_property
    def _bending(self) -> np.ndarray:
        return self.cases.weights * np.maximum(self.wrong * (1 - self.wrong), 1e-15)

    def curvature(self) -> np.ndarray:
        upper = self.cases.gram(self._bending / self.cases.weights.sum())
        return upper + np.triu(upper, 1).T

    def lower_along(self, direction: np.ndarray, signs: np.ndarray) -> "_Point":
        """Newton's step on this line, as far as the signs allow, halved until the objective falls."""
        speeds = self.cases.margins(direction)
        slope = self.gradient @ direction
        length = -slope / (self._bending @ speeds**2 + self.penalty @ direction**2)
        shrinking = signs * direction < 0
        length = np.min(-self.beta[shrinking] / direction[shrinking], initial=length)
        while True:
            beta = self.beta + length * direction
            beta[signs * beta < 0] = 0  # by rounding
            trial = _Point(self.cases, self.C, beta, self.margins + length * speeds)
            if trial.objective <= self.objective + length * slope / 1e4:
                return trial
            length /= 2


class _Search:
    """Polak and Ribière's conjugate directions, from the steps that one quadratic model proposes."""

    def __init__(self, start: _Point, curvature: np.ndarray, signs: np.ndarray):
        self.signs = signs
        self.model = _Model(start.cases.hessian(curvature, start.cases.weights.sum(), start.penalty), signs)
        self.slow_steps = 0
        self._arrive(start)
        self.direction = self.step

    def _arrive(self, point: _Point) -> None:
        self.here = point
        self.step = self.model.step_from(point)
        self.promise = -point.gradient @ self.step

    def advance(self) -> None:
        last_gradient, last_promise = self.here.gradient, self.promise
        self._arrive(self.here.lower_along(self.direction, self.signs))
        self.slow_steps += self.promise > SLOW * last_promise
        momentum = max((self.promise + last_gradient @ self.step) / last_promise, 0)
        conjugate = self.step + momentum * self.direction
        keeps_signs = (self.signs * (self.here.beta + conjugate) >= 0).all()
        descends = -self.here.gradient @ conjugate > self.promise / 2
        self.direction = conjugate if keeps_signs and descends else self.step


class _Model:
    """A quadratic with this Hessian, minimised under the signs.

    With the free coefficients first, the last block of Cholesky's factor is a non-negative least squares
    problem in the others alone.
    """

    def __init__(self, hessian: np.ndarray, signs: np.ndarray):
        self.order = np.argsort(signs != 0, kind="stable")
        self.factor = upper_factor(hessian.take(self.order, 0).take(self.order, 1))
        self.free = np.count_nonzero(signs == 0)
        self.signs = signs[self.order[self.free :]]
        self.last_block = self.factor[self.free :, self.free :]
        self.sizes = NonNegative(self.last_block * self.signs)

    def step_from(self, point: _Point) -> np.ndarray:
        target = dtrtrs(self.factor, -point.gradient[self.order], trans=1)[0]
        held = point.beta[self.order[self.free :]]
        sizes = self.sizes.solve(target[self.free :] + self.last_block @ held, positive=held != 0)
        held_step = self.signs * sizes - held
        target[self.free :] = self.last_block @ held_step
        step = np.empty(len(target))
        step[self.order] = dtrtrs(self.factor, target)[0]
        step[self.order[self.free :]] = held_step  # exactly, so that a zero is a zero
        return step
