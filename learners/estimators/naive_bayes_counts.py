"""Naive Bayes from counts.

Counts add up, so a model without some cases is the whole table's counts less theirs. Each column is counted
once; a training fold's model and its inner models then cost only as much as the cases that they leave out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learners.estimators.naive_bayes_columns import Stack, count, look_up
from learners.estimators.naive_bayes_evidence import ByCurve, ByLevel, ByRange, Evidence, curve_evidence
from learners.estimators.weighting import Weighting

MOST_RANGES = 20
NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True)
class Moments:
    """Of some numbers, where they are known. Each array is classes × columns × models."""

    cases: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray


@dataclass(frozen=True)
class Groups:
    """How a stack's values were merged into ranges or pooled levels. The last group stands for missing."""

    of_code: np.ndarray  # columns × codes
    evidence: np.ndarray  # columns × models × groups
    cases: np.ndarray  # columns × codes, in the training fold


@dataclass(frozen=True)
class Learnt:
    """What a fold's models have learnt of a stack's columns."""

    evidence: Sequence[Evidence]  # of model 0
    added: np.ndarray  # columns × the cases that were asked for: to their log-odds
    groups: Groups | None = None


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
        self.held = held
        self.inner = inner
        self.held_class = y[held].astype(np.intp)
        self.inner_slot = 2 * (part + 1) + y[inner]
        self.models = part.max(initial=-1) + 2
        self.held_weight = None if weight is None else weight[held]
        self.inner_weight = None if weight is None else weight[inner]
        self.asked = np.concatenate([held, inner[scored], inner[y[inner]]])
        self.asked_model = np.zeros(len(self.asked), np.intp)
        self.asked_model[len(held) : len(held) + len(scored)] = part[scored] + 1
        trained = np.bincount(y, weight, 2) - np.bincount(self.held_class, self.held_weight, 2)
        self.totals = self.by_model(trained[None, :, None], 0)[0, ..., 0]
        self.class_weight = weighting.of_classes(self.totals) if weighting else None

    def prior(self) -> np.ndarray:
        """Each model's log-odds before any evidence."""
        totals = self.totals if self.class_weight is None else self.totals * self.class_weight
        return np.log((totals[:, 1] + 1) / (totals[:, 0] + 1))

    def learn(self, stack: Stack) -> Learnt:
        counts = self.training_counts(stack)
        if self.class_weight is None:
            return self._ranges(stack, counts) if stack.are_numbers else self._pooled_levels(stack, counts)
        if stack.are_numbers:
            return self._curves(stack, counts)
        return self._weighted_levels(stack, counts, self.class_weight)

    def training_counts(self, stack: Stack) -> np.ndarray:
        """Columns × classes × codes."""
        held = count(self.held_class, 2, stack.at(self.held), stack.width, self.held_weight)
        return _less(stack.counts, held)

    def by_model(self, counts: np.ndarray, inner_codes: np.ndarray | int) -> np.ndarray:
        """Columns × models × classes × codes, from the training fold's counts and the inner cases' codes."""
        columns, _, width = counts.shape
        left_out = count(self.inner_slot, 2 * self.models, inner_codes, width, self.inner_weight)
        return _less(counts[:, None], left_out.reshape(columns, self.models, 2, width))

    def _as_asked(self, tables: np.ndarray, asked_codes: np.ndarray) -> np.ndarray:
        """From columns × models × codes to columns × the cases that were asked for."""
        return look_up(tables, self.asked_model * tables.shape[-1] + asked_codes)

    def _ranges(self, stack: Stack, counts: np.ndarray) -> Learnt:
        ranges = int(min(max(np.sqrt(self.totals[0].min()) / 2, 2), MOST_RANGES))
        cases = counts[:, 0] + counts[:, 1]
        cuts = [
            _quantile_cuts(values, cases[at, : len(values)], ranges) for at, values in enumerate(stack.values)
        ]
        range_of_code = np.array(
            [own.searchsorted(numbers) for own, numbers in zip(cuts, stack.numbers, strict=True)]
        )
        range_of_code[:, -1] = max(map(len, cuts)) + 1
        log_ratio, added = self._grouped(stack, counts, range_of_code)
        evidence = [ByRange(own, log_ratio[at, 0, : len(own) + 1]) for at, own in enumerate(cuts)]
        return Learnt(evidence, added, Groups(range_of_code, log_ratio, cases))

    def _pooled_levels(self, stack: Stack, counts: np.ndarray) -> Learnt:
        cases = counts[:, 0] + counts[:, 1]
        pooled = stack.width - 1
        missing = stack.width
        is_rare = cases < min(max(self.totals[0].sum() / 200, 3), 30)
        group = np.where(is_rare, pooled, np.arange(stack.width))
        group[cases == 0] = missing  # a level that training never saw is as good as missing
        group[:, -1] = missing
        log_ratio, added = self._grouped(stack, counts, group)
        return Learnt(
            _by_level(stack, look_up(log_ratio[:, 0], group)), added, Groups(group, log_ratio, cases)
        )

    def _grouped(self, stack: Stack, counts: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`group` merges each column's codes; its last and highest entry stands for missing."""
        groups = group[0, -1] + 1
        merged = [count(0, 1, group, groups, counts[:, side]) for side in (0, 1)]
        counts = self.by_model(np.hstack(merged), look_up(group, stack.at(self.inner)))
        counts[..., -1] = 0
        # Each group gains one imaginary case of the rarer class and, in proportion, more of the other.
        # One of each, as Laplace has it, would let a small group without any event raise the risk.
        totals = counts.sum(axis=3, keepdims=True)
        rarer = np.minimum(totals[:, :, :1], totals[:, :, 1:])
        smoothed = np.log1p(counts * rarer / np.where(rarer > 0, totals, 1))
        log_ratio = smoothed[:, :, 1] - smoothed[:, :, 0]
        return log_ratio, self._as_asked(log_ratio, look_up(group, stack.at(self.asked)))

    def _weighted_levels(self, stack: Stack, counts: np.ndarray, class_weight: np.ndarray) -> Learnt:
        counts = self.by_model(counts, stack.at(self.inner)) * class_weight[..., None] + 1
        totals = np.vecdot(counts, stack.is_value[:, None, None])
        share = counts / np.maximum(totals, 1)[..., None]
        log_ratio = np.log(share[:, :, 1] / share[:, :, 0])
        log_ratio[..., -1] = 0
        return Learnt(_by_level(stack, log_ratio[:, 0]), self._as_asked(log_ratio, stack.at(self.asked)))

    def _curves(self, stack: Stack, counts: np.ndarray) -> Learnt:
        is_seen = counts[:, 0, :-1] + counts[:, 1, :-1] > 0
        step = np.array([[_step(numbers[:-1][is_seen[at]])] for at, numbers in enumerate(stack.numbers)])
        rounded = np.rint(stack.numbers / step) * step
        moments = self.moments(rounded, counts, stack.at(self.inner))
        mean = moments.mean
        deviation = np.maximum(moments.deviation, step / 6)
        evidence = [
            ByCurve(np.array(size), mean[:, at, 0], deviation[:, at, 0]) for at, [size] in enumerate(step)
        ]
        codes = stack.at(self.asked)
        if stack.width * self.models < len(self.asked):
            by_code = curve_evidence(rounded[:, None], step[:, None], mean[..., None], deviation[..., None])
            return Learnt(evidence, self._as_asked(by_code, codes))
        model = self.asked_model
        added = curve_evidence(look_up(rounded, codes), step, mean.take(model, 2), deviation.take(model, 2))
        return Learnt(evidence, added)

    def moments(self, numbers: np.ndarray, counts: np.ndarray, inner_codes: np.ndarray) -> Moments:
        """`numbers` is columns × codes. Sums are about the class's mean, to keep their digits."""
        values = numbers[:, None, :-1]
        counts = counts[..., :-1]
        cases = counts.sum(axis=2)
        centre = np.vecdot(counts, values) / np.where(cases > 0, cases, 1)
        squares = np.vecdot(counts, np.square(values - centre[..., None]))
        known = inner_codes < values.shape[-1]
        offset = np.where(known, look_up(numbers, inner_codes) - centre.take(self.inner_slot & 1, axis=1), 0)
        weight = known if self.inner_weight is None else known * self.inner_weight
        gone = self._left_out(weight)
        first = self._left_out(weight * offset)
        second = self._left_out(weight * offset * offset)
        cases = _less(cases[:, None], gone)
        per_case = (cases > 0) / np.where(cases > 0, cases, 1)
        shift = -first * per_case
        mean = (centre[:, None] + shift) * (cases > 0)
        variance = np.maximum((squares[:, None] - second) * per_case - shift**2, 0)
        return Moments(*np.moveaxis(np.array([cases, mean, np.sqrt(variance)]), -1, 1))

    def _left_out(self, amounts: np.ndarray) -> np.ndarray:
        """From columns × inner cases to columns × models × classes: the sum over those that a model lacks."""
        sums = [np.bincount(self.inner_slot, of_column, 2 * self.models) for of_column in amounts]
        return np.reshape(sums, (len(amounts), self.models, 2))


def _less(counts: np.ndarray, gone: np.ndarray) -> np.ndarray:
    left = counts - gone
    # Rounding leaves crumbs.
    return left if left.dtype.kind == "i" else np.where(left > 1e-9 * counts, left, 0)


def _by_level(stack: Stack, log_ratio: np.ndarray) -> list[Evidence]:
    return [ByLevel(levels, log_ratio[at, : len(levels)]) for at, levels in enumerate(stack.values)]


def _step(seen: np.ndarray) -> float:
    """Weka's precision: the mean gap between the distinct values."""
    return (seen[-1] - seen[0]) / (len(seen) - 1) if len(seen) > 1 else 0.01


def _quantile_cuts(values: np.ndarray, cases: np.ndarray, ranges: int) -> np.ndarray:
    """Cuts between distinct values. One that fills a range, such as a count of zero, gets its own."""
    is_seen = cases > 0
    values = values[is_seen]
    cases = cases[is_seen]
    if len(values) <= ranges:
        below = np.arange(len(values) - 1)
    else:
        running = np.cumsum(cases)
        share = running[-1] / ranges
        at = np.searchsorted(running, share * np.arange(1, ranges) * (1 - 1e-12))
        below = np.union1d(at, at[cases[at] >= share] - 1)
        below = below[(below >= 0) & (below < len(values) - 1)]
    return values[below] / 2 + values[below + 1] / 2
