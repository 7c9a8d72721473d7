"""What a suggestion is worth on cases that its search never saw."""

import numpy as np
from scipy.special import expit

from learners.estimators.newton import solve_logistic
from learners.estimators.one_thread import on_one_thread
from learners.estimators.signed import SignedCases
from learners.patterns.evidence import Sample, alike
from learners.suggestions.proposal import Proposal, ProposalKind, Propose, Round
from learners.suggestions.results import Gain
from learners.suggestions.wording import gain_sentence
from learners.training.folds import patient_folds

FOLDS = 5


@on_one_thread()
def held_out_gains(
    propose: Propose, sample: Sample, proposals: list[Proposal], seed: int, weight: np.ndarray
) -> list[Gain]:
    """Repeat the search in each training fold, and score what it finds there on the rest.

    A proposal is stood in for by the fold's of the same kind and rank. Picking the one that resembles it
    would let the held-out cases, which helped to choose it, choose their own predictor.
    `weight` allows for censoring, and is 0 where the outcome is not known.
    """
    if not proposals:
        return []
    fold = patient_folds(sample.y, sample.patient, FOLDS, seed)
    error_before = 0.0
    error_after = np.zeros(len(proposals))
    found_in = np.zeros(len(proposals), int)
    for number in np.unique(fold):
        training = fold != number
        again = propose(sample, training & (weight > 0))
        unchanged = _squared_error([again.before], sample.y, weight, training)
        error_before += unchanged
        stand_ins = dict(zip(_ranks(again.proposals), again.proposals, strict=True))
        for place, rank in enumerate(_ranks(proposals)):
            if rank in stand_ins:
                error_after[place] += _squared_error(
                    _predictors(stand_ins[rank], again), sample.y, weight, training
                )
            else:
                error_after[place] += unchanged
            found_in[place] += any(_much_the_same(proposals[place], other) for other in again.proposals)
    return [
        _gain(proposal, error_before, float(error_after[place]), int(found_in[place]), fold)
        for place, proposal in enumerate(proposals)
    ]


def _gain(
    proposal: Proposal, error_before: float, error_after: float, found_in: int, fold: np.ndarray
) -> Gain:
    share = 1 - error_after / error_before
    folds = len(np.unique(fold))
    return Gain(
        brier_before=error_before / len(fold),
        brier_after=error_after / len(fold),
        share=share,
        found_in=found_in,
        folds=folds,
        sentence=gain_sentence(proposal, share, found_in, folds),
    )


def _ranks(proposals: list[Proposal]) -> list[tuple[ProposalKind, int]]:
    """Each proposal's search and its place there. Exceptions and added conditions come from one search."""
    searches: list[ProposalKind] = [
        "exception" if proposal.kind == "added_condition" else proposal.kind for proposal in proposals
    ]
    return [(search, searches[:place].count(search)) for place, search in enumerate(searches)]


def _predictors(proposal: Proposal, found: Round) -> list[np.ndarray]:
    """A refinement replaces its rule; a new rule stands beside the model's score."""
    return [proposal.holds] if proposal.refines_rule else [found.before, proposal.holds]


def _much_the_same(one: Proposal, other: Proposal) -> bool:
    sides_swapped = alike(one.group, other.others) and alike(one.others, other.group)
    return alike(one.group, other.group) or sides_swapped


def _squared_error(
    columns: list[np.ndarray], y: np.ndarray, weight: np.ndarray, training: np.ndarray
) -> float:
    """The other cases' summed squared error, with risks fitted to the `training` cases."""
    X = np.column_stack(columns).astype(float)
    held = ~training
    training = training & (weight > 0)
    known = y[training]
    if known.all() or not known.any():
        return float(weight[held] @ (y[held] != known.any()))
    cases = SignedCases(X[training], known, weight[training])
    fit = solve_logistic(cases, C=10, signs=np.zeros(len(columns))).linear
    return float(weight[held] @ (expit(fit.decision(X[held])) - y[held]) ** 2)
