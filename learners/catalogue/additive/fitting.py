"""From a posterior to the tables of a fitted model."""

from dataclasses import replace

import numpy as np
from scipy.optimize import isotonic_regression

from learners.catalogue.additive.layout import CodedPiece, Layout
from learners.catalogue.additive.scorer import AdditiveScorer, Effect
from learners.catalogue.additive.terms import NumberTerm
from learners.estimators.curves import Curve
from learners.estimators.posterior import Posterior

LEAST_RISE = 0.1  # a monotone curve keeps this share of its straight part's slope everywhere
_NO_EFFECT = Curve(np.zeros(1), np.zeros(1))


def tabulate(layout: Layout, posterior: Posterior, *, with_advice: bool) -> tuple[AdditiveScorer, np.ndarray]:
    """The model, its intercept still zero, and its weight for each of the layout's columns."""
    weights = posterior.moderated()
    effects: dict[str, Effect] = {
        name: term.effect(weights[layout.places[name]]) for name, term in layout.terms.items()
    }
    if not with_advice:
        return AdditiveScorer(0.0, effects, (), ()), weights
    if posterior.belief > 0.5:
        effects |= _believed_trends(layout, weights)
    curves, advice_weights = [], []
    for one, column, place in zip(
        layout.coded.advice, layout.advice_columns, layout.prior.column, strict=True
    ):
        curves.append(_NO_EFFECT if one.order else column.curve.times(weights[place]))
        advice_weights.append(_weight(layout, one, place, weights, effects))
    return AdditiveScorer(0.0, effects, tuple(curves), tuple(advice_weights)), weights


def _believed_trends(layout: Layout, weights: np.ndarray) -> dict[str, Effect]:
    """Monotone curves for the variables whose straight part goes the way that a trend states."""
    stated = np.bincount(layout.prior.column, layout.prior.stated, len(weights))
    curves: dict[str, Effect] = {}
    for name, term in layout.terms.items():
        place = layout.places[name]
        if isinstance(term, NumberTerm) and stated[place.start] * weights[place.start] > 0:
            curves[name] = _monotone(term, weights[place])
    return curves


def _monotone(term: NumberTerm, weights: np.ndarray) -> Curve:
    """The nearest curve that always goes the way of its straight part."""
    curve = term.effect(weights)
    kept = LEAST_RISE * weights[0] * term.at_knots[0]
    rest = isotonic_regression(curve.heights - kept, weights=term.ranks.shares, increasing=weights[0] > 0)
    return replace(curve, heights=rest.x + kept)


def _weight(
    layout: Layout,
    one: CodedPiece,
    place: int,
    weights: np.ndarray,
    effects: dict[str, Effect],
) -> float:
    """How far the log-odds move from the piece's low side to its high one, with its variable's share."""
    if one.variable is None:
        return float(weights[place])
    term, effect = layout.terms[one.variable], effects[one.variable]
    if one.order and isinstance(term, NumberTerm) and isinstance(effect, Curve):
        at_lower, at_upper = effect.at(np.array(term.ranks.quartiles()))
        return float(one.order * (at_upper - at_lower))
    gram = layout.flat.centred_hessian
    of_variable = layout.places[one.variable]
    along = gram[place, of_variable] @ weights[of_variable] / max(gram[place, place], 1e-9)
    return float(weights[place] + along)
