"""The one reader of cells: training, corrections and scoring all get their values here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary.compound import read_lists, read_pairs
from kb.dictionary.dates import NOT_A_DATE, parse_dates
from kb.dictionary.distinct import Distinct, as_text, matches
from kb.dictionary.inference import infer_variable
from kb.dictionary.levels import MISSING, UNDECLARED, complete_levels, level_numbers
from kb.dictionary.measurements import Measurements, column_numbers, in_one_unit
from kb.dictionary.numbers import holds_numbers, parse_numbers, plain_numbers
from kb.dictionary.questions.spelling import spelling_question
from kb.dictionary.questions.unreadable import unreadable_problems
from kb.dictionary.variable import UNSTATED, Dictionary, Variable
from kb.doubts import Question
from kb.errors import Problem, Refusal

_NO_CELLS = pd.Series([], dtype="str")


@dataclass(frozen=True)
class ColumnReading:
    """One column, read. Odd, ambiguous and implausible cells are missing among the `values`."""

    values: pd.Series
    odd: pd.Series  # the cells that cannot be read, by case key
    ambiguous: pd.Series  # those that can be read in two ways
    implausible: pd.Series  # those outside the plausible range
    question: Question | None  # settles the ambiguous cells
    distinct: Distinct | None = None  # of a category, so that its questions need not go through it again


@dataclass(frozen=True)
class _Values:
    values: np.ndarray | pd.api.extensions.ExtensionArray
    odd: np.ndarray | None = None
    ambiguous: np.ndarray | None = None
    implausible: np.ndarray | None = None
    distinct: Distinct | None = None


def read_column(
    cells: pd.Series, variable: Variable, name: str, *, habits: Variable = UNSTATED
) -> ColumnReading:
    """Read cells, or values that are typed already. No cell is refused here.

    `habits` is how an earlier file spelt the column. It settles nothing, but after decimal commas a lone
    `1.250` is in doubt.
    """
    if variable.type is None:
        variable = infer_variable(cells, variable)
    if variable.type == "number":
        read = _numbers(cells, variable, name, habits)
    elif variable.type == "date":
        read = _dates(cells, variable, habits)
    elif variable.type == "category":
        read = _categories(cells, variable)
    else:
        read = _texts(cells, variable)

    def chosen(mask: np.ndarray | None) -> pd.Series:
        return as_text(cells[mask]) if mask is not None and mask.any() else _NO_CELLS

    ambiguous = chosen(read.ambiguous)
    return ColumnReading(
        values=pd.Series(read.values, index=cells.index, name=name, copy=False),
        odd=chosen(read.odd),
        ambiguous=ambiguous,
        implausible=chosen(read.implausible),
        question=spelling_question(ambiguous.iloc[0], variable, name) if len(ambiguous) else None,
        distinct=read.distinct,
    )


def typed_table(
    table: pd.DataFrame,
    dictionary: Dictionary,
    columns: Iterable[str] | None = None,
    read_already: Mapping[str, ColumnReading] | None = None,
) -> pd.DataFrame:
    """The typed values of `columns`, or of the whole dictionary, leaving out derived variables.

    Refuses, for these columns only, cells that cannot be read and columns that can be read in two ways.
    """
    typed = {}
    problems: list[Problem] = []
    for name in dict.fromkeys(dictionary if columns is None else columns):
        variable = dictionary.get(name, UNSTATED)
        if variable.formula is not None:
            continue
        if name not in table.columns:
            fix = "Check its spelling, and that this is the right file."
            problems.append(Problem(f'The table has no column "{name}".', fix, f"variables.{name}"))
            continue
        cells = table[name]
        if variable.type is None:
            variable = infer_variable(cells, variable)
        reading = (read_already or {}).get(name) or read_column(cells, variable, name)
        typed[name] = reading.values.array
        if reading.question:
            problems.append(reading.question.problem())
        problems += unreadable_problems(cells, reading.odd, variable, name, table.index)
    Refusal.raise_if_any(problems)
    return pd.DataFrame(typed, index=table.index, copy=False)


def _numbers(cells: pd.Series, variable: Variable, name: str, habits: Variable) -> _Values:
    if holds_numbers(cells):
        variable = variable.model_copy(update={"decimal": "."})
    expect_commas = (variable.decimal or habits.decimal) == ","
    values = None if variable.replace or expect_commas else plain_numbers(cells)
    odd = ambiguous = implausible = None
    if values is not None:
        blank = np.isnan(values)
    else:
        column = Distinct.of(cells, variable)
        numbers = column_numbers(column, Measurements.of(column), variable, expect_commas=expect_commas)
        values = numbers.values[column.positions]
        blank = column.blank[column.positions]
        ambiguous = numbers.ambiguous[column.positions]
        odd = column.measured[column.positions] & np.isnan(values) & ~ambiguous
    if variable.missing:  # the marker 0 also covers "0.0"
        markers = parse_numbers(pa.array(variable.missing, pa.string()), variable.decimal).values
        values[np.isin(values, markers)] = np.nan
    values = in_one_unit(values, variable, name)
    if variable.blank == "absent":
        values[blank] = 0
    if variable.plausible:
        implausible = (values < variable.plausible[0]) | (values > variable.plausible[1])
        values[implausible] = np.nan
    return _Values(values, odd, ambiguous, implausible)


def _categories(cells: pd.Series, variable: Variable) -> _Values:
    if (
        isinstance(cells.dtype, pd.CategoricalDtype)
        and tuple(cells.dtype.categories.tolist()) == variable.levels
    ):
        if variable.is_yes_no:
            return _Values(cells.array)
        variable = variable.model_copy(update={"codes": {}, "replace": {}})  # decoded already
    column = Distinct.of(cells, variable)
    levels = complete_levels(column, variable)
    numbers = level_numbers(column, variable, levels)[column.positions]
    values = pd.Categorical.from_codes(
        np.maximum(numbers, MISSING), pd.Index(levels, dtype="str"), validate=False
    )
    return _Values(values, odd=numbers == UNDECLARED, distinct=column)


def _dates(cells: pd.Series, variable: Variable, habits: Variable) -> _Values:
    if pd.api.types.is_datetime64_dtype(cells.dtype) and not (variable.missing or variable.replace):
        return _Values(cells.to_numpy(dtype="datetime64[us]"))
    column = Distinct.of(cells, variable)
    dates = parse_dates(
        column.texts.filter(column.measured),
        variable.date_order,
        latest_year=variable.latest_year,
        expect_year_first=habits.date_order == "ymd",
    )
    values = np.full(len(column.texts), NOT_A_DATE)
    values[column.measured] = dates.values
    ambiguous = np.zeros(len(column.texts), dtype=bool)
    ambiguous[column.measured] = dates.ambiguous
    odd = column.measured & np.isnat(values) & ~ambiguous
    return _Values(values[column.positions], odd[column.positions], ambiguous[column.positions])


def _texts(cells: pd.Series, variable: Variable) -> _Values:
    column = Distinct.of(cells, variable)
    if variable.separator:
        texts, odd = read_lists(column, variable)
    elif variable.parts:
        texts, odd = read_pairs(column, variable)
    else:
        odd = matches(column.texts, r"\d(?:[.,]\d{1,5})?E\+[12]\d") & ~column.missing  # a rounded id
        texts = pc.if_else(column.missing | odd, None, column.texts)
    return _Values(pd.array(texts.take(column.positions), dtype="str"), odd[column.positions])
