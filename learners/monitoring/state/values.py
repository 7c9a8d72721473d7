"""The patient's state: what was known strictly before a minute."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kb.conditions import sources, with_derived
from kb.levels.abstraction import vital_rows
from kb.records import Records, interventions
from kb.records.infusions import PAUSE
from kb.records.model import moment, split_moment
from learners.monitoring.state.variables import CHANGE_MINUTES, JUMP, PRESSURE, SINCE_ANY_CHANGE, StateSpec

_JUMP_MINUTES = 12


def state_at(
    records: Records, spec: StateSpec, stay: ArrayLike, minute: ArrayLike, names: Iterable[str]
) -> pd.DataFrame:
    """A typed table of the named variables, and of those that they derive from, for each (stay, minute).

    Rows keep their order and are indexed by `moment(stay, minute)`.
    """
    names = list(dict.fromkeys(names))
    reader = _Reader(records, spec, np.asarray(stay, np.int64), np.asarray(minute, np.int64))
    columns = {name: reader.column(name) for name in sources(names, spec.dictionary)}
    table = pd.DataFrame(columns, index=pd.Index(reader.now, name="moment"))
    return with_derived(table, spec.dictionary, names)


def minutes_needed(spec: StateSpec, names: Iterable[str]) -> int:
    """How far back the readings and doses go on which these variables can depend."""
    reach = max(spec.max_age_minutes, CHANGE_MINUTES + PAUSE + 1)
    for name in sources(list(names), spec.dictionary):
        if (column := spec.vital_columns.get(name)) and column.ending not in ("", "_age", JUMP):
            earlier = CHANGE_MINUTES + spec.max_age_minutes
            reach = max(reach, earlier if column.ending == "_at_last_change" else spec.history_minutes)
    return reach


def is_running(state: pd.DataFrame, drug: str) -> np.ndarray:
    return state[f"{drug}_running"].to_numpy() > 0


def is_unread(state: pd.DataFrame, drug: str) -> np.ndarray:
    """Whether the dose has been changed since mean pressure was last read."""
    return state[f"{drug}_minutes_since_change"].to_numpy() < state[f"{PRESSURE}_age"].to_numpy()


def _taken(values: np.ndarray, rows: np.ndarray, found: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    taken = np.full(len(rows), otherwise, float)
    taken[found] = values[rows[found]]
    return taken


def _latest(
    when: np.ndarray, now: np.ndarray, within: ArrayLike, back: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The last of the sorted moments before each of `now`, and whether it is recent enough."""
    rows = np.searchsorted(when, now) - 1 - back
    return rows, rows >= np.searchsorted(when, now - within)


class _Series:
    """One vital sign's readings."""

    def __init__(self, readings: pd.DataFrame):
        self.minute, self.value = readings["minute"].to_numpy(), readings["value"].to_numpy()
        self.when = moment(readings["stay"], self.minute)

    def last(self, now: np.ndarray, within: int, back: int = 0) -> np.ndarray:
        return _taken(self.value, *_latest(self.when, now, within, back))

    def age(self, now: np.ndarray, within: int) -> np.ndarray:
        rows, found = _latest(self.when, now, within)
        return split_moment(now)[1] - _taken(self.minute, rows, found)

    def jump(self, now: np.ndarray) -> np.ndarray:
        """The last reading less the median of the last five, or three; zero where readings are too far apart.

        Of five, a new level counts from its third reading, and one or two stray readings never do.
        """
        last = np.array([self.last(now, _JUMP_MINUTES, back) for back in range(5)])
        level = np.where(np.isnan(last[-1]), np.median(last[:3], axis=0), np.median(last, axis=0))
        return np.nan_to_num(last[0] - level)

    def average(self, now: np.ndarray, within: int) -> np.ndarray:
        return self._means(now, within, self.value)[0]

    def trend(self, now: np.ndarray, within: int) -> np.ndarray:
        """The least-squares slope, by the hour."""
        time = self.minute.astype(float)
        t, v, tt, tv = self._means(now, within, time, self.value, time * time, time * self.value)
        spread = tt - t * t  # a quarter at least, once there are two readings
        return 60 * (tv - t * v) / np.where(spread > 0.1, spread, np.nan)

    def _means(self, now: np.ndarray, within: int, *quantities: np.ndarray) -> np.ndarray:
        # Each window is summed by itself: a running total would carry other readings' rounding.
        order = np.argsort(now)
        bounds = np.searchsorted(self.when, np.column_stack([now[order] - within, now[order]]))
        counts = np.diff(bounds)[:, 0]
        means = np.empty((len(quantities), len(now)))
        for row, quantity in enumerate(quantities):
            sums = np.add.reduceat(np.append(quantity, 0), bounds.ravel())[::2]
            means[row, order] = sums / np.where(counts > 0, counts, np.nan)
        return means


