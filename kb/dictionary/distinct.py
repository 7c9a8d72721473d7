"""A column as its distinct texts. Each is read once, however many cases share it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary.variable import Variable

_INVISIBLE = " \u200b\u200e\u200f\u2060\ufeff"
BLANKS = ("", "?")
# These mean "missing" among numbers and dates; among categories they may be real levels. "None" is not
# one of them: among numbers it may as well mean zero.
NO_VALUE = (
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "<na>",
    "nan",
    "nat",
    "null",
    "\\n",
    ".",
    "-",
    "--",
    "–",
    "—",
)
BLANK_TEXTS = pa.array(BLANKS, pa.large_string())
_NO_VALUE_TEXTS = pa.array(NO_VALUE, pa.large_string())


def as_text(column: pd.Series) -> pd.Series:
    """Any column as cells: whole numbers lose their ".0", midnights their time, and missing values are ""."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("") if column.hasnans else column
    if pd.api.types.is_float_dtype(column.dtype):
        return _floats_as_text(column)
    if column.dtype == object:
        column = column.map(_object_as_text, na_action="ignore")
    return column.astype("str").fillna("")


def _floats_as_text(column: pd.Series) -> pd.Series:
    numbers = pa.array(column, from_pandas=True)
    values = column.to_numpy(dtype=float, na_value=np.nan)
    whole = (np.abs(values) < 2**63) & (values == np.round(values))
    # Arrow writes large whole numbers with an exponent, which would spoil an id.
    integers = pa.array(np.where(whole, values, 0).astype(np.int64)).cast(pa.string())
    texts = pc.if_else(whole, integers, numbers.cast(pa.string())).fill_null("")
    return pd.Series(texts, index=column.index, name=column.name, dtype="str")


def _object_as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def arrow_text(column: pd.Series) -> pa.Array:
    cells = column.array if isinstance(column.dtype, pd.StringDtype) else as_text(column).array
    texts = pa.array(cells, type=pa.large_string())
    texts = texts.fill_null("") if texts.null_count else texts
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def flags(mask: pa.Array) -> np.ndarray:
    return (mask.fill_null(False) if mask.null_count else mask).to_numpy(zero_copy_only=False, writable=True)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts fit the pattern from end to end."""
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def among(texts: pa.Array, words: Iterable[str]) -> np.ndarray:
    """Which texts are one of the words, whatever their case."""
    wanted = pa.array([word.strip().lower() for word in words], texts.type)
    return flags(pc.is_in(pc.utf8_lower(texts), value_set=wanted))


def _encoded(column: pd.Series) -> tuple[pa.Array, np.ndarray]:
    """The different texts in the order in which they first occur, and each case's position among them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = [*column.dtype.categories.tolist(), ""]
        if all(isinstance(level, str) for level in levels):  # spares writing out each case
            positions, codes = pd.factorize(column.array.codes)
            return pa.array([levels[code] for code in codes.tolist()], pa.large_string()), positions
    encoded = arrow_text(column).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


@dataclass(frozen=True)
class Distinct:
    """`texts[positions]` is the column, trimmed and with its settled cells replaced."""

    texts: pa.Array
    positions: np.ndarray
    blank: np.ndarray  # by text
    missing: np.ndarray  # by text: blank, or one of the variable's markers
    settled: np.ndarray  # by text: it is the user's replacement, not the file's own

    @classmethod
    def of(cls, column: pd.Series, variable: Variable) -> "Distinct":
        written, positions = _encoded(column)
        texts = pc.utf8_trim_whitespace(pc.utf8_trim(written, _INVISIBLE))
        was_blank = flags(pc.is_in(texts, BLANK_TEXTS))
        settled = np.zeros(len(texts), dtype=bool)
        if variable.replace:
            old = pa.array([text.strip() for text in variable.replace], texts.type)
            new = pa.array([text.strip() for text in variable.replace.values()], texts.type)
            replacements = new.take(pc.index_in(texts, value_set=old))
            texts = pc.coalesce(replacements, texts)
            settled = flags(replacements.is_valid())
        is_plain = not (variable.replace or variable.missing)
        missing = was_blank if is_plain else among(texts, (*BLANKS, *variable.missing))
        return cls(texts, positions, was_blank & missing, missing, settled)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.positions, minlength=len(self.texts))

    @cached_property
    def measured(self) -> np.ndarray:
        """The texts that should hold a value, if this is a column of numbers or dates."""
        return ~self.missing & ~flags(pc.is_in(pc.utf8_lower(self.texts), _NO_VALUE_TEXTS))

    def cases(self, mask: np.ndarray) -> int:
        return int(self.counts[mask].sum())

    def first(self, mask: np.ndarray) -> str:
        return self.texts[int(mask.argmax())].as_py()
