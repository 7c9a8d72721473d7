"""What a piece of advice adds in Naive Bayes: its stated size, corrected by the cases, and never reversed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from learners.catalogue.bayes.scorer import AdviceEvidence
from learners.estimators.curves import Curve
from learners.estimators.naive_bayes_columns import Stack, look_up
from learners.estimators.naive_bayes_counts import Fold, Groups
from learners.estimators.naive_bayes_evidence import ByLevel
from learners.training.advice import AdviceColumn, Piece

BELIEF = 0.7  # the chance that a piece is about right, before any case is seen
DOUBT = 0.6  # how far it may then be from its stated size, as a share of that size
SPREAD_IF_WRONG = 1.0  # of its log odds ratio, around zero


@dataclass(frozen=True)
class LearntPieces:
    """A stack's evidence in a fold's full model, and what it adds for each case that the fold asked about."""

    evidence: list[AdviceEvidence]
    added: np.ndarray  # pieces × cases


@dataclass(frozen=True)
class SoleVariable:
    """The one variable that a piece reads."""

    stack: int  # the place of the variable's stack
    row: int  # and its own place in that
    piece_code: np.ndarray  # the piece's code at each of the variable's


def as_in_weka(rules: Stack, fold: Fold) -> LearntPieces:
    """Each rule as one more yes/no variable, whatever its author said of it."""
    learnt = fold.learn(rules)
    sides = [one.log_ratio.tolist() for one in learnt.evidence if isinstance(one, ByLevel)]
    return LearntPieces([AdviceEvidence.of_rule(*pair) for pair in sides], learnt.added)


@dataclass(frozen=True)
class _Observed:
    """What a fold's training cases say of a stack's pieces."""

    columns: list[AdviceColumn]
    heights: np.ndarray  # pieces × codes: the number that stands for each piece, or 0 where it is unknown
    # These are pieces × models.
    centre: np.ndarray  # of the heights, half-way between the two classes' means
    log_odds: np.ndarray
    precision: np.ndarray


class StatedPieces:
    """Each piece's log odds ratio in each of a fold's models: the stated one, averaged with the cases'."""

    def __init__(self, pieces: Sequence[Piece], stack: Stack, fold: Fold):
        """The pieces are those of the stack: all rules, or all trends."""
        self.fold = fold
        self.direction = np.array([[piece.direction] for piece in pieces])
        self.observed = _of_trends(pieces, stack, fold) if pieces[0].is_trend else _of_rules(stack, fold)
        columns = zip(pieces, self.observed.columns, strict=True)
        stated = np.array([[piece.stated_log_odds(column.low, column.high)] for piece, column in columns])
        self.log_odds = _corrected(stated, self.observed.log_odds, self.observed.precision)
        self.weights = _never_reversed(self.log_odds, self.direction)
        codes = stack.at(fold.asked)
        centre = self.observed.centre.take(fold.asked_model, axis=1)
        self.asked = (look_up(self.observed.heights, codes) - centre) * (codes < stack.width - 1)

    def alone(self) -> LearntPieces:
        return self._adding(self.weights)

    def beside(
        self, variables: Sequence[SoleVariable | None], groups: Sequence[Groups | None]
    ) -> LearntPieces:
        """A piece adds only what its sole variable's evidence lacks along it, so nothing is counted twice.

        There is one of `variables` for each piece, and one of `groups` for each stack of variables.
        """
        slopes = self.weights.copy()
        for row, variable in enumerate(variables):
            if variable:
                slopes[row] = self._lacking(row, variable, groups[variable.stack])
        return self._adding(slopes)

    def _lacking(self, row: int, variable: SoleVariable, groups: Groups | None) -> np.ndarray:
        log_odds = self.log_odds[row]
        if groups is None:  # Weka's normal curve is a trend already
            return np.zeros_like(log_odds)
        evidence = groups.evidence[variable.row]
        cases = groups.cases[variable.row]
        heights = self.observed.heights[row, variable.piece_code]
        by_group = np.bincount(groups.of_code[variable.row], cases * heights, evidence.shape[1])
        lacking = log_odds - evidence @ by_group / (cases @ heights**2 or 1)
        is_overruled = log_odds * self.direction[row] <= 0
        return np.where(is_overruled, _never_reversed(lacking, self.direction[row]), lacking)

    def _adding(self, slopes: np.ndarray) -> LearntPieces:
        """`slopes` is pieces × models."""
        observed = self.observed
        evidence = []
        for row, column in enumerate(observed.columns):
            heights = slopes[row, 0] * (column.curve.heights - observed.centre[row, 0])
            evidence.append(AdviceEvidence(Curve(column.curve.knots, heights), float(self.weights[row, 0])))
        return LearntPieces(evidence, slopes.take(self.fold.asked_model, axis=1) * self.asked)


