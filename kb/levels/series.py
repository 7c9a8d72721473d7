"""The level changes of one series of readings, for use outside a study."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.internals import create_dataframe_from_blocks

from kb.errors import Refusal
from kb.levels.detection import find_changes
from kb.levels.outliers import without_outliers
from kb.levels.runs import Runs

DIRECTIONS = pd.Index(["up", "down"])
_COLUMNS = pd.Index(["start", "end", "direction"])


def _numbers(column: ArrayLike) -> np.ndarray:
    array = np.asarray(column)
    if array.dtype.kind in "mM" or array.ndim != 1:
        raise Refusal("Minutes and values must each be one list of numbers.", "Count time in minutes.")
    if array.dtype.kind in "if":
        return array
    return pd.to_numeric(pd.Series(array), errors="coerce").to_numpy(dtype=float, na_value=np.nan)


def _in_order(minutes: ArrayLike, values: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Minutes and values in order of time, without missing readings, and with each minute's last entry."""
    minute = _numbers(minutes)
    value = _numbers(values).astype(float, copy=False)
    if len(minute) != len(value):
        raise Refusal(f"There are {len(minute)} minutes but {len(value)} values.", "Give one for each.")
    known = np.isfinite(minute) & np.isfinite(value)
    if not known.all():
        minute = minute[known]
        value = value[known]
    if (minute[1:] > minute[:-1]).all():
        return minute, value
    minute, last = np.unique(minute[::-1], return_index=True)
    return minute, value[::-1][last]


def level_changes(
    minutes: ArrayLike, values: ArrayLike, min_change: float = 8, window: int | None = None
) -> pd.DataFrame:
    """The lasting changes of at least `min_change` in one series: start, end and direction.

    `start` is the last minute at the old level and `end` the first at the new one.

    >>> level_changes(range(60), [70] * 30 + [85] * 30).values.tolist()
    [[29, 30, 'up']]
    """
    if not min_change > 0:
        raise Refusal("The smallest relevant change must be above zero.", where="min_change")
    minute, value = _in_order(minutes, values)
    spans = np.empty((2, 0), dtype=int)
    is_down = np.empty(0, dtype=int)
    if len(minute):
        runs = Runs.of(minute, np.array([0]), window)
        cleaned = without_outliers(value, runs, min_change)
        changes = find_changes(cleaned.values, runs, min_change)
        spans = np.array([changes.last_old, changes.first_new])
        is_down = (changes.after < changes.before).astype(int)
    # For one stay's series, the ordinary constructor would take a fifth of the time.
    blocks = [(minute[spans], np.array([0, 1])), (DIRECTIONS.array.take(is_down), np.array([2]))]
    return create_dataframe_from_blocks(blocks, pd.RangeIndex(len(is_down)), _COLUMNS.view())
