"""Timed measurements, from long or wide tables, to one plausible reading for each vital sign and minute."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb import limits
from kb.errors import Refusal
from kb.records import cells
from kb.records.clock import Clock
from kb.records.columns import Tables, unit_in_header
from kb.records.model import Dropped, moment, starts_group
from kb.records.settings import IGNORE, Columns, VitalSettings
from kb.records.sign_units import Series, in_one_unit
from kb.records.terms import Interview, typical_values
from kb.records.vital_names import name_term, source_of, split_unit
from kb.records.vocabulary import complete_vitals, plain, vital_settings
from kb.records.written import parts_of

_NOT_MEASUREMENTS = {
    "patient",
    "patient_id",
    "subject_id",
    "mrn",
    "id",
    "unit",
    "",
    "vitalperiodicid",
    "vitalaperiodicid",
}
_NO_STRAYS = pd.DataFrame(columns=["stay", "minute", "vital", "value"]).astype(
    {"stay": "int32", "minute": "int32", "vital": "str", "value": float}
)


class Vitals(NamedTuple):
    """The parts of `Records` that come from the measurements."""

    readings: pd.DataFrame
    implausible: pd.DataFrame
    signs: dict[str, VitalSettings]


class _Readings(NamedTuple):
    stay: np.ndarray
    minute: np.ndarray
    value: np.ndarray
    source: np.ndarray  # as codes


class _Cells(NamedTuple):
    """The rows of a column that hold one variable in one unit."""

    variable: str
    unit: str
    column: pd.Series
    rows: np.ndarray
    values: np.ndarray  # of the whole column


def measured_columns(table: pd.DataFrame, columns: Columns) -> list[str]:
    """The columns of a wide table that hold measurements."""
    taken = columns.named().values()
    return [name for name in table if name not in taken and plain(name) not in _NOT_MEASUREMENTS]


def _refuse_too_many(tables: Tables, mapping: Mapping[str, Columns]) -> None:
    readings = 0
    for name, columns in mapping.items():
        table = tables[name]
        if columns.variable:
            readings += len(table)
        else:
            readings += sum(int((~cells.blank(table[one])).sum()) for one in measured_columns(table, columns))
    if readings > limits.READINGS:
        raise Refusal(
            f"The records hold {readings:,} readings, and the limit is {limits.READINGS:,}.",
            "Keep fewer stays, or only the measurements that the study needs.",
            where="data.vitals",
        )


def _wide(table: pd.DataFrame, columns: Columns, placed: np.ndarray) -> Iterator[_Cells]:
    for header in measured_columns(table, columns):
        column = table[header]
        unit = split_unit(str(header)).unit
        yield _Cells(str(header), unit, column, placed & ~cells.blank(column), cells.numbers(column))


def _long(
    name: str, table: pd.DataFrame, columns: Columns, placed: np.ndarray, dropped: Dropped
) -> Iterator[_Cells]:
    codes, variables = cells.distinct(table[columns.variable])
    if len(variables) > limits.COLUMNS + 1:
        raise Refusal(
            f'The column "{columns.variable}" names more than {limits.COLUMNS:,} different measurements.',
            "Choose the column that says what was measured, or keep only the measurements that are needed.",
            where=f"columns.{name}.variable",
        )
    unnamed = (variables == "").to_numpy()[codes]
    placed = placed & dropped.sift(name, {"no variable named": placed & unnamed})
    column = table[columns.value]
    values = cells.numbers(column)
    unit_codes, units = cells.distinct(table[columns.unit]) if columns.unit else (None, pd.Series([""]))
    for code, rows in cells.rows_by_code(codes, len(variables)):
        rows = rows[placed[rows]]
        in_names = split_unit(variables[code]).unit or unit_in_header(columns.value)
        if unit_codes is None:
            yield _Cells(variables[code], in_names, column, rows, values)
            continue
        for unit_code, places in cells.rows_by_code(unit_codes[rows], len(units)):
            yield _Cells(variables[code], units[unit_code] or in_names, column, rows[places], values)


def _series(
    name: str, table: pd.DataFrame, columns: Columns, clock: Clock, dropped: Dropped
) -> Iterator[Series]:
    """A table's readings that are numbers, by name and unit."""
    placed = clock.place(name, table, columns)
    sound = dropped.sift(name, placed.faults())
    stay = clock.keys[placed.positions]
    minute = np.nan_to_num(placed.minutes, copy=False).astype(np.int32)
    groups = _long(name, table, columns, sound, dropped) if columns.variable else _wide(table, columns, sound)
    for variable, unit, column, rows, values in groups:
        series = Series(name, variable, unit, stay[rows], minute[rows], values[rows])
        if not np.isnan(series.value).any():
            yield series
            continue
        for part in parts_of(name, variable, column, rows, series.value, dropped):
            is_number = dropped.sift(name, {f"{part.variable}: not a number": np.isnan(part.values)})
            own = series.only(part.places[is_number])
            yield replace(own, variable=part.variable, unit=part.unit or unit, value=part.values[is_number])


