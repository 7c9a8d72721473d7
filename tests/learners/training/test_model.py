import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from kb.errors import Refusal
from learners import evaluate
from learners.cohort import prepare
from learners.evaluation import Evaluation
from learners.prediction import fit_final
from learners.training.model import Model
from tests.learners.studies import LEARNERS, simulated, study


@pytest.mark.parametrize("learner", LEARNERS)
def test_stored_models_give_the_stored_scores_and_explain_them_exactly(learner):
    table = simulated().set_axis(np.arange(200)[::-1] * 7)
    original = evaluate(table, study(parameters=LEARNERS[learner]))
    stored = Evaluation.from_files(original.to_files())
    assert (stored.summary, stored.definition) == (original.summary, original.definition)
    pd.testing.assert_frame_equal(stored.scores, original.scores)
    typed = prepare(table, stored.definition).table
    for fold, models in stored.models.items():
        scores = stored.scores[stored.scores.fold == fold]
        for arm, model in models.items():
            assert model.score(typed.loc[scores.index]) == pytest.approx(scores[arm], abs=1e-12)
            assert model.acts(scores[arm]).equals(scores[f"act_{arm}"])
            why = model.explain(typed.loc[scores.index])
            total = why.start + why.variables.sum(axis=1) + why.rules.sum(axis=1) + why.combination
            assert expit(total.to_numpy()) == pytest.approx(scores[arm], abs=1e-12)
            assert model.holds_cases == ("RBF" in why.note) == (learner == "rbf")
            assert model.holds_cases or not why.combination.any()


@pytest.mark.parametrize("learner", ["bayes", "weka", "svm", "logistic"])
def test_an_unknown_rule_adds_nothing_and_a_known_one_its_weight(learner):
    model = fit_final(simulated(), study(parameters=LEARNERS[learner]), "rules")
    large = model.explain(pd.DataFrame({"size": [np.nan, 0, 2], "shape": "oval"})).rules["Large"]
    assert large[0] == pytest.approx(0, abs=1e-12)
    assert large[2] - large[1] == pytest.approx(model.rule_weights()[0])
    assert model.rule_weights()[0] > 0


def test_a_model_derives_its_variables_and_holds_nothing_of_ids_or_outcomes():
    derived = {"double": {"formula": "size * 2"}, "ratio": {"formula": "double / age"}}
    model = fit_final(simulated(), study(task={"variables": ["ratio"]}, variables=derived, advice=[]))
    data = json.loads(json.dumps(model.to_data(), sort_keys=True))
    assert set(data["dictionary"]) == {"size", "age", "double", "ratio"}
    small, large = Model.from_data(data).score(pd.DataFrame({"size": [-2.0, 2.0], "age": [50.0, 50.0]}))
    assert small < 0.2 < 0.5 < large
    with pytest.raises(Refusal, match="lacks: age"):
        model.score(pd.DataFrame({"size": [1.0]}))


def test_a_model_that_found_nothing_gives_the_prevalence_and_says_so():
    table, definition = simulated().assign(age=50), study(task={"variables": ["age"]}, advice=[])
    model = fit_final(table, definition)
    assert model.score(table) == pytest.approx((table.result == "malignant").mean())
    assert "same risk" in model.explain(table).note
    assert "in 3 of 3 folds" in evaluate(table, definition).summary["notes"][0]


@pytest.mark.parametrize("data", [[], {"format": 2}, {"format": 1, "learner": "svm"}])
def test_what_is_not_a_model_is_refused(data):
    with pytest.raises(Refusal, match="Export it again"):
        Model.from_data(data)


def test_a_model_reads_raw_values_by_its_dictionary():
    table = simulated()
    table = table.assign(age=table["age"].mask(table.index % 5 == 0, 0))
    evaluation = evaluate(
        table, study() | {"variables": {"age": {"missing": ["0"]}, "patient": {"not_an_id": True}}}
    )
    held = evaluation.scores.query("fold == 1")
    for given in (table, table.astype("str")):
        scores = evaluation.models[1]["data_rules"].score(given.loc[held.index])
        assert scores == pytest.approx(held["data_rules"].to_numpy())
