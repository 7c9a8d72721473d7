import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import CategoricalNB
from sklearn.utils.estimator_checks import estimator_checks_generator

from learners import NaiveBayes
from learners.estimators.columns import Coded
from learners.estimators.naive_bayes_columns import stacked
from learners.estimators.naive_bayes_counts import Fold
from learners.estimators.weighting import Weighting


@pytest.mark.parametrize("method", ["threshold", "reweight"])
def test_scikit_learns_estimator_checks(method):
    for estimator, check in estimator_checks_generator(NaiveBayes(cost_method=method)):
        if check.func.__name__ != "check_array_api_input":  # for estimators on other array libraries
            check(estimator)


@pytest.mark.parametrize("method", ["threshold", "reweight"])
def test_columns_that_are_learnt_together_add_what_each_adds_alone(method):
    rng = np.random.default_rng(2)
    y = rng.random(400) < 0.3
    numbers = {f"number_{values}": rng.integers(0, values, 400) + 0.5 * y for values in (1, 3, 40, 300)}
    levels = {f"levels_{values}": rng.integers(0, values, 400).astype(str) for values in (1, 3, 40, 300)}
    table = pd.DataFrame(numbers | levels).mask(rng.random((400, 8)) < 0.1).assign(blank=np.nan)

    def evidence(columns):
        model = NaiveBayes(cost_method=method).fit(table[columns][:300], y[:300])
        prior = np.log((y[:300].sum() + 1) / ((~y[:300]).sum() + 1))
        return model.decision_function(table[columns][300:]) - prior

    assert evidence(list(table)) == pytest.approx(sum(evidence([name]) for name in table))


def test_reweighted_categories_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    codes, y = rng.integers(0, 4, (90, 3)), np.arange(90) < 20
    weights = np.where(y, 50, 1) * 90 / (70 + 50 * 20)
    prior = (np.bincount(y, weights) + 1) / 92
    expected = CategoricalNB(class_prior=prior).fit(codes, y, weights).predict_proba(codes)
    table = pd.DataFrame(codes).astype("category")
    assert NaiveBayes(50, "reweight").fit(table, y).predict_proba(table) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["threshold", "reweight"])
def test_missing_values_and_unknown_levels_add_no_evidence(method):
    table = pd.DataFrame({"size": np.arange(40.0), "shape": ["round"] * 25 + ["oval"] * 15})
    model = NaiveBayes(cost_method=method).fit(table, np.arange(40) >= 30)
    blank = pd.DataFrame({"size": [np.nan, np.nan], "shape": [None, "square"]})
    assert model.predict_proba(blank)[:, 1] == pytest.approx(11 / 42)


def test_a_small_group_without_events_lowers_the_risk():
    table = pd.DataFrame({"code": ["rare"] * 8 + ["common"] * 992})
    model = NaiveBayes().fit(table, np.arange(1000) >= 980)
    assert model.predict_proba(table.head(1))[0, 1] < 0.02


def test_a_skewed_count_gives_moderate_evidence():
    rng = np.random.default_rng(0)
    y = rng.random(5000) < 0.1
    visits = (rng.random(5000) < np.where(y, 0.1, 0.03)) * rng.geometric(np.where(y, 0.1, 0.6))
    none, many = NaiveBayes().fit(visits[:, None], y).predict_proba([[0], [80]])[:, 1]
    assert none < 0.1 < many < 0.9


def test_the_cost_ratio_moves_the_decision_and_not_the_probability():
    X, y = np.arange(40.0)[:, None], np.arange(40) >= 30
    even, careful = NaiveBayes().fit(X, y), NaiveBayes(9).fit(X, y)
    assert careful.predict_proba(X) == pytest.approx(even.predict_proba(X))
    assert careful.predict(X).tolist() == (even.predict_proba(X)[:, 1] >= 0.1).tolist()


@pytest.mark.parametrize("ratio", [None, 7.0, "balanced"])
def test_inner_models_by_subtraction_equal_models_fitted_afresh(ratio):
    rng = np.random.default_rng(1)
    y, weight = rng.random(300) < 0.3, rng.choice([0.3, 1, 2.5], 300)
    table = pd.DataFrame({"grade": rng.integers(0, 3, 300) * 1.0, "shape": rng.choice(list("abc"), 300)})
    table = table.mask(rng.random(table.shape) < 0.1)
    held, inner = np.arange(60), np.arange(60, 300)
    fold = Fold(
        y, weight, ratio and Weighting(ratio, keeps_total=True), held, inner, inner % 3, np.arange(240)
    )
    stacks = stacked({place: Coded.of(table[name]) for place, name in enumerate(table)}, y, weight)
    ours = fold.prior()[fold.asked_model] + sum(fold.learn(stack).added.sum(axis=0) for stack in stacks)
    for tested, trained in [
        (held, inner),
        *((inner[inner % 3 == p], inner[inner % 3 != p]) for p in range(3)),
    ]:
        model = NaiveBayes(ratio or 1.0, "reweight" if ratio else "threshold")
        model.fit(table.iloc[trained], y[trained], weight[trained])
        assert ours[tested] == pytest.approx(model.decision_function(table.iloc[tested]))
