"""A stay's entries as its chart has them, and the correction of one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ableapp.access.models import User
from ableapp.datasets.actions.corrections import correct_entry
from ableapp.monitoring import records
from ableapp.monitoring.doors import DOORS
from ableapp.monitoring.records import MonitoringCases
from ableapp.studies.models import DataVersion, Study
from ableapp.studies.permissions import Can, require
from kb.errors import Refusal
from kb.records import cells
from kb.records.actions import known_action
from kb.records.charted import charted_entries, timed_columns
from kb.records.written import is_pressure


@dataclass(frozen=True)
class EntryPlace:
    """A cell of one data version."""

    version: int
    table: str
    row: int
    column: str


def entries_of(cases: MonitoringCases, key: int) -> pd.DataFrame:
    settings = records.settings_of(cases.draft)
    stay = records.records_of(cases).stays.loc[[key]]
    return cases.remember("entries", [settings, key], lambda: charted_entries(cases.tables, settings, stay))


def _check_value(column: pd.Series, value: str) -> None:
    """It is read beside the column's other cells, which show the decimal mark."""
    if is_pressure(value) or known_action(value) == "stop":
        return
    others = cells.distinct(column)[1]
    with_it = cells.numbers(pd.concat([others, pd.Series([value], dtype="str")]).rename(column.name))
    changes_others = not np.array_equal(with_it[:-1], cells.numbers(others), equal_nan=True)
    if np.isnan(with_it[-1]) or changes_others:
        fix = "Write a number as the table writes them, in the entry's own unit."
        raise Refusal(f"“{value}” cannot be read for certain.", fix, where="value")


def change_entry(
    *, study: Study, key: int, place: EntryPlace, value: str | None, reason: str, by: User
) -> DataVersion:
    """Give one reading or dose another value, or drop it with None. That makes a new data version."""
    require(by, Can.EDIT, study)
    cases = DOORS.cases(study, by=by, why=f"case {key}")
    if cases.version.number != place.version or key not in records.records_of(cases).stays.index:
        raise Refusal("The data have changed since you opened this page.", "Check the entry again.")
    entries = entries_of(cases, key)
    is_meant = (entries["table"] == place.table) & (entries["row"] == place.row)
    found = entries[is_meant & (entries["value_column"] == place.column)]
    if found.empty:
        raise Refusal("This stay has no such entry.")
    if value is not None:
        _check_value(cases.tables[place.table][place.column], value)
    columns = timed_columns(cases.tables, cases.draft)[place.table]
    known_by = [columns.stay, columns.date, columns.time, columns.variable, columns.drug, columns.action]
    return correct_entry(
        cases=cases,
        key=key,
        table=place.table,
        row=place.row,
        known_by=[*filter(None, known_by), place.column],
        column=found["drop_column"].iloc[0] if value is None else place.column,
        value=value or "",
        reason=reason,
        by=by,
    )
