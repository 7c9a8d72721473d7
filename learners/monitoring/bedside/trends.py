"""Each vital sign's last hours."""

from collections import defaultdict

import numpy as np
import pandas as pd

from kb.frozen import Result
from kb.levels import Abstraction
from kb.levels.abstraction import vital_rows
from kb.records.model import moment
from learners.monitoring.bedside.opinions import Moments
from learners.monitoring.learning.policy import Policy

TREND_MINUTES = 360
_STEP = 5  # minutes to a point of a trend


class LevelChange(Result):
    end: int
    direction: str
    before: float
    after: float


class Trend(Result):
    name: str
    points: tuple[tuple[float, float], ...]  # minute and value
    changes: tuple[LevelChange, ...]


def minutes_read(policy: Policy) -> int:
    """How far back a bed's recommendations and trends go."""
    return max(policy.minutes_needed, TREND_MINUTES)


def trends(abstraction: Abstraction, implausible: pd.DataFrame, moments: Moments) -> dict[int, list[Trend]]:
    """Readings are averaged, without outliers. Those since the last sound one stand as they came."""
    changes = _level_changes(abstraction, moments)
    strays = defaultdict(list)
    for stay, vital, minute, value in implausible[["stay", "vital", "minute", "value"]].to_numpy(object):
        strays[stay, vital].append((minute, value))
    readings = abstraction.readings
    minutes = readings["minute"].to_numpy()
    values = readings["value"].to_numpy()
    is_sound = ~readings["outlier"].to_numpy()
    when = moment(readings["stay"], minutes)
    stops = moment(list(moments), list(moments.values()))
    windows = np.column_stack([stops - TREND_MINUTES, stops])
    found = defaultdict(list)
    for vital, rows in vital_rows(readings).items():
        for stay, bounds in zip(moments, rows.start + np.searchsorted(when[rows], windows), strict=True):
            own = slice(*bounds)
            if points := _points(minutes[own], values[own], is_sound[own], strays[stay, vital]):
                found[stay].append(Trend(name=vital, points=points, changes=tuple(changes[stay, vital])))
    return found


def _points(
    minutes: np.ndarray, values: np.ndarray, is_sound: np.ndarray, strays: list[tuple[int, float]]
) -> tuple[tuple[float, float], ...]:
    if not is_sound.any():
        return ()
    last = np.flatnonzero(is_sound)[-1]
    averaged = is_sound & (minutes < minutes[last])
    _, step, counts = np.unique(minutes[averaged] // _STEP, return_inverse=True, return_counts=True)
    means = [(np.bincount(step, column[averaged]) / counts).round(1).tolist() for column in (minutes, values)]
    latest = list(zip(minutes[last:].tolist(), values[last:].tolist(), strict=True))
    latest += [stray for stray in strays if stray[0] > minutes[last]]
    return (*zip(*means, strict=True), *sorted(latest))


def _level_changes(abstraction: Abstraction, moments: Moments) -> dict[tuple[int, str], list[LevelChange]]:
    found = defaultdict(list)
    for row in abstraction.changes.to_dict("records"):
        if row["start"] >= moments[row["stay"]] - TREND_MINUTES:
            change = LevelChange(**{name: row[name] for name in LevelChange.model_fields})
            found[row["stay"], row["vital"]].append(change)
    return found
