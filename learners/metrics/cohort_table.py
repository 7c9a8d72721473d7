"""Who was studied: each variable in all cases, in events and in non-events."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd

from kb.frozen import Result
from learners.estimators.columns import as_numbers
from learners.metrics.estimates import Codes, Flags, Floats
from learners.metrics.groups import groups_of, is_measured

QUANTILES = np.array([0, 0.25, 0.5, 0.75, 1])
SAMPLED = 2000  # values are enough to tell their precision
NEARLY_ALL = 0.95
Quantile = float | str | None  # a date is its ISO text; None when no value is known


class Spread(Result):
    known: int
    missing: int
    min: Quantile
    q1: Quantile
    median: Quantile
    q3: Quantile
    max: Quantile


class LevelCounts(Result):
    known: int
    missing: int
    counts: tuple[int, ...]
    shares: tuple[float | None, ...]  # of the known values

    @classmethod
    def of(cls, counts: Sequence[int], missing: int) -> Self:
        known = sum(counts)
        shares = tuple(count / known if known else None for count in counts)
        return cls(known=known, missing=missing, counts=tuple(counts), shares=shares)


class MeasuredVariable(Result):
    variable: str
    type: Literal["number", "date"]
    all: Spread
    events: Spread
    non_events: Spread
    decimals: int | None = None  # as many as its values have, unless its spread makes them meaningless


class CountedVariable(Result):
    variable: str
    type: Literal["category"]
    levels: tuple[str, ...]
    all: LevelCounts
    events: LevelCounts
    non_events: LevelCounts


CohortVariable = MeasuredVariable | CountedVariable


def cohort_table(
    table: Mapping[str, pd.Series], y: Flags, known: Flags | None = None
) -> tuple[CohortVariable, ...]:
    """One entry for each column of the typed `table`; see docs/methods/statistics.md.

    Cases whose outcome is not `known` are among all, and in neither of the other two groups.
    """
    non_events = ~y if known is None else ~y & known
    return tuple(
        (_measured if is_measured(column) else _counted)(name, column, y, non_events)
        for name, column in table.items()
    )


def _measured(name: str, column: pd.Series, y: Flags, non_events: Flags) -> MeasuredVariable:
    values = as_numbers(column)
    are_dates = column.dtype.kind == "M"
    return MeasuredVariable(
        variable=name,
        type="date" if are_dates else "number",
        all=_spread(values, are_dates),
        events=_spread(values.compress(y), are_dates),
        non_events=_spread(values.compress(non_events), are_dates),
        decimals=None if are_dates else decimals_of(values),
    )


def decimals_of(values: Floats) -> int:
    """A few longer values, such as imputed ones, do not count. Three digits of the spread are the most."""
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return 0
    sample = known[:: len(known) // SAMPLED + 1]
    low, high = np.quantile(sample, [0.25, 0.75])
    spread = (high - low) or np.abs(sample).max() or 1
    most = max(2 - int(np.floor(np.log10(spread))), 0)
    for decimals in range(most):
        if np.isclose(sample, sample.round(decimals), rtol=1e-9, atol=0).mean() >= NEARLY_ALL:
            return decimals
    return most


def _spread(values: Floats, are_dates: bool) -> Spread:
    known = np.sort(values[~np.isnan(values)])
    least, q1, median, q3, most = _quantiles(known, are_dates)
    missing = len(values) - len(known)
    return Spread(known=len(known), missing=missing, min=least, q1=q1, median=median, q3=q3, max=most)


def _quantiles(ordered: Floats, are_dates: bool) -> list[Quantile]:
    if len(ordered) == 0:
        return [None] * len(QUANTILES)
    found = np.interp(QUANTILES * (len(ordered) - 1), np.arange(len(ordered)), ordered)
    if are_dates:
        return np.floor(found).astype(int).astype("datetime64[D]").astype(str).tolist()
    return found.tolist()


def _counted(name: str, column: pd.Series, y: Flags, non_events: Flags) -> CountedVariable:
    codes, levels = groups_of(column)
    return CountedVariable(
        variable=name,
        type="category",
        levels=tuple(levels),
        all=_level_counts(codes, len(levels)),
        events=_level_counts(codes.compress(y), len(levels)),
        non_events=_level_counts(codes.compress(non_events), len(levels)),
    )


def _level_counts(codes: Codes, levels: int) -> LevelCounts:
    missing, *counts = np.bincount(codes + 1, minlength=levels + 1).tolist()
    return LevelCounts.of(counts, missing)