def _of_rules(rules: Stack, fold: Fold) -> _Observed:
    by_model = fold.by_model(fold.training_counts(rules), rules.at(fold.inner))
    false, true, _ = by_model.transpose(3, 2, 0, 1)  # each is classes × rules × models
    cases = false + true
    of_both_classes = _share(true.sum(axis=0), cases.sum(axis=0), if_none=0)[:, :1]
    share_true = _share(true, cases, if_none=of_both_classes)
    return _Observed(
        [AdviceColumn.of_rule(share) for share in of_both_classes[:, 0].tolist()],
        np.hstack([-of_both_classes, 1 - of_both_classes, np.zeros_like(of_both_classes)]),
        (share_true[0] + share_true[1]) / 2 - of_both_classes,
        *_log_odds_ratio(cases, true),
    )


def _share(part: np.ndarray, whole: np.ndarray, if_none: np.ndarray | float) -> np.ndarray:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), if_none)


def _of_trends(pieces: Sequence[Piece], trends: Stack, fold: Fold) -> _Observed:
    counts = fold.training_counts(trends)
    columns = [
        AdviceColumn.from_counts(piece, values, cases[: len(values)])
        for piece, values, cases in zip(pieces, trends.values, counts.sum(axis=1), strict=True)
    ]
    heights = np.array([column.curve.at(trends.numbers[row]) for row, column in enumerate(columns)])
    moments = fold.moments(heights, counts, trends.at(fold.inner))
    slope, precision = _slope(moments.cases, moments.mean, moments.deviation)
    return _Observed(columns, heights, moments.mean.mean(axis=0), slope, precision)


def _corrected(stated: np.ndarray, observed: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The posterior mean of a log odds ratio, given an estimate of it and that estimate's precision."""
    mean = np.array([stated, np.zeros_like(stated)])  # if the piece is about right, and if it is not
    variance = np.array([DOUBT * stated, np.full_like(stated, SPREAD_IF_WRONG)]) ** 2
    certainty = precision / (1 + variance * precision)
    log_evidence = -(np.log1p(variance * precision) + certainty * (observed - mean) ** 2) / 2
    is_right = expit(logit(BELIEF) + log_evidence[0] - log_evidence[1])
    if_right, if_wrong = mean + variance * certainty * (observed - mean)
    return is_right * if_right + (1 - is_right) * if_wrong


def _never_reversed(log_odds: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return np.where(log_odds * direction > 0, log_odds, 0)


def _log_odds_ratio(cases: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With its precision. The arguments have the classes on their first axis."""
    # Half an imaginary case of the rarer class on each side, and in proportion more of the other.
    imaginary = 0.5 * np.maximum(cases, 1) / np.maximum(cases.min(axis=0), 1)
    share = (true + imaginary) / (cases + 2 * imaginary)
    variance = (1 / ((cases + 1) * share * (1 - share))).sum(axis=0)
    return logit(share[1]) - logit(share[0]), 1 / variance


def _slope(cases: np.ndarray, mean: np.ndarray, deviation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slope of the log-odds if both classes are normal with one spread, and its precision."""
    variance = np.maximum((deviation**2).mean(axis=0), 0.05)
    effective_cases = cases.prod(axis=0) / np.maximum(cases.sum(axis=0), 1)
    return (mean[1] - mean[0]) / variance, effective_cases * variance
