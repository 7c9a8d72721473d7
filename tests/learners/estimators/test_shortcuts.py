"""Sparse matrices, ignored columns and a start from a neighbour's solution change the speed alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from learners.catalogue.matrix import columns
from learners.estimators.interior_point import solve_svm
from learners.estimators.multipliers import solve_by_multipliers
from learners.estimators.newton import solve_logistic
from learners.estimators.nonnegative import NonNegative
from learners.estimators.signed import SignedCases
from learners.training.advice import Piece
from learners.training.cases import Cases, Findings

seeded = settings(max_examples=15, derandomize=True, deadline=None)
seeds = st.integers(0, 10_000)
costs = st.sampled_from([0.001, 0.1, 10, 1000])


def categories(seed, cases=400):
    """Two categories, one with rare levels, and a number. Many such cases lie on an SVM's margin."""
    rng = np.random.default_rng(seed)
    common = np.eye(3)[rng.integers(0, 3, cases)]
    rare = np.eye(8)[np.minimum(rng.geometric(0.5, cases), 8) - 1]
    X = np.column_stack([common, rare, rng.normal(size=cases)])
    y = X @ rng.normal(size=12) / 2 + rng.logistic(size=cases) > 0.5
    return X, y, rng.uniform(0.5, 2, cases)


@seeded
@given(seeds, costs, costs)
def test_logistic_regression_ends_where_scikit_learn_does_wherever_it_starts(seed, C, other_C):
    X, y, weights = categories(seed)
    free = np.zeros(12)
    near = solve_logistic(SignedCases(X[:100], y[:100], weights[:100]), C=other_C, signs=free)
    fit = solve_logistic(SignedCases(csr_array(X), y, weights, ignored=[4]), C=C, signs=free, near=near).fit
    kept = np.delete(X, 4, axis=1)
    oracle = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(kept, y, weights)
    assert fit.converged
    assert fit.coef[4] == 0
    assert fit.decision(X) == pytest.approx(oracle.decision_function(kept), abs=1e-3)


@seeded
@given(seeds, costs)
def test_the_svm_of_a_sparse_matrix_is_that_of_the_dense_one(seed, C):
    X, y, weights = categories(seed)
    kept = np.delete(X, 4, axis=1)

    def objective(fit, X):
        hinge = np.maximum(1 - np.where(y, 1, -1) * fit.decision(X), 0)
        return fit.coef @ fit.coef / 2 + C * weights @ hinge

    fit = solve_by_multipliers(SignedCases(csr_array(X), y, C * weights, ignored=[4]), 1e-9)
    by_interior_point = solve_svm(SignedCases(kept, y, C * weights))
    assert fit.converged
    assert fit.coef[4] == 0
    assert objective(fit, X) == pytest.approx(objective(by_interior_point, kept), rel=1e-7)


def test_the_sparse_matrix_holds_what_the_dense_one_does(monkeypatch):
    monkeypatch.setattr(columns, "SPARSE_CELLS", 0)
    table = pd.DataFrame(
        {"ward": [*"abcd" * 6, "rare", None, "unseen"], "age": [*range(25), None, 99], "same": 1.0}
    )
    rule = np.resize(np.array([1, 0, 0, -1], np.int8), 27)
    cases = Cases(
        table=table,
        variables=tuple(table),
        y=rule > 0,
        patient=np.arange(27),
        advice=(Piece("Rule", "age > 5"),),
        advice_values=(rule,),
    )
    learnt = columns.MatrixColumns.learn(cases.at(np.arange(26)))
    findings = Findings(table, (rule,))
    assert learnt.compact_matrix(findings).toarray() == pytest.approx(learnt.matrix(findings))


@seeded
@given(seeds, st.sampled_from([0.0, 0.9, 0.999]))
def test_guessing_the_zeros_ends_where_scipy_does(seed, likeness):
    rng = np.random.default_rng(seed)
    matrix = likeness * rng.normal(size=(60, 1)) + (1 - likeness) * rng.normal(size=(60, 60))
    target = rng.normal(size=60)
    solution = NonNegative(matrix).solve(target, positive=rng.random(60) < 0.5)
    assert solution.min() >= 0
    assert np.linalg.norm(matrix @ solution - target) == pytest.approx(nnls(matrix, target)[1], rel=1e-8)


@seeded
@given(seeds, st.sampled_from([0.01, 1, 100]))
def test_a_wide_signed_fit_from_a_stale_curvature_meets_the_conditions_of_the_optimum(seed, C):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(600, 120)) + rng.normal(size=(600, 1))
    y = X[:, :10].sum(axis=1) / 5 + rng.logistic(size=600) > 0
    signs = rng.integers(-1, 2, 120)
    near = solve_logistic(SignedCases(X[:300], y[:300], np.ones(300)), C=0.1, signs=signs)
    fit = solve_logistic(SignedCases(X, y, np.ones(600)), C=C, signs=signs, near=near).fit
    gradient = (expit(fit.decision(X)) - y) @ X + fit.coef / C
    held = (fit.coef == 0) & (signs != 0)
    assert fit.converged
    assert (signs * fit.coef >= 0).all()
    assert gradient[~held] == pytest.approx(0, abs=1e-3)
    assert (signs * gradient)[held].min() > -1e-3


def test_a_neighbour_that_is_sure_and_wrong_does_not_stall_the_fit():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(300, 250))
    y = X[:, :3].sum(axis=1) + rng.logistic(size=300) > 0
    X *= 10 ** rng.uniform(-2, 3, 250)
    signs = rng.integers(-1, 2, 250)
    cases = SignedCases(X, y, np.ones(300))
    near = solve_logistic(SignedCases(X[:75], y[:75], np.ones(75)), C=1e8, signs=signs)
    fit = solve_logistic(cases, C=1e8, signs=signs, near=near).fit
    assert fit.converged
    assert fit.decision(X) == pytest.approx(solve_logistic(cases, C=1e8, signs=signs).fit.decision(X))


@seeded
@given(seeds, costs, costs)
def test_the_svm_ends_at_the_same_objective_wherever_it_starts(seed, C, other_C):
    X, y, weights = categories(seed)

    def objective(fit):
        hinge = np.maximum(1 - np.where(y, 1, -1) * fit.decision(X), 0)
        return fit.coef @ fit.coef / 2 + C * weights @ hinge

    near = solve_svm(SignedCases(X[:100], y[:100], other_C * weights[:100]))
    fit = solve_by_multipliers(SignedCases(X, y, C * weights), 1e-9, near)
    assert fit.converged
    assert objective(fit) == pytest.approx(objective(solve_svm(SignedCases(X, y, C * weights))), rel=1e-7)
