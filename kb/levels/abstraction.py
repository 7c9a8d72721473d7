"""The outliers, level changes and stable intervals of every stay and vital sign."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.levels.detection import find_changes
from kb.levels.outliers import without_outliers
from kb.levels.runs import Runs
from kb.levels.series import DIRECTIONS
from kb.records.model import Records, moment, starts_group
from kb.records.settings import RecordSettings
from kb.records.vocabulary import complete_vitals

_DEFAULTS = RecordSettings()
_BATCH = 200_000  # readings at a time: bounds the memory, and keeps the arrays in the processor's cache
_COVERED = 120  # minutes; between two readings this close, a lesser source has nothing to add
_SPAN: dict[str, type] = {"stay": np.int32, "vital": np.int32, "start": np.int32, "end": np.int32}
_CHANGES = _SPAN | {"direction": np.int8, "before": float, "after": float}
_RUNS = _SPAN | {"source": np.int32, "sampling": float, "window": np.int32}

Columns = dict[str, np.ndarray]  # some rows of a table, by column


@dataclass(frozen=True, eq=False)
class Abstraction:
    """The records in qualitative terms. It looks ahead in time, so it must never feed a recommendation.

    changes: stay, vital, start, end, direction, before, after
    stable: stay, vital, start, end
    readings: the records' vitals, with `outlier`, and `used` for those on which the levels rest
    runs: stay, vital, start, end, source, sampling, window: the stretches that could be assessed

    All are sorted by vital, stay and time. A measurement with no `min_change` is not assessed.
    """

    changes: pd.DataFrame
    stable: pd.DataFrame
    readings: pd.DataFrame
    runs: pd.DataFrame

    @property
    def windows(self) -> pd.DataFrame:
        """The median sampling and window of each vital sign, in minutes."""
        return self.runs.groupby("vital", observed=True)[["sampling", "window"]].median()


class _Readings(NamedTuple):
    """Rows of `Records.vitals`, with the vital sign and the source as their categories' codes."""

    stay: np.ndarray
    minute: np.ndarray
    value: np.ndarray
    vital: np.ndarray
    source: np.ndarray

    def only(self, rows: slice | np.ndarray) -> "_Readings":
        return _Readings(*(column[rows] for column in self))

    def spans(self, first: np.ndarray, last: np.ndarray) -> Columns:
        """The stretches from each `first` reading to its `last`."""
        return {
            "stay": self.stay[first],
            "vital": self.vital[first],
            "start": self.minute[first],
            "end": self.minute[last],
        }


class _Batch(NamedTuple):
    """The abstraction of one vital sign in some stays."""

    changes: Columns
    stable: Columns
    runs: Columns
    is_outlier: np.ndarray


def vital_rows(table: pd.DataFrame) -> dict[str, slice]:
    """Where each vital sign lies in a table that is sorted by vital."""
    vitals = table["vital"].cat.categories
    codes = table["vital"].array.codes
    edges = np.searchsorted(codes, np.arange(len(vitals) + 1, dtype=codes.dtype)).tolist()
    return {vital: slice(*bounds) for vital, bounds in zip(vitals, pairwise(edges), strict=True)}


def _batches(stay: np.ndarray, rows: slice) -> Iterator[slice]:
    """One vital sign's rows in batches of whole stays."""
    stays = stay[rows]
    starts = np.searchsorted(stays, stays[::_BATCH])
    edges = rows.start + np.unique(np.append(starts, len(stays)))
    return (slice(*bounds) for bounds in pairwise(edges.tolist()))


def _uncovered(readings: _Readings) -> np.ndarray:
    """The readings that no better source surrounds: a cuff beside an arterial line would only add steps."""
    kept = np.ones(len(readings.stay), dtype=bool)
    lesser_sources = np.flatnonzero(np.bincount(readings.source))[1:]
    for source in lesser_sources:
        when = moment(readings.stay, readings.minute)
        long_before = when[:1] - 2 * _COVERED
        long_after = when[-1:] + 2 * _COVERED
        better = np.concatenate([long_before, when[kept & (readings.source < source)], long_after])
        own = readings.source == source
        following = np.searchsorted(better, when[own])
        kept[own] = better[following] - better[following - 1] > _COVERED
    return kept


def _abstract_batch(readings: _Readings, min_change: float, window: int | None) -> _Batch:
    series_starts = np.flatnonzero(starts_group(readings.stay, readings.source))
    runs = Runs.of(readings.minute, series_starts, window)
    cleaned = without_outliers(readings.value, runs, min_change)
    found = find_changes(cleaned.values, runs, min_change)
    changes = readings.spans(found.last_old, found.first_new)
    changes |= {"direction": found.after < found.before, "before": found.before, "after": found.after}

    long_enough = runs.stop - runs.first >= 2 * runs.fewest
    first = runs.first[long_enough]
    last = runs.stop[long_enough] - 1
    assessed = readings.spans(first, last)
    assessed["source"] = readings.source[first]
    assessed["sampling"] = runs.sampling[long_enough]
    assessed["window"] = runs.window[long_enough]

    stable_from = np.sort(np.append(first, found.first_new))
    stable_until = np.sort(np.append(last, found.last_old))
    lasting = stable_until > stable_from
    stable = readings.spans(stable_from[lasting], stable_until[lasting])
    return _Batch(changes, stable, assessed, cleaned.is_outlier)


def _frame(parts: list[Columns], types: dict[str, type], categories: dict[str, pd.Index]) -> pd.DataFrame:
    """The batches' rows as one table, with codes turned back into their categories."""
    columns = {}
    for name, dtype in types.items():
        values: np.ndarray = np.concatenate([[], *(part[name] for part in parts)]).astype(dtype)
        columns[name] = pd.Categorical.from_codes(values, categories[name]) if name in categories else values
    return pd.DataFrame(columns)


def abstract(records: Records, settings: RecordSettings = _DEFAULTS) -> Abstraction:
    """Outliers, level changes and stable intervals for every stay and vital sign."""
    vitals = records.vitals
    signs = complete_vitals(settings.vitals)
    readings = _Readings(
        stay=vitals["stay"].to_numpy(),
        minute=vitals["minute"].to_numpy(),
        value=vitals["value"].to_numpy(),
        vital=vitals["vital"].array.codes,
        source=vitals["source"].array.codes,
    )
    is_outlier = np.zeros(len(vitals), dtype=bool)
    is_used = np.zeros(len(vitals), dtype=bool)
    batches = []
    for vital, rows in vital_rows(vitals).items():
        sign = signs.get(vital)
        if sign is None or not sign.min_change:
            continue
        for batch_rows in _batches(readings.stay, rows):
            charted = readings.only(batch_rows)
            kept = _uncovered(charted)
            batch = _abstract_batch(charted.only(kept), sign.min_change, sign.window)
            is_outlier[batch_rows][kept] = batch.is_outlier
            is_used[batch_rows][kept] = ~batch.is_outlier
            batches.append(batch)
    categories = {
        "vital": vitals["vital"].cat.categories,
        "source": vitals["source"].cat.categories,
        "direction": DIRECTIONS,
    }
    return Abstraction(
        changes=_frame([batch.changes for batch in batches], _CHANGES, categories),
        stable=_frame([batch.stable for batch in batches], _SPAN, categories),
        readings=vitals.assign(outlier=is_outlier, used=is_used),
        runs=_frame([batch.runs for batch in batches], _RUNS, categories),
    )