class _Reader:
    def __init__(self, records: Records, spec: StateSpec, stay: np.ndarray, minute: np.ndarray):
        self.records, self.spec, self.stay, self.minute = records, spec, stay, minute
        self.now = moment(stay, minute)
        self._series: dict[str, _Series] = {}
        self._doses: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self._last: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def column(self, name: str) -> ArrayLike:
        if name in self.spec.vital_columns:
            return self._of_vital(*self.spec.vital_columns[name])
        if name in self.spec.drug_columns:
            return self._of_drug(*self.spec.drug_columns[name])
        if name == SINCE_ANY_CHANGE:
            return np.nan_to_num(self._since_any_change, nan=CHANGE_MINUTES)
        if name == "hours_since_admission":
            return self.minute / 60
        if name in ("bsa", "broca"):
            weight, height = self._of_stay("weight_kg"), self._of_stay("height_cm")
            if name == "bsa":
                return 0.007184 * weight**0.425 * height**0.725  # Du Bois
            return weight / np.where(height >= 130, height - 100, np.nan)  # it has no meaning for a child
        return self._of_stay(name)

    def _of_stay(self, name: str) -> np.ndarray:
        column = self.records.stays.reindex(columns=[name])[name].reindex(self.stay)
        if self.spec.dictionary[name].type == "category":
            return pd.Categorical(column.astype("str"))
        return pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float)

    def _of_vital(self, vital: str, ending: str) -> np.ndarray:
        if vital not in self._series:
            rows = vital_rows(self.records.vitals).get(vital, slice(0))
            self._series[vital] = _Series(self.records.vitals.iloc[rows])
        series, spec = self._series[vital], self.spec
        if ending == JUMP:
            stray = _Series(self.records.implausible[self.records.implausible["vital"] == vital])
            newer = stray.age(self.now, spec.max_age_minutes) < series.age(self.now, spec.max_age_minutes)
            leap = stray.last(self.now, spec.max_age_minutes) - series.last(self.now, spec.max_age_minutes)
            return np.where(newer, leap, series.jump(self.now))
        match ending:
            case "_previous" | "_earlier":
                return series.last(self.now, spec.history_minutes, back=1 + (ending == "_earlier"))
            case "_age":
                return series.age(self.now, spec.max_age_minutes)
            case "_average":
                return series.average(self.now, spec.history_minutes)
            case "_trend":
                return series.trend(self.now, spec.history_minutes)
            case "_at_last_change":
                since = self._since_any_change
                then = series.last(self.now - np.nan_to_num(since).astype(np.int64), spec.max_age_minutes)
                return np.where(np.isnan(since), np.nan, then)
        return series.last(self.now, spec.max_age_minutes)

    def _of_drug(self, drug: str, ending: str) -> np.ndarray:
        if ending in ("", "_running"):
            if drug not in self._doses:
                self._doses[drug] = self._dose(drug)
            return self._doses[drug][bool(ending)]
        if drug not in self._last:
            self._last[drug] = self._last_change(self._changes[self._changes["drug"] == drug])
        since, sign = self._last[drug]
        return sign if ending == "_last_change" else np.nan_to_num(since, nan=CHANGE_MINUTES)

    def _dose(self, drug: str) -> tuple[np.ndarray, np.ndarray]:
        """The rate in the minute before (missing if in another unit), and whether there was one."""
        doses = self.records.doses[self.records.doses["drug"] == drug]
        rows = np.searchsorted(moment(doses["stay"], doses["start"]), self.now) - 1
        running = rows == np.searchsorted(moment(doses["stay"], doses["end"]), self.now)
        same_unit = doses["comparable"] & (doses["unit"] == self.spec.dictionary[drug].unit)
        return _taken(doses["rate"].where(same_unit).to_numpy(), rows, running, 0), running.astype(float)

    @cached_property
    def _changes(self) -> pd.DataFrame:
        return interventions(self.records).sort_values(["stay", "known", "minute"], kind="stable")

    @cached_property
    def _since_any_change(self) -> np.ndarray:
        return self._last_change(self._changes)[0]

    def _last_change(self, changes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The minutes since the last intervention that is known to be one, and its sign."""
        rows, found = _latest(moment(changes["stay"], changes["known"]), self.now, CHANGE_MINUTES)
        since = self.minute - _taken(changes["minute"].to_numpy(), rows, found)
        found = since <= CHANGE_MINUTES
        return np.where(found, since, np.nan), _taken(signs(changes), rows, found, 0)


def signs(changes: pd.DataFrame) -> np.ndarray:
    """1 for a start or a rise, -1 for a fall or a stop."""
    return np.where(changes["change"].isin(["start", "up"]), 1, -1).astype(np.int8)
