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
from kb.records.model import moment
from learners.monitoring.state.series import Series, latest, taken
from learners.monitoring.state.variables import CHANGE_MINUTES, JUMP, PRESSURE, SINCE_ANY_CHANGE, StateSpec


def state_at(
    records: Records, spec: StateSpec, stay: ArrayLike, minute: ArrayLike, names: Iterable[str]
) -> pd.DataFrame:
    """A typed table of the named variables, and of those that they derive from, for each (stay, minute).

    Rows keep their order and are indexed by `moment(stay, minute)`.
    """
    names = list(dict.fromkeys(names))
    reader = _Reader(records, spec, np.asarray(stay, np.int64), np.asarray(minute, np.int64))
    columns = {name: reader.column(name) for name in spec.measured(names)}
    for name in sources(names, spec.dictionary):
        if feature := spec.computed.get(name):
            columns[name] = feature.compute(*(columns[read] for read in feature.reads))
    table = pd.DataFrame(columns, index=pd.Index(reader.now, name="moment"))
    return with_derived(table, spec.dictionary, names)


def minutes_needed(spec: StateSpec, names: Iterable[str]) -> int:
    """How far back the readings and doses go on which these variables can depend."""
    reach = max(spec.max_age_minutes, CHANGE_MINUTES + PAUSE + 1)
    for name in spec.measured(names):
        ending = spec.vital_columns[name].ending if name in spec.vital_columns else ""
        if ending == "_at_last_change":
            reach = max(reach, CHANGE_MINUTES + spec.max_age_minutes)
        elif ending not in ("", "_age", JUMP):
            reach = max(reach, spec.history_minutes)
    return reach


def is_running(state: pd.DataFrame, drug: str) -> np.ndarray:
    return state[f"{drug}_running"].to_numpy() > 0


def is_unread(state: pd.DataFrame, drug: str) -> np.ndarray:
    """Whether the dose has been changed since mean pressure was last read."""
    return state[f"{drug}_minutes_since_change"].to_numpy() < state[f"{PRESSURE}_age"].to_numpy()


class _Reader:
    def __init__(self, records: Records, spec: StateSpec, stay: np.ndarray, minute: np.ndarray) -> None:
        self.records = records
        self.spec = spec
        self.stay = stay
        self.minute = minute
        self.now = moment(stay, minute)
        self._series: dict[str, Series] = {}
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
            weight = self._of_stay("weight_kg")
            height = self._of_stay("height_cm")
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
            self._series[vital] = Series(self.records.vitals.iloc[rows])
        series = self._series[vital]
        spec = self.spec
        if ending == JUMP:
            return self._jump(vital, series)
        match ending:
            case "_previous":
                return series.last(self.now, spec.history_minutes, back=1)
            case "_earlier":
                return series.last(self.now, spec.history_minutes, back=2)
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

    def _jump(self, vital: str, series: Series) -> np.ndarray:
        """An implausible reading that is newer than the last plausible one counts as a jump."""
        within = self.spec.max_age_minutes
        stray = Series(self.records.implausible[self.records.implausible["vital"] == vital])
        is_newer = stray.age(self.now, within) < series.age(self.now, within)
        leap = stray.last(self.now, within) - series.last(self.now, within)
        return np.where(is_newer, leap, series.jump(self.now))

    def _of_drug(self, drug: str, ending: str) -> np.ndarray:
        if ending in ("", "_running"):
            if drug not in self._doses:
                self._doses[drug] = self._dose(drug)
            rate, running = self._doses[drug]
            return running if ending == "_running" else rate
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
        return taken(doses["rate"].where(same_unit).to_numpy(), rows, running, 0), running.astype(float)

    @cached_property
    def _changes(self) -> pd.DataFrame:
        return interventions(self.records).sort_values(["stay", "known", "minute"], kind="stable")

    @cached_property
    def _since_any_change(self) -> np.ndarray:
        return self._last_change(self._changes)[0]

    def _last_change(self, changes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The minutes since the last intervention that is known to be one, and its sign."""
        rows, found = latest(moment(changes["stay"], changes["known"]), self.now, CHANGE_MINUTES)
        since = self.minute - taken(changes["minute"].to_numpy(), rows, found)
        found = since <= CHANGE_MINUTES
        return np.where(found, since, np.nan), taken(signs(changes), rows, found, 0)


def signs(changes: pd.DataFrame) -> np.ndarray:
    """1 for a start or a rise, -1 for a fall or a stop."""
    return np.where(changes["change"].isin(["start", "up"]), 1, -1).astype(np.int8)
