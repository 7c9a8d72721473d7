"""Numbers as people write them: either decimal mark, and thousands separators."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary.distinct import BLANK_TEXTS, arrow_text, flags, matches
from kb.dictionary.variable import Mark

_GAPS = " '’\u00a0\u2009\u202f"


def _grammar(mark: str, separator: str) -> str:
    grouped = (
        rf"[1-9]\d{{0,2}}(?:[{separator}{_GAPS}]\d{{3}})+|[1-9]\d?(?:[{separator}]\d\d)+[{separator}]\d{{3}}"
    )
    return rf"[-+−–]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
NUMBER = f"(?:{GRAMMAR['.']}|{GRAMMAR[',']})"
_WITNESSES = 3  # fewer cells than these may be slips, and do not show how a column is written


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray  # NaN where the text is no number
    ambiguous: np.ndarray  # "1,234" with nothing to tell its meaning; NaN too
    decimal: Mark | None  # as it was given, or else set when the texts have commas and show what those mean


def parse_numbers(texts: pa.Array, decimal: Mark | None = None, *, expect_commas: bool = False) -> Numbers:
    """A text that only one mark can read is certain. `1,250` needs `decimal`, or several others to show it.

    So does `1.250`, but only beside decimal commas, or where they are expected.

    >>> parse_numbers(pa.array(["1,250", "12,5", "7.5"])).values.tolist()
    [nan, 12.5, 7.5]
    """
    fits = {mark: matches(texts, pattern) for mark, pattern in GRAMMAR.items()}
    is_number = fits["."] | fits[","]
    has = {mark: flags(pc.match_substring(texts, mark)) & is_number for mark in GRAMMAR}
    only = {".": fits["."] & ~fits[","], ",": fits[","] & ~fits["."]}
    doubtful = fits["."] & fits[","] & (has["."] | has[","])
    if decimal is None and not (expect_commas or has[","].any()):
        doubtful[:] = False
    elif decimal is None:
        decimal = _mark_shown(only, int(doubtful.sum()))
    if decimal is None:
        read_with = {".": fits["."] & ~doubtful, ",": only[","]}
    else:
        doubtful[:] = False
        other = "," if decimal == "." else "."
        # Beside 1,250 for over a thousand, 1,25 may have lost a digit.
        groups_thousands = (fits[decimal] & has[other]).any()
        read_with = {decimal: fits[decimal], other: only[other] & ~groups_thousands}
    values = np.full(len(texts), np.nan)
    for mark, chosen in read_with.items():
        if chosen.any():
            values[chosen] = _convert(texts.filter(chosen), mark)
    values[np.isinf(values)] = np.nan
    return Numbers(values, doubtful, decimal)


def _mark_shown(only: dict[str, np.ndarray], doubtful: int) -> Mark | None:
    """`only` holds, for each mark, the texts that no other can read."""
    points = int(only["."].sum())
    commas = int(only[","].sum())
    needed = max(_WITNESSES, doubtful / 10) if doubtful else 1
    if (points and commas) or points + commas < needed:
        return None
    return "," if commas else "."


def _convert(texts: pa.Array, decimal: str) -> np.ndarray:
    separator = "," if decimal == "." else "."
    texts = pc.replace_substring_regex(texts, f"[{separator}{_GAPS}+]", "")
    texts = pc.replace_substring_regex(pc.replace_substring(texts, ",", "."), "[−–]", "-")
    return texts.cast(pa.float64()).to_numpy()


def holds_numbers(column: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(column.dtype) or pd.api.types.is_integer_dtype(column.dtype)


def plain_numbers(column: pd.Series) -> np.ndarray | None:
    """The values of a column of nothing but blanks and numbers as programs write them: the quick way."""
    if holds_numbers(column):
        values = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        return None if np.isinf(values).any() else values
    texts = arrow_text(column)
    try:
        for part in (texts[:100], texts):  # a failing cast is slow, so let it fail on a few cells
            numbers = pc.if_else(pc.is_in(part, BLANK_TEXTS), None, part).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return np.array(numbers, dtype=float) if pc.all(pc.is_finite(numbers), min_count=0).as_py() else None
