"""What a vital sign did after given minutes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kb.levels.abstraction import Abstraction, vital_rows
from kb.levels.runs import fewest_readings
from kb.records.model import moment

OBSERVED = pd.CategoricalDtype(["up", "down", "stable", "not_assessable"])
_STABLE = OBSERVED.categories.get_loc("stable")
_NOT_ASSESSABLE = OBSERVED.categories.get_loc("not_assessable")
_SHORTEST_RESPONSE = 30  # minutes


class _Sign(NamedTuple):
    """One vital sign's rows of an abstraction."""

    readings: pd.DataFrame
    runs: pd.DataFrame
    changes: pd.DataFrame


class _Response(NamedTuple):
    observed: np.ndarray  # as codes of OBSERVED
    level: np.ndarray


def _spans(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The start and the end of each row, as moments."""
    return moment(table["stay"], table["start"]), moment(table["stay"], table["end"])


def _direction(
    changes: pd.DataFrame, now: np.ndarray, earliest: np.ndarray, latest: np.ndarray
) -> np.ndarray:
    """The direction of the nearest change that is under way `now`, or begins from `earliest` to `latest`."""
    if changes.empty:
        return np.full(len(now), _STABLE)
    start, end = _spans(changes)
    following = np.searchsorted(end, now, side="right")
    ahead = np.minimum(following, len(end) - 1)
    behind = np.maximum(following - 1, 0)
    has_ahead = (end[ahead] > now) & (start[ahead] < latest)
    has_behind = (end[behind] <= now) & (start[behind] >= earliest)
    ahead_is_nearer = start[ahead] - now <= now - start[behind]
    use_ahead = has_ahead & (~has_behind | ahead_is_nearer)
    codes = changes["direction"].array.codes
    return np.select([use_ahead, has_behind], [codes[ahead], codes[behind]], _STABLE)


def _respond(sign: _Sign, now: np.ndarray, window: int | None, late: int) -> _Response:
    used = sign.readings["used"].to_numpy()
    when = moment(sign.readings["stay"], sign.readings["minute"])[used]
    sums = np.append(0, np.cumsum(sign.readings["value"].to_numpy()[used]))

    def readings_up_to(moments: np.ndarray) -> np.ndarray:
        return np.searchsorted(when, moments, side="right")

    starts, ends = _spans(sign.runs)
    run = np.maximum(np.searchsorted(starts, now, side="right") - 1, 0)
    run_window = sign.runs["window"].to_numpy()[run]
    sampling = sign.runs["sampling"].to_numpy()[run]
    reach = window or np.maximum(run_window, _SHORTEST_RESPONSE)
    # Only readings that are closer together than the delay can show an effect before its entry.
    earliest = now - np.where(sampling <= late, late, 0)
    latest = np.minimum(now + reach, ends[run])
    direction = _direction(sign.changes, now, np.maximum(earliest, starts[run]), latest)

    first = np.searchsorted(when, np.maximum(now - 2 * run_window, starts[run]))
    split = readings_up_to(np.minimum(now, ends[run]))
    stop = readings_up_to(latest)
    fewest = fewest_readings(np.minimum(run_window, reach), sampling)
    assessable = (split - first >= fewest) & (stop - split >= fewest)

    # The level is the mean of the half window before any effect could show, and of one reading at least.
    level_stop = np.clip(readings_up_to(earliest), first + 1, np.maximum(split, 1))
    level_first = np.maximum(readings_up_to(earliest - run_window // 2), first)
    level_first = np.minimum(level_first, level_stop - 1)
    level = (sums[level_stop] - sums[level_first]) / (level_stop - level_first)
    return _Response(np.where(assessable, direction, _NOT_ASSESSABLE), np.where(split > first, level, np.nan))


def _rows_of(table: pd.DataFrame, vital: str) -> pd.DataFrame:
    return table.iloc[vital_rows(table).get(vital, slice(0))]


def observed(
    abstraction: Abstraction,
    stay: ArrayLike,
    minute: ArrayLike,
    vital: ArrayLike,
    window: int | None = None,
    late: int = 10,
) -> pd.DataFrame:
    """For each stay, minute and vital sign (one name, or one a row): `observed` and the preceding `level`.

    `observed` is up or down if a level change falls in the `window` minutes that follow, or in the `late`
    minutes before, since doses are often charted after they were changed. Of several, the nearest counts.
    It is stable if none does, and not_assessable without enough readings from one source on both sides.
    The window follows the sampling by default: from 30 minutes to 120 for hourly readings.
    """
    now = moment(stay, minute)
    asked = pd.Categorical([vital]).repeat(len(now)) if isinstance(vital, str) else pd.Categorical(vital)
    codes = np.full(len(now), _NOT_ASSESSABLE)
    levels = np.full(len(now), np.nan)
    for code, name in enumerate(asked.categories):
        rows = np.flatnonzero(asked.codes == code)
        runs = _rows_of(abstraction.runs, name)
        if len(rows) and len(runs):
            sign = _Sign(_rows_of(abstraction.readings, name), runs, _rows_of(abstraction.changes, name))
            codes[rows], levels[rows] = _respond(sign, now[rows], window, late)
    return pd.DataFrame({"observed": pd.Categorical.from_codes(codes, dtype=OBSERVED), "level": levels})
