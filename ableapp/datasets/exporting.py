"""The table of cases as a download: as it is stored or decoded, in a workbook or as CSV."""

from typing import Literal

import pandas as pd

from ableapp.access.models import User
from ableapp.files import write_csv, write_workbook
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.models import Study
from learners.definition import Draft

Format = Literal["xlsx", "csv"]

_KEY_COLUMN = "Case in ABLe"
_SPOILT_AS_NUMBER = r"0\d+|\d{16,}"  # a spreadsheet drops leading zeros, and keeps 15 digits
_SMALL_WHOLE_NUMBER = r"0|-?[1-9]\d{0,8}|"


def export_cases(study: Study, *, file_format: Format, decoded: bool, by: User) -> tuple[str, bytes]:
    """The file's name and its content."""
    cases = open_cases(study, by=by, why="data export", download=True)
    name = f"data-version-{cases.version.number}{'-decoded' if decoded else ''}.{file_format}"
    if file_format == "csv":
        return name, write_csv(_decoded_as_text(cases) if decoded else cases.cells)
    table = _decoded(cases) if decoded else cases.cells.copy(deep=False)
    for column in cases.cells:
        table[column] = _typed_cells(cases, column, decoded=decoded)
    return name, write_workbook(_with_keys(table) if decoded else table)


def _decoded(cases: Cases[Draft]) -> pd.DataFrame:
    return cases.typed(name for name, variable in cases.dictionary.items() if variable.type)


def _with_keys(table: pd.DataFrame) -> pd.DataFrame:
    table.insert(0, _KEY_COLUMN, table.index, allow_duplicates=True)
    return table


def _decoded_as_text(cases: Cases[Draft]) -> pd.DataFrame:
    readings = {column: cases.reading(column) for column in cases.cells}
    unsettled = [column for column, read in readings.items() if read.question or len(read.odd)]
    table = _decoded(cases)
    table[unsettled] = cases.cells[unsettled]  # as written, so that no cell vanishes unseen
    return _with_keys(table)


def _typed_cells(cases: Cases[Draft], column: str, *, decoded: bool) -> pd.Series:
    """Each cell's value or, where it has none, its text, which a spreadsheet's average passes over."""
    cells = cases.cells[column]
    kind = cases.dictionary[column].type
    if kind == "text" or (kind == "number" and _are_ids(cases, column)):
        return cells
    if kind == "category" and not decoded:
        are_codes = cells.drop_duplicates().str.fullmatch(_SMALL_WHOLE_NUMBER).all()
        return pd.to_numeric(cells.mask(cells == "")) if are_codes else cells
    reading = cases.reading(column)
    if decoded:
        stays_text = cells.index.isin(reading.odd.index.union(reading.ambiguous.index))
    else:
        stays_text = reading.values.isna() | (cells == "")
    return reading.values.astype(object).mask(stays_text, cells.astype(object))


def _are_ids(cases: Cases[Draft], column: str) -> bool:
    """Digits such as 0064, of which nobody has said that they are an amount."""
    stated = cases.draft.stated_variables.get(column)
    if stated and (stated.type or stated.unit):
        return False
    texts = cases.cells[column].drop_duplicates().str.strip()
    return bool(texts.str.fullmatch(_SPOILT_AS_NUMBER).any() and not texts.str.contains(r"\d[.,]\d").any())
