"""One column as names, numbers or times, whether it arrives as text or already typed.

Records repeat a few distinct cells millions of times, so each distinct cell is read once.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from kb.dictionary import Variable, read_column
from kb.dictionary.dates import Order
from kb.doubts import Answer, ask
from kb.errors import Refusal
from kb.patients import recognisable

_ANSWERS = {
    word: answer
    for answer, words in ((1.0, "1 1.0 yes y true ja j oui si sí"), (0.0, "0 0.0 no n false nein non"))
    for word in words.split()
}
_DATE_ORDERS = (
    Answer("The day comes first", {"date_order": "dmy"}),
    Answer("The month comes first", {"date_order": "mdy"}),
)
NUMBER_AND_UNIT = r"^(-?[\d.,]+)\s*([^\d\s.,].*)$"
_TIME_OF_DAY = r"\d?\d:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?|(?:[0-2]?\d)?[0-5]\d|\d"


def _as_text(cell: object) -> str:
    # An id column with one blank arrives as floats, and 7.0 must still match 7.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def distinct(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each row's position among the distinct cells, and those cells as text. A blank is ""."""
    codes, cells = pd.factorize(column)
    texts = cells.str.strip().tolist() if cells.dtype == "str" else [_as_text(cell) for cell in cells]
    return codes, pd.Series([*texts, ""], dtype="str")  # a missing cell has the code -1: the last text


def rows_by_code(codes: np.ndarray, count: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each of `distinct`'s positions that occurs, with its rows in their order."""
    codes = (codes % count).astype(np.min_scalar_type(count))  # small integers sort in linear time
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return ((code, rows) for code, rows in enumerate(groups) if len(rows))


def names(column: pd.Series) -> pd.Series:
    codes, texts = distinct(column)
    return texts.take(codes).set_axis(column.index)


def positions_among(ids: pd.Index, column: pd.Series) -> np.ndarray:
    """Each row's position among distinct ids, or -1. A spreadsheet's 7 is 007, if no other id could be."""
    codes, texts = distinct(column)
    positions = ids.get_indexer(texts)
    unmatched = (positions < 0) & (texts != "").to_numpy()
    if unmatched.any():
        spellings = recognisable(ids.to_series(index=range(len(ids))))
        unmistakable = spellings[~spellings.duplicated(keep=False) & (spellings != "")]
        position_of = pd.Series(unmistakable.index, unmistakable.to_numpy())
        positions[unmatched] = recognisable(texts[unmatched]).map(position_of).fillna(-1)
    return positions.astype(np.int32)[codes]


def answers(column: pd.Series) -> np.ndarray:
    """1 for yes, 0 for no and NaN for anything else."""
    codes, texts = distinct(column)
    return texts.str.lower().map(_ANSWERS).to_numpy(dtype=float)[codes]


def _read(texts: pd.Series, variable: Variable, name: object) -> pd.Series:
    reading = read_column(texts, variable, str(name))
    if reading.question and variable.type == "date":
        ask([replace(reading.question, answers=_DATE_ORDERS, likely=None, where="date_order")])
    if reading.question:
        fix = "Save its numbers with a decimal point and no thousands separator."
        raise Refusal(reading.question.text, fix, where=f'column "{name}"')
    return reading.values


def numbers(column: pd.Series) -> np.ndarray:
    """Floats, with NaN for whatever is not a finite number."""
    if is_numeric_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isinf(values), np.nan, values)
    codes, texts = distinct(column)
    return _read(texts, Variable(type="number"), column.name).to_numpy(dtype=float)[codes]


def blank(column: pd.Series) -> np.ndarray:
    if is_numeric_dtype(column):
        return column.isna().to_numpy()
    return (column.isna() | (column == "")).to_numpy(dtype=bool)


def is_time_of_day(column: pd.Series) -> bool:
    texts = names(column.head(1000))
    return bool((texts != "").any() and texts[texts != ""].str.fullmatch(_TIME_OF_DAY).all())


def holds_dates(column: pd.Series) -> bool:
    """Whether most of the first cells are written as dates."""
    if is_numeric_dtype(column):
        return False
    texts = distinct(column.head(100_000))[1]
    sample = texts[texts != ""].head(200)
    # Where a spreadsheet has lost their format, all count days since 1900, and some have a time of day.
    if sample.str.fullmatch(r"[3-6]\d{4}(?:[.,]\d+)?").all() and sample.str.contains(r"[.,]\d*[1-9]").any():
        return True
    return bool(sample.str.contains(r"\d[-/. ]\w+[-/. ]\d").sum() > len(sample) / 2)


def on_dates(dates: pd.Series, clock: pd.Series) -> pd.Series:
    """Two columns as one. A time such as 854 is 08:54, and a date without its time is blank."""
    texts = names(clock)
    digits = texts.str.zfill(4).str.replace(r"^(\d\d)(\d\d)$", r"\1:\2", regex=True)
    return (names(dates) + " " + digits).mask(texts == "", "").rename(clock.name)


def times(column: pd.Series, order: Order | None = None) -> np.ndarray:
    """Minutes as floats or timestamps as datetime64, whichever the column mostly holds."""
    if is_datetime64_any_dtype(column):
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy()
    if column.dtype.kind == "m":
        return (column / pd.Timedelta(minutes=1)).to_numpy()
    if is_numeric_dtype(column):
        return numbers(column)
    codes, texts = distinct(column)
    variable = Variable(type="date", date_order=order) if holds_dates(texts) else Variable(type="number")
    return _read(texts, variable, column.name).to_numpy()[codes]
