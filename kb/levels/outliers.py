"""Readings that stand far from their neighbours' median."""

from typing import NamedTuple

import numpy as np

from kb.levels.runs import Runs, typical

_DENSE = 2  # minutes between readings, up to which an artefact can span several of them
_REACH = 4  # neighbours on each side in a dense run; otherwise one
_FAR_NEIGHBOURS = 3


class Cleaned(NamedTuple):
    values: np.ndarray  # from which levels are taken
    is_outlier: np.ndarray


def _median_around(readings: np.ndarray, values: np.ndarray, runs: Runs, reach: int) -> np.ndarray:
    """The median of each reading and `reach` neighbours a side. At its ends a run is mirrored."""
    run = runs.holding(readings)
    first = runs.first[run, None]
    last = runs.stop[run, None] - 1
    neighbours = readings[:, None] + np.arange(-reach, reach + 1)
    neighbours = first + np.abs(neighbours - first)
    neighbours = last - np.abs(last - neighbours)
    neighbours = np.maximum(neighbours, first)  # in a run that is shorter than the reach
    return np.sort(values[neighbours], axis=1)[:, reach]


def _suspects(values: np.ndarray, limit: np.ndarray, runs: Runs) -> np.ndarray:
    """The readings that may be far from the median of nine: those far from three of their six neighbours.

    Near the end of a run the neighbours are another's, so every reading there is a suspect.
    """
    far_neighbours = np.zeros(len(values), dtype=np.int8)
    for lag in range(1, _REACH):
        apart = np.abs(values[lag:] - values[:-lag]) > limit[lag:]
        far_neighbours[lag:] += apart
        far_neighbours[:-lag] += apart
    near_ends = np.concatenate([runs.first, runs.stop])[:, None] + np.arange(-_REACH, _REACH)
    far_neighbours[near_ends % len(values)] = _FAR_NEIGHBOURS
    return far_neighbours >= _FAR_NEIGHBOURS


def without_outliers(values: np.ndarray, runs: Runs, min_change: float) -> Cleaned:
    """The values with each outlier replaced by the median around it."""

    def step_to(readings: np.ndarray) -> np.ndarray:
        return np.abs(values[readings] - values[readings - 1])

    # For normal noise, the median step between readings is about one standard deviation.
    noise = typical(step_to, runs.first + 1, runs.stop, otherwise=0)
    limit = runs.spread(np.maximum(4 * noise, 1.5 * min_change))
    is_dense = runs.spread(runs.sampling <= _DENSE)
    clean = values.copy()
    is_outlier = np.zeros(len(values), dtype=bool)
    if len(suspects := np.flatnonzero(is_dense & _suspects(values, limit, runs))):
        median = _median_around(suspects, values, runs, _REACH)
        is_outlier[suspects] = np.abs(values[suspects] - median) > limit[suspects]
        clean[suspects] = np.where(is_outlier[suspects], median, values[suspects])
    if len(sparse := np.flatnonzero(~is_dense)):
        median = _median_around(sparse, values, runs, 1)
        is_outlier[sparse] = np.abs(values[sparse] - median) > limit[sparse]
        # Where a window holds only a few readings, even a mild stray one would pass for a level.
        clean[sparse] = median
    return Cleaned(clean, is_outlier)
