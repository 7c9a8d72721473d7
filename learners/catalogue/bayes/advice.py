"""What a piece of advice adds in Naive Bayes: its stated size, corrected by the cases, and never reversed."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit, softmax

from learners.catalogue.bayes.scorer import AdviceEvidence
from learners.estimators.naive_bayes_counts import Counted, Fold, Learnt
from learners.estimators.naive_bayes_evidence import ByLevel
from learners.training.advice import AdviceColumn, Piece

BELIEF = 0.7  # the chance that a piece is about right, before any case is seen
DOUBT = 0.6  # how far it may then be from its stated size, as a share of that size
SPREAD_IF_WRONG = 1.0  # of its log odds ratio, around zero


@dataclass(frozen=True)
class LearntPiece:
    """A piece's evidence in a fold's full model, and what it adds for each case that the fold asked about."""

    evidence: AdviceEvidence
    added: np.ndarray


@dataclass(frozen=True)
class SoleVariable:
    """The one variable that a piece reads."""

    name: str
    column: Counted
    piece_code: np.ndarray  # the piece's code at each of the variable's

    @classmethod
    def of(cls, name: str, column: Counted, piece: Counted) -> "SoleVariable":
        piece_code = np.full(len(column.values) + 1, len(piece.values))
        piece_code[column.codes] = piece.codes
        return cls(name, column, piece_code)


def as_in_weka(column: Counted, fold: Fold) -> LearntPiece:
    """A rule as one more yes/no variable, whatever its author said of it."""
    learnt = fold.learn(column)
    assert isinstance(learnt.evidence, ByLevel)
    return LearntPiece(AdviceEvidence.of_rule(*learnt.evidence.log_ratio.tolist()), learnt.added)


class StatedPiece:
    """A piece's log odds ratio in each of a fold's models: the stated one, averaged with the cases'."""

    def __init__(self, piece: Piece, column: Counted, fold: Fold):
        self.direction = piece.direction
        self.fold = fold
        counts = fold.training_counts(column)[:, :-1]
        advice = AdviceColumn.from_counts(piece, column.values, counts.sum(axis=0))
        self.by_code = np.append(advice.curve.at(column.values), np.nan)
        moments = fold.moments(self.by_code, counts, column.codes[fold.inner])
        centre = moments.mean.mean(axis=0)
        self.curve = replace(advice.curve, heights=advice.curve.heights - centre[0])
        self.asked = np.nan_to_num(self.by_code[column.codes[fold.asked]] - centre[fold.asked_model])
        if piece.is_trend:
            observed, precision = _slope(moments.cases, moments.mean, moments.deviation)
        else:
            observed, precision = _log_odds_ratio(moments.cases, moments.mean - advice.curve.heights[0])
        self.log_odds = _corrected(piece.stated_log_odds(advice.low, advice.high), observed, precision)

    def alone(self) -> LearntPiece:
        return self._adding(_never_reversed(self.log_odds, self.direction))

    def beside(self, variable: SoleVariable, learnt: Learnt) -> LearntPiece:
        """It adds only what its variable's own evidence lacks along it, so nothing is counted twice."""
        if learnt.groups is None:  # Weka's normal curve is a trend already
            return self._adding(np.zeros_like(self.log_odds))
        group, evidence = learnt.groups
        cases = self.fold.training_counts(variable.column).sum(axis=0)
        heights = np.nan_to_num(self.by_code[variable.piece_code])
        along = evidence @ np.bincount(group, cases * heights, evidence.shape[1]) / (cases @ heights**2 or 1)
        lacking = self.log_odds - along
        is_overruled = self.log_odds * self.direction <= 0
        return self._adding(np.where(is_overruled, _never_reversed(lacking, self.direction), lacking))

    def _adding(self, slope: np.ndarray) -> LearntPiece:
        weight = float(_never_reversed(self.log_odds, self.direction)[0])
        evidence = AdviceEvidence(self.curve.times(float(slope[0])), weight)
        return LearntPiece(evidence, slope[self.fold.asked_model] * self.asked)


def _corrected(stated: float, observed: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The posterior mean of a log odds ratio, given an estimate of it and that estimate's precision."""
    mean = np.array([[stated], [0]])  # if the piece is about right, and if it is not
    variance = np.array([[(DOUBT * stated) ** 2], [SPREAD_IF_WRONG**2]])
    certainty = precision / (1 + variance * precision)
    log_evidence = -(np.log1p(variance * precision) + certainty * (observed - mean) ** 2) / 2
    probability = softmax(log_evidence + np.log([[BELIEF], [1 - BELIEF]]), axis=0)
    return (probability * (mean + variance * certainty * (observed - mean))).sum(axis=0)


def _never_reversed(log_odds: np.ndarray, direction: int) -> np.ndarray:
    return np.where(log_odds * direction > 0, log_odds, 0)


def _log_odds_ratio(cases: np.ndarray, share_true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With its precision, for each model. The arguments are classes × models."""
    # Half an imaginary case of the rarer class on each side, and in proportion more of the other.
    imaginary = 0.5 * np.maximum(cases, 1) / np.maximum(cases.min(axis=0), 1)
    share = (cases * share_true + imaginary) / (cases + 2 * imaginary)
    variance = (1 / ((cases + 1) * share * (1 - share))).sum(axis=0)
    return logit(share[1]) - logit(share[0]), 1 / variance


def _slope(cases: np.ndarray, mean: np.ndarray, deviation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slope of the log-odds if both classes are normal with one spread, and its precision."""
    variance = np.maximum((deviation**2).mean(axis=0), 0.05)
    effective_cases = cases.prod(axis=0) / np.maximum(cases.sum(axis=0), 1)
    return (mean[1] - mean[0]) / variance, effective_cases * variance
