from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from learners import evaluate
from learners.metrics.estimates import estimate
from learners.prediction import validate
from learners.worth import effects
from learners.worth.borne_out import borne_out
from learners.worth.effects import measure_effects
from learners.worth.verdicts import fair_verdicts, standing_of
from tests.learners.worth.simulated import MARKER_LOG_ODDS, simulated

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def judged(cases):
    return fair_verdicts(cases, measure_effects(cases).pieces)


def test_a_treatment_of_the_sicker_is_not_contradicted_and_agrees_with_statsmodels():
    cases = simulated(0, 4000)
    treated = judged(cases)[0]
    assert treated.odds_ratio.lies_above(1) and treated.verdict == "supported"
    assert "seems to raise the risk" in treated.crude_sentence
    fit = sm.Logit(cases.y, sm.add_constant(cases.table)).fit(disp=False)
    expected = np.exp([fit.params["treated"], *fit.conf_int().loc["treated"]])
    assert list(treated.adjusted_odds_ratio.to_data().values()) == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(("patients", "visits", "noise"), [(60, 1, 4), (300, 1, 12), (150, 4, 4)])
def test_the_intervals_cover_the_truth(patients, visits, noise):
    covered = []
    for seed in range(100):
        pieces = measure_effects(simulated(seed, patients, visits=visits, noise=noise)).pieces
        for piece, truth in zip(pieces, np.exp([-0.5, MARKER_LOG_ODDS]), strict=False):
            covered.append(piece.adjusted.low < truth < piece.adjusted.high)
    assert 0.91 <= np.mean(covered) < 1


def test_a_pieces_own_statement_has_no_say_in_its_odds_ratio():
    cases = simulated(1, 80)
    opposite = tuple(replace(piece, direction=-piece.direction, odds_ratio=20) for piece in cases.advice)
    for one, other in zip(judged(cases), judged(replace(cases, advice=opposite)), strict=True):
        assert one.adjusted_odds_ratio.value == pytest.approx(other.adjusted_odds_ratio.value, rel=0.01)


@pytest.mark.parametrize(
    ("ratio", "stated", "standing"),
    [
        ((0.9, 0.82, 0.99), 2.2, "little_effect"),
        ((0.9, 0.82, 0.99), 1 / 1.5, "little_effect"),
        ((0.9, 0.82, 0.99), 0.88, "supported"),
        ((1.0, 0.7, 1.45), 2.2, "little_effect"),
        ((0.9, 0.4, 2.0), 2.2, "too_few"),
        ((1.35, 1.25, 1.46), 2.2, "supported"),
        ((0.74, 0.68, 0.8), 2.2, "contradicted"),
        ((None, 3.0, None), 2.2, "supported"),
    ],
)
def test_little_effect_is_told_from_too_few_cases(ratio, stated, standing):
    assert standing_of(estimate(*ratio), stated, 1 if stated > 1 else -1) == standing


def test_thousands_of_patients_with_a_small_odds_ratio_have_little_effect():
    treated = judged(simulated(2, 7679, treatment=np.log(0.9)))[0]
    assert (treated.verdict, treated.little_effect) == ("inconclusive", True)
    assert "little or no effect" in treated.sentence


def test_a_long_and_wide_table_is_judged_on_its_rarer_cases_and_strongest_variables(monkeypatch):
    cases = replace(simulated(3, 6000, noise=30), advice=simulated(3, 9).advice[:1])
    cases = replace(cases, advice_values=cases.advice_values[:1])
    [whole] = measure_effects(cases).pieces
    monkeypatch.setattr(effects, "MOST_COLUMNS", 20)
    monkeypatch.setattr(effects, "MOST_OF_AN_OUTCOME", 2500)
    [bounded] = measure_effects(cases).pieces
    assert (whole.adjusted_for, bounded.adjusted_for) == (32, 3)
    assert bounded.adjusted.value == pytest.approx(whole.adjusted.value, rel=0.1)


def test_the_answer_stays_fair_when_one_wrong_piece_sinks_the_bayes_factor():
    verdicts = judged(simulated(0, 4000))
    wrong = verdicts[0].model_copy(update={"verdict": "contradicted"})
    partly = borne_out(-3, [wrong, *verdicts[1:]])
    assert partly.answer == "partly" and "20 times likelier" in partly.evidence_sentence
    assert partly.pieces_sentence == "Of its 3 pieces, 2 are supported and 1 is contradicted (“Treated”)."
    assert borne_out(-1, [wrong]).answer == "no"
    assert borne_out(np.log(5.1), verdicts).answer == "yes"
    assert borne_out(0, [wrong.model_copy(update={"verdict": "inconclusive"})]).answer == "too_few"


def dated_study():
    days = pd.date_range("2020-01-01", periods=80).strftime("%Y-%m-%d")
    table = pd.DataFrame({"seen": days, "dose": 5, "late": ["no"] * 45 + ["yes", "no"] * 5 + ["yes"] * 25})
    advice = [
        {"name": "Later", "trend": "seen", "risk": "raises"},
        {"name": "Dose", "trend": "dose", "risk": "lowers"},
        {"name": "Never", "when": "dose > 9", "risk": "raises"},
    ]
    task = {"outcome": "late is yes", "variables": ["seen", "dose"]}
    study = {"task": task, "variables": {"dose": {"type": "number"}}, "advice": advice}
    return table, study | {"parameters": {"cost_ratio": 1}}


def test_a_dates_ends_are_dates_and_what_never_varies_is_not_judged():
    later, dose, never = evaluate(*dated_study()).result.advice
    assert later.ends.low.startswith("2020-01") and later.ends.high.startswith("2020-03")
    assert (later.verdict, later.unknown, later.contradictions) == ("supported", 0, 0)
    for untested in (dose, never):
        assert untested.adjusted_odds_ratio is None and "cannot test it" in untested.sentence


def test_new_cases_with_one_outcome_bear_nothing_out():
    table, study = dated_study()
    new = table.assign(seen=table["seen"].str.replace("2020", "2024"), late="yes")
    summary = validate(table, new, study)
    assert summary["borne_out"] is None
    assert {piece["verdict"] for piece in summary["advice"]} == {"inconclusive"}


@pytest.mark.parametrize(
    ("parameters", "fitted"),
    [
        ({"learner": "additive"}, 5 + 2 + 1),  # the trend acts on its variable's straight part
        ({"learner": "logistic", "C": 1}, 1 + 2 + 2),
        ({"learner": "naive_bayes", "cost_method": "reweight"}, 2 + 2 + 2),
    ],
)
def test_rileys_check_counts_what_the_learner_fits(parameters, fitted):
    cases = simulated(0, 300)
    site = np.resize(["north", "south", "east"], 300)
    table = pd.DataFrame({"sick": cases.table["sick"], "site": site, "died": np.where(cases.y, "yes", "no")})
    advice = [
        {"name": "Sick", "trend": "sick", "risk": "raises"},
        {"name": "Both", "when": "sick > 0 and site is north", "risk": "raises"},
    ]
    task = {"outcome": "died is yes", "variables": ["sick", "site"]}
    study = {"task": task, "advice": advice, "parameters": parameters | {"cost_ratio": 2}}
    assert evaluate(table, study).result.sample_size.parameters == fitted
