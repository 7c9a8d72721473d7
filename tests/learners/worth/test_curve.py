from dataclasses import replace

import numpy as np
import pytest

from learners.progress import silent
from learners.training import registry
from learners.training.settings import Settings
from learners.worth import curve
from learners.worth.curve import MeasuredCurves, measure_curves
from learners.worth.saving import learning_curve_of, read_curves
from tests.learners.worth.simulated import simulated

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ADDITIVE = Settings(learner="additive")


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(curve, "REPEATS", (2, 2))


def read(with_advice, error=0.002):
    auc = np.array([0.66, 0.70, 0.74, 0.78, 0.80, *with_advice])
    return read_curves(
        MeasuredCurves(np.array([30, 60, 120, 240, 480]), auc, np.eye(10) * error**2, 30), "cases"
    )


def test_the_saving_is_read_off_the_curve_without_advice():
    found = read([0.75, 0.76, 0.78, 0.79, 0.801])
    assert found.equivalent.value == pytest.approx(np.sqrt(120 * 240))
    assert found.sentence.startswith(
        "With your advice, 60 cases do as well as about 170 without (95% interval"
    )
    assert (found.answer, found.caught_up_at) == ("saves", 480) and "have caught up" in found.outlook


def test_nothing_is_claimed_beyond_the_cases():
    found = read([0.85] * 5)
    assert found.equivalent.value is None and "do better than 480 without" in found.sentence
    assert "have not caught up" in found.outlook


def test_other_answers_are_said_plainly():
    assert (
        "misleads: with it, 60 cases do only as well as about 42"
        in read([0.6, 0.68, 0.73, 0.78, 0.8]).sentence
    )
    assert "little difference" in read([0.66, 0.701, 0.74, 0.78, 0.80]).sentence
    unclear = read([0.7, 0.74, 0.76, 0.79, 0.80], error=0.03)
    assert "could be chance" in unclear.sentence and (unclear.equivalent.low or 0) <= 60


def test_good_advice_saves_cases_and_copies_of_patients_prove_nothing_more():
    cases = simulated(0, 500, noise=12)
    found = learning_curve_of(cases, ADDITIVE, silent)
    assert found.answer == "saves" and [point.size for point in found.points] == [30, 60, 120, 240, 400]
    copied = learning_curve_of(cases.at(np.arange(500).repeat(3)), ADDITIVE, silent)
    assert copied.unit == "patients"
    assert copied.points[1].gain.to_data() == pytest.approx(found.points[1].gain.to_data(), abs=0.005)


@pytest.mark.parametrize("learner", ["naive_bayes", "svm", "logistic"])
def test_it_uses_the_studys_learner(learner, monkeypatch):
    fit = registry.named(learner).fit
    trained_on = []

    def counting(cases, settings):
        trained_on.append(len(cases))
        return fit(cases, settings)

    monkeypatch.setattr(registry.named(learner), "fit", counting)
    found = learning_curve_of(simulated(0, 60), Settings(learner=learner), silent)
    assert set(trained_on) == {point.size for point in found.points} and max(trained_on) == 48


def test_a_rare_outcome_gets_no_curve():
    cases = replace(simulated(0, 200), y=np.arange(200) < 9)
    assert learning_curve_of(cases, ADDITIVE, silent).answer == "too_few"


def test_the_work_on_a_large_table_is_bounded(monkeypatch):
    monkeypatch.setattr(curve, "MOST_CASES", 600)
    monkeypatch.setattr(curve, "MOST_TRAINING_CASES", 100)
    assert measure_curves(simulated(0, 5000), ADDITIVE, silent).sizes[-1] == 100


def test_the_variance_is_that_between_studies_of_other_patients(monkeypatch):
    monkeypatch.setattr(curve, "SIZES", (30,))
    studies = [measure_curves(simulated(seed, 100, noise=0), ADDITIVE, silent) for seed in range(16)]
    gain = np.array([-1, 0, 1, 0])
    between_studies = np.std([gain @ study.auc for study in studies], ddof=1)
    claimed = np.sqrt(np.mean([gain @ study.covariance @ gain for study in studies]))
    assert 0.85 < claimed / between_studies < 2
