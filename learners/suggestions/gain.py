"""What a suggestion is worth on cases that its search never saw."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit

from learners.estimators.newton import solve_logistic
from learners.patterns.evidence import Sample, alike
from learners.suggestions.proposal import REFINEMENTS, Proposal, Round
from learners.training.folds import patient_folds

FOLDS = 5


def held_out_gains(
    propose: Callable[[Sample, np.ndarray], Round], sample: Sample, proposals: list[Proposal], seed: int
) -> list[dict[str, Any]]:
    """Repeat the search in each training fold, and score what it finds there on the rest.

    A proposal is stood in for by the fold's of the same kind and rank. Picking the one that resembles it
    would let the held-out cases, which helped to choose it, choose their own predictor.
    """
    fold = patient_folds(sample.y, sample.patient, FOLDS, seed)
    before, after = 0.0, np.zeros(len(proposals))
    found_in = np.zeros(len(proposals), int)
    for rows in (fold != number for number in np.unique(fold)):
        again = propose(sample, rows)
        unchanged = _squared_error([again.before], sample.y, rows)
        before += unchanged
        stand_ins = dict(zip(_ranks(again.proposals), again.proposals, strict=True))
        for place, (rank, proposal) in enumerate(zip(_ranks(proposals), proposals, strict=True)):
            twin = stand_ins.get(rank)
            after[place] += unchanged if twin is None else _squared_error(_with(twin, again), sample.y, rows)
            found_in[place] += any(_same(proposal, other) for other in again.proposals)
    return [
        {
            "brier_before": before / len(fold),
            "brier_after": error / len(fold),
            "share": 1 - error / before,
            "found_in": times,
            "folds": len(np.unique(fold)),
        }
        for error, times in zip(after.tolist(), found_in.tolist(), strict=True)
    ]


def _ranks(proposals: list[Proposal]) -> list[tuple[str, int]]:
    """Each proposal's search and its place there. Exceptions and added conditions come from one search."""
    lists = ["exception" if p.kind == "added_condition" else p.kind for p in proposals]
    return [(name, lists[:place].count(name)) for place, name in enumerate(lists)]


def _with(proposal: Proposal, found: Round) -> list[np.ndarray]:
    """A refinement replaces its rule; a new rule stands beside the model's score."""
    return [proposal.holds] if proposal.kind in REFINEMENTS else [found.before, proposal.holds]


def _same(one: Proposal, other: Proposal) -> bool:
    return alike(one.group, other.group) or (
        alike(one.group, other.others) and alike(one.others, other.group)
    )


def _squared_error(columns: list[np.ndarray], y: np.ndarray, rows: np.ndarray) -> float:
    """The held-out cases' summed squared error, with risks fitted to `rows`."""
    X, known = np.column_stack(columns).astype(float), y[rows]
    if known.all() or not known.any():
        return float(np.count_nonzero(y[~rows] != known.any()))
    fit = solve_logistic(X[rows], known, np.ones(len(known)), C=10, signs=np.zeros(len(columns)))
    return float(((expit(fit.decision(X[~rows])) - y[~rows]) ** 2).sum())
