"""What all the cases say of the advice, judged with the additive model whichever learner a study uses."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import logsumexp

from kb.conditions import sources
from learners.catalogue.additive.layout import CodedCases, Layout
from learners.catalogue.additive.learner import evidence_weights
from learners.estimators.posterior import Posterior, fit_posterior, settle
from learners.estimators.ridge import RidgeSolution
from learners.training.cases import Cases
from learners.training.settings import Settings

OPEN_MIND = 2.5  # the deviation of a prior that says almost nothing of a log odds ratio
# Of the other variables' weights. To shrink them as for prediction would leave confounding behind.
ADJUSTERS_SPREAD = 1.5
ADJUSTERS_BEND = 0.25  # as a share of that
MOST_REFITTED_CELLS = 5 * 10**7  # in the design, times the pieces; beyond it, one Newton step must do


@dataclass(frozen=True)
class AdjustedEffect:
    """A rule's log odds ratio, or a trend's between its quartiles."""

    log_odds: float
    standard_error: float
    stated_log_odds: float  # what its author expected, on the same scale
    adjusted_for: int  # how many variables


class AdviceJudge:
    """Counts each case once, whatever weights the study gives it in training."""

    def __init__(self, cases: Cases):
        self.cases = replace(cases, weight=None)
        rows = np.arange(len(cases))
        self.layout = Layout(CodedCases(self.cases), rows, evidence_weights(self.cases, rows, Settings()))

    @cached_property
    def _posterior(self) -> Posterior:
        return fit_posterior(self.layout.design, self.layout.prior, self.layout.start)

    def log_bayes_factor(self) -> float:
        """The log of how much likelier the outcomes are if the advice is believed than if it is ignored."""
        grid = self.layout.prior.grid

        def evidence(among: np.ndarray) -> float:
            prior = grid.log_probability[among]
            return float(logsumexp(self._posterior.log_evidence[among] + prior) - logsumexp(prior))

        return evidence(grid.believes) - evidence(~grid.believes)

    def adjusted_effect(self, place: int) -> AdjustedEffect:
        """One piece, adjusted for the variables that it does not read, and without its own prior."""
        layout = self.layout
        left_out = self._variables_read(place)
        column = layout.prior.column[place]
        has_own_column = column >= layout.variable_columns
        adjusters = self._columns_without(left_out)
        solve = partial(
            RidgeSolution,
            columns=np.append(adjusters, column),
            variances=np.append(
                self._variances[adjusters], OPEN_MIND**2 + has_own_column * ADJUSTERS_SPREAD**2
            ),
        )
        if layout.design.X.size * len(self.cases.advice) > MOST_REFITTED_CELLS:
            solution = solve(self._posterior.quadratic)
        else:
            solution = settle(layout.design, solve, self._posterior.quadratic)
        rise = layout.rise(place)
        return AdjustedEffect(
            log_odds=float(solution.mode[column] * rise),
            standard_error=solution.last_standard_error * abs(rise),
            stated_log_odds=float(layout.prior.stated[place] * rise),
            adjusted_for=len(self.cases.variables) - len(left_out),
        )

    def _variables_read(self, place: int) -> list[str]:
        """Also those that derive from the same columns as the piece does."""
        dictionary = self.cases.dictionary
        named = self.cases.advice[place].columns(dictionary or self.cases.variables)
        columns = set(sources(named, dictionary))
        return [name for name, behind in self._sources.items() if columns.intersection(behind)]

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        return {name: sources([name], self.cases.dictionary) for name in self.cases.variables}

    def _columns_without(self, variables: list[str]) -> np.ndarray:
        is_kept = np.ones(self.layout.variable_columns, bool)
        for name in variables:
            is_kept[self.layout.places[name]] = False
        return np.flatnonzero(is_kept)

    @cached_property
    def _variances(self) -> np.ndarray:
        """Of the weight of each of the variables' columns, where they only adjust."""
        is_bend = self.layout.prior.covariance.diagonal() < 1
        return (ADJUSTERS_SPREAD * np.where(is_bend, ADJUSTERS_BEND, 1.0)) ** 2
