"""How sure it is that a group's event rate differs from the other cases'."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_ndtr, xlogy

from learners.patterns.repeats import Repeats

SMALLEST_ODDS_RATIO = 1.5  # in a large table, less than this is certain and still not worth a rule


class Evidence(NamedTuple):
    log_p: float = 0.0  # one-sided
    odds_ratio: float = 1.0  # in the direction tested, so above 1

    def holds(self, level: float) -> bool:
        return bool(self.log_p < np.log(level) and self.odds_ratio >= SMALLEST_ODDS_RATIO)


@dataclass(frozen=True)
class Sample:
    """Outcomes, with codes from 0 for stratum and patient. Cases are compared within their stratum."""

    y: np.ndarray
    strata: np.ndarray
    patient: np.ndarray | None

    def take(self, rows: np.ndarray) -> Self:
        patient = None if self.patient is None else self.patient[rows]
        return type(self)(self.y[rows], self.strata[rows], patient)

    def given(self, group: np.ndarray) -> Self:
        """The same cases, with whatever `group` explains taken out of every comparison."""
        return type(self)(self.y, self.strata * 2 + group, self.patient)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.strata).astype(float)

    @cached_property
    def events(self) -> np.ndarray:
        return np.bincount(self.strata, self.y)

    @cached_property
    def rates(self) -> np.ndarray:
        return self.events / np.maximum(self.sizes, 1)

    def evidence(self, group: np.ndarray, sign: int) -> Evidence:
        """That the cases in the mask `group` have more (+1) or fewer (-1) events than the others.

        A likelihood ratio test with a continuity correction, which follows Fisher's exact test far into the
        tails, where a corrected p-value lives and the normal approximation fails for rare events.
        """
        repeats = self._repeats
        members = self.strata[group]
        weights = repeats.weights[group] if repeats else None
        sizes = repeats.sizes if repeats else self.sizes
        events = repeats.events if repeats else self.events
        inside = np.bincount(members, weights, len(sizes))
        hit = self.y[group] == (sign > 0)
        hits = np.bincount(members, hit if weights is None else hit * weights, len(sizes))
        all_hits = events if sign > 0 else sizes - events
        informs = np.min([inside, sizes - inside, all_hits, sizes - all_hits], axis=0) > 1e-7
        if not informs.any():
            return Evidence()
        inflation = repeats.design_effect(group, inside) if repeats else 1.0
        margins = (part[informs] / inflation for part in (sizes, inside, all_hits))
        return _likelihood_ratio(*margins, observed=hits[informs].sum() / inflation - 0.5)

    @cached_property
    def _repeats(self) -> Repeats | None:
        if self.patient is None or np.bincount(self.patient, minlength=1).max() < 2:
            return None
        return Repeats(self.y, self.strata, self.patient, self.rates[self.strata])


def _likelihood_ratio(
    sizes: np.ndarray, inside: np.ndarray, hits: np.ndarray, *, observed: float
) -> Evidence:
    """Fit one odds ratio to the strata's 2 × 2 tables, given their margins and the group's total of hits."""

    def cells(odds: float) -> np.ndarray:
        linear = sizes + (odds - 1) * (inside + hits)
        product = odds * inside * hits
        both = 2 * product / (linear + np.sqrt(np.maximum(linear**2 - 4 * (odds - 1) * product, 0)))
        return np.maximum([both, inside - both, hits - both, sizes - inside - hits + both], 1e-12)

    odds = 1.0
    null = cells(odds)
    fitted = null
    if observed <= null[0].sum():
        return Evidence()
    for _ in range(50):
        step = (observed - fitted[0].sum()) / (1 / (1 / fitted).sum(axis=0)).sum()
        if abs(step) < 1e-6:
            break
        odds *= np.exp(np.clip(step, -1, 1))
        fitted = cells(odds)
    deviance = max(2 * xlogy(fitted, fitted / null).sum(), 0)
    return Evidence(float(log_ndtr(-np.sqrt(deviance))), float(odds))


def alike(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two masks share most of their cases."""
    return bool(np.count_nonzero(one & other) > 0.6 * np.count_nonzero(one | other))
