"""Finding the stays in raw tables, and taking some of them out."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from kb.records import cells, native
from kb.records.columns import Tables, checked_columns
from kb.records.settings import RecordSettings
from kb.records.stays import keyed

_DEFAULTS = RecordSettings()


class StaysTable(NamedTuple):
    """The name of the raw table that lists the stays, and its columns of ids."""

    name: str
    stay: str
    patient: str | None


def stays_table(tables: Tables, settings: RecordSettings = _DEFAULTS) -> StaysTable:
    """Which raw table lists the stays, and its columns of stay and patient ids."""
    if database := native.recognise(tables):
        name = database.stays_name(tables)
        headers = native.headers(tables[name])
        return StaysTable(name, headers[database.ids.stay], headers[database.ids.patient])
    layout = checked_columns(tables, settings.columns)
    columns = layout.columns[layout.stays]
    return StaysTable(layout.stays, str(columns.stay), columns.patient or None)


def without_stays(
    tables: Tables, stays: Iterable[int], settings: RecordSettings = _DEFAULTS
) -> dict[str, pd.DataFrame]:
    """The raw tables with no row of the stays that have these keys. The other rows keep their index.

    A row about a patient or a hospital admission goes when the last of its stays does.
    """
    listing = stays_table(tables, settings)
    listed = keyed(tables[listing.name])
    tables = {**tables, listing.name: listed}
    is_removed = listed.index.isin(list(stays))
    removed_ids = set(cells.names(listed[listing.stay])[is_removed])
    if database := native.recognise(tables):
        remaining = _without_rows(listed, listing.stay, removed_ids)
        for id_column in database.ids:
            gone = _native_ids(listed, id_column) - _native_ids(remaining, id_column)
            tables = {name: _without_native_rows(table, id_column, gone) for name, table in tables.items()}
        return tables
    columns = checked_columns(tables, settings.columns).columns
    return {
        name: _without_rows(table, str(columns[name].stay), removed_ids) for name, table in tables.items()
    }


def _without_rows(table: pd.DataFrame, column: str, ids: set[str]) -> pd.DataFrame:
    """The table without the rows that have one of these ids in that column."""
    codes, texts = cells.distinct(table[column])
    is_removed = texts.isin(ids).to_numpy()[codes]
    return table[~is_removed]


def _native_ids(table: pd.DataFrame, id_column: str) -> set[str]:
    header = native.headers(table)[id_column]
    return set(cells.names(table[header])) - {""}


def _without_native_rows(table: pd.DataFrame, id_column: str, ids: set[str]) -> pd.DataFrame:
    """A database's file without the rows of these ids. A file that lacks the column stays whole."""
    header = native.headers(table).get(id_column)
    return _without_rows(table, header, ids) if header else table
