import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator

from learners import AdvisedAdditive, AdvisedLogistic, CostSVM

ADVISED = AdvisedAdditive([{"trend": "x0", "risk": "raises"}, {"when": "x0 > 1", "risk": "lowers"}])
CHECKS = [
    pair
    for estimator in (CostSVM(), CostSVM(kernel="rbf"), AdvisedLogistic(), AdvisedAdditive(), ADVISED)
    for pair in estimator_checks_generator(estimator)
    if pair[1].func.__name__ != "check_array_api_input"  # for estimators that run on other array libraries
]


@pytest.mark.parametrize(("estimator", "check"), CHECKS, ids=[f"{e}-{c.func.__name__}" for e, c in CHECKS])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)
