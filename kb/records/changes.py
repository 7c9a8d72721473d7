"""Interventions: the starts, stops and real changes of dose in the records."""

import numpy as np
import pandas as pd

from kb.records.infusions import PAUSE, continues, joined
from kb.records.model import Records, starts_group

CHANGES = pd.CategoricalDtype(["start", "stop", "up", "down"])
_COLUMNS = ["stay", "minute", "drug", "before", "after", "change", "comparable"]
_COLUMNS += ["previous_start", "end", "unit", "known"]
_MINUTES = dict.fromkeys(("minute", "previous_start", "end", "known"), np.int32)
_TYPES = _MINUTES | {"change": CHANGES, "unit": "str"}


def _beginnings(doses: pd.DataFrame, was_running: np.ndarray, is_first: np.ndarray) -> pd.DataFrame:
    """The starts, rises and falls with which doses begin."""
    previous = doses[["start", "end", "rate"]].shift()
    before = previous["rate"].where(was_running, 0.0)
    off_since = previous["end"].mask(is_first, np.minimum(doses["start"], 0))
    beginnings = doses.assign(
        minute=doses["start"],
        before=before,
        after=doses["rate"],
        change=np.select([~was_running, doses["rate"] > before], ["start", "up"], "down"),
        previous_start=previous["start"].where(was_running, off_since),
        known=doses["start"],
    )
    same_unit = ~starts_group(doses["unit"].cat.codes)
    after_assumed_end = ~is_first & ~doses["end_known"].shift(fill_value=True)
    charted_again = after_assumed_end & same_unit & (doses["rate"] == previous["rate"])
    is_change = was_running & same_unit  # across a change of unit nobody can tell up from down
    is_start = ~was_running & ~charted_again
    return beginnings[is_change | is_start]


def _stops(
    doses: pd.DataFrame, was_running: np.ndarray, is_first: np.ndarray, stays: pd.DataFrame
) -> pd.DataFrame:
    """The recorded ends, before discharge, after which the drug is off."""
    discharge = stays["los_min"].reindex(doses["stay"]).to_numpy()
    is_last = np.roll(is_first, -1)
    runs_on = np.roll(was_running, -1)
    off_until = doses["start"].shift(-1).mask(is_last, np.fmax(discharge, doses["end"]))
    stops = doses.assign(
        minute=doses["end"],
        before=doses["rate"],
        after=0.0,
        change="stop",
        previous_start=doses["start"],
        end=off_until,
        known=doses["end"] + PAUSE,
    )
    until_discharge = doses["end"] >= discharge
    return stops[doses["end_known"] & ~runs_on & ~until_discharge]


def interventions(records: Records) -> pd.DataFrame:
    """Every intervention, by stay and minute.

    Columns: stay, minute, drug, before, after, change, comparable, previous_start, end, unit, known.
    The rate `before` held from `previous_start`, and the rate `after` holds until `end`. A brief pause, an
    assumed end and the end of the stay are not stops. A stop is told from a pause only a little later, so
    whatever feeds a recommendation may use only the rows whose `known` minute has passed.
    """
    doses = joined(records.doses.astype({"drug": "category", "unit": "category"}), PAUSE)
    was_running = continues(doses, PAUSE)
    is_first = starts_group(doses["stay"], doses["drug"].cat.codes)
    beginnings = _beginnings(doses, was_running, is_first)
    stops = _stops(doses, was_running, is_first, records.stays)
    found = pd.concat([beginnings, stops])[_COLUMNS].astype(_TYPES)
    return found.sort_values(["stay", "minute", "drug"], ignore_index=True)
