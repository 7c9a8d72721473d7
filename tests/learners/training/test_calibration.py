import numpy as np
import pytest
import statsmodels.api as sm

from learners.training.calibration import calibrate, threshold_for


@pytest.mark.parametrize(("scale", "shift", "noise"), [(1, 0, 1), (300, -4, 1), (0.01, 0, 0)])
def test_calibration_is_platts(scale, shift, noise):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    y = x + shift + noise * rng.logistic(size=2000) > 0
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))
    intercept, slope = sm.GLM(targets, sm.add_constant(x * scale), sm.families.Binomial()).fit().params
    assert calibrate(x[None] * scale, y)[0] == pytest.approx((slope, intercept), rel=1e-5)


def test_a_reversed_or_constant_ranking_gives_the_prevalence():
    y = np.arange(40) < 10
    for line in calibrate(np.array([np.arange(40.0), np.ones(40)]), y):
        assert line.slope == 0
        assert line.score(np.array([-9, 9])) == pytest.approx(0.25)


def test_new_events_reach_the_threshold_as_often_as_was_asked():
    draws = np.random.default_rng(0).random((2000, 39))
    assert 1 - np.mean([threshold_for(0.9, scores) for scores in draws]) == pytest.approx(0.9, abs=0.005)
    assert threshold_for(1, draws[0]) == draws[0].min()
