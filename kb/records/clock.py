"""Placing a table's rows in their stays, at whole minutes since admission."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kb.errors import Refusal
from kb.records import cells, units
from kb.records.model import LONGEST_MINUTES
from kb.records.settings import Charting, Columns
from kb.records.terms import Choice, Interview, Term, typical_values
from kb.records.vocabulary import plain

MINUTE = np.timedelta64(1, "m")
_DAY = 1440
_MINUTES_IN = {"minutes": 1, "hours": 60, "days": _DAY, "seconds": 1 / 60}
_CHOICES = (
    *(Choice(unit, f"{unit.capitalize()} since admission") for unit in _MINUTES_IN),
    Choice("clock", "Times of day", "0830 is half past eight"),
)
_SAMPLE = 200_000
_ENOUGH_STAYS = 3
_SHORT_RECORD = 240  # minutes: the typical stay's records do not end as soon as this


class Placed(NamedTuple):
    """For each row of a table."""

    positions: np.ndarray  # among the stays, or -1
    minutes: np.ndarray  # NaN where the time is unreadable or absurd
    ends: np.ndarray | None  # if the table has a column of them

    def faults(self) -> dict[str, np.ndarray]:
        return {"not in the table of stays": self.positions < 0, "no readable time": np.isnan(self.minutes)}


@dataclass(frozen=True)
class Clock:
    """The stays in the order of their table."""

    ids: pd.Index
    keys: np.ndarray
    admitted: np.ndarray | None
    lengths: np.ndarray  # in minutes, or NaN
    interview: Interview
    shows_habits: bool  # a handful of rows says nothing of how a hospital counts time

    @classmethod
    def of(cls, stays: pd.DataFrame, interview: Interview, *, shows_habits: bool) -> Self:
        has_admissions = "admitted" in stays and stays["admitted"].dtype.kind == "M"
        return cls(
            ids=pd.Index(stays["stay_id"]),
            keys=stays.index.to_numpy(),
            admitted=stays["admitted"].to_numpy() if has_admissions else None,
            lengths=stays["los_min"].to_numpy(),
            interview=interview,
            shows_habits=shows_habits,
        )

    def positions(self, column: pd.Series) -> np.ndarray:
        """Each row's position among the stays, or -1."""
        return cells.positions_among(self.ids, column)

    def place(self, name: str, table: pd.DataFrame, columns: Columns) -> Placed:
        positions = self.positions(table[columns.stay])
        time = table[columns.time]
        unit = None if columns.date else self._unit(name, time, positions)

        def minutes_of(column: pd.Series) -> np.ndarray:
            if columns.date and (column is time or cells.is_time_of_day(column)):
                column = cells.on_dates(table[columns.date], column)
            return self._minutes(column, positions, unit, name)

        minutes = minutes_of(time)
        if (positions >= 0).any() and np.isnan(minutes).all():
            raise Refusal(
                f'No cell of "{columns.time}" in the table "{name}" can be read as a time in its stay.',
                "Give minutes since admission, or a date and time such as 2024-03-01 14:30.",
                where=f"columns.{name}.time",
            )
        if not columns.end:
            return Placed(positions, minutes, None)
        ends = minutes_of(table[columns.end])
        if columns.date and cells.is_time_of_day(table[columns.end]):
            ends = np.where(ends < minutes, ends + _DAY, ends)  # past midnight
        return Placed(positions, minutes, ends)

    def _minutes(self, column: pd.Series, positions: np.ndarray, unit: str | None, table: str) -> np.ndarray:
        if unit == "clock":
            return self._from_times_of_day(column, positions, table)
        times = cells.times(column, self.interview.settings.date_order)
        if times.dtype.kind == "M":
            times = (times - self._admissions(column)[positions]) / MINUTE
        elif column.dtype.kind != "m":
            factor = units.in_name(column.name, units.MINUTES) or _MINUTES_IN[unit or "minutes"]
            times = times if factor == 1 else (times * factor).round(4)
        return np.where(np.abs(times) <= LONGEST_MINUTES, np.floor(times), np.nan)

    def _admissions(self, column: pd.Series) -> np.ndarray:
        if self.admitted is None:
            raise Refusal(
                f'"{column.name}" holds dates or times of day, but the stays have no time of admission.',
                "Choose or add that column, or give the times as minutes since admission.",
                where="columns",
            )
        return self.admitted

    def _from_times_of_day(self, column: pd.Series, positions: np.ndarray, table: str) -> np.ndarray:
        """With no date, a time of day is certain only in a stay that lasts less than a day."""
        if not (self.lengths[positions[positions >= 0]] < _DAY).all():
            raise Refusal(
                f'"{column.name}" in the table "{table}" holds times of day, but stays may span days.',
                "Choose the column that holds the date, or export the date with the time.",
                where=f"columns.{table}.date",
            )
        on_any_day = cells.on_dates(pd.Series("2000-01-01", column.index), column)
        since_admission = (cells.times(on_any_day) - self._admissions(column)[positions]) / MINUTE
        return np.floor(since_admission) % _DAY

    def _unit(self, table: str, column: pd.Series, positions: np.ndarray) -> str | None:
        """How a column counts time, unless its name or its type says so."""
        says_so = re.search("(^|_)min|offset", plain(column.name)) or units.in_name(
            column.name, units.MINUTES
        )
        if says_so or column.dtype.kind in "mM" or column.empty:
            return None
        stride = len(column) // _SAMPLE + 1
        sample = column.iloc[::stride]
        if cells.holds_dates(sample):
            return None
        times = cells.numbers(sample)
        likely = "clock" if self._is_clock(sample, times) else self._by_span(times, positions[::stride])
        typical = typical_values(times) or cells.names(sample.head(1)).iloc[0]
        term = Term(
            "table",
            f"{table}: the times in “{column.name}”",
            f'How does "{column.name}" in the table "{table}" count time?',
            ("charting", table, "time_unit"),
            _CHOICES,
            len(column),
            typical,
            answered=self.interview.settings.charting.get(table, Charting()).time_unit,
            known="minutes" if likely == "minutes" or self.interview.is_database else None,
            likely=likely,
        )
        return self.interview.meaning(term)

    def _is_clock(self, column: pd.Series, times: np.ndarray) -> bool:
        """Whether the cells are written as 08:30 or 0830, or are many numbers that all fit a clock."""
        if not pd.api.types.is_numeric_dtype(column):
            texts = cells.distinct(column)[1]
            if texts.str.match(r"0\d{3}$|\d?\d:\d\d").any():
                return True
        times = np.unique(times[~np.isnan(times)])
        fit = (times >= 0) & (times <= 2400) & (times % 100 < 60) & (times % 1 == 0)
        return bool(self.shows_habits and fit.all() and (times >= 100).sum() >= 3)

    def _by_span(self, times: np.ndarray, positions: np.ndarray) -> str:
        """The unit in which the typical stay's last entry comes near the end of that stay."""
        last = pd.Series(times).groupby(positions).max().drop(-1, errors="ignore").dropna()
        last = last[last > 0]
        if not self.shows_habits or last.empty:
            return "minutes"
        share_of_stay = (last / self.lengths[last.index]).dropna()
        if share_of_stay.empty:
            is_telling = len(last) >= _ENOUGH_STAYS or (times % 1 > 0).any()
            if is_telling and last.median() <= _SHORT_RECORD:
                return "hours"
            return "seconds" if last.median() > 45 * _DAY else "minutes"
        share = share_of_stay.median()
        if share < 1 / 30:
            return "days" if share < 1 / 1000 else "hours"
        return "seconds" if share > 5 else "minutes"
