"""One vital sign's readings, and what they say just before any moment."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kb.records.model import moment, split_moment

_JUMP_MINUTES = 12


def taken(values: np.ndarray, rows: np.ndarray, found: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    """The values at these rows, where one was `found`."""
    result = np.full(len(rows), otherwise, float)
    result[found] = values[rows[found]]
    return result


def latest(
    when: np.ndarray, now: np.ndarray, within: ArrayLike, back: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The last of the sorted moments before each of `now`, and whether it is recent enough."""
    rows = np.searchsorted(when, now) - 1 - back
    return rows, rows >= np.searchsorted(when, now - within)


class Series:
    def __init__(self, readings: pd.DataFrame) -> None:
        self.minute = readings["minute"].to_numpy()
        self.value = readings["value"].to_numpy()
        self.when = moment(readings["stay"], self.minute)

    def last(self, now: np.ndarray, within: int, back: int = 0) -> np.ndarray:
        return taken(self.value, *latest(self.when, now, within, back))

    def age(self, now: np.ndarray, within: int) -> np.ndarray:
        rows, found = latest(self.when, now, within)
        return split_moment(now)[1] - taken(self.minute, rows, found)

    def jump(self, now: np.ndarray) -> np.ndarray:
        """The last reading less the median of the last five, or three; zero where readings are too far apart.

        Of five, a new level counts from its third reading, and one or two stray readings never do.
        """
        last = np.array([self.last(now, _JUMP_MINUTES, back) for back in range(5)])
        level = np.where(np.isnan(last[-1]), np.median(last[:3], axis=0), np.median(last, axis=0))
        return np.nan_to_num(last[0] - level)

    def average(self, now: np.ndarray, within: int) -> np.ndarray:
        return self._means(now, within, self.value)[0]

    def trend(self, now: np.ndarray, within: int) -> np.ndarray:
        """The least-squares slope, by the hour."""
        time = self.minute.astype(float)
        means = self._means(now, within, time, self.value, time * time, time * self.value)
        mean_time, mean_value, mean_square, mean_product = means
        variance = mean_square - mean_time * mean_time  # a quarter at least, once there are two readings
        covariance = mean_product - mean_time * mean_value
        return 60 * covariance / np.where(variance > 0.1, variance, np.nan)

    def _means(self, now: np.ndarray, within: int, *quantities: np.ndarray) -> np.ndarray:
        # Each window is summed by itself: a running total would carry other readings' rounding.
        order = np.argsort(now)
        bounds = np.searchsorted(self.when, np.column_stack([now[order] - within, now[order]]))
        counts = np.diff(bounds)[:, 0]
        means = np.empty((len(quantities), len(now)))
        for row, quantity in enumerate(quantities):
            sums = np.add.reduceat(np.append(quantity, 0), bounds.ravel())[::2]
            means[row, order] = sums / np.where(counts > 0, counts, np.nan)
        return means
