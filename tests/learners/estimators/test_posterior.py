"""The posterior against the textbook's Laplace approximation, prior by prior."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import expit, softmax

from learners.estimators.curves import Ranks
from learners.estimators.likelihood import Design
from learners.estimators.posterior import fit_posterior
from learners.estimators.priors import SPREADS, Prior


def simulated(seed, cases=300, strength=1.0, intercept=-0.5):
    """Three variables, and two pieces of advice: one on the first variable, one with a column of its own."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(4, cases)) / 2
    y = strength * np.array([1.5, 0, -1, 1]) @ X + intercept + rng.logistic(size=cases) > 0
    y[:2] = True, False
    design = Design(np.vstack([X, np.ones(cases)]), y, rng.uniform(0.5, 1.5, cases))
    covariance = np.array([[1, 0.2, 0], [0.2, 1, 0], [0, 0, 0.25]])
    return design, Prior(covariance, stated=np.array([1.2, 0.8]), column=np.array([0, 3]))


def laplace(design, prior, place):
    """The mode and the log evidence under one prior of the grid, by a general optimiser."""
    grid = prior.grid
    onto_columns = np.hstack([np.eye(4, 3), np.eye(4)[:, prior.column]])
    joint = block_diag(SPREADS[grid.spread[place]] ** 2 * prior.covariance, grid.covariance[place])
    precision = block_diag(np.linalg.inv(onto_columns @ joint @ onto_columns.T), 0)
    mean = np.append(onto_columns[:, 3:] @ grid.mean[place], 0)

    def loss(beta):
        margins = np.where(design.y, 1, -1) * (beta @ design.X)
        return design.weight @ np.logaddexp(0, -margins) + (beta - mean) @ precision @ (beta - mean) / 2

    found = minimize(loss, mean)
    risk = expit(found.x @ design.X)
    hessian = (design.X * design.weight * risk * (1 - risk)) @ design.X.T + precision
    log_ratio = np.linalg.slogdet(precision[:4, :4])[1] - np.linalg.slogdet(hessian)[1]
    return found.x, -found.fun + log_ratio / 2


@pytest.mark.parametrize("seed", range(4))
def test_the_average_is_that_of_separate_fits_weighed_by_their_evidence(seed):
    design, prior = simulated(seed)
    posterior = fit_posterior(design, prior, design.flat_quadratic())
    modes, evidence = zip(*(laplace(design, prior, place) for place in range(12)), strict=True)
    probabilities = softmax(np.array(evidence) + prior.grid.log_probability)
    # All priors share one curvature, which moves their evidence by a few percent.
    assert posterior.probabilities == pytest.approx(probabilities, abs=0.025)
    assert posterior.mode == pytest.approx(probabilities @ np.array(modes), abs=0.025)


@given(
    st.integers(0, 999), st.sampled_from([0, 1, 5, 50]), st.sampled_from([-9, -4, 0]), st.integers(3, 2000)
)
def test_it_comes_to_rest_on_rare_events_and_separable_cases(seed, strength, intercept, cases):
    design, prior = simulated(seed, cases, strength, intercept)
    posterior = fit_posterior(design, prior, design.flat_quadratic())
    risk = expit(design.log_odds(posterior.mode))
    assert design.weight @ risk == pytest.approx(design.weight @ design.y, rel=0.02)


@given(st.lists(st.integers(0, 60), min_size=12))
def test_ranks_keep_the_order_and_show_no_lone_extreme(values):
    distinct, counts = np.unique(values, return_counts=True)
    ranks = Ranks.of(distinct.astype(float), counts)
    assert (np.diff(ranks.knots) > 0).all()
    assert (np.diff(ranks.normal_scores()) > 0).all()
    assert ranks.knots @ ranks.shares == pytest.approx(np.mean(values))
    if len(distinct) == len(values):
        assert min(values) < ranks.knots[0] < ranks.knots[-1] < max(values)
    low, high = ranks.quartiles()
    assert (low < high) == ranks.varies
