import numpy as np
import pandas as pd
import pytest

from learners import evaluate
from tests.learners.studies import cells, public


@pytest.mark.parametrize("sample", ["full", "sample60"])
@pytest.mark.parametrize("ratio", [1, 50, 150])
def test_reweighted_naive_bayes_gives_wekas_scores(shared, sample, ratio):
    folder, (_, definition) = shared / "data" / "weka-reference", public(shared, "mammography-as-published")
    definition["parameters"]["cost_ratio"] = ratio
    scores = evaluate(cells(folder / f"folds_{sample}.csv"), definition).scores.set_index("case_id")
    weka = pd.read_csv(folder / f"weka_oof_{sample}.csv", index_col="case_id").loc[scores.index]
    assert scores.fold.tolist() == weka.fold.tolist()
    for arm in ("data", "rules", "data_rules"):
        assert np.abs(scores[arm] - weka[f"p_{arm}_{ratio}"]).max() < 1e-9


def test_mammography_risks_are_calibrated(shared):
    arms = evaluate(*public(shared, "mammography")).summary["arms"]
    for arm in ("data", "rules", "data_rules"):
        assert 0.9 < arms[arm]["calibration"]["slope"]["value"] < 1.1


def test_shuffled_outcomes_cannot_be_predicted(shared):
    table, definition = public(shared, "mammography")
    rng = np.random.default_rng(0)
    runs = [evaluate(table.assign(severity=rng.permutation(table.severity)), definition) for _ in range(20)]
    for arm in ("data", "rules", "data_rules"):
        assert 0.47 < np.mean([run.summary["arms"][arm]["auc"] for run in runs]) < 0.53


def test_readmission_keeps_patients_together_and_is_calibrated_in_every_tenth(shared):
    table, definition = public(shared, "readmission")
    scores = evaluate(table, definition).scores
    assert (len(scores), scores.event.sum()) == (99_343, 11_314)
    assert scores.fold.groupby(table.patient_nbr).nunique().max() == 1
    for arm in ("data", "data_rules"):
        assert (scores[arm] - scores.event).groupby(pd.qcut(scores[arm], 10)).mean().abs().max() < 0.02


def test_heart_trains_on_three_hospitals_and_validates_on_the_fourth(shared):
    summary = evaluate(*public(shared, "heart"), open_sealed=True).summary
    assert (summary["cases"], summary["validation"]["cases"]) == (720, 200)
    verdicts = [(rule["verdict"], rule["contradictions"]) for rule in summary["advice"]]
    assert verdicts == [("supported", 47), ("supported", 81), ("contradicted", 164)]


def test_hormone_therapy_is_supported_and_a_classic_history_still_contradicted(shared):
    advice = {piece.name: piece for piece in evaluate(*public(shared, "advice/breast-death")).result.advice}
    hormones = advice["hormon is yes"]
    assert hormones.odds_ratio.lies_above(1) and hormones.verdict == "supported"
    heart = evaluate(*public(shared, "heart")).result
    assert [piece.name for piece in heart.advice if piece.verdict == "contradicted"] == ["Classic history"]
    assert heart.borne_out.answer == "partly"
