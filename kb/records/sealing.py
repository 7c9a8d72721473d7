"""Finding the stays in raw tables, and taking some of them out."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from kb.patients import recognisable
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
    ids = cells.names(listed[listing.stay])
    kept_stays = listed[~ids.isin(ids[is_removed])]  # a row may be listed twice, and its copy goes with it
    if database := native.recognise(tables):
        for id_column in database.ids:
            header = native.headers(listed)[id_column]
            removal = _Removal.of(listed[header], kept_stays[header])
            tables = {
                name: removal.apply(table, native.headers(table).get(id_column))
                for name, table in tables.items()
            }
        return tables
    removal = _Removal.of(ids, kept_stays[listing.stay])
    columns = checked_columns(tables, settings.columns).columns
    return {name: removal.apply(table, columns[name].stay) for name, table in tables.items()}


class _Removal(NamedTuple):
    """Ids whose rows go, however they are spelt. Only the very spelling of an id that stays is spared."""

    gone: set[str]  # as they are written, and as `recognisable` gives them
    spared: set[str]

    @classmethod
    def of(cls, before: pd.Series, after: pd.Series) -> "_Removal":
        spared = set(cells.names(after))
        gone = pd.Series(list(set(cells.names(before)) - spared), dtype="str")
        return cls({*gone, *recognisable(gone)} - {""}, spared)

    def apply(self, table: pd.DataFrame, column: str | None) -> pd.DataFrame:
        """A table that has no such column stays whole."""
        if not column:
            return table
        codes, texts = cells.distinct(table[column])
        goes = (texts.isin(self.gone) | recognisable(texts).isin(self.gone)) & ~texts.isin(self.spared)
        return table[~goes.to_numpy()[codes]]
