"""Two iterations, compared on the cases that they share."""

import numpy as np
import pandas as pd

from learners.metrics.estimates import Flags, Report
from learners.metrics.patients import Patients
from learners.metrics.report import Arm


def paired(a: pd.DataFrame, b: pd.DataFrame, *, cost_ratio: float | None = None) -> Report:
    """The later iteration `b` against the earlier `a`; see docs/methods/statistics.md.

    Both are indexed by case key, with the columns `event`, `score`, `act` and, optionally, `patient` and
    `fold`. A case whose outcome changed is listed and left out of the tests, since the two iterations were
    not judged against the same truth there. Net benefit needs a `cost_ratio`.
    """
    in_b = b.index.get_indexer(a.index)
    kept = in_b >= 0
    event, act = a["event"].to_numpy(bool), a["act"].to_numpy(bool)
    changed = np.zeros(len(a), dtype=bool)
    changed[kept] = event[kept] != b["event"].to_numpy(bool)[in_b[kept]]
    added = np.ones(len(b), dtype=bool)
    added[in_b[kept]] = False
    shared, missed = kept & ~changed, event & ~act
    return _on_shared_cases(a[shared], b.iloc[in_b[shared]], cost_ratio) | {
        "added": _keys(b, added),
        "removed": _keys(a, ~kept),
        "outcome_changed": _keys(a, changed),
        "missed_then_removed": _keys(a, missed & ~kept),
        "missed_then_changed": _keys(a, missed & changed),
    }


def _on_shared_cases(a: pd.DataFrame, b: pd.DataFrame, cost_ratio: float | None) -> Report:
    y = b["event"].to_numpy(bool)
    # If only one iteration knew that patients repeat, they repeat all the same.
    patients = min((Patients(side.get("patient"), len(y)) for side in (a, b)), key=lambda found: found.count)
    before, after = (Arm.of(y, side["act"].to_numpy(bool), side["score"].to_numpy(float)) for side in (a, b))
    started, stopped = after.act & ~before.act, before.act & ~after.act
    return {
        "shared": len(y),
        "events": int(y.sum()),
        "refolded": "fold" in a and "fold" in b and not np.array_equal(a["fold"], b["fold"]),
        "a": before.figures(y, patients),
        "b": after.figures(y, patients),
        "differences": after.gain_over(before, y, patients, 1 / cost_ratio if cost_ratio else None),
        "better": {"caught": _keys(b, started & y), "spared": _keys(b, stopped & ~y)},
        "worse": {"missed": _keys(b, stopped & y), "needless": _keys(b, started & ~y)},
    }


def _keys(cases: pd.DataFrame, chosen: Flags) -> list[int]:
    return cases.index[chosen].tolist()
