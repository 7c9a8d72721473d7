"""From costs to decisions: the weight of an event, the threshold, and calibrated risks."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from learners.definition.prediction import Parameters

_BLOCK_CELLS = 2**16  # models are calibrated together, as many as fit the processor's cache
_NO_SPREAD = 1e-6


def decision_threshold(parameters: Parameters, y: np.ndarray) -> float:
    """The score at or above which to act."""
    if parameters.threshold is not None:
        return parameters.threshold
    if parameters.cost_method == "reweight":
        return 0.5
    ratio = parameters.cost_ratio
    return 1 / (1 + ratio) if isinstance(ratio, float) else float(y.mean())


def event_weight(ratio: float | str | None, totals: np.ndarray) -> np.ndarray:
    """How many non-events an event counts as, given the totals of (non-events, events) on the last axis."""
    if ratio == "balanced":
        return np.divide(totals[..., 0], totals[..., 1], np.ones(totals.shape[:-1]), where=totals.min(-1) > 0)
    return np.full(totals.shape[:-1], ratio, float)


def class_weights(ratio: float | str | None, totals: np.ndarray) -> np.ndarray:
    """The weights of (a non-event, an event), scaled so that all cases together weigh what they did."""
    weights = np.ones(totals.shape)
    weights[..., 1] = event_weight(ratio, totals)
    weighed = (weights * totals).sum(-1, keepdims=True)
    return weights * totals.sum(-1, keepdims=True) / np.where(weighed > 0, weighed, 1)


def threshold_for(sensitivity: float, event_scores: np.ndarray) -> float:
    """The highest threshold that a new event is expected to reach with this probability, or the lowest score.

    A new event is equally likely to fall in any of the m + 1 gaps between m held-out events' scores.
    """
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


def calibrate(margins: np.ndarray, y: np.ndarray) -> list[Calibration]:
    """Platt's calibration of each row of held-out margins (models × cases).

    Margins that do not rise with the outcome get slope zero, and so give everyone the prevalence.
    """
    events = np.count_nonzero(y)
    targets = np.where(y, (events + 1) / (events + 2), 1 / (len(y) - events + 2))
    found = [Calibration(0.0, float(logit(y.mean())))] * len(margins)
    mean, spread = margins.mean(axis=1), margins.std(axis=1)
    rising = np.flatnonzero((spread > _NO_SPREAD) & (margins @ (y - y.mean()) > 1e-9 * len(y) * spread))
    block = max(1, _BLOCK_CELLS // len(y))
    for start in range(0, len(rising), block):
        rows = rising[start : start + block]
        slopes, intercepts = _newton((margins[rows] - mean[rows, None]) / spread[rows, None], targets)
        for row, slope, intercept in zip(rows, slopes / spread[rows], intercepts, strict=True):
            found[row] = Calibration(float(max(slope, 0)), float(intercept - slope * mean[row]))
    return found


def _newton(x: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(slopes, intercepts) of a logistic regression on each standardised row, halving steps that fail."""
    squares, wanted = x * x, np.array([x @ targets, np.full(len(x), targets.sum())])
    best, step, least = np.zeros((2, len(x))), np.zeros((2, len(x))), np.full(len(x), np.inf)
    for _ in range(100):
        trial = best + step
        z = np.clip(trial[0][:, None] * x + trial[1][:, None], -700, None)
        odds_against = np.exp(-z)
        loss = (z + np.log1p(odds_against)).sum(axis=1) - (trial * wanted).sum(axis=0)
        risk = 1 / (1 + odds_against)
        curvature = risk * (1 - risk)
        pull = wanted - [np.vecdot(risk, x), risk.sum(axis=1)]
        xx, x1 = np.vecdot(curvature, squares) + 1e-9, np.vecdot(curvature, x)
        ones = curvature.sum(axis=1) + 1e-9
        full = np.array([ones * pull[0] - x1 * pull[1], xx * pull[1] - x1 * pull[0]]) / (xx * ones - x1 * x1)
        better = loss <= least
        best, step = np.where(better, trial, best), np.where(better, full, step / 2)
        least = np.fmin(loss, least)
        if np.abs(step).max() < 1e-4:  # what is left after this step is about its square
            break
    return best + step
