"""Completing a dictionary from the cells. What they leave in doubt is asked by `kb.dictionary.questions`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kb.dictionary import units
from kb.dictionary.compound import found_choices, pair_unit
from kb.dictionary.dates import DAY_NUMBER, parse_dates
from kb.dictionary.distinct import Distinct, among, arrow_text, flags, matches
from kb.dictionary.levels import complete_levels
from kb.dictionary.measurements import Measurements, column_numbers
from kb.dictionary.numbers import NUMBER, holds_numbers, plain_numbers
from kb.dictionary.variable import UNSTATED, YES_NO_CODES, Dictionary, Variable, VariableType
from kb.dictionary.words import NOT_FOUND, UNKNOWN

FEW_LEVELS = 20
MOST_LEVELS = 5_000
_FEW_NUMBERS = 5  # so few with the same word, as in "2 vessel", are levels
LIMIT = rf"(?P<side>[<>≤≥~])=?\s*(?P<limit>{NUMBER})(?P<unit>\s*[\pL%°/].*)?"
_ERROR = r"#[A-Z/0]+[!?]|[-+]?(?i:inf|infinity)"
_CODE = r"[A-Za-z]\d+(?:\.\d+)?|\d[a-cA-C]"  # V57, E11.9, 4a
_DATE_LIKE = r".*(?:\d[-/. ]+\d+[-/. ]+\d|\pL{3}.*\d\d).*"


def infer_dictionary(
    table: pd.DataFrame,
    overrides: Dictionary | None = None,
    *,
    ids: Iterable[str | None] = (),
    columns: Iterable[str] | None = None,
) -> dict[str, Variable]:
    """A complete variable for each column, or for those of `columns` that the table has.

    `table` holds cells or typed values. Whatever `overrides` set is kept, and `ids` are text.

    >>> infer_dictionary(pd.DataFrame({"side": ["Left", "left ", "left", "right"]}))["side"].levels
    ('left', 'right')
    """
    overrides = overrides or {}
    id_columns = set(ids)
    wanted = set(table.columns if columns is None else columns)
    derived = {name: variable for name, variable in overrides.items() if variable.formula is not None}
    dictionary = {}
    for name in table.columns:
        if name in wanted and name not in derived:
            variable = overrides.get(name, UNSTATED)
            if name in id_columns and variable.type is None:
                variable = variable.model_copy(update={"type": "text"})
            cells = table[name]
            dictionary[name] = _as_yes_no(cells, variable) or infer_variable(cells, variable)
    return dictionary | derived


def _as_yes_no(cells: pd.Series, variable: Variable) -> Variable | None:
    if _implied_type(cells, variable.model_copy(update={"decimal": None})) or variable.unit:
        return None
    if cells.iloc[:100].nunique() > FEW_LEVELS:  # spares most columns the look at every cell
        return None
    column = Distinct.of(cells, variable)
    zero = matches(column.texts, r"0(?:[.,]0+)?") & column.measured
    one = matches(column.texts, r"1(?:[.,]0+)?") & column.measured
    has_zero = zero.any() or (variable.blank == "absent" and column.blank.any())
    if not (has_zero and one.any()) or (column.measured & ~zero & ~one).any():
        return None
    return variable.model_copy(update={"type": "category", "codes": YES_NO_CODES, "levels": ("no", "yes")})


def infer_variable(cells: pd.Series, variable: Variable) -> Variable:
    if variable.separator:
        levels = found_choices(Distinct.of(cells, variable), variable)
        return variable.model_copy(update={"type": "text", "levels": levels})
    if variable.parts and not variable.unit:
        variable = variable.model_copy(update={"unit": pair_unit(Distinct.of(cells, variable))})
    kind = _implied_type(cells, variable)
    if kind == "text":
        return variable.model_copy(update={"type": kind})
    if kind == "date" and pd.api.types.is_datetime64_any_dtype(cells.dtype):
        return _dated(variable, has_days=bool((cells.dropna() == cells.dropna().dt.normalize()).all()))
    if kind in (None, "number") and _plainly_numbers(cells):
        return variable.model_copy(update={"type": "number"})
    column = Distinct.of(cells, variable)
    if kind is None and _has_only_words(column):
        kind = _category_or_text(column)
    if kind is None and _has_day_numbers(column):
        kind = "date"
    if kind in (None, "number") and (found := _as_numbers(column, variable, declared=kind is not None)):
        return found
    if kind in (None, "date") and (found := _as_dates(column, variable, declared=kind is not None)):
        return found
    if (kind or _category_or_text(column)) == "text":
        return variable.model_copy(update={"type": "text"})
    return variable.model_copy(update={"type": "category", "levels": complete_levels(column, variable)})


def _implied_type(cells: pd.Series, variable: Variable) -> VariableType | None:
    if variable.parts:
        return "text"
    if variable.type:
        return variable.type
    if variable.levels is not None or variable.codes or isinstance(cells.dtype, pd.CategoricalDtype):
        return "category"
    if variable.date_order or pd.api.types.is_datetime64_any_dtype(cells.dtype):
        return "date"
    return "number" if variable.plausible or variable.decimal else None


def _plainly_numbers(cells: pd.Series) -> bool:
    if (values := plain_numbers(cells)) is None or (np.abs(values) >= 1e15).any():
        return False
    if holds_numbers(cells):
        return True
    texts = arrow_text(cells)
    return not matches(texts.filter(pc.starts_with(texts, "0")), r"0\d+").any()


def _as_numbers(column: Distinct, variable: Variable, *, declared: bool) -> Variable | None:
    found = Measurements.of(column)
    unit = variable.unit or _common_unit(found, column)

    def is_measurement(suffix: str) -> bool:
        own = found.unit_of(suffix)
        return not own or units.spelling(own) == units.spelling(unit) or units.is_unit(own)

    if not (declared or _mostly_numbers(column, found.where(is_measurement))):
        return None
    variable = variable.model_copy(update={"type": "number", "unit": unit})
    return variable.model_copy(update={"decimal": column_numbers(column, found, variable).decimal})


def _common_unit(found: Measurements, column: Distinct) -> str:
    """The one unit that the numbers are written with, as in `12%` or `70 kg`. A few may lack it."""
    cases = found.cases_by_unit(column.counts)
    bare = cases.pop("", 0)
    if len(cases) != 1:
        return ""
    [(unit, count)] = cases.items()
    if bare >= count:
        return ""
    is_varied = (found.places > 0).sum() > _FEW_NUMBERS
    return unit if units.is_unit(unit) or (is_varied and units.may_be_unit(unit)) else ""


def _mostly_numbers(column: Distinct, readable: np.ndarray) -> bool:
    if not readable.any():
        return not column.measured.any()
    if _identifiers(column, readable) or matches(column.texts.filter(readable), r"\d[A-Z]").all():  # 1A, 2C
        return False
    odd = column.measured & ~readable
    if odd.any():  # some words are as much at home among numbers as among levels
        odd &= ~matches(column.texts, f"{LIMIT}|{_ERROR}") & ~among(column.texts, (*UNKNOWN, *NOT_FOUND))
    codes = column.measured & matches(column.texts, _CODE)  # 3A is a stage before it is a flagged 3
    enough = 3 if readable.sum() > FEW_LEVELS else 2  # stages 1, 2, 3a, 3b and 4 have only two
    if codes.sum() >= enough and codes.sum() > 0.8 * (odd | codes).sum():
        return False
    # Many different numbers beside a few remarks, however often "not done" recurs, are measurements.
    return column.cases(odd) < column.cases(readable) or readable.sum() > max(4, 2 * odd.sum())


def _identifiers(column: Distinct, readable: np.ndarray) -> bool:
    """Digits that a number would spoil: leading zeros that are no stray slip, or more than it can hold."""
    digits = matches(column.texts, r"\d+") & readable
    lengths = np.array(pc.utf8_length(column.texts))
    padded = digits & (lengths > 1) & flags(pc.starts_with(column.texts, "0"))
    spoiled = padded | (digits & (lengths > 15))
    if not spoiled.any() or (readable & ~digits).any():
        return False
    cases = column.cases(digits)
    return np.ptp(lengths[digits]) == 0 or digits.sum() == cases or column.cases(spoiled) > 0.05 * cases


def _has_only_words(column: Distinct) -> bool:
    """Without a digit there are no numbers or dates, whose patterns are slow to compile."""
    return bool(column.measured.any() and not flags(pc.match_substring_regex(column.texts, r"\d")).any())


def _has_day_numbers(column: Distinct) -> bool:
    """Written dates beside those that have lost their format in a spreadsheet."""
    texts = column.texts.filter(column.measured)[:1000]
    day_numbers = matches(texts, DAY_NUMBER)
    if not day_numbers.any() or day_numbers.all():
        return False
    dates = parse_dates(texts.filter(~day_numbers))
    return bool((~np.isnat(dates.values) | dates.ambiguous).mean() > 0.5)


def _as_dates(column: Distinct, variable: Variable, *, declared: bool) -> Variable | None:
    texts = column.texts.filter(column.measured)
    if not declared and not matches(texts[:1000], _DATE_LIKE).any():
        return None
    dates = parse_dates(texts, variable.date_order)
    counts = column.counts[column.measured]
    is_date = ~np.isnat(dates.values) | dates.ambiguous
    if not declared and 2 * counts[is_date & ~matches(texts, DAY_NUMBER)].sum() <= counts.sum():
        return None
    untimed = is_date & ~flags(pc.match_substring_regex(texts, r":\d\d|^\d{5}[.,]"))
    return _dated(variable.model_copy(update={"date_order": dates.order}), has_days=bool(untimed.any()))


def _dated(variable: Variable, *, has_days: bool) -> Variable:
    whole_days = has_days if variable.whole_days is None else variable.whole_days
    return variable.model_copy(update={"type": "date", "whole_days": whole_days})


def _category_or_text(column: Distinct) -> VariableType:
    texts = column.texts.filter(~column.missing)
    levels = len(pc.utf8_lower(texts).unique())
    mostly_different = levels > FEW_LEVELS and 2 * levels > column.cases(~column.missing)
    long_digits = len(texts) > 0 and matches(texts, r"\d{16,}").all()
    return "text" if mostly_different or long_digits or levels > MOST_LEVELS else "category"
