"""Whether two exports' cells say the same, however each is written."""

import math

import pandas as pd

from kb.dictionary.compound import pair_numbers
from kb.dictionary.distinct import BLANKS
from kb.dictionary.levels import SAME_WORDS
from kb.dictionary.reading import read_column
from kb.dictionary.variable import Variable

_ROUNDING = 0.02  # how far a value may move when it is exported in another unit


def plain(cells: pd.Series) -> pd.Series:
    """Without the differences that merely saving a file again makes."""
    cells = cells.str.strip().str.replace(r"^(-?\d+)\.0+$|^(-?\d+\.\d{3})0$", r"\1\2", regex=True)
    return cells.mask(cells.isin(BLANKS), "")


def meant(cells: pd.Series) -> pd.Series:
    """Also without the difference between Y and yes."""
    cells = plain(cells)
    return cells.str.lower().map({word: words[0] for word, words in SAME_WORDS.items()}).fillna(cells)


def same_value(one: str, other: str, variable: Variable) -> bool:
    """Whether both cells are the same number, date or level. Values that count as missing still differ.

    >>> same_value("455", "455,0", Variable()), same_value("Y", "yes", Variable())
    (True, True)
    """
    if one == other:
        return True
    cells = pd.Series([one, other], dtype="str")
    if meant(cells).nunique() == 1:
        return True
    as_written = Variable(
        **variable.model_dump(exclude={"plausible", "missing", "replace", "levels", "blank"})
    )
    if variable.parts:
        return _same_pair(cells, as_written)
    for kind in [variable.type] if variable.type else ["number", "date", "category"]:
        values = read_column(cells, as_written.model_copy(update={"type": kind}), "").values
        if values.isna().any():
            continue
        if kind == "number" and cells.str.contains(r"\d\s*[^\d\s.,]").any():
            return math.isclose(values[0], values[1], rel_tol=_ROUNDING)
        return bool(values[0] == values[1])
    return False


def _same_pair(cells: pd.Series, variable: Variable) -> bool:
    pairs = read_column(cells, variable.model_copy(update={"type": "text"}), "").values
    tolerance = _ROUNDING if (pairs != cells.str.strip()).any() else 0  # one of them was converted
    return all(math.isclose(*pair_numbers(pairs, part), rel_tol=tolerance) for part in (1, 2))


def spellings_of(text: str, cells: pd.Series) -> list[str]:
    """The texts among these cells that a file may have made of `text`, such as 455.0 of 455."""
    distinct = cells.drop_duplicates()
    [wanted] = plain(pd.Series([text], dtype="str"))
    return distinct[plain(distinct) == wanted].tolist()
