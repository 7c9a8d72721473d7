"""Under the cost method `threshold`, every learner hears the advice."""

import numpy as np
import pandas as pd
import pytest

from kb.errors import Refusal
from learners import evaluate
from learners.prediction import fit_final
from tests.learners.studies import LEARNERS, RULES, simulated, study

TREND = {"name": "Size for age", "trend": "size - age / 100", "risk": "raises"}
ADVICE = [*RULES, TREND]
OPPOSITE = {"raises": "lowers", "lowers": "raises"}
REVERSED = [piece | {"risk": OPPOSITE[piece["risk"]]} for piece in ADVICE]
CALIBRATED = ["additive", "bayes", "svm", "rbf", "logistic"]


@pytest.mark.parametrize("learner", CALIBRATED)
def test_reversing_the_advice_changes_the_scores(learner):
    right, wrong = (
        evaluate(simulated(), study(parameters=LEARNERS[learner], advice=advice)).scores["data_rules"]
        for advice in (ADVICE, REVERSED)
    )
    assert (right - wrong).abs().max() > 0.01


@pytest.mark.parametrize("learner", ["bayes", "svm", "rbf", "logistic"])
def test_advice_is_never_used_against_its_direction(learner):
    evaluation = evaluate(simulated(), study(parameters=LEARNERS[learner], advice=REVERSED))
    for models in evaluation.models.values():
        for arm in ("rules", "data_rules"):
            assert (models[arm].rule_weights() * [-1, 1, -1] >= 0).all()


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_trend_alone_ranks_the_cases_and_survives_storing(learner):
    model = fit_final(simulated(), study(parameters=LEARNERS[learner], advice=[TREND]), "rules")
    stored = type(model).from_data(model.to_data())
    patients = pd.DataFrame({"size": [-1, 0, 0.8], "age": 60.0})
    assert stored.score(patients) == pytest.approx(model.score(patients))
    assert (np.diff(stored.score(patients)) > 0).all()


@pytest.mark.parametrize("learner", LEARNERS)
def test_no_finding_appears_twice_in_an_explanation(learner):
    why = fit_final(simulated(), study(parameters=LEARNERS[learner], advice=ADVICE)).explain(simulated())
    assert list(why.variables) == ["size", "age", "shape"]
    assert list(why.rules) == ["Size for age"]
    total = why.start + why.variables.sum(axis=1) + why.rules.sum(axis=1) + why.combination
    assert total.to_numpy() == pytest.approx(why.total, abs=1e-12)


@pytest.mark.parametrize("learner", ["additive", "bayes", "logistic"])
def test_a_rule_on_a_yes_no_finding_does_not_count_it_twice(learner):
    table = simulated(2000)
    table["round"] = np.where(table["shape"] == "round", "yes", "no")
    patients = table.head(2).assign(size=0.0, round=["yes", "no"])

    def pull_of_round(advice):
        model = fit_final(table, study({"variables": ["size", "round"]}, LEARNERS[learner], advice=advice))
        return np.diff(model.explain(patients).total)[0]

    rule = {"name": "Round", "when": "round is yes", "risk": "lowers"}
    assert pull_of_round([rule]) == pytest.approx(pull_of_round([]), rel=0.07)


@pytest.mark.parametrize("learner", ["additive", "bayes", "svm", "logistic"])
def test_a_blank_adds_no_evidence_where_training_had_none(learner):
    table = simulated().replace({"shape": {"": "round"}})
    table["size"] = np.exp(table["size"].fillna(0))
    model = fit_final(table, study(parameters=LEARNERS[learner]))
    why = model.explain(table.head(1).assign(shape="", size=np.nan))
    assert why.variables[["shape", "size"]].to_numpy() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("piece", "message"),
    [
        ({}, "advice.0.when: This advice does not say"),
        ({"when": "size > 1", "trend": "size"}, "both a rule and a trend"),
        ({"trend": "size > 1"}, "advice.0.trend: .* is true or false"),
        ({"trend": "shape"}, "advice.0.trend"),
        ({"trend": "result"}, "defines the outcome"),
        ({"trend": "size", "strength": "slight", "odds_ratio": 2}, "only one"),
        ({"when": "size > 1", "odds_ratio": 2, "per": 10}, "advice.0.per"),
        ({"when": "size > 1", "odds_ratio": 0.5}, "lowers the risk"),
        ({"trend": "age", "odds_ratio": 3}, "advice.0.per: An odds ratio of 3 for each 1"),
    ],
)
def test_advice_that_cannot_be_meant_is_refused(piece, message):
    with pytest.raises(Refusal, match=message):
        evaluate(simulated(), study(advice=[{"name": "A", "risk": "raises"} | piece]))
