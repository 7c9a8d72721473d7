import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from learners import evaluate
from learners.evaluation import Evaluation
from tests.learners.studies import LEARNERS, RULES, simulated, study

ARMS = ["data", "rules", "data_rules"]


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_learns_and_one_score_drives_the_matrix(learner):
    evaluation = evaluate(simulated(), study(parameters=LEARNERS[learner]))
    summary, scores = json.loads(json.dumps(evaluation.summary, allow_nan=False)), evaluation.scores
    assert summary["is_risk"] == ("cost_method" not in LEARNERS[learner])
    assert summary["threshold"] == (0.25 if summary["is_risk"] else 0.5)
    for arm in ARMS:
        figures, act = summary["arms"][arm], scores[arm] >= summary["threshold"]
        assert figures["auc"] == pytest.approx(roc_auc_score(scores.event, scores[arm]))
        assert figures["auc"] > 0.65
        assert (figures["tp"], figures["tn"]) == ((act & scores.event).sum(), (~act & ~scores.event).sum())


@pytest.mark.parametrize("parameters", [*LEARNERS.values(), {"learner": "svm", "kernel": "tuned"}], ids=str)
def test_a_folds_models_owe_nothing_to_its_own_cases(parameters):
    table = simulated(120).assign(f=np.arange(120) % 2)
    altered = table.copy()
    altered.loc[table.f == 1, ["size", "result"]] = simulated(120, seed=9)[["size", "result"]]
    first, second = (
        evaluate(one, study(parameters=parameters | {"fold_column": "f"})).models[1]
        for one in (table, altered)
    )
    for arm in ARMS:
        assert first[arm].score(table) == pytest.approx(second[arm].score(table), abs=1e-12)
        assert first[arm].sensitivity_threshold == pytest.approx(second[arm].sensitivity_threshold, abs=1e-12)


@pytest.mark.parametrize("learner", ["bayes", "weka", "svm", "rbf", "logistic"])
def test_near_identical_rows_of_a_patient_teach_nothing(learner):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(200), 4)
    table = pd.DataFrame(rng.normal(size=(200, 25))[patient] + rng.normal(0, 0.01, (800, 25))).add_prefix("x")
    task = {"case_id": None, "variables": list(table)}
    table = table.assign(patient=patient, result=rng.choice(["benign", "malignant"], 200)[patient])
    by_patient, by_row = (
        evaluate(table, study(task | ids, LEARNERS[learner], advice=[])).summary["arms"]["data"]["auc"]
        for ids in ({"patient_id": "patient"}, {})
    )
    assert abs(by_patient - 0.5) < 0.08
    assert by_row > 0.6  # the trap is real


def test_results_rest_on_ids_and_not_on_row_order_keys_or_the_tables_types():
    table, definition = simulated(), study({"patient_id": "patient"})
    shuffled = table.sample(frac=1, random_state=0).reset_index(drop=True).astype(str).fillna("")
    first, second = (
        evaluate(one, definition).scores.set_index("case_id").sort_index() for one in (table, shuffled)
    )
    pd.testing.assert_frame_equal(first, second)


def test_folds_stay_when_advice_costs_and_learner_change():
    first = evaluate(simulated(), study()).scores.fold
    assert evaluate(
        simulated(), study({}, LEARNERS["weka"] | {"cost_ratio": 9}, advice=[])
    ).scores.fold.equals(first)
    assert not evaluate(simulated(), study({}, {"seed": 1})).scores.fold.equals(first)


def test_the_completed_definition_gives_the_same_numbers():
    first = evaluate(simulated(), study(parameters={"learner": "logistic"}))
    again = evaluate(simulated(), first.definition)
    assert (again.summary, again.definition) == (first.summary, first.definition)
    assert sum(setting["folds"] for setting in first.summary["settings"]) == 3


@pytest.mark.parametrize("ratio", [4, "balanced"])
def test_the_reweighted_svm_is_libsvm_with_the_events_cost_multiplied(ratio):
    table = simulated().dropna()
    parameters = LEARNERS["svm reweighted"] | {"cost_ratio": ratio}
    scores = evaluate(table, study({"variables": ["size", "age"]}, parameters, advice=[])).scores
    train, X = scores.fold != 1, table[["size", "age"]]
    X, y = (X - X[train].mean()) / X[train].std(ddof=0), scores.event[train]
    weight = {False: 1, True: 4 if ratio == 4 else (~y).sum() / y.sum()}
    margin = SVC(kernel="linear", class_weight=weight, tol=1e-8).fit(X[train], y).decision_function(X[~train])
    assert scores.data[~train].to_numpy() == pytest.approx(1 / (1 + np.exp(-margin)), abs=1e-4)
    assert scores.act_data[~train].tolist() == (margin >= 0).tolist()


def test_tuning_finds_the_kernel_that_the_data_needs():
    table = simulated().dropna()
    table["result"] = np.where((table["size"] > 0) == (table.age > 60), "malignant", "benign")
    summary = evaluate(table, study(parameters={"learner": "svm", "kernel": "tuned"}, advice=[])).summary
    assert {setting["kernel"] for setting in summary["settings"]} == {"rbf"}
    assert summary["arms"]["data"]["auc"] > 0.9


