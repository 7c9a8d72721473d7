"""The two-window search for level changes, over any number of runs at once.

A split `i` lies between readings `i - 1` and `i`. Short windows on its two sides propose splits generously.
Each is then judged on longer windows that stop at its neighbours, and the weakest go until all that remain
are large, lasting and beyond the run's noise.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kb.levels.runs import Runs, evenly_spaced, typical

_LEVEL_WINDOWS = 4  # a level is taken from up to this many windows
_STANDARD_ERRORS = 4.0
_MEDIAN_DEVIATION = 0.6745  # of normal noise, in standard deviations
_ALWAYS_RELEVANT = 1.5  # times the relevant change: so much counts however noisy the run is
_STRIDE = 5  # the most readings between proposals; nudging then finds the very reading
_NUDGES = np.array(sorted(range(-_STRIDE, _STRIDE + 1), key=abs))
_ROUNDING = 1e-6  # errors in the running sums are smaller, and must not break ties


class Changes(NamedTuple):
    last_old: np.ndarray  # the position of the last reading at the old level
    first_new: np.ndarray
    before: np.ndarray  # the old level
    after: np.ndarray


class _Windows(NamedTuple):
    """Splits, each with the readings from `low` before it and those up to `high` after it."""

    low: np.ndarray
    split: np.ndarray
    high: np.ndarray

    def stopping_at_neighbours(self) -> "_Windows":
        low = self.low.copy()
        high = self.high.copy()
        np.maximum(low[1:], self.split[:-1], out=low[1:])
        np.minimum(high[:-1], self.split[1:], out=high[:-1])
        return _Windows(low, self.split, high)

    def only(self, kept: np.ndarray) -> "_Windows":
        return _Windows(self.low[kept], self.split[kept], self.high[kept])


@dataclass(frozen=True)
class _Search:
    runs: Runs
    values: np.ndarray
    sums: np.ndarray  # of the values before each position
    min_change: float

    def levels(self, windows: _Windows) -> tuple[np.ndarray, np.ndarray]:
        """The mean before each split, and the mean after it."""
        low, split, high = windows
        up_to_split = self.sums[split]
        before = (up_to_split - self.sums[low]) / (split - low)
        after = (self.sums[high] - up_to_split) / (high - split)
        return before, after

    def contrast(self, windows: _Windows) -> tuple[np.ndarray, np.ndarray]:
        """The size of the step at each split, and its score: the size weighted by the readings around."""
        low, split, high = windows
        before, after = self.levels(windows)
        step = np.abs(after - before)
        weight = np.sqrt((split - low) * (high - split) / (high - low))
        return step, np.rint(step * weight / _ROUNDING)

    def propose(self) -> tuple[np.ndarray, np.ndarray]:
        """The splits at which short windows differ most, and the score that each run's noise can reach."""
        runs = self.runs
        reach = np.maximum(np.rint(runs.window / runs.sampling).astype(np.int64), runs.fewest)
        stride = np.minimum(reach // 4 + 1, _STRIDE)
        splits, run, counts = evenly_spaced(stride, runs.first + 1, runs.stop)
        low = np.maximum(splits - reach[run], runs.first[run])
        high = np.minimum(splits + reach[run], runs.stop[run])
        step, score = self.contrast(_Windows(low, splits, high))

        is_peak = step >= self.min_change / 2
        in_another_run = run[1:] != run[:-1]
        is_peak[1:] &= in_another_run | (score[1:] > score[:-1])
        is_peak[:-1] &= in_another_run | (score[:-1] >= score[1:])

        ends = counts.cumsum()
        noise = typical(score.take, ends - counts, ends, otherwise=0) / _MEDIAN_DEVIATION
        # In sparse or short runs most differences between windows are real, and say nothing of the noise.
        shows_noise = (runs.fewest > 2) & (runs.stop - runs.first > 6 * reach)
        return splits[is_peak], _STANDARD_ERRORS * noise * shows_noise

    def long_windows(self, splits: np.ndarray) -> _Windows:
        """The windows on which splits are judged. They keep within the split's run."""
        runs = self.runs
        run = runs.holding(splits)
        minutes = _LEVEL_WINDOWS * runs.window[run]
        fewest = runs.fewest[run]
        low = runs.clock.searchsorted(runs.clock[splits - 1] - minutes, side="right")
        low = np.maximum(np.minimum(low, splits - fewest), runs.first[run])
        high = runs.clock.searchsorted(runs.clock[splits] + minutes)
        high = np.minimum(np.maximum(high, splits + fewest), runs.stop[run])
        return _Windows(low, splits, high)

    def nudge(self, splits: np.ndarray) -> np.ndarray:
        """Each split at its best nearby position, less than halfway to a neighbour."""
        low, _, high = self.long_windows(splits).stopping_at_neighbours()
        earliest = (splits + low + 2) // 2
        latest = (splits + high - 1) // 2
        candidates = np.minimum(np.maximum(splits + _NUDGES[:, None], earliest), latest)
        _, score = self.contrast(_Windows(low, candidates, high))
        return candidates[score.argmax(axis=0), np.arange(len(splits))]

    def prune(self, splits: np.ndarray, noise: np.ndarray) -> _Windows:
        """Remove the weakest splits until all that remain are large and lasting enough."""
        standing = self.long_windows(splits)
        run = self.runs.holding(splits)
        while True:
            windows = standing.stopping_at_neighbours()
            low, split, high = windows
            step, score = self.contrast(windows)
            needed = np.where(score < noise[run], _ALWAYS_RELEVANT, 1) * self.min_change
            too_small = step < needed - _ROUNDING
            too_brief = np.minimum(split - low, high - split) < self.runs.fewest[run]
            failing = too_small | too_brief
            if not failing.any():
                return windows
            kept = ~_weakest(failing, score, windows, run)
            standing = standing.only(kept)
            run = run[kept]

    def settle(
        self, readings: np.ndarray, limit: np.ndarray, level: np.ndarray, other: np.ndarray
    ) -> np.ndarray:
        """From each reading towards its limit, the first that has left the `other` level for this one."""
        step = level - other
        sign = np.sign(step)
        way = np.sign(limit - readings)
        near_enough = level * sign - np.maximum(np.abs(step) / 4, self.min_change / 2)
        while True:
            moving = (self.values[readings] * sign < near_enough) & (readings != limit)
            if not moving.any():
                return readings
            readings = readings + way * moving


def _weakest(failing: np.ndarray, score: np.ndarray, windows: _Windows, run: np.ndarray) -> np.ndarray:
    """The failing splits that go in this round.

    Removing a split widens its neighbours' windows, so of two neighbours that fail only the weaker goes.
    Among equals odd and even take turns, or a steady slope would lose one split a round.
    """
    place_in_run = np.arange(len(run)) - run.searchsorted(run)
    score = score + place_in_run % 2 / 2
    rivals = failing[1:] & failing[:-1] & (windows.high[:-1] == windows.split[1:])
    left_is_weaker = score[:-1] < score[1:]
    going = failing.copy()
    going[1:] &= ~(rivals & left_is_weaker)
    going[:-1] &= ~rivals | left_is_weaker
    return going


def find_changes(values: np.ndarray, runs: Runs, min_change: float) -> Changes:
    sums = np.zeros(len(values) + 1)
    values.cumsum(out=sums[1:])
    search = _Search(runs, values, sums, min_change)
    proposed, noise = search.propose()
    windows = search.prune(search.nudge(proposed), noise)
    before, after = search.levels(windows)
    low, split, high = windows
    last_old = search.settle(split - 1, (low + split) // 2, before, after)
    first_new = search.settle(split, (split + high - 1) // 2, after, before)
    return Changes(last_old, first_new, before, after)
