"""What vital signs do when nobody intervenes.

Physicians act on extreme values, and extreme values drift back by themselves. So each effect is compared
with quiet times at which its vital sign stood at the same level and had just moved as far.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kb.conflicts.figures import ByVerdict
from kb.levels import Abstraction, observed
from kb.levels.abstraction import vital_rows
from kb.records.model import moment

_LEAST_QUIET = 30  # minutes since the last intervention
_SPACING = 7  # minutes between the times tried; it shares no factor with the usual charting intervals
_MOST_TIMES = 100_000  # for each vital sign
# The widths of the bands that are matched, in standard deviations of the vital sign's level.
_LEVEL_BAND, _MOVE_BAND = 0.2, 0.5


def moves(seen: pd.Series) -> np.ndarray:
    """+1 for up, -1 for down and otherwise 0."""
    return (seen == "up").to_numpy(int) - (seen == "down").to_numpy(int)


@dataclass(frozen=True)
class Comparison:
    """`gain` is how far (strong - contradictory) exceeds its value at quiet times, as a share of effects."""

    matched: int
    patients: int  # how many equal contributors they are worth
    observed: ByVerdict[float]  # the shares among the matched effects
    chance: ByVerdict[float]
    gain: float
    variance: float


class QuietTimes:
    """Assessable times without an intervention, counted by band, patient and move.

    `band_of` has the band of each of `effects`: -1 if it is not assessable, or if no quiet time shares it.
    """

    def __init__(
        self,
        abstraction: Abstraction,
        interventions: pd.DataFrame,
        effects: pd.DataFrame,
        window: int | None,
        patient: pd.Series,
    ):
        self.patient = patient
        self.response_minutes: dict[str, float] = {}
        self.band_of = np.full(len(effects), -1)
        acted = np.sort(moment(interventions["stay"], interventions["minute"]))
        places = vital_rows(abstraction.readings)
        tallies = [np.empty((0, 4), int)]
        bands = 0
        assessable = np.flatnonzero(effects["observed"] != "not_assessable")
        for vital, rows in effects.iloc[assessable].groupby("vital").indices.items():
            runs = abstraction.runs[abstraction.runs["vital"] == vital]
            margin = np.maximum(runs["window"].to_numpy(), _LEAST_QUIET)
            self.response_minutes[vital] = float(window or np.median(margin))
            times = _quiet(acted, runs, np.maximum(margin, window or 0))
            times = times.join(observed(abstraction, times["stay"], times["minute"], vital, window))
            times = times[times["observed"] != "not_assessable"]
            readings = abstraction.readings.iloc[places[vital]]
            keys, own = _keys(readings, times["level"].std(), [times, effects.iloc[assessable[rows]]])
            band, known = pd.factorize(keys)
            found = pd.Index(known).get_indexer(own)
            self.band_of[assessable[rows]] = np.where(found < 0, -1, bands + found)
            who = patient.reindex(times["stay"]).to_numpy()
            tally = pd.DataFrame({"band": bands + band, "who": who, "move": moves(times["observed"])})
            tallies.append(tally.value_counts(sort=False).reset_index().to_numpy(int))
            bands += len(known)
        self.band, self.who, self.move, self.count = np.concatenate(tallies).T
        self.table = np.zeros((bands, 3))  # band × (down, stable, up)
        np.add.at(self.table, (self.band, self.move + 1), self.count)

    def compare(
        self, band: np.ndarray, expected: np.ndarray, move: np.ndarray, who: np.ndarray
    ) -> Comparison:
        """The variance is by patient, and counts a patient's effects and quiet times together."""
        size = len(band)
        times = self.table.sum(axis=1)
        shares = self.table / times[:, None]
        drift = shares[:, 2] - shares[:, 0]
        excess = expected * (move - drift[band])
        gain = float(excess.mean())
        leaning = np.bincount(band, expected, len(times)) / times
        from_quiet = leaning[self.band] * self.count * (self.move - drift[self.band])
        influence = np.bincount(who, excess - gain, len(self.patient))
        influence -= np.bincount(self.who, from_quiet, len(self.patient))
        # One patient with most of the effects makes a sample of about one, however many others there are.
        each = np.bincount(who)
        worth = size**2 / float(each @ each)
        variance = float(influence @ influence) / size**2 * worth / max(worth - 1, 1)
        chance = _by_verdict(lambda side: shares[band, 1 + side * expected].mean())
        seen = _by_verdict(lambda side: (move * expected == side).mean())
        return Comparison(size, int(worth + 0.5), seen, chance, gain, variance)


def _by_verdict(share: Callable[[int], float]) -> ByVerdict[float]:
    """`share` is asked for a move as expected (1), for none (0) and for one the other way (-1)."""
    return ByVerdict[float](strong=share(1), weak=share(0), contradictory=share(-1))


def _keys(readings: pd.DataFrame, spread: float, tables: Iterable[pd.DataFrame]) -> list[np.ndarray]:
    """For each time, one number for the bands of its level and of the last reading's distance from that.

    The fall that prompts an intervention can look like its contradiction; quiet times must share that fall.
    """
    used = readings["used"].to_numpy()
    when = moment(readings["stay"], readings["minute"])[used]
    values = readings["value"].to_numpy()[used]
    spread = spread if spread > 0 else 1.0
    keys = []
    for table in tables:
        last = values[np.searchsorted(when, moment(table["stay"], table["minute"]), side="right") - 1]
        level = table["level"].to_numpy()
        band = np.floor(level / (spread * _LEVEL_BAND))
        keys.append(band * 1000 + np.rint((last - level) / (spread * _MOVE_BAND)).clip(-499, 499))
    return keys


def _quiet(acted: np.ndarray, runs: pd.DataFrame, margin: np.ndarray) -> pd.DataFrame:
    """Evenly spaced times in the runs, with no intervention then or in the run's margin before.

    What is done later does not count: physicians go on to treat the patients who do not recover, so leaving
    those out would make doing nothing look better than it is.
    """
    length = (runs["end"] - runs["start"]).to_numpy(np.int64)
    ends = np.cumsum(length)
    along = np.arange(0, ends[-1], _SPACING * (1 + ends[-1] // (_SPACING * _MOST_TIMES)))
    run = np.searchsorted(ends, along, side="right")
    stay = runs["stay"].to_numpy()[run]
    minute = runs["end"].to_numpy()[run] - (ends[run] - along)
    now = moment(stay, minute)
    quiet = np.searchsorted(acted, now - margin[run]) == np.searchsorted(acted, now, side="right")
    return pd.DataFrame({"stay": stay[quiet], "minute": minute[quiet]})
