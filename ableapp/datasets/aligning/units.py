"""A study keeps its units, since its rules, ranges and corrections are written in them.

Where a file has another, that unit is written into each cell. The one reader of cells then converts it, or
asks for the factor.
"""

import re
from typing import TypeVar

import numpy as np
import pandas as pd

from ableapp.datasets.values import UnitChange
from kb.dictionary import Variable, read_column, units
from kb.dictionary.compound import PAIR, PAIR_NUMBERS, pair_numbers, pair_unit
from kb.dictionary.distinct import BLANKS, Distinct, arrow_text, matches
from kb.dictionary.inference import infer_variable
from kb.dictionary.numbers import NUMBER
from kb.doubts import Answer, Question
from kb.records.columns import unit_in_header

Cells = TypeVar("Cells", pd.Series, pd.DataFrame)

UNNAMED = "the earlier unit"  # where the study never said what its own is

_SAMPLE = 500
_FEWEST = 10
_LEAST_RATIO = 1.5
_LEADING_NUMBER = re.compile(rf"\s*(?P<number>{PAIR_NUMBERS}|[<>≤≥=\s]*{NUMBER})(?P<rest>.*)", re.DOTALL)


def sample_of(cells: Cells) -> Cells:
    return cells.iloc[:: max(1, len(cells) // _SAMPLE)]


def named_unit(header: str) -> str:
    unit = unit_in_header(header)
    return unit if units.is_unit(unit) else ""


def _are_pairs(cells: pd.Series) -> bool:
    return bool(2 * matches(arrow_text(cells), PAIR).sum() > (~cells.isin(BLANKS)).sum())


def is_measured(cells: pd.Series, stated: Variable) -> bool:
    """Whether the cells are numbers, or pairs of them such as 120/80."""
    if stated.parts or _are_pairs(cells):
        return True
    return infer_variable(cells, Variable(type=stated.type)).type == "number"


def written_unit(cells: pd.Series) -> str:
    """The unit that most of the cells carry, if any."""
    if _are_pairs(cells):
        return pair_unit(Distinct.of(cells, Variable()))
    has_suffix = cells.str.contains(r"\d\s*[^\d\s.,:/-]").any()
    return infer_variable(cells, Variable()).unit if has_suffix else ""


def with_unit(cells: pd.Series, unit: str, *, codes: set[str]) -> pd.Series:
    """The unit follows each number that has none of its own, unless the number is one of the `codes`."""

    def labelled(text: str) -> str:
        found = _LEADING_NUMBER.fullmatch(text)
        if not found:
            return text
        number = found["number"]
        rest = found["rest"].strip()
        if units.without_flag(rest) or re.sub(r"[.,]0+$", "", number) in codes:
            return text
        return f"{number} {unit} {rest}".strip()

    return cells.map({text: labelled(text) for text in cells.unique()}).astype("str")


def change_of(column: str, in_file: str, in_study: str) -> UnitChange | None:
    if not (in_file and in_study) or units.spelling(in_file) == units.spelling(in_study):
        return None
    # After a number, the 1000 of 1000/µl would be read as more of its digits.
    return UnitChange(column=column, in_file=re.sub(r"^(?=\d)", "×", in_file), in_study=in_study)


def needs_factor(change: UnitChange, variable: Variable) -> bool:
    has_factor = units.spelling(change.in_file) in map(units.spelling, variable.factors)
    return not (has_factor or units.conversion(change.in_file, change.in_study))


def _amounts(cells: pd.Series, variable: Variable) -> pd.Series:
    """The column's numbers, however implausible. A pair gives its first."""
    reader = variable.model_copy(update={"type": "text" if variable.parts else "number", "plausible": None})
    values = read_column(cells, reader, str(cells.name)).values
    return pair_numbers(values, 1) if variable.parts else values


def for_comparing(variable: Variable, old: pd.Series, new: pd.Series) -> Variable:
    """The variable, able to read a new unit before anyone has given the factor. Never store it.

    The factor is what most of the cases that both exports have were multiplied by.
    """
    name = str(new.name)
    new = sample_of(new[new.index.isin(old.index)])
    old = old.loc[new.index]
    ours = variable.unit or written_unit(old) or named_unit(name) or UNNAMED
    change = change_of(name, written_unit(new), ours)
    if change is None:
        return variable
    variable = variable.model_copy(update={"type": "number", "unit": ours})
    if not needs_factor(change, variable):
        return variable
    unconverted = variable.model_copy(update={"factors": {change.in_file: 1}})
    factor = (_amounts(old, variable) / _amounts(new, unconverted)).median()
    return variable.model_copy(update={"factors": variable.factors | {change.in_file: factor}})


def shift_question(old: pd.Series, new: pd.Series, ours: Variable, theirs: Variable) -> Question | None:
    """Where nearly all new values lie beyond nearly all old ones, and the file does not say why."""
    column = str(new.name)
    if ours.type not in (None, "number") and not ours.parts:
        return None
    as_new = ours.model_copy(update={"decimal": theirs.decimal or ours.decimal})
    before = _amounts(old, ours).dropna().abs()
    now = _amounts(new, as_new).dropna().abs()
    if min(len(before), len(now)) < _FEWEST or before.nunique() < _FEWEST / 2:
        return None
    lower, higher = sorted((np.quantile(one, [0.25, 0.5, 0.75]) for one in (before, now)), key=np.median)
    if not (higher[0] > lower[2] and higher[1] >= _LEAST_RATIO * lower[1] > 0):
        return None
    size = "larger" if now.median() > before.median() else "smaller"
    text = f"The values of “{column}” are far {size} than in the study so far. Has their unit changed?"
    same = Answer(f"no, they are in {ours.unit or 'the same unit'}", {"units": {column: ""}})
    other = Answer("yes, they are in this unit:", {"units": {column: ""}}, entry=("units", column))
    return Question("unit", text, (other, same))
