"""Naive Bayes from counts.

Counts add up, so a model without some cases is the whole table's counts less theirs. Each column is counted
once; a training fold's model and its inner models then cost only as much as the cases that they leave out.
"""

from dataclasses import dataclass

import numpy as np

from learners.estimators.columns import Coded
from learners.estimators.naive_bayes_evidence import ByCurve, ByLevel, ByRange, Evidence, curve_evidence
from learners.estimators.weighting import Weighting

MOST_RANGES = 20
NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True)
class Counted:
    """One column: its distinct values, each case's position among them, and the counts by class."""

    values: np.ndarray  # sorted numbers, or levels
    codes: np.ndarray  # len(values) where missing
    counts: np.ndarray  # 2 × (values + 1)

    @classmethod
    def of(cls, coded: Coded, y: np.ndarray, weight: np.ndarray | None) -> "Counted":
        counts = _count(y.astype(np.intp), 2, coded.codes, len(coded.values) + 1, weight)
        return cls(coded.values, coded.codes, counts)


@dataclass(frozen=True)
class Moments:
    """Of a number, where it is known. Each array is classes × models."""

    cases: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray


@dataclass(frozen=True)
class Learnt:
    """What a fold's models have learnt of one column."""

    evidence: Evidence  # of model 0
    added: np.ndarray  # to the log-odds of each case that was asked for
    # Where values are grouped: each code's group, and models × groups of evidence.
    groups: tuple[np.ndarray, np.ndarray] | None = None


