"""Whether a recommendation has the same expected effects as what the doctor did (the paper's Figure 8).

The doctor's whole intervention of that minute is compared with the same intervention in which one drug's
part is replaced by the recommendation.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kb.effects import expected_effects
from kb.records.model import moment
from learners.monitoring.evaluation.heldout import as_signs, recommended_interventions
from learners.monitoring.learning.examples import Examples
from learners.monitoring.state.variables import HEART_RATE, PRESSURE

SAME = {"same_pressure": PRESSURE, "same_heart_rate": HEART_RATE, "same_effects": None}
_COLUMNS = ["stay", "minute", "drug", "before", "after", "change", "comparable", "unit"]


@dataclass(frozen=True)
class _Cases:
    """Whole interventions, numbered: the doctors' own, and each with one drug's part replaced."""

    changes: pd.DataFrame  # with the number of their `case`
    actual: np.ndarray  # for each row of the scores
    recommended: np.ndarray
    count: int


def equivalence(examples: Examples, scores: pd.DataFrame) -> pd.DataFrame:
    """The columns of SAME, row for row with `scores`: 1 the same, 0 different, -1 not assessable."""
    same = np.full((len(scores), len(SAME)), -1, np.int8)
    chosen = (scores["task"] == "intervention").to_numpy()
    if chosen.any():
        same[chosen] = _compared(examples, scores[chosen])
    return pd.DataFrame(same, scores.index, list(SAME))


def _compared(examples: Examples, rows: pd.DataFrame) -> np.ndarray:
    records = examples.records
    cases = _cases(examples, rows)
    effects = expected_effects(examples.definition.knowledge, cases.changes, records.stays, records=records)
    moved, vitals = _moves_by_case(effects, cases.count)
    alike = moved[cases.actual] == moved[cases.recommended]
    same = [alike[:, vitals == vital if vital else slice(None)].all(axis=1) for vital in SAME.values()]
    assessable = _assessable(cases, effects, moved, rows["drug"])
    return np.where(assessable[:, None], np.transpose(same), -1)


def _cases(examples: Examples, rows: pd.DataFrame) -> _Cases:
    changes = examples.changes
    minutes, case_of_change = np.unique(moment(changes["stay"], changes["minute"]), return_inverse=True)
    done = changes[_COLUMNS].astype({"drug": "str", "change": "str"}).assign(case=case_of_change)
    actual = np.searchsorted(minutes, rows.index)
    sign = as_signs(rows["recommended"])
    # Where both keep the drug, the recommended intervention is the doctor's own.
    differs = (sign != 0) | (rows["actual"] != "keep").to_numpy()
    recommended = np.where(differs, len(minutes) + np.arange(len(rows)), actual)
    pairs = pd.DataFrame({"case": actual, "replaced": rows["drug"].to_numpy(), "new": recommended})[differs]
    of_other_drugs = done.merge(pairs, on="case").query("drug != replaced")
    advised = recommended_interventions(examples, rows.assign(sign=sign))
    parts = [
        done,
        of_other_drugs.assign(case=of_other_drugs["new"]),
        advised.assign(case=recommended[advised.index]),
    ]
    every_change = pd.concat([part[[*_COLUMNS, "case"]] for part in parts], ignore_index=True)
    return _Cases(every_change, actual, recommended, count=len(minutes) + len(rows))


def _assessable(cases: _Cases, effects: pd.DataFrame, moved: np.ndarray, drug: pd.Series) -> np.ndarray:
    """Whether the knowledge base has an effect for both interventions, and for the drug's part in each."""
    silent = cases.changes.drop(effects["intervention"].unique())
    silent_parts = pd.MultiIndex.from_frame(silent[["case", "drug"]])
    has_changes = np.bincount(cases.changes["case"], minlength=cases.count) > 0
    unexplained = has_changes & ~moved.any(axis=1)
    unknown_drugs = set(silent["drug"]) - set(cases.changes["drug"].drop(silent.index))
    assessable = ~drug.isin(unknown_drugs).to_numpy()
    for case in (cases.actual, cases.recommended):
        assessable &= ~unexplained[case]
        assessable &= ~pd.MultiIndex.from_arrays([case, drug]).isin(silent_parts)
    return assessable


def _moves_by_case(effects: pd.DataFrame, cases: int) -> tuple[np.ndarray, np.ndarray]:
    """Cases × vital signs: 1 for up, 2 for down, 3 for both, 0 for no effect."""
    codes, vitals = pd.factorize(effects["vital"])
    moved = np.zeros((cases, len(vitals)), np.int8)
    np.bitwise_or.at(
        moved, (effects["case"].to_numpy(int), codes), np.where(effects["direction"] == "up", 1, 2)
    )
    return moved, vitals.to_numpy()
