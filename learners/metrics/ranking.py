"""How well scores order the cases. One sort serves the AUC, its variance and every curve."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from learners.metrics.estimates import (
    TAIL,
    Codes,
    Difference,
    Estimate,
    Flags,
    Floats,
    difference_of_shares,
    estimate,
    margin,
)
from learners.metrics.patients import Patients


class Ranking:
    """The distinct `scores` in rising order, and each case's `level` among them."""

    def __init__(self, y: Flags, score: Floats):
        self.y = y
        self.score = score
        self.scores, self.level = np.unique(score, return_inverse=True)
        events = np.bincount(self.level, y)
        # One entry longer than `scores`: the last counts everyone.
        self.events_below = np.append(0, np.cumsum(events)).astype(int)
        self.non_events_below = np.append(0, np.cumsum(np.bincount(self.level) - events)).astype(int)
        self.events = int(self.events_below[-1])
        self.non_events = int(self.non_events_below[-1])

    def flagged(self, thresholds: Floats) -> tuple[Codes, Codes]:
        """The events and the non-events that score at or above each threshold."""
        at = np.searchsorted(self.scores, thresholds)
        return self.events - self.events_below[at], self.non_events - self.non_events_below[at]

    def placements(self) -> Floats:
        """For each case, the share of the other outcome's cases that it is rightly ordered against."""
        beaten = (self.non_events_below[:-1] + self.non_events_below[1:]) / (2 * self.non_events)
        beaten_by = 1 - (self.events_below[:-1] + self.events_below[1:]) / (2 * self.events)
        return np.where(self.y, beaten[self.level], beaten_by[self.level])


@dataclass(frozen=True)
class Area:
    """An AUC and what each case adds to its error (DeLong's components)."""

    value: float
    influence: Floats

    def __sub__(self, other: "Area") -> "Area":
        return Area(self.value - other.value, self.influence - other.influence)


def area(ranking: Ranking) -> Area | None:
    """None unless both outcomes occur."""
    if not (ranking.events and ranking.non_events):
        return None
    placements = ranking.placements()
    value = float(placements @ ranking.y / ranking.events)
    return Area(value, (placements - value) / np.where(ranking.y, ranking.events, ranking.non_events))


def area_within_folds(y: Flags, score: Floats, folds: Sequence[Codes]) -> Area | None:
    """The AUC over pairs of cases that one model scored, given each fold's rows."""
    value = 0.0
    influence = np.zeros(len(y))
    counted = 0
    for rows in folds:
        if part := area(Ranking(y[rows], score[rows])):
            value += part.value * len(rows)
            influence[rows] = part.influence * len(rows)
            counted += len(rows)
    return Area(value / counted, influence / counted) if counted else None


def auc_interval(found: Area | None, y: Flags, patients: Patients) -> Estimate:
    """DeLong's interval, on the logit scale so that it stays inside 0 to 1."""
    if found is None:
        return estimate()
    variance, fewest = _variance(found, y, patients)
    if found.value in (0, 1):
        # A perfect order has no spread to measure. It does hold `fewest` independent pairs, all alike.
        bound = TAIL ** (1 / fewest)
        return estimate(1, bound, 1) if found.value else estimate(0, 0, 1 - bound)
    reach = margin(variance, fewest) / (found.value * (1 - found.value))
    return estimate(found.value, expit(logit(found.value) - reach), expit(logit(found.value) + reach))


def auc_difference(before: Area | None, after: Area | None, y: Flags, patients: Patients) -> Difference:
    """`after` minus `before` on the same cases, with DeLong's paired test."""
    if before is None or after is None:
        return Difference(value=None, low=None, high=None, p_value=None)
    gain = after - before
    variance, fewest = _variance(gain, y, patients)
    return difference_of_shares(gain.value, variance, fewest)


def _variance(found: Area, y: Flags, patients: Patients) -> tuple[float, int]:
    """The variance, and the number of patients with the rarer outcome, who limit what is known of it."""
    sizes = np.array([patients.among(y), patients.among(~y)])
    unbiased = np.sqrt(sizes / np.maximum(sizes - 1, 1))
    return patients.variance(found.influence * np.where(y, *unbiased)), int(sizes.min())
