"""Measurements that are written as more than a number: 120/80, 14 cmH2O, 4.1 H and >15."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.records import cells, scales
from kb.records.model import Dropped
from kb.records.vital_names import split_unit

_PRESSURES = r"^(?P<sys>\d{1,3}) ?/ ?(?P<dia>\d{1,3})(?: ?\((?P<mean>\d{1,3})\))?$"
_MARKS = r"^[<>≤≥]=? ?(\d.*)$|^(.*\d) ?\(?(?:HH?|LL?|[*!↑↓]+)\)?$"


class Part(NamedTuple):
    """One variable in some cells of a column."""

    variable: str
    places: np.ndarray  # among those cells
    values: np.ndarray
    unit: str = ""  # if the cells themselves state it


def _pressures(texts: pd.Series) -> pd.DataFrame:
    """The columns sys, dia and mean, for the texts that are pressures. A score such as 15/15 is none."""
    codes, distinct = cells.distinct(texts)
    parts = distinct.str.extract(_PRESSURES).replace("", None).astype(float)
    return parts.where(parts["sys"] > parts["dia"]).iloc[codes].reset_index(drop=True)


def is_pressure(text: str) -> bool:
    return re.match(_PRESSURES, text) is not None


def _part_name(variable: str, part: str) -> str:
    name, unit = split_unit(variable)
    return f"{name} {part} ({unit})" if unit else f"{name} {part}"


def parts_of(
    table: str, variable: str, column: pd.Series, rows: np.ndarray, values: np.ndarray, dropped: Dropped
) -> Iterator[Part]:
    """Each variable in these rows of a column, whose `values` as plain numbers have gaps.

    A laboratory's marked results are its abnormal ones, so to drop them would leave only the normal.
    """
    unread = np.flatnonzero(np.isnan(values))
    texts = cells.names(column.iloc[rows].iloc[unread]).reset_index(drop=True)
    pressures = _pressures(texts)
    for part, figures in pressures.items():
        found = figures.notna().to_numpy()
        if found.any():
            yield Part(_part_name(variable, str(part)), unread[found], figures.to_numpy()[found])

    def numbers(bare: pd.Series) -> np.ndarray:
        """The column's other cells show which decimal mark it has."""
        return cells.numbers(pd.concat([bare, cells.distinct(column)[1]]).rename(variable))[: len(bare)]

    split = texts.str.extract(cells.NUMBER_AND_UNIT).set_axis(["number", "unit"], axis=1)
    has_unit = split["unit"].isin([unit for unit in split["unit"].dropna().unique() if scales.is_known(unit)])
    for unit, own in split[has_unit].groupby("unit"):
        yield Part(variable, unread[own.index], numbers(own["number"]), str(unit))
    values = values.copy()
    marked = texts.str.match(_MARKS).to_numpy(bool)
    if marked.any():
        values[unread[marked]] = numbers(texts[marked].str.replace(_MARKS, r"\1\2", regex=True))
        dropped.note(table, f"{variable}: read without its mark, such as > or H", ~np.isnan(values[unread]))
    others = np.delete(np.arange(len(values)), unread[pressures["sys"].notna() | has_unit])
    yield Part(variable, others, values[others])
