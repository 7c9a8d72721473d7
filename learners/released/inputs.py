"""New patients' cells as a released model's inputs, with what is wrong with each.

Their file may spell numbers and dates otherwise than the training file did, so the reader works that out
afresh, and a cell that could mean two things is given no value.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from kb.dictionary import Dictionary, Variable, overlaid, read_column
from kb.dictionary.units import spelling
from kb.errors import Refusal
from learners.released.model import ReleasedModel

NOTHING_STATED = Variable()
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?")
_AMBIGUOUS = {
    "number": "could have a decimal mark or a thousands separator",
    "date": "could have the day or the month first",
}


@dataclass(frozen=True)
class Input:
    values: np.ndarray | pd.api.extensions.ExtensionArray  # missing where the cell is blank or cannot be read
    missing: np.ndarray
    faults: dict[str, np.ndarray]  # what is wrong, completing "Its name …" -> the rows in which it is


def spelt(
    columns: Iterable[str], declared: Dictionary, decimal: str | None, date_order: str | None
) -> dict[str, Variable]:
    """What a file declares of its columns, and otherwise the spelling that its sender has stated."""
    whole = Variable.model_validate({"decimal": decimal, "date_order": date_order})
    return overlaid(dict.fromkeys(columns, whole), declared)


def read_cells(released: ReleasedModel, name: str, cells: pd.Series, stated: Variable) -> Input:
    """`stated` is what the new file, or its sender, says of the column. The cells have a RangeIndex."""
    trained = released.dictionary[name]
    reading = read_column(cells, _as_stated(trained, stated, name), name, habits=trained)
    odd = cells.index.isin(reading.odd.index)
    if unseen := released.unseen.get(name):
        odd |= reading.values.isin(unseen).to_numpy()
    ambiguous = cells.index.isin(reading.ambiguous.index)
    faults = {}
    if odd.any():
        faults[_odd_words(trained)] = odd
    if ambiguous.any():
        faults[_AMBIGUOUS[str(trained.type)]] = ambiguous
    doubtful = stated.labelled.keys() - {*trained.accept, *trained.missing}
    if (labelled := cells.isin(doubtful).to_numpy()).any():
        faults["has a value to which the file gives a label, so it may be no measurement"] = labelled
    values = reading.values.array
    return Input(values, pd.isna(values) & ~odd & ~ambiguous, faults)


def _odd_words(trained: Variable) -> str:
    if trained.separator or trained.type == "category":
        return "is neither yes nor no" if trained.is_yes_no else "has a level that the model never saw"
    if trained.parts:
        return "cannot be read as a pair such as 120/80"
    if trained.type == "number":
        return f"cannot be read as a number in {trained.unit}".removesuffix(" in ")
    return "cannot be read as a date" if trained.type == "date" else "has been rounded by a spreadsheet"


@lru_cache(maxsize=20_000)
def read_value(released: ReleasedModel, name: str, value: str | float) -> Input:
    """One patient's value. Patients share most of theirs, and reading takes longer than scoring."""
    trained = released.dictionary[name]
    typed = not isinstance(value, str)
    text = str(value).removesuffix(".0") if typed else str(value)
    as_written = trained.type == "number" and not (trained.missing or trained.replace or trained.other_unit)
    if as_written and trained.decimal != "," and _PLAIN_NUMBER.fullmatch(text):
        return Input(np.array([float(text)]), np.zeros(1, bool), {})
    cells = pd.Series([text], dtype="str")
    column = read_cells(released, name, cells, Variable(decimal=".") if typed else NOTHING_STATED)
    if isinstance(column.values, pd.Categorical):  # scoring walks a column's levels, which may be thousands
        return replace(column, values=column.values.remove_unused_categories())
    return column


def lacking(released: ReleasedModel, name: str, rows: int) -> Input:
    """A column that was not given. It is missing even where a blank would mean that there is none."""
    variable = released.dictionary[name].model_copy(update={"blank": "not_recorded"})
    values = read_column(pd.Series([""] * rows, dtype="str"), variable, name).values.array
    return Input(values, np.ones(rows, bool), {})


def _as_stated(trained: Variable, stated: Variable, name: str) -> Variable:
    if trained.unit and stated.unit and spelling(trained.unit) != spelling(stated.unit):
        raise Refusal(
            f'The file gives "{name}" in {stated.unit}, and the model learnt it in {trained.unit}.',
            f"Export it in {trained.unit}.",
        )
    changes = {
        "decimal": stated.decimal,
        "date_order": stated.date_order,
        "codes": trained.codes | stated.codes,
        "missing": (*trained.missing, *stated.missing),
        "plausible": None,  # it would turn an implausible value into a merely missing one
    }
    return trained.model_copy(update=changes)
