"""Which month each case belongs to: that of its date or, without one, that in which it arrived."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from kb.dictionary import Dictionary, read_column
from learners.estimators.columns import as_numbers

MOSTLY = 0.8
OWN_MONTH = 50  # an export with so many new cases stands on its own, also beside another in its month
LATEST = 0.99  # the quantile that stands for the latest date, which may be a slip
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Export:
    """A table of cells as it stood on one day. A case has the same index in every export."""

    on: date
    cells: pd.DataFrame


def days_in(cells: pd.DataFrame, name: str, dictionary: Dictionary) -> np.ndarray:
    return as_numbers(read_column(cells[name], dictionary[name], name).values)


def date_of_cases(old: Mapping[str, np.ndarray], new: Mapping[str, np.ndarray]) -> str:
    """The earliest of the dates in which new cases follow old ones, as no birthday does. Blank if none.

    Both hold the cases' days, by column.
    """
    middles = {}
    for name, days in new.items():
        earlier = old[name][np.isfinite(old[name])]
        if len(earlier) and np.mean(days > np.quantile(earlier, MOSTLY)) >= MOSTLY:
            middles[name] = np.nanmedian(days)
    return min(middles, key=lambda name: middles[name], default="")


@dataclass(frozen=True)
class Calendar:
    """Each array follows the rows of the latest export. The training table is export 0."""

    arrival: np.ndarray  # the export that first had the case
    day: np.ndarray  # since 1970
    export_days: np.ndarray  # how far each export reached, by the same clock
    is_dated: bool

    @classmethod
    def of(cls, arrival: np.ndarray, exports: Sequence[Export], days: np.ndarray | None) -> Self:
        """`days` are the cases' own dates. A case without one takes that of those it came with."""
        if days is None or np.isnan(days).all():
            # Exports of one day keep their order.
            on = [(one.on - _EPOCH).days + place / (len(exports) + 1) for place, one in enumerate(exports, 1)]
            export_days = np.array([on[0] - 1, *on])
            return cls(arrival, export_days[arrival], export_days, is_dated=False)
        dates = pd.Series(days)
        dates = dates.fillna(dates.groupby(arrival).transform("median")).fillna(dates.quantile(LATEST))
        reached = dates.groupby(arrival).quantile(LATEST).reindex(range(len(exports) + 1))
        return cls(arrival, dates.to_numpy(), reached.fillna(dates.min()).cummax().to_numpy(), is_dated=True)

    def months(self, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """The number of the month of each of these rows, and the months' names."""
        days = np.floor(self.day[rows]).astype("datetime64[D]")
        distinct, month = np.unique(days.astype("datetime64[M]"), return_inverse=True)
        names = [f"{first:%B %Y}" for first in distinct.tolist()]
        if self.is_dated:
            return month, names
        _, first_row, export, sizes = np.unique(
            self.arrival[rows], return_index=True, return_inverse=True, return_counts=True
        )
        month_of_export = month[first_row]
        begins = (np.diff(month_of_export, prepend=-1) > 0) | (sizes >= OWN_MONTH)
        return (np.cumsum(begins) - 1)[export], _numbered([names[at] for at in month_of_export[begins]])


def _numbered(names: list[str]) -> list[str]:
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
