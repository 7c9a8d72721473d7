"""A drug's direction is also learned from the changes of the task's other drugs with the same sign.

Raising a drug that lowers the sign counts as lowering one that raises it. This helps most where a drug has
few changes of its own, so the borrowed ones together never weigh more than a few hundred.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from learners.monitoring.learning.examples import Examples
from learners.training.advice import advice_values
from learners.training.cases import Cases

MOST_BORROWED = 300  # changes' worth of weight
# A drug's own columns that mean the same for any drug, and those whose sign follows the way of a change.
_ALIKE = ("_running", "_minutes_since_change", "_log_minutes", "_answered_gap")
_SIGNED = ("_last_change", "_fresh_change")


def with_borrowed_changes(
    cases: Cases, examples: Examples, drug: str, train: np.ndarray, followed: Mapping[str, str]
) -> Cases:
    """The drug's own direction cases, and others from the same training examples.

    `followed` overrules some drugs' signs. Nothing is borrowed without the titration state.
    """
    tables = [cases.table]
    went_up = [cases.y]
    patients = [cases.patient]
    for lender, agreement in _lenders(examples, drug, followed):
        moves = examples.moves[lender]
        rows = moves.titrated & train
        tables.append(_as_if(examples, examples.state[rows], drug, lender, agreement))
        went_up.append(moves.sign[rows] * agreement > 0)
        patients.append(examples["patient"][rows])
    borrowed = sum(map(len, tables[1:]))
    if not borrowed:
        return cases
    table = pd.concat(tables)
    return replace(
        cases,
        table=table,
        y=np.concatenate(went_up),
        patient=np.concatenate(patients),
        advice_values=advice_values(cases.advice, table, cases.dictionary),
        weight=np.append(cases.weights, np.full(borrowed, min(1, MOST_BORROWED / borrowed))),
    )


def _lenders(examples: Examples, drug: str, followed: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """Each, with 1 if it moves the sign as the drug does, or -1."""
    signs = {**examples.spec.titrated_to, **followed}
    effect = examples.definition.effect_on_sign
    for lender in signs:
        agreement = effect(drug) * effect(lender)
        if lender != drug and signs[lender] == signs[drug] and agreement:
            yield lender, agreement


def _as_if(examples: Examples, state: pd.DataFrame, drug: str, lender: str, agreement: int) -> pd.DataFrame:
    """Doses do not carry over from one drug to another, so whatever else rests on a drug is unknown."""
    spec = examples.spec
    of_drugs = [name for name in state if not spec.drug_columns.keys().isdisjoint(spec.measured([name]))]
    changed = state.copy()
    changed.loc[:, of_drugs] = np.nan
    for ending in _ALIKE:
        changed[drug + ending] = state[lender + ending]
    for ending in _SIGNED:
        changed[drug + ending] = state[lender + ending] * agreement
    return changed