def _by_vital(
    every_series: Iterator[Series], interview: Interview, dropped: Dropped
) -> dict[str, list[Series]]:
    """The series of each measurement, the preferred source first."""
    settings = interview.settings
    ranked: defaultdict[str, list[tuple[int, Series]]] = defaultdict(list)
    for series in every_series:
        if not len(series.value):
            continue
        typical = f"{typical_values(series.value)} {series.unit}".strip()
        term = name_term(series.variable, len(series.value), typical, settings, is_own=interview.is_database)
        meaning = interview.meaning(term)
        if meaning == IGNORE:
            dropped.note(series.table, f"{series.variable}: left out", np.ones(len(series.value)))
            continue
        source = source_of(series.variable, meaning, settings)
        ranked[source.vital].append((source.rank, series))
    usual = [vital for vital in complete_vitals(settings.vitals) if vital in ranked]
    return {
        vital: [series for _, series in sorted(ranked[vital], key=lambda one: (one[0], one[1].variable))]
        for vital in usual + sorted(set(ranked) - set(usual))
    }


def _plausible(
    series: Series, vital: str, sign: VitalSettings, dropped: Dropped
) -> tuple[Series, pd.DataFrame]:
    """The sound readings, and the implausible ones."""
    low, high = sign.plausible or (-np.inf, np.inf)
    outside = (series.value < low) | (series.value > high)
    if not outside.any():
        return series, _NO_STRAYS
    dropped.note(series.table, f"{vital}: implausible (outside {low:g} to {high:g})", outside)
    stray = series.only(outside)
    strays = pd.DataFrame({"stay": stray.stay, "minute": stray.minute, "vital": vital, "value": stray.value})
    return series.only(~outside), strays


def _one_a_minute(vital: str, sources: list[Series], codes: list[int], dropped: Dropped) -> _Readings:
    """In a minute the preferred source wins, and then its last entry."""
    worst_first = sources[::-1]
    readings = _Readings(
        stay=np.concatenate([source.stay for source in worst_first]),
        minute=np.concatenate([source.minute for source in worst_first]),
        value=np.concatenate([source.value for source in worst_first]),
        source=np.repeat(np.array(codes[::-1], np.int32), [len(source.stay) for source in worst_first]),
    )
    when = moment(readings.stay, readings.minute)
    if (when[1:] > when[:-1]).all():
        return readings
    order = np.argsort(when, kind="stable")
    beaten = np.append(~starts_group(when[order])[1:], False)
    by_own_source = np.append(~starts_group(readings.source[order])[1:], False)
    faults = {
        f"{vital}: duplicate": beaten & by_own_source,
        f"{vital}: a preferred source has that minute": beaten,
    }
    kept = order[dropped.sift(sources[0].table, faults)]
    return _Readings(*(column[kept] for column in readings))


def _frame(by_vital: dict[str, _Readings], sources: list[str]) -> pd.DataFrame:
    nothing = _Readings(*(np.empty(0, dtype) for dtype in (np.int32, np.int32, float, np.int32)))
    whole = _Readings(*map(np.concatenate, zip(nothing, *by_vital.values(), strict=True)))
    vitals = pd.Index(list(by_vital), dtype="str")
    sizes = [len(readings.stay) for readings in by_vital.values()]
    columns = {
        "stay": whole.stay,
        "minute": whole.minute,
        "vital": pd.Categorical(vitals, categories=vitals).repeat(sizes),
        "value": whole.value,
        "source": pd.Categorical.from_codes(whole.source, pd.Index(sources, dtype="str")),
    }
    return pd.DataFrame(columns, copy=False)


def read_vitals(tables: Tables, mapping: Mapping[str, Columns], clock: Clock, dropped: Dropped) -> Vitals:
    """The categories of the readings' `source` are in order of preference."""
    _refuse_too_many(tables, mapping)
    interview = clock.interview
    every_series = (
        series
        for name, columns in mapping.items()
        for series in _series(name, tables[name], columns, clock, dropped)
    )
    by_vital = _by_vital(every_series, interview, dropped)
    readings: dict[str, _Readings] = {}
    signs: dict[str, VitalSettings] = {}
    source_codes: dict[str, int] = {}
    strays = [_NO_STRAYS]
    for vital in list(by_vital):
        charted = by_vital.pop(vital)  # so that its memory is freed as the readings grow
        sign = vital_settings(vital, interview.settings.vitals)
        if sign.label == vital == plain(charted[0].variable):
            sign = sign.model_copy(update={"label": split_unit(charted[0].variable).name})
        charted, unit = in_one_unit(vital, sign, charted, interview, dropped)
        sources = []
        for series in charted:
            sound, stray = _plausible(series, vital, sign, dropped)
            strays.append(stray)
            if len(sound.value):
                sources.append(sound)
        if sources:
            codes = [source_codes.setdefault(plain(one.variable), len(source_codes)) for one in sources]
            readings[vital] = _one_a_minute(vital, sources, codes, dropped)
            signs[vital] = sign.model_copy(update={"unit": unit})
    implausible = pd.concat(strays).sort_values(["vital", "stay", "minute"], ignore_index=True)
    return Vitals(_frame(readings, list(source_codes)), implausible, signs)
