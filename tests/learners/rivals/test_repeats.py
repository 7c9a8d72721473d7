import pytest
from sklearn.metrics import roc_auc_score

from learners import evaluate
from tests.learners.studies import simulated, study


def test_further_repeats_change_no_figure_and_no_paired_difference():
    table = simulated(300)
    once, thrice = (
        evaluate(table, study({"existing_score": "age"}, {"points": 5, "repeats": repeats}))
        for repeats in (1, 3)
    )
    assert thrice.summary | {"repeats": None} == once.summary

    scores = thrice.scores
    arm = thrice.result.arm
    assert not scores[arm].equals(scores[f"{arm}.2"])
    for rival in ("points", "existing_score"):
        lead = roc_auc_score(scores["event"], scores[arm]) - roc_auc_score(scores["event"], scores[rival])
        assert thrice.result.gains[arm, rival].auc.value == pytest.approx(lead)
