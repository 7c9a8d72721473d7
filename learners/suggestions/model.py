"""Where the model errs, and rules that would tell it something new."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import logit

from learners.patterns.atoms import Atoms
from learners.patterns.evidence import Sample, alike
from learners.patterns.findings import Direction, search_atoms
from learners.suggestions.proposal import ALPHA, Proposal, ProposalKind, Round

MOST_SUBGROUPS = 2  # of each kind of error


class _Question(NamedTuple):
    kind: ProposalKind
    cases: np.ndarray
    sample: Sample
    direction: Direction
    alpha: float
    most: int | None


class ModelSearch:
    """`advice` holds each existing rule's sign and the cases in which it is true."""

    def __init__(
        self,
        table: pd.DataFrame,
        score: np.ndarray,
        act: np.ndarray,
        advice: Sequence[tuple[int, np.ndarray]],
    ):
        self.atoms = Atoms.of(table)
        self.act = act
        self.advice = advice
        self.rank = np.unique(score, return_inverse=True)[1]

    def propose(self, sample: Sample, rows: np.ndarray) -> Round:
        banded = Sample(sample.y, _bands(self.rank, sample.y, rows), sample.patient)
        questions = [
            _Question("new_rule", np.ones_like(rows), banded, "either", ALPHA / 2, None),
            # A model's decisions follow the variables even on noise, so errors are sought within a decision.
            _Question("missed", ~self.act, sample, "more", ALPHA / 4, MOST_SUBGROUPS),
            _Question("needless", self.act, sample, "fewer", ALPHA / 4, MOST_SUBGROUPS),
        ]
        tested = 0
        proposals = []
        for question in questions:
            tested_here, proposed = self._answer(question, rows)
            tested += tested_here
            proposals += proposed
        training = banded.take(rows)
        risk = (training.events + training.y.mean()) / (training.sizes + 1)  # never quite 0 or 1
        return Round(tested, proposals, logit(risk.clip(1e-9, 1 - 1e-9))[banded.strata])

    def _answer(self, question: _Question, rows: np.ndarray) -> tuple[int, list[Proposal]]:
        """How many patterns were tested, and the proposals that come of them."""
        shown = question.cases & rows
        found, conjunctions = search_atoms(
            self.atoms.take(shown), question.sample.take(shown), question.direction, question.alpha
        )
        proposals = []
        for finding, conjunction in zip(found.findings[: question.most], conjunctions, strict=False):
            holds = self.atoms.mask(conjunction)
            sign = 1 if finding.direction == "more" else -1
            if question.kind == "new_rule" and self._is_advice(sign, holds):
                continue
            proposal = Proposal(
                kind=question.kind,
                when=finding.condition,
                change=finding.condition,
                sign=sign,
                holds=holds,
                group=question.cases & holds,
                others=question.cases & ~holds,
                p_value=finding.p_value,
            )
            proposals.append(proposal)
        return found.tested, proposals

    def _is_advice(self, sign: int, holds: np.ndarray) -> bool:
        return any(alike(holds, old if sign == old_sign else ~old) for old_sign, old in self.advice)


def _bands(rank: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each case's band of scores, within which `rows` show no rise in the event rate.

    These are isotonic regression's steps, so any score will do, calibrated or not. Fixed quantiles would not:
    on noise a held-out score runs against the outcome, and allowing for that would invent patterns.
    """
    ranks, place, sizes = np.unique(rank[rows], return_inverse=True, return_counts=True)
    steps = isotonic_regression(np.bincount(place, y[rows]) / sizes, weights=sizes).blocks
    return np.searchsorted(ranks[steps[1:-1]], rank, side="right")
