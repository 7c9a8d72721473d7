"""One column of any sensible DataFrame, seen as levels or as quantities."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from kb import dictionary
from kb.conditions.kinds import LEVELLED, Kind, declared_kind
from kb.conditions.matching import YES_NO, Levels, fold
from kb.dictionary.distinct import BLANKS
from kb.dictionary.variable import Variable
from kb.errors import Refusal

DAY = 86_400.0


class Quantity(NamedTuple):
    """Numbers, or dates as seconds since 1970. NaN is unknown. A constant is a single value."""

    values: np.ndarray
    kind: Kind


def significant(values: np.ndarray, digits: int) -> np.ndarray:
    """Values rounded to so many digits, which removes the noise of binary fractions."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(values))))
        return np.where((scale >= 1) & (scale <= 1e22), np.rint(values * scale) / scale, values)


def value_text(value: object) -> str:
    """A cell as a level or a literal: 11.0 is 11."""
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value, trim="-")
    return str(value)


def _typed(cells: pd.Series, variable: Variable) -> pd.Series:
    """Cells that the dictionary describes but that nobody has read yet are read as a study reads them."""
    kind = declared_kind(variable)
    done = cells.dtype.kind in "iufmM" and kind != "category"
    if done or kind == "text" or isinstance(cells.dtype, pd.CategoricalDtype):
        return cells
    reading = dictionary.read_column(cells, variable.model_copy(update={"type": kind}), str(cells.name))
    Refusal.raise_if_any([reading.question.problem()] if reading.question else [])
    return reading.values


class Column:
    def __init__(self, cells: pd.Series, variable: Variable | None):
        self._cells = cells.infer_objects() if cells.dtype == object else cells
        self._variable = variable or Variable()
        if variable:
            self._cells = _typed(self._cells, variable)

    @cached_property
    def _is_quantity(self) -> bool:
        return self._cells.dtype.kind in "iufmM"

    @cached_property
    def takes_levels(self) -> bool:
        if kind := declared_kind(self._variable):
            return kind in LEVELLED
        return not self._is_quantity or bool(self.missing.all())

    @property
    def is_untyped_text(self) -> bool:
        categorical = isinstance(self._cells.dtype, pd.CategoricalDtype)
        return not (self._is_quantity or categorical or declared_kind(self._variable))

    @cached_property
    def _coded(self) -> tuple[np.ndarray, list[str | None]]:
        """Each case's code, and each code's text (None for a blank). The last entry serves code -1."""
        if isinstance(self._cells.dtype, pd.CategoricalDtype):
            codes, distinct = self._cells.array.codes, self._cells.array.categories
        else:
            codes, distinct = pd.factorize(self._cells)
        texts = (value_text(value).strip() for value in distinct.tolist())
        return codes, [*(None if text in BLANKS else text for text in texts), None]

    @cached_property
    def _folded(self) -> pd.Series:
        """Free text and ids, which are too many to judge one by one unless they are unusual."""
        texts = self._cells.astype("str").fillna("").reset_index(drop=True)
        unusual = texts.str.contains("[^!-~]")
        return texts.str.lower().mask(unusual, texts[unusual].map(fold).astype("str"))

    @cached_property
    def missing(self) -> np.ndarray:
        if self._is_quantity:
            return self._cells.isna().to_numpy()
        if self._variable.type == "text":
            return self._folded.isin(BLANKS).to_numpy()
        codes, texts = self._coded
        return np.array([text is None for text in texts]).take(codes)

    @cached_property
    def _levels(self) -> Levels:
        boolean = types.infer_dtype(self._cells, skipna=True) == "boolean"
        return Levels(YES_NO if boolean else self._variable)

    @cached_property
    def _keys(self) -> list[object]:
        return [None if text is None else self._levels.key(text) for text in self._coded[1]]

    def among(self, wanted: Iterable[str]) -> np.ndarray:
        """1, 0 or -1 for each case. Each distinct value is judged once."""
        if separator := self._variable.separator:
            return self._lists_any(wanted, separator)
        if self._variable.type == "text":  # as an id, 007 is not 7
            return np.where(self.missing, -1, self._folded.isin(list(map(fold, wanted)))).astype(np.int8)
        keys = set(map(self._levels.key, wanted))
        return np.array([-1 if key is None else key in keys for key in self._keys], np.int8).take(
            self._coded[0]
        )

    def _lists_any(self, wanted: Iterable[str], separator: str) -> np.ndarray:
        keys = set(map(self._levels.key, wanted))
        codes, texts = self._coded
        truths = [
            -1 if text is None else any(self._levels.key(one) in keys for one in text.split(separator))
            for text in texts
        ]
        return np.array(truths, np.int8).take(codes)

    @cached_property
    def whole_days(self) -> np.ndarray:
        """Which dates have no time, and so stand for their whole day."""
        if self.quantity is None or self.quantity.kind != "date":
            return np.array(False)
        midnight = self.quantity.values % DAY == 0
        if self._variable.type is None:  # nothing is known of how the column was written
            return midnight & (midnight | self.missing).all()
        return midnight & bool(self._variable.whole_days)

    @cached_property
    def quantity(self) -> Quantity | None:
        """None if the column holds levels."""
        if self._variable.is_yes_no:
            truth = self.among(["yes"])
            return Quantity(np.where(truth < 0, np.nan, truth), "number")
        if declared_kind(self._variable) in LEVELLED:
            return None
        if self._is_quantity:
            values, kind = _measure(self._cells)
            return Quantity(values, None if kind == "number" and self.missing.all() else kind)
        codes, texts = self._coded
        distinct = pd.Series(texts, dtype=object)
        if distinct.isna().all():
            return Quantity(np.full(len(codes), np.nan), None)
        for convert in (pd.to_numeric, _to_dates):
            try:
                values, kind = _measure(convert(distinct))
            except (ValueError, TypeError):
                continue
            return Quantity(values.take(codes), kind)
        return None


def _to_dates(texts: pd.Series) -> pd.Series:
    return pd.to_datetime(texts, format="ISO8601")


def _measure(cells: pd.Series) -> Quantity:
    if cells.dtype.kind == "M":
        clock = cells.dt.tz_localize(None).to_numpy(dtype="datetime64[us]")
        return Quantity((clock - np.datetime64(0, "us")) / np.timedelta64(1, "s"), "date")
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds() / DAY
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    single = cells.dtype.kind == "f" and cells.dtype.itemsize == 4
    return Quantity(significant(values, 7) if single else values, "number")
