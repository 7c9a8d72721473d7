"""Variables that alone nearly give the outcome away, as those recorded after the decision tend to."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from kb.frozen import Result
from learners.estimators.columns import as_numbers
from learners.metrics.estimates import Codes, Flags, Floats
from learners.metrics.groups import is_measured, level_codes
from learners.metrics.ranking import Ranking, area

SUSPICIOUS_AUC = 0.95
HONEST_AUC = 0.9  # that of an excellent finding, which in a small study often passes 0.95 by chance
FEWEST = 8  # cases of each outcome; fewer are too often separated by chance
SAMPLED = 2_500  # cases of each outcome; enough to know an AUC near 0.95 within 0.01
PURE = 0.98
BINS = 20

Channel = Literal["missing", "values"]
SENTENCES: dict[Channel, str] = {
    "missing": "Whether {name} was recorded at all nearly gives the outcome away.",
    "values": "{name} alone nearly gives the outcome away.",
}


class Giveaway(Result):
    variable: str
    through: Channel  # whether it is the values that tell, or their being missing
    auc: float
    sentence: str


class _Evidence(NamedTuple):
    auc: float
    marks_rarer_outcome: bool


def giveaways(table: Mapping[str, pd.Series], y: Flags) -> tuple[Giveaway, ...]:
    """The suspicious columns of the typed `table`, the most telling first."""
    events = np.flatnonzero(y)
    others = np.flatnonzero(~y)
    if min(len(events), len(others)) < FEWEST:
        return ()
    sample = np.concatenate([_spread_over(events), _spread_over(others)])
    rarer = y if len(events) <= len(others) else ~y
    suspicious = _suspicious_auc(len(events), len(others))
    found = []
    for name, column in table.items():
        for through, evidence in _evidence(column, y, rarer, sample).items():
            if evidence.auc >= suspicious or evidence.marks_rarer_outcome:
                sentence = SENTENCES[through].format(name=name) + " Is it really known before the decision?"
                found.append(Giveaway(variable=name, through=through, auc=evidence.auc, sentence=sentence))
                break
    return tuple(sorted(found, key=lambda giveaway: -giveaway.auc))


def _suspicious_auc(events: int, others: int) -> float:
    """Beyond what an excellent finding reaches by chance, by Hanley and McNeil's variance, or perfect."""
    auc = HONEST_AUC
    among_events = (events - 1) * (auc / (2 - auc) - auc**2)
    among_others = (others - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    variance = (auc * (1 - auc) + among_events + among_others) / (events * others)
    return float(np.clip(auc + 1.645 * np.sqrt(variance), SUSPICIOUS_AUC, 0.999))


def _spread_over(rows: Codes) -> Codes:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), SAMPLED)).astype(int)]


def _evidence(column: pd.Series, y: Flags, rarer: Flags, sample: Codes) -> dict[Channel, _Evidence]:
    if is_measured(column):
        values = as_numbers(column)
        missing = np.isnan(values)
        by_value = _Evidence(_measured_auc(values[sample], y[sample]), marks_rarer_outcome=False)
    else:
        codes = level_codes(column)[0] + 1
        missing = codes == 0
        by_value = _Evidence(_held_out_auc(codes[sample], y[sample]), _marks(codes, rarer))
    if not missing.any():
        return {"values": by_value}
    gap = abs(missing[y].mean() - missing[~y].mean())
    by_absence = _Evidence(float(1 + gap) / 2, _marks(missing.astype(int), rarer))
    return {"missing": by_absence, "values": by_value}


def _marks(codes: Codes, rarer: Flags) -> bool:
    """Do levels found almost only in the rarer outcome hold most of it? A tumour's grade would, even if
    it were left blank too often for a high AUC."""
    hits = np.bincount(codes, rarer)
    sizes = np.bincount(codes)
    telling = (sizes >= 2 * FEWEST) & (hits >= PURE * sizes)
    return bool(hits[telling].sum() > hits.sum() / 2)


def _measured_auc(values: Floats, y: Flags) -> float:
    """The better of the values' own order and of their bins, which also catch "too high or too low"."""
    missing = np.isnan(values)
    present = np.sort(values[~missing])
    if len(present) == 0:
        return 0.5
    filled = np.where(missing, present[len(present) // 2], values)
    in_order = _auc(y, filled)
    cuts = present[np.arange(1, BINS) * len(present) // BINS]
    bins = np.where(missing, BINS, np.searchsorted(cuts, filled))
    return max(in_order, 1 - in_order, _held_out_auc(bins, y))


def _held_out_auc(codes: Codes, y: Flags) -> float:
    """Each half of the cases is scored by its level's event rate in the other half. Otherwise a
    variable with a level for every case would look perfect."""
    half = np.arange(len(y)) % 2
    cell = 2 * codes + half
    size = 2 * (int(codes.max()) + 1)
    rates = (np.bincount(cell, y, size) + y.mean()) / (np.bincount(cell, minlength=size) + 1)
    same_level_in_other_half = 2 * codes + 1 - half
    return _auc(y, rates[same_level_in_other_half])


def _auc(y: Flags, score: Floats) -> float:
    found = area(Ranking(y, score))
    return found.value if found else 0.5
