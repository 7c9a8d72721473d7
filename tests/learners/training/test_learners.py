"""A study and a scikit-learn estimator fit the same model, and a fast trainer equals plain refitting."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from learners import AdvisedAdditive, AdvisedLogistic, CostSVM, NaiveBayes
from learners.cohort import prepare
from learners.definition import parse_definition
from learners.estimators.encoding import Encoder
from learners.prediction import fit_final
from learners.training import registry
from learners.training.folds import shuffled_rows
from learners.training.trainer import RefittingTrainer, TrainingFold
from tests.learners.studies import LEARNERS, simulated, study

WEIGHTS = [{"when": "age > 70", "times": 3}]


@pytest.mark.parametrize(
    ("learner", "estimator", "is_scaled"),
    [
        ("bayes", NaiveBayes(), False),
        ("weka", NaiveBayes(3, "reweight"), False),
        ("svm", CostSVM(cost_ratio="balanced"), True),
        ("svm reweighted", CostSVM(cost_ratio=3), True),
        ("rbf", CostSVM(cost_ratio="balanced", kernel="rbf"), True),
        ("logistic", AdvisedLogistic(), True),
    ],
)
def test_a_study_fits_what_the_estimator_fits(learner, estimator, is_scaled):
    definition = study(parameters=LEARNERS[learner], advice=[], weights=WEIGHTS)
    cohort = prepare(simulated(), parse_definition(definition))
    X = cohort.table[list(cohort.variables)]
    if is_scaled:
        X = pd.DataFrame(Encoder().fit(X).transform(X))
    estimator.fit(X, cohort.y, cohort.weight)
    margins = fit_final(simulated(), definition).scorer.margin(cohort.findings)
    assert margins == pytest.approx(estimator.decision_function(X), abs=1e-5)


def test_a_study_fits_what_the_additive_estimator_fits():
    definition = study(parameters=LEARNERS["additive"])
    cohort = prepare(simulated(), parse_definition(definition))
    X = cohort.table[list(cohort.variables)]
    risks = AdvisedAdditive(definition["advice"]).fit(X, cohort.y).predict_proba(X)[:, 1]
    assert fit_final(simulated(), definition).score(X) == pytest.approx(risks, abs=1e-6)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learners_own_trainer_gives_the_margins_of_fitting_each_model_afresh(learner):
    cohort = prepare(simulated(), parse_definition(study(parameters=LEARNERS[learner])))
    settings = cohort.definition.parameters
    rows = shuffled_rows(cohort.patient, seed=0)
    fold = TrainingFold(rows[:150], np.sort(rows[150:]), ("data", "rules", "data_rules"), True)
    chosen = registry.named(settings.learner)
    shared = chosen.trainer(cohort, settings, lambda: None).train(fold)
    afresh = RefittingTrainer(chosen.fit, cohort, settings, lambda: None).train(fold)
    assert shared.held[:3] == pytest.approx(afresh.held[:3], abs=5e-3)
    # The additive model leaves a piece out under the full model's likeliest prior, by one Newton step.
    tolerance = 0.05 if settings.learner == "additive" else 1e-3
    assert expit(shared.held[3:]) == pytest.approx(expit(afresh.held[3:]), abs=tolerance)
