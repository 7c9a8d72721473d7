"""One stay's entries as its tables write them, for checking and correcting."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kb.records import cells, native
from kb.records.clock import Clock
from kb.records.columns import Tables, propose_columns
from kb.records.native.database import looked_up
from kb.records.settings import Columns, RecordSettings
from kb.records.terms import Interview
from kb.records.vitals import measured_columns

_COLUMNS = ["table", "row", "minute", "name", "value", "remarks", "value_column", "drop_column"]


def timed_columns(tables: Tables, settings: RecordSettings) -> dict[str, Columns]:
    """The columns of each raw table of readings, doses or boluses."""
    if database := native.recognise(tables):
        return database.timed_columns(tables)
    proposed = propose_columns(tables, settings.columns)
    return {name: columns for name, columns in proposed.items() if columns.holds != "stays"}


def _remarks(rows: pd.DataFrame, columns: Columns) -> list[str]:
    headers = [header for header in (columns.unit, columns.concentration, columns.action) if header]
    texts = [cells.names(rows[header]) for header in headers]
    if columns.end:
        texts.append(("until " + cells.names(rows[columns.end])).replace("until ", ""))
    return [", ".join(filter(None, row)) for row in zip([""] * len(rows), *texts, strict=True)]


def _entries(rows: pd.DataFrame, columns: Columns) -> Iterator[pd.DataFrame]:
    name_column = columns.variable or columns.drug
    if not name_column:
        for header in measured_columns(rows, columns):
            own = rows[~cells.blank(rows[header])]
            values = cells.names(own[header])
            entries = {"name": header, "value": values, "value_column": header, "drop_column": header}
            yield pd.DataFrame(entries | {"remarks": ""}, own.index)
        return
    value_column = str(columns.value or columns.rate or columns.amount)
    values = cells.names(rows[value_column])
    is_amount = (values == "") & (~cells.blank(rows[columns.amount]) if columns.amount else False)
    entries = {
        "name": cells.names(rows[name_column]),
        "value": values.mask(is_amount, cells.names(rows[columns.amount or value_column])),
        "value_column": np.where(is_amount, columns.amount or "", value_column),
        "drop_column": name_column,  # a row that names nothing is not read
        "remarks": _remarks(rows, columns),
    }
    yield pd.DataFrame(entries, rows.index)


def charted_entries(tables: Tables, settings: RecordSettings, stay: pd.DataFrame) -> pd.DataFrame:
    """The entries of the one stay in this part of `Records.stays`, in order of time.

    Columns: table, row (its label there), minute, name, value, remarks (its unit and action), value_column,
    and drop_column: the cell that is blanked to drop the entry.
    """
    clock = Clock.of(stay, Interview(settings, assumes_likely=False), shows_habits=False)
    parts = [pd.DataFrame(columns=_COLUMNS)]
    for name, columns in timed_columns(tables, settings).items():
        table = tables[name]
        placed = clock.place(name, table, columns)  # the whole table shows the order of its dates
        is_own = (placed.positions >= 0) & ~np.isnan(placed.minutes)
        minutes = pd.Series(placed.minutes[is_own].astype(int), table.index[is_own])
        for entries in _entries(table[is_own], columns):
            parts.append(entries.assign(table=name, row=entries.index, minute=minutes[entries.index]))
    found = pd.concat(parts, ignore_index=True).sort_values("minute", kind="stable", ignore_index=True)
    for table in tables.values():
        if {"itemid", "label", "linksto"} <= set(table.columns):  # MIMIC-IV names its items by number
            found["name"] = looked_up(found["name"], table, "itemid", "label").fillna(found["name"])
    return found
