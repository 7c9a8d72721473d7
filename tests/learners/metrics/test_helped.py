"""The answer on simulated studies, really cross-validated, since the folds are not independent."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from kb.dictionary.variable import Variable
from learners.definition.prediction import Parameters
from learners.metrics.report import arms_report
from learners.training.advice import Piece
from learners.training.cases import Cases
from learners.training.crossval import CrossValidation
from learners.training.folds import patient_folds


def answer(seed, *, patients, signal, rules, effect=0.0, visits=1):
    """`signal` is the variable's effect on the log-odds, and `effect` the first rule's."""
    rng, patient = np.random.default_rng(seed), np.arange(patients).repeat(visits)
    size, holds = rng.normal(size=patients), rng.random((patients, rules)) < 0.3
    y = (rng.random(patients) < expit(signal * size + effect * (holds[:, 0] - 0.3) - 1))[patient]
    cases = Cases(
        table=pd.DataFrame({"size": size[patient]}),
        variables=("size",),
        y=y,
        patient=patient,
        advice=tuple(Piece(f"rule {rule}", "finding is yes") for rule in range(rules)),
        advice_values=tuple(holds[patient].astype(np.int8).T),
        dictionary={"size": Variable(type="number")},
    )
    fold = patient_folds(y, patient, 5, seed)
    held = CrossValidation(
        cases, Parameters(learner="naive_bayes", cost_ratio=3), ("data", "data_rules")
    ).run(fold)
    acts = {"baseline": np.ones_like(y)} | {arm: held.acts(arm) for arm in held.scores}
    report = arms_report(y, held.scores, acts, fold, patient, is_risk=False, threshold=held.threshold)
    return report.advice_helped.answer


def answers(studies, **design):
    return Counter(answer(seed, **design) for seed in range(studies))


@pytest.mark.parametrize(("signal", "rules", "visits"), [(0, 8, 1), (1, 3, 4)])
def test_useless_advice_seldom_helps(signal, rules, visits):
    assert answers(200, patients=150, signal=signal, rules=rules, visits=visits)["yes"] <= 10


def test_good_advice_is_seldom_dismissed_in_a_small_study():
    assert answers(100, patients=150, signal=1, rules=2, effect=1.2)["no"] <= 5


def test_a_large_study_can_tell():
    assert answers(10, patients=2000, signal=1, rules=2, effect=1.2) == {"yes": 10}
    assert answers(40, patients=2000, signal=1, rules=2)["no"] >= 38
