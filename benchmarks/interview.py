"""The example in which the interview helps: does its gain hold in other draws of the same patients?"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

from ableapp.demo.diabetes import SMALL, progression_draft, progression_table
from benchmarks.advice import FEWEST_OF_A_CLASS, additive
from benchmarks.harness import Row, best_of
from learners.cohort import Cohort, prepare

DRAWS = 200


def aucs(cohort: Cohort, rows: np.ndarray, size: int) -> list[float]:
    """Without the advice and with it, trained on the first of these rows and tested on the others."""
    train, test = rows[:size], rows[size:]
    return [
        roc_auc_score(cohort.y[test], additive(cohort, train, test, advised=advised))
        for advised in (False, True)
    ]


def orders(cohort: Cohort, size: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(size)
    for _ in range(DRAWS):
        rows = rng.permutation(len(cohort))
        if np.bincount(cohort.y[rows[:size]], minlength=2).min() >= FEWEST_OF_A_CLASS:
            yield rows


def measure() -> Iterator[Row]:
    table = progression_table()
    cohort = prepare(table, progression_draft().without_seal().freeze())
    in_order = np.argsort(
        (table["group"] == "rest").to_numpy(), kind="stable"
    )  # the example's own come first
    for size in (SMALL, 2 * SMALL, 4 * SMALL):
        without, advised = np.transpose([aucs(cohort, rows, size) for rows in orders(cohort, size)])
        gains = advised - without
        note = (
            f"mean AUC {advised.mean():.3f} with the interview and {without.mean():.3f} without; "
            f"better in {(gains > 0).mean():.0%} of {len(gains)} draws"
        )
        if size == SMALL:
            own_without, own = aucs(cohort, in_order, size)
            smaller = (gains < own - own_without).mean()
            note += f". The example's own patients give {own:.3f} and {own_without:.3f}"
            note += f", a larger gain than {smaller:.0%} of draws"
        fit = partial(additive, cohort, in_order[:size], in_order[size:])
        yield Row(f"Fit to {size} diabetes patients, and score the others", best_of(fit), note=note)
