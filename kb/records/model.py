from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kb.records.settings import VitalSettings
from kb.records.terms import Term

LONGEST_MINUTES = 5_000_000  # nine and a half years from admission


@dataclass(frozen=True, eq=False)
class Records:
    """Clean records. `stay` is the index of `stays`, and times are whole minutes since admission.

    No value depends on anything that was recorded for a later minute.

    stays: stay_id, patient, age, sex, weight_kg, height_cm, emergency, los_min, and the file's other columns
    vitals: stay, minute, vital, value, source; sorted by vital, stay and minute
    doses: stay, start, end, drug, rate, unit, comparable, end_known; sorted by stay, drug and start.
        A rate runs from `start` up to, but not including, `end`.
    boluses: stay, minute, drug, amount, unit
    implausible: stay, minute, vital, value: the readings that were dropped as such, sorted as `vitals`
    dropped: table, reason, count
    signs: the label and the unit of each measurement in `vitals`
    terms: every name, unit, word and habit that was met, and what it was taken to mean
    """

    stays: pd.DataFrame
    vitals: pd.DataFrame
    doses: pd.DataFrame
    boluses: pd.DataFrame
    implausible: pd.DataFrame
    dropped: pd.DataFrame
    signs: Mapping[str, VitalSettings] = field(default_factory=dict)
    terms: tuple[Term, ...] = ()
    hides_ids: bool = False  # notes then name a stay by its key, since they may leave the hospital


class Dropped:
    """The tally of what was left out, by table and reason."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()

    def note(self, table: str, reason: str, faulty: ArrayLike) -> None:
        self._counts[table, reason] += int(np.count_nonzero(faulty))

    def note_rows(self, reason: str, rows: pd.DataFrame, faulty: np.ndarray | pd.Series) -> None:
        """For rows of several tables, which each name theirs."""
        if not faulty.any():
            return
        for table in rows["table"][faulty].unique():
            self.note(table, reason, faulty & (rows["table"] == table))

    def sift(self, table: str, faults: Mapping[str, ArrayLike]) -> np.ndarray:
        """Which rows have none of the faults. A row is counted under its first one."""
        masks = [np.asarray(faulty, dtype=bool) for faulty in faults.values()]
        sound = np.ones(len(masks[0]), dtype=bool)
        for reason, faulty in zip(faults, masks, strict=True):
            self.note(table, reason, faulty & sound)
            sound &= ~faulty
        return sound

    def frame(self) -> pd.DataFrame:
        rows = [(*key, count) for key, count in self._counts.items() if count]
        return pd.DataFrame(rows, columns=["table", "reason", "count"])


def moment(stay: ArrayLike, minute: ArrayLike) -> np.ndarray:
    """One integer that sorts by stay and then by minute, so that all stays are searched at once."""
    return (np.asarray(stay, dtype=np.int64) << 32) + np.asarray(minute, dtype=np.int64)


@overload
def split_moment(moments: int) -> tuple[int, int]: ...
@overload
def split_moment(moments: np.ndarray | pd.Index) -> tuple[np.ndarray, np.ndarray]: ...
def split_moment(moments: int | np.ndarray | pd.Index) -> tuple[int | np.ndarray, int | np.ndarray]:
    """The stay and the minute, which may lie before admission, of one `moment` or of an array of them."""
    stay, shifted = divmod(moments + 2**31, 2**32)
    return stay, shifted - 2**31


def starts_group(*columns: ArrayLike) -> np.ndarray:
    """Which rows differ from the row above in any of the columns."""
    arrays = [np.asarray(column) for column in columns]
    first = np.ones(len(arrays[0]), dtype=bool)
    first[1:] = np.logical_or.reduce([array[1:] != array[:-1] for array in arrays])
    return first