@pytest.mark.parametrize("learner", ["logistic", "svm"])
def test_tuning_shrinks_harder_where_many_variables_each_say_little(learner):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(900, 120))).add_prefix("x")
    table["event"] = (table.sum(axis=1) / 10 + rng.logistic(size=900) > 0).astype(int)
    task = {"outcome": "event = 1", "variables": list(table)[:-1]}
    parameters = {"learner": learner, "folds": 3, "cost_ratio": 1}
    summary = evaluate(table, {"task": task, "parameters": parameters}).summary
    assert min(setting["C"] for setting in summary["settings"]) == 0.001


def test_a_weight_of_three_is_three_copies():
    table = simulated().drop(columns="id").assign(f=np.arange(200) % 3)
    parameters, task = LEARNERS["weka"] | {"fold_column": "f"}, {"case_id": None}
    weighted = evaluate(table, study(task, parameters, weights=[{"when": "age > 60", "times": 3}]))
    copied = evaluate(
        pd.concat([table, table[table.age > 60], table[table.age > 60]]), study(task, parameters)
    )
    assert weighted.scores[ARMS].to_numpy() == pytest.approx(copied.scores[ARMS].to_numpy()[:200])


@pytest.mark.parametrize("learner", ["bayes", "weka", "svm reweighted", "logistic reweighted"])
def test_the_loss_without_a_rule_is_that_of_a_run_without_it(learner):
    full, without = (
        evaluate(simulated(), study(parameters=LEARNERS[learner], advice=advice)).summary
        for advice in (RULES, RULES[1:])
    )
    loss, before, after = (
        full["advice"][0]["without"],
        full["arms"]["data_rules"],
        without["arms"]["data_rules"],
    )
    assert loss["auc_lost"]["value"] == pytest.approx(before["auc"] - after["auc"])
    assert (loss["more_missed"], loss["fewer_spared"]) == (
        after["fn"] - before["fn"],
        before["tn"] - after["tn"],
    )


def test_wrong_advice_is_used_against_its_direction_or_shrunk_to_nothing():
    task, advice = {"variables": ["size"]}, [RULES[0] | {"risk": "lowers", "suggested": True}]
    bayes, logistic = (
        evaluate(simulated(), study(task, LEARNERS[n], advice=advice)) for n in ("weka", "logistic")
    )
    assert bayes.summary["advice"][0]["against_direction"]
    assert not logistic.summary["advice"][0]["against_direction"]
    assert logistic.models[1]["rules"].rule_weights().tolist() == [0]
    assert bayes.summary["uses_suggested"]
    assert "flatter" in bayes.summary["notes"][0]


def test_repeats_show_who_changes_side_and_narrow_no_interval():
    once, thrice = (evaluate(simulated(), study(parameters={"repeats": n})) for n in (1, 3))
    assert thrice.summary["arms"] == once.summary["arms"]
    acts = thrice.scores[["act_data_rules", "act_data_rules.2", "act_data_rules.3"]]
    assert thrice.scores.changes_side.tolist() == (acts.nunique(axis=1) > 1).tolist()
    assert thrice.summary["repeats"]["data_rules"]["changed_side"] == thrice.scores.changes_side.sum() > 0


@pytest.mark.parametrize("learner", ["bayes", "weka", "logistic"])
def test_thresholds_picked_in_training_reach_the_target_sensitivity(learner):
    parameters = LEARNERS[learner] | {"target_sensitivity": 0.8}
    arms = evaluate(simulated(3000), study(parameters=parameters)).summary["at_sensitivity"]["arms"]
    assert arms["data_rules"]["sensitivity"] == pytest.approx(0.8, abs=0.03)
    assert arms["rules"]["sensitivity"] > 0.77  # its few distinct scores allow nothing nearer


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_smallest_study_and_empty_columns_run(learner):
    table = simulated(4).assign(result=["benign", "malignant"] * 2, age=np.nan, shape="round")
    evaluation = evaluate(table, study(parameters=LEARNERS[learner] | {"folds": 2, "C": None}))
    assert evaluation.scores[ARMS].stack().between(0, 1).all()
    assert Evaluation.from_files(evaluation.to_files()).summary["events"] == 2


def test_without_advice_the_rule_arms_are_null():
    summary = evaluate(
        simulated(), study({"subgroups": ["site"]}, advice=[RULES[0] | {"enabled": False}])
    ).summary
    assert (summary["arms"]["rules"], summary["arms"]["data_rules"], summary["advice"]) == (None, None, [])
    assert len(summary["subgroups"][0]["groups"]) == 3


def test_progress_rises_and_can_cancel():
    seen = []
    evaluate(
        simulated(), study(parameters={"repeats": 2}), progress=lambda fraction, words: seen.append(fraction)
    )
    assert seen == sorted(set(seen))
    assert len(seen) == 8

    def cancel(fraction, words):
        if "fold 2" in words:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        evaluate(simulated(), study(), progress=cancel)