class Fold:
    """The models to learn at once: number 0 without the `held` cases, and one more without each inner part.

    With a `weighting` the arithmetic is Weka's; without one, it uses ranges and pooled levels.
    Evidence is wanted for the held cases from model 0, then for the `scored` among the inner cases,
    each from the model that did not see it, and last for the inner events from model 0.
    """

    def __init__(
        self,
        y: np.ndarray,
        weight: np.ndarray | None,
        weighting: Weighting | None,
        held: np.ndarray = NO_ROWS,
        inner: np.ndarray = NO_ROWS,
        part: np.ndarray = NO_ROWS,
        scored: np.ndarray = NO_ROWS,
    ):
        self.held, self.inner = held, inner
        self.held_class = y[held].astype(np.intp)
        self.inner_slot = 2 * (part + 1) + y[inner]
        self.models = part.max(initial=-1) + 2
        self.held_weight = None if weight is None else weight[held]
        self.inner_weight = None if weight is None else weight[inner]
        self.asked = np.concatenate([held, inner[scored], inner[y[inner]]])
        self.asked_model = np.zeros(len(self.asked), np.intp)
        self.asked_model[len(held) : len(held) + len(scored)] = part[scored] + 1
        trained = np.bincount(y, weight, 2) - np.bincount(self.held_class, self.held_weight, 2)
        self.totals = self.by_model(trained[:, None], 0)[..., 0]
        self.class_weight = weighting.of_classes(self.totals) if weighting else None

    def prior(self) -> np.ndarray:
        """Each model's log-odds before any evidence."""
        totals = self.totals if self.class_weight is None else self.totals * self.class_weight
        return np.log((totals[:, 1] + 1) / (totals[:, 0] + 1))

    def learn(self, column: Counted) -> Learnt:
        counts = self.training_counts(column)
        numeric = column.values.dtype != object
        if self.class_weight is None:
            return self._ranges(column, counts) if numeric else self._pooled_levels(column, counts)
        if numeric:
            return self._curves(column, counts)
        counts = self.by_model(counts, column.codes[self.inner])[..., :-1] * self.class_weight[..., None] + 1
        share = counts / counts.sum(axis=2, keepdims=True)
        log_ratio = _with_missing(np.log(share[:, 1] / share[:, 0]))
        evidence = ByLevel(column.values, log_ratio[0, :-1])
        return Learnt(evidence, log_ratio[self.asked_model, column.codes[self.asked]])

    def training_counts(self, column: Counted) -> np.ndarray:
        held = _count(self.held_class, 2, column.codes[self.held], column.counts.shape[1], self.held_weight)
        return _less(column.counts, held)

    def by_model(self, counts: np.ndarray, inner_codes: np.ndarray | int) -> np.ndarray:
        """Models × classes × codes, from the training fold's counts and the inner cases' codes."""
        left_out = _count(self.inner_slot, 2 * self.models, inner_codes, counts.shape[1], self.inner_weight)
        return _less(counts, left_out.reshape(self.models, 2, -1))

    def _ranges(self, column: Counted, counts: np.ndarray) -> Learnt:
        ranges = int(np.clip(np.sqrt(self.totals[0].min()) / 2, 2, MOST_RANGES))
        cuts = _quantile_cuts(column.values, counts[0, :-1] + counts[1, :-1], ranges)
        starts = np.searchsorted(column.values, cuts, side="right")
        sizes = np.diff(starts, prepend=0, append=len(column.values))
        group = np.repeat(np.arange(len(cuts) + 2), [*sizes, 1])
        log_ratio, asked = self._grouped(column, counts, group)
        return Learnt(ByRange(cuts, log_ratio[0, :-1]), asked, (group, log_ratio))

    def _pooled_levels(self, column: Counted, counts: np.ndarray) -> Learnt:
        cases, levels = counts.sum(axis=0), len(column.values)
        rare = cases < np.clip(self.totals[0].sum() / 200, 3, 30)
        group = np.where(rare, levels, np.arange(levels + 1))
        group[cases == 0] = group[-1] = levels + 1  # a level that training never saw is as good as missing
        log_ratio, asked = self._grouped(column, counts, group)
        return Learnt(ByLevel(column.values, log_ratio[0, group[:-1]]), asked, (group, log_ratio))

    def _grouped(
        self, column: Counted, counts: np.ndarray, group: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`group` merges the column's codes; its last and highest entry stands for missing."""
        counts = np.array([np.bincount(group, of_class) for of_class in counts])
        counts = self.by_model(counts, group[column.codes[self.inner]])[..., :-1]
        # Each group gains one imaginary case of the rarer class and, in proportion, more of the other.
        # One of each, as Laplace has it, would let a small group without any event raise the risk.
        totals = counts.sum(axis=2, keepdims=True)
        rarer = totals.min(axis=1, keepdims=True)
        smoothed = np.log1p(counts * rarer / np.where(rarer > 0, totals, 1))
        log_ratio = _with_missing(smoothed[:, 1] - smoothed[:, 0])
        return log_ratio, log_ratio[self.asked_model, group[column.codes[self.asked]]]

    def _curves(self, column: Counted, counts: np.ndarray) -> Learnt:
        seen = column.values[counts[0, :-1] + counts[1, :-1] > 0]
        step = (seen[-1] - seen[0]) / (len(seen) - 1) if len(seen) > 1 else 0.01
        rounded = np.append(np.rint(column.values / step) * step, np.nan)
        moments = self.moments(rounded, counts[:, :-1], column.codes[self.inner])
        mean = moments.mean
        deviation = np.maximum(moments.deviation, step / 6)
        evidence = ByCurve(np.array(step), mean[:, 0], deviation[:, 0])
        codes, model = column.codes[self.asked], self.asked_model
        if len(rounded) * self.models < len(codes):
            by_value = curve_evidence(rounded, step, mean[..., None], deviation[..., None])
            return Learnt(evidence, by_value[model, codes])
        added = curve_evidence(rounded[codes], step, mean.take(model, 1), deviation.take(model, 1))
        return Learnt(evidence, added)

    def moments(self, rounded: np.ndarray, counts: np.ndarray, inner_codes: np.ndarray) -> Moments:
        """`rounded` has a number for each code. Sums are about the class's mean, to keep their digits."""
        cases = counts.sum(axis=1)
        centre = counts @ rounded[:-1] / np.where(cases > 0, cases, 1)
        squares = np.vecdot(counts, np.square(rounded[:-1] - centre[:, None]))
        known = inner_codes < len(rounded) - 1
        offset = np.where(known, rounded[inner_codes] - centre[self.inner_slot & 1], 0)
        weight = known if self.inner_weight is None else known * self.inner_weight
        gone, first, second = (
            np.bincount(self.inner_slot, part, 2 * self.models).reshape(-1, 2)
            for part in (weight, weight * offset, weight * offset * offset)
        )
        cases = _less(cases, gone)
        per_case = (cases > 0) / np.where(cases > 0, cases, 1)
        shift = -first * per_case
        variance = np.maximum((squares - second) * per_case - shift**2, 0)
        return Moments(cases.T, ((centre + shift) * (cases > 0)).T, np.sqrt(variance).T)


def _count(
    slot: np.ndarray, slots: int, codes: np.ndarray | int, width: int, weight: np.ndarray | None
) -> np.ndarray:
    return np.bincount(slot * width + codes, weight, slots * width).reshape(slots, width)


def _less(counts: np.ndarray, gone: np.ndarray) -> np.ndarray:
    left = counts - gone
    # Rounding leaves crumbs.
    return left if left.dtype.kind == "i" else np.where(left > 1e-9 * counts, left, 0)


def _with_missing(log_ratio: np.ndarray) -> np.ndarray:
    return np.concatenate([log_ratio, np.zeros((len(log_ratio), 1))], axis=1)


def _quantile_cuts(values: np.ndarray, cases: np.ndarray, ranges: int) -> np.ndarray:
    """Cuts between distinct values. One that fills a range, such as a count of zero, gets its own."""
    values, cases = values[cases > 0], cases[cases > 0]
    if len(values) <= ranges:
        below = np.arange(len(values) - 1)
    else:
        running = np.cumsum(cases)
        share = running[-1] / ranges
        at = np.searchsorted(running, share * np.arange(1, ranges) * (1 - 1e-12))
        below = np.union1d(at, at[cases[at] >= share] - 1)
        below = below[(below >= 0) & (below < len(values) - 1)]
    return values[below] / 2 + values[below + 1] / 2
