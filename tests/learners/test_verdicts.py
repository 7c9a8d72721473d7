import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats.contingency import odds_ratio

from learners.verdicts import RelatedRule, advice_report

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def judged(a, b, c, d, direction=1, copies=1):
    """Events and non-events where the rule is true, then where it is false."""
    y, truth = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], np.array([a, b, c, d]) * copies, axis=1)
    return advice_report(y, truth[:, None], [direction], ["rule"], np.arange(len(y)) // copies)[0]


@given(*[st.integers(0, 40)] * 4)
@example(2000, 9000, 300, 1500)
@example(1, 5000, 900, 1)
@example(500, 0, 0, 500)
def test_the_interval_is_the_exact_conditional_one(a, b, c, d):
    found = judged(a, b, c, d).odds_ratio
    low, high = odds_ratio([[a, b], [c, d]]).confidence_interval()
    assert (found.low or 0, found.high or np.inf) == pytest.approx((low, high), rel=1e-4)


@pytest.mark.parametrize(
    ("cells", "direction", "verdict", "contradictions"),
    [
        ((30, 10, 10, 30), 1, "supported", 10),
        ((30, 10, 10, 30), -1, "contradicted", 30),
        ((0, 20, 15, 15), -1, "supported", 0),
        ((12, 0, 10, 30), 1, "supported", 0),
        ((2, 0, 10, 30), 1, "inconclusive", 0),
        ((0, 0, 10, 30), 1, "inconclusive", 0),
        ((10, 30, 0, 0), 1, "inconclusive", 30),
    ],
)
def test_verdicts(cells, direction, verdict, contradictions):
    found = judged(*cells, direction)
    assert (found.verdict, found.contradictions) == (verdict, contradictions)
    assert ("no reason to drop it" in found.sentence) == (verdict == "inconclusive")


@pytest.mark.parametrize("cells", [(6, 3, 4, 7), (3, 0, 4, 7)])
def test_copies_of_each_patient_prove_nothing_more(cells):
    assert judged(*cells, copies=10).odds_ratio.to_data() == pytest.approx(
        judged(*cells).odds_ratio.to_data()
    )


def test_a_useless_rule_is_seldom_judged_when_patients_repeat():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(400):
        patient = np.arange(50).repeat(rng.integers(1, 15, 50))
        y, truth = rng.random((2, len(patient))) < rng.beta(0.3, 0.6, (2, 50))[:, patient]
        verdicts.append(advice_report(y, truth[:, None].astype(np.int8), [1], ["rule"], patient)[0].verdict)
    assert verdicts.count("inconclusive") >= 380


def test_unknown_cases_take_no_side_and_related_rules_are_named():
    truths = np.array([[1, 1, 0], [1, 1, 1], [1, 0, 0], [0, 0, 1], [-1, 1, 1]], dtype=np.int8)
    first, *_ = advice_report(np.array([1, 1, 0, 0, 1]), truths, [1, 1, -1], ["a", "b", "c"], None)
    assert (first.fires, first.unknown, first.rate_without.of) == (3, 1, 1)
    assert first.overlaps == (RelatedRule(name="b", both=2, share=2 / 3),)
    assert first.opposes == (RelatedRule(name="c", both=1, share=1 / 3),)


def test_the_heart_data_contradicts_the_classic_history(shared):
    cases = pd.read_csv(shared / "data/heart/heart_four_hospitals.csv").query("hospital != 'VA Long Beach'")
    rules = {
        "exercise test": "st_depression >= 1 and st_slope in ('flat', 'downsloping')",
        "target heart rate": "max_heart_rate / (220 - age) >= 0.85 and exercise_angina == 'no'",
        "classic history": "chest_pain in ('typical angina', 'atypical angina')",
    }
    truths = np.column_stack([cases.eval(rule) for rule in rules.values()]).astype(np.int8)
    found = advice_report(cases["disease"] == "present", truths, [1, -1, 1], list(rules), None)
    assert [(rule.verdict, rule.contradictions) for rule in found] == [
        ("supported", 47),
        ("supported", 81),
        ("contradicted", 164),
    ]
