"""Columns that are alike, stacked and counted, so that one array operation serves them all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.estimators.columns import Coded

MOST_CELLS = 2**17  # in a stack, which then fits the processor's cache
FEW_VALUES = 32  # columns with more are stacked apart, since all are padded to the widest


@dataclass(frozen=True)
class Stack:
    """All numbers or all levels. A case's code is its value's position; the last code stands for missing."""

    places: list[int]  # of its columns, among all those that were stacked
    values: list[np.ndarray]  # for each column: its sorted numbers, or its levels
    codes: np.ndarray  # columns × cases
    counts: np.ndarray  # columns × classes × codes

    @property
    def are_numbers(self) -> bool:
        return self.values[0].dtype != object

    @property
    def width(self) -> int:
        return self.counts.shape[-1]

    @cached_property
    def is_value(self) -> np.ndarray:
        """Columns × codes: false for missing, and for the codes that a column has no use for."""
        return np.arange(self.width) < np.array([[len(values)] for values in self.values])

    @cached_property
    def numbers(self) -> np.ndarray:
        """Columns × codes: NaN for missing, and 0 for the codes that a column has no use for."""
        numbers = np.zeros(self.is_value.shape)
        numbers[self.is_value] = np.concatenate(self.values)
        numbers[:, -1] = np.nan
        return numbers

    def at(self, rows: np.ndarray) -> np.ndarray:
        """Columns × these cases: their codes."""
        return self.codes.take(rows, axis=1)


def stacked(columns: dict[int, Coded], y: np.ndarray, weight: np.ndarray | None) -> Iterator[Stack]:
    """The `columns` are given by their places."""
    alike = defaultdict(list)
    for place, column in columns.items():
        alike[column.is_number, len(column.values) > FEW_VALUES].append(place)
    for places in alike.values():
        widest = max(len(columns[place].values) for place in places)
        at_once = max(1, MOST_CELLS // max(len(y), widest))
        for start in range(0, len(places), at_once):
            chosen = places[start : start + at_once]
            yield _stack(chosen, [columns[place] for place in chosen], y, weight)


def _stack(places: list[int], columns: Sequence[Coded], y: np.ndarray, weight: np.ndarray | None) -> Stack:
    values = [column.values for column in columns]
    missing = max(map(len, values))
    codes = np.array([column.codes for column in columns], np.min_scalar_type(missing))
    codes[codes == np.array([[len(one)] for one in values])] = missing
    return Stack(places, values, codes, count(y.astype(np.intp), 2, codes, missing + 1, weight))


def count(
    slot: np.ndarray | int, slots: int, codes: np.ndarray | int, width: int, weight: np.ndarray | None
) -> np.ndarray:
    """Columns × slots × codes: the cases' weight, given each one's slot and its code in each column."""
    cells = _in_turn(np.atleast_2d(slot * width + codes), slots * width)
    if weight is not None:
        weight = np.broadcast_to(weight, cells.shape).ravel()
    return np.bincount(cells.ravel(), weight, len(cells) * slots * width).reshape(-1, slots, width)


def look_up(tables: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each column, the entries of its own table at these places, counted along the flattened table."""
    return tables.take(_in_turn(places, tables[0].size))


def _in_turn(places: np.ndarray, size: int) -> np.ndarray:
    """From places in each column's table, to places in all the tables end to end."""
    return places if len(places) == 1 else places + size * np.arange(len(places))[:, None]
