"""Who was studied: each variable in all cases, in events and in non-events."""

import numpy as np
import pandas as pd

from learners.estimators.columns import as_numbers
from learners.metrics.estimates import Flags, Floats, Report
from learners.metrics.groups import groups_of, is_measured

QUANTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


def cohort_table(table: pd.DataFrame, y: Flags) -> list[Report]:
    """One entry for each column of the typed `table`; see docs/methods/statistics.md."""
    sides = {"all": np.arange(len(y)), "events": np.flatnonzero(y), "non_events": np.flatnonzero(~y)}
    return [
        {"variable": name} | (_measured if is_measured(table[name]) else _counted)(table[name], sides)
        for name in table
    ]


def _measured(column: pd.Series, sides: dict[str, np.ndarray]) -> Report:
    values, dates = as_numbers(column), column.dtype.kind == "M"
    return {"type": "date" if dates else "number"} | {
        side: _spread(values[rows], dates) for side, rows in sides.items()
    }


def _spread(values: Floats, dates: bool) -> Report:
    present = np.sort(values[~np.isnan(values)])
    counts = {"known": len(present), "missing": len(values) - len(present)}
    if len(present) == 0:
        return counts | dict.fromkeys(QUANTILES)
    places = np.array(list(QUANTILES.values())) * (len(present) - 1)
    found = np.interp(places, np.arange(len(present)), present)
    shown = np.floor(found).astype(int).astype("datetime64[D]").astype(str) if dates else found
    return counts | dict(zip(QUANTILES, shown.tolist(), strict=True))


def _counted(column: pd.Series, sides: dict[str, np.ndarray]) -> Report:
    codes, levels = groups_of(column)
    found: Report = {"type": "category", "levels": levels}
    for side, rows in sides.items():
        missing, *counts = np.bincount(codes[rows] + 1, minlength=len(levels) + 1).tolist()
        known = sum(counts)
        shares = [count / known if known else None for count in counts]
        found[side] = {"known": known, "missing": missing, "counts": counts, "shares": shares}
    return found
