"""Which rows of a chart table are worth reading, where it is too large to read whole."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from kb.records.columns import Tables, propose_columns
from kb.records.native import headers, lowered, mimic
from kb.records.native.eicu import EICU
from kb.records.settings import IGNORE, RecordSettings
from kb.records.vital_names import answers_for, known_meaning, likely_vital
from kb.records.vocabulary import plain

_PRESSURES = {"bp", "abp", "nibp", "nbp", "pressure"}  # such cells may hold 120/80, which is split later


@dataclass(frozen=True)
class RowFilter:
    column: str  # that names what each row measures
    wants: Callable[[str], bool]
    kept_columns: tuple[str, ...]


def _is_wanted(name: str, settings: RecordSettings) -> bool:
    """Whether the name is known, is in the study, or may be a vital sign and so deserves a question."""
    if meaning := answers_for(name, settings).meaning:
        return meaning != IGNORE
    may_be_pressure = _PRESSURES & set(plain(name).split("_"))
    return bool(known_meaning(name, settings) or likely_vital(name) or may_be_pressure)


def chart_filter(
    head: pd.DataFrame, *, name: str, settings: RecordSettings, others: Tables
) -> RowFilter | None:
    """For a table with a row for each reading, by its first rows. `others` may hold MIMIC-IV's labels."""
    own = headers(head)
    if mimic.MIMIC.is_file("chartevents", head):
        labels = [lowered(table) for table in others.values() if mimic.MIMIC.is_file("d_items", table)]
        items = mimic.chart_items(
            settings, labels[0] if labels else pd.DataFrame(columns=["itemid", "label"])
        )
        needed = {*mimic.MIMIC.ids, *mimic.MIMIC.files["chartevents"].split()}
        return RowFilter(own["itemid"], items.__contains__, tuple(own[one] for one in own if one in needed))
    if EICU.is_file("lab", head):
        column: str | None = own["labname"]
    else:
        columns = propose_columns({name: head}, settings.columns)[name]
        column = columns.variable if columns.holds == "vitals" else None
    if column is None or column not in head:
        return None
    return RowFilter(column, lambda variable: _is_wanted(variable, settings), tuple(head.columns))
