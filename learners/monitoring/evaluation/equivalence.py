"""Whether a recommendation has the same expected effects as what the doctor did (the paper's Figure 8).

The doctor's whole intervention of that minute is compared with the same intervention in which one drug's
part is replaced by the recommendation.
"""

import numpy as np
import pandas as pd

from kb.effects import expected_effects
from kb.records.model import moment
from learners.monitoring.evaluation.heldout import as_signs, recommended_interventions
from learners.monitoring.learning.examples import Examples
from learners.monitoring.state.variables import HEART_RATE, PRESSURE

SAME = {"same_pressure": PRESSURE, "same_heart_rate": HEART_RATE, "same_effects": None}
_COLUMNS = ["stay", "minute", "drug", "before", "after", "change", "comparable", "unit"]


def equivalence(examples: Examples, scores: pd.DataFrame) -> pd.DataFrame:
    """The columns of SAME, row for row with `scores`: 1 the same, 0 different, -1 not assessable."""
    same = np.full((len(scores), len(SAME)), -1, np.int8)
    chosen = (scores["task"] == "intervention").to_numpy()
    if chosen.any():
        same[chosen] = _compared(examples, scores[chosen])
    return pd.DataFrame(same, scores.index, list(SAME))


def _compared(examples: Examples, rows: pd.DataFrame) -> np.ndarray:
    changes, records = examples.changes, examples.records
    when = moment(changes["stay"], changes["minute"])
    minutes, actual_case = np.unique(when, return_inverse=True)
    done = changes[_COLUMNS].astype({"drug": "str", "change": "str"}).assign(case=actual_case)
    actual = np.searchsorted(minutes, rows.index)
    sign = as_signs(rows["recommended"])
    # Where both keep the drug, the recommended intervention is the doctor's own.
    differs = (sign != 0) | (rows["actual"] != "keep").to_numpy()
    recommended = np.where(differs, len(minutes) + np.arange(len(rows)), actual)
    pairs = pd.DataFrame({"case": actual, "replaced": rows["drug"].to_numpy(), "new": recommended})[differs]
    others = done.merge(pairs, on="case").query("drug != replaced")
    own = recommended_interventions(examples, rows.assign(sign=sign))
    parts = [done, others.assign(case=others["new"]), own.assign(case=recommended[own.index])]
    cases = pd.concat([part[[*_COLUMNS, "case"]] for part in parts], ignore_index=True)
    effects = expected_effects(examples.definition.knowledge, cases, records.stays, records=records)

    size = len(minutes) + len(rows)
    moved, vitals = _moves_by_case(effects, size)
    silent = cases.drop(effects["intervention"].unique())
    unexplained = (np.bincount(cases["case"], minlength=size) > 0) & ~moved.any(axis=1)
    unknown_drugs = set(silent["drug"]) - set(cases["drug"].drop(silent.index))
    assessable = ~rows["drug"].isin(unknown_drugs).to_numpy()
    for side in (actual, recommended):
        own_change = pd.MultiIndex.from_arrays([side, rows["drug"]])
        assessable &= ~unexplained[side] & ~own_change.isin(
            pd.MultiIndex.from_frame(silent[["case", "drug"]])
        )
    alike = moved[actual] == moved[recommended]
    found = [alike[:, vitals == vital if vital else slice(None)].all(axis=1) for vital in SAME.values()]
    return np.where(assessable[:, None], np.transpose(found), -1)


def _moves_by_case(effects: pd.DataFrame, cases: int) -> tuple[np.ndarray, np.ndarray]:
    """Cases × vital signs: 1 for up, 2 for down, 3 for both, 0 for no effect."""
    codes, vitals = pd.factorize(effects["vital"])
    moved = np.zeros((cases, len(vitals)), np.int8)
    np.bitwise_or.at(
        moved, (effects["case"].to_numpy(int), codes), np.where(effects["direction"] == "up", 1, 2)
    )
    return moved, vitals.to_numpy()
