"""Each piece of advice's odds ratio, with and without allowing for the other variables."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from kb.conditions import sources
from learners.catalogue.additive.judging import AdjustedEffect, AdviceJudge
from learners.catalogue.additive.terms import MOST_BENDS, width
from learners.estimators.one_thread import on_one_thread
from learners.estimators.relatedness import relatedness
from learners.metrics.estimates import TAIL, Estimate, estimate
from learners.training.cases import Cases

MOST_OF_AN_OUTCOME = 20_000
ENOUGH_EVENTS = 2_000
MOST_COLUMNS = 300


@dataclass(frozen=True)
class PieceEffect:
    """Odds ratios of a rule from false to true, or of a trend from its lower quartile to its upper."""

    adjusted: Estimate
    adjusted_for: int  # how many variables
    crude: Estimate | None  # of a trend; a rule has an exact one from its counts
    stated: float


@dataclass(frozen=True)
class Effects:
    pieces: tuple[PieceEffect, ...]
    log_bayes_factor: float


@on_one_thread()
def measure_effects(cases: Cases) -> Effects:
    """The cases must have advice, and both outcomes. The work is bounded, however large the table."""
    sample = _with_strongest_variables(_with_enough_of_each_outcome(cases))
    judge = AdviceJudge(sample)
    has_trends = any(piece.is_trend for piece in cases.advice)
    unadjusted = AdviceJudge(sample.keeping(variables=False, advice=True)) if has_trends else None
    pieces = []
    for place, advice in enumerate(cases.advice):
        effect = judge.adjusted_effect(place)
        piece = PieceEffect(
            adjusted=_odds_ratio(effect),
            adjusted_for=effect.adjusted_for,
            crude=_odds_ratio(unadjusted.adjusted_effect(place)) if unadjusted and advice.is_trend else None,
            stated=float(np.exp(effect.stated_log_odds)),
        )
        pieces.append(piece)
    return Effects(tuple(pieces), judge.log_bayes_factor())


def _odds_ratio(effect: AdjustedEffect) -> Estimate:
    reach = ndtri(1 - TAIL) * effect.standard_error
    return estimate(*np.exp([effect.log_odds, effect.log_odds - reach, effect.log_odds + reach]))


def _with_enough_of_each_outcome(cases: Cases) -> Cases:
    """Choosing cases by their outcome leaves every odds ratio as it is, and loses none of a rare outcome."""
    if np.bincount(cases.y).max() <= MOST_OF_AN_OUTCOME:
        return cases
    rows = np.random.default_rng(0).permutation(len(cases))
    if not cases.known.all():  # it would distort the cumulative incidence, by which time is told
        enough = max(2 * MOST_OF_AN_OUTCOME, ENOUGH_EVENTS * len(cases) // np.count_nonzero(cases.y))
        return cases.at(np.sort(rows[:enough]))
    kept = [rows[cases.y[rows] == side][:MOST_OF_AN_OUTCOME] for side in (False, True)]
    return cases.at(np.sort(np.concatenate(kept)))


def _with_strongest_variables(cases: Cases) -> Cases:
    """In a wide table: the variables that the advice reads, then those most related to the outcome."""
    coded = {name: cases.coded(name) for name in cases.variables}
    cases = replace(cases, codings=coded)
    widths = {name: width(column, MOST_BENDS) for name, column in coded.items()}
    if sum(widths.values()) <= MOST_COLUMNS:
        return cases
    named = [name for piece in cases.advice for name in piece.columns(cases.dictionary or cases.variables)]
    advised = {*named, *sources(named, cases.dictionary)}
    in_order = sorted(coded, key=lambda name: (name not in advised, -relatedness(coded[name], cases.y)))
    fits = np.cumsum([widths[name] for name in in_order]) <= MOST_COLUMNS
    return replace(cases, variables=tuple(in_order[: np.count_nonzero(fits)]))
