"""From a learner's margins to risks, and to the threshold for a sensitivity."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

_BLOCK_CELLS = 2**16  # models are calibrated together, as many as fit the processor's cache
_NO_SPREAD = 1e-6


def threshold_for(sensitivity: float, event_scores: np.ndarray, weight: np.ndarray | None = None) -> float:
    """The highest threshold that a new event is expected to reach with this probability, or the lowest score.

    A new event is equally likely to fall in any of the m + 1 gaps between m held-out events' scores.
    """
    if weight is not None:  # late events, which censoring hides most often, tend to score lower
        order = np.argsort(event_scores)
        reached = np.cumsum(weight[order])
        rank = np.searchsorted(reached, (1 - sensitivity) * (reached[-1] + 1) + 1e-9, side="right")
        return float(event_scores[order[max(rank, 1) - 1]])
    rank = max(1, int((1 - sensitivity) * (len(event_scores) + 1) + 1e-9))
    return float(np.sort(event_scores)[min(rank, len(event_scores)) - 1])


class Calibration(NamedTuple):
    """A score's log-odds are `slope` × the learner's margin + `intercept`."""

    slope: float = 1.0
    intercept: float = 0.0

    def log_odds(self, margin: np.ndarray) -> np.ndarray:
        return self.slope * margin + self.intercept

    def score(self, margin: np.ndarray) -> np.ndarray:
        return expit(self.log_odds(margin))


def calibrate(margins: np.ndarray, y: np.ndarray, weight: np.ndarray | None = None) -> list[Calibration]:
    """Platt's calibration of each row of held-out margins (models × cases).

    Margins that do not rise with the outcome get slope zero, and so give everyone the prevalence.
    """
    weight = np.ones(len(y)) if weight is None else weight
    events = weight @ y
    targets = np.where(y, (events + 1) / (events + 2), 1 / (weight.sum() - events + 2))
    prevalence = events / weight.sum()
    calibrations = [Calibration(0.0, float(logit(prevalence)))] * len(margins)
    mean = margins.mean(axis=1)
    spread = margins.std(axis=1)
    covariance = margins @ (weight * (y - prevalence)) / len(y)
    rising = np.flatnonzero((spread > _NO_SPREAD) & (covariance > 1e-9 * spread))
    block = max(1, _BLOCK_CELLS // len(y))
    for start in range(0, len(rising), block):
        rows = rising[start : start + block]
        standardised = (margins[rows] - mean[rows, None]) / spread[rows, None]
        slopes, intercepts = logistic_lines(standardised, targets, weight)
        for row, slope, intercept in zip(rows, slopes / spread[rows], intercepts, strict=True):
            calibrations[row] = Calibration(float(max(slope, 0)), float(intercept - slope * mean[row]))
    return calibrations


def logistic_lines(x: np.ndarray, targets: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """(slopes, intercepts) of a logistic regression on each row, halving Newton steps that fail."""
    weighted = x * weight
    squares = weighted * x
    wanted = np.array([weighted @ targets, np.full(len(x), targets @ weight)])
    best = np.zeros((2, len(x)))
    step = _newton_step(weight, weighted, squares, np.full(x.shape, 0.5), wanted)
    least_loss = np.full(len(x), np.log(2) * weight.sum())  # at the start, where every risk is a half
    for _ in range(100):
        trial = best + step
        log_odds = np.maximum(trial[0][:, None] * x + trial[1][:, None], -700)
        odds_against = np.exp(-log_odds)
        loss = (log_odds + np.log1p(odds_against)) @ weight - (trial * wanted).sum(axis=0)
        full_step = _newton_step(weight, weighted, squares, 1 / (1 + odds_against), wanted)
        is_better = loss <= least_loss
        best = np.where(is_better, trial, best)
        step = np.where(is_better, full_step, step / 2)
        least_loss = np.fmin(loss, least_loss)
        if np.abs(step).max() < 1e-4:  # what is left after this step is about its square
            break
    return best + step


def _newton_step(
    weight: np.ndarray, x: np.ndarray, squares: np.ndarray, risk: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Solves each row's two equations, for the slope and the intercept, by Cramer's rule.

    `x` and its `squares` are multiplied by the `weight` already.
    """
    curvature = risk * (1 - risk)
    on_slope, on_intercept = wanted - [np.vecdot(risk, x), risk @ weight]
    slope_term = np.vecdot(curvature, squares) + 1e-9
    cross_term = np.vecdot(curvature, x)
    intercept_term = curvature @ weight + 1e-9
    determinant = slope_term * intercept_term - cross_term * cross_term
    slope_step = intercept_term * on_slope - cross_term * on_intercept
    intercept_step = slope_term * on_intercept - cross_term * on_slope
    return np.array([slope_step, intercept_step]) / determinant
