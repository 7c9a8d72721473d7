"""Runs: stretches of one stay's readings from one source with no long gap, laid end to end in one array."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

_APART = 2**32  # between runs on the common clock, so that no window reaches from one into the next
_SAMPLE = 400  # enough for a median
_LONGEST_GAP = 90  # minutes, or two windows if that is more


def default_window(sampling: np.ndarray) -> np.ndarray:
    """15 minutes for readings each minute, about an hour for quarter-hourly ones, two hours for hourly."""
    return np.ceil(np.maximum(15 * np.sqrt(np.maximum(sampling, 1)), 2 * sampling))


def fewest_readings(window: np.ndarray, sampling: np.ndarray) -> np.ndarray:
    """What it takes to establish a level: half of a window's usual readings, and never just one."""
    return np.maximum(window / sampling // 2, 2).astype(np.int64)


class Spaced(NamedTuple):
    """Evenly spaced positions in several ranges, laid end to end."""

    positions: np.ndarray
    range_of: np.ndarray  # for each position
    counts: np.ndarray  # for each range


def evenly_spaced(stride: np.ndarray, first: np.ndarray, stop: np.ndarray) -> Spaced:
    """`range(first, stop, stride)` for many ranges at once."""
    counts = (stop - first + stride - 1) // stride
    range_of = np.arange(len(first)).repeat(counts)
    in_earlier_ranges = counts.cumsum() - counts
    origin = first - in_earlier_ranges * stride
    positions = origin[range_of] + np.arange(len(range_of)) * stride[range_of]
    return Spaced(positions, range_of, counts)


def typical(
    measure: Callable[[np.ndarray], np.ndarray], first: np.ndarray, stop: np.ndarray, otherwise: float
) -> np.ndarray:
    """The median of a measure over each range of positions, from an even sample of a long one."""
    stride = (stop - first) // _SAMPLE + 1
    if len(first) == 1 and first[0] < stop[0]:  # no groups to keep apart
        sample = np.sort(measure(np.arange(first[0], stop[0], stride[0])))
        return np.array([sample[(len(sample) - 1) // 2]], float)
    positions, range_of, counts = evenly_spaced(stride, first, stop)
    sample = measure(positions)
    by_value = sample.argsort()
    ranges = range_of[by_value].astype(np.min_scalar_type(len(first)))  # small integers sort in linear time
    by_range_and_value = by_value[ranges.argsort(kind="stable")]
    middles = counts.cumsum() - counts // 2 - 1
    filled = counts > 0
    medians = np.full(len(first), float(otherwise))
    medians[filled] = sample[by_range_and_value[middles[filled]]]
    return medians


@dataclass(frozen=True)
class Runs:
    clock: np.ndarray  # for each reading: minutes, increasing through all runs
    first: np.ndarray  # for each run, like all below: its first reading
    stop: np.ndarray  # one past its last reading
    sampling: np.ndarray  # the usual minutes between readings
    window: np.ndarray
    fewest: np.ndarray  # the readings that establish a level

    @classmethod
    def of(cls, minutes: np.ndarray, series_starts: np.ndarray, window: int | None) -> Self:
        """Cut each series, the readings of one stay from one source, at its long gaps."""

        def series_of(readings: np.ndarray) -> np.ndarray:
            return series_starts.searchsorted(readings, side="right") - 1

        series_stops = np.append(series_starts[1:], len(minutes))
        gaps = minutes[1:] - minutes[:-1]
        sampling = typical(gaps.take, series_starts, series_stops - 1, otherwise=60)
        windows = np.full(len(sampling), window) if window else default_window(sampling).astype(np.int64)
        fewest = fewest_readings(windows, sampling)

        after_gap = np.flatnonzero(gaps > _LONGEST_GAP) + 1
        is_long = gaps[after_gap - 1] > 2 * windows[series_of(after_gap)]
        first = np.union1d(series_starts, after_gap[is_long]) if is_long.any() else series_starts
        stop = np.append(first[1:], len(minutes))
        clock = (np.arange(len(first)) * _APART).repeat(stop - first) + minutes
        series = series_of(first)
        return cls(clock, first, stop, sampling[series], windows[series], fewest[series])

    def holding(self, readings: np.ndarray) -> np.ndarray:
        """The run of each reading."""
        return self.stop.searchsorted(readings, side="right")

    def spread(self, per_run: np.ndarray) -> np.ndarray:
        """A run's figure for each of its readings."""
        return per_run.repeat(self.stop - self.first)
