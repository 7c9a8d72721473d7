import json
from dataclasses import replace

import pandas as pd
import pytest

from kb.errors import Refusal
from kb.records import load_feed
from learners.definition.monitoring import Dosing
from learners.monitoring import Policy, recommend
from learners.monitoring.study.check import parsed

USUAL = {"hr": 86, "cvp": 10, "mpap": 24, "spap": 35, "dpap": 17}


@pytest.fixture(scope="module")
def eager(policy):
    """Speaks whenever the findings point one way."""
    models = {k: replace(m, threshold=0.0) if "/time_" in k else m for k, m in policy.models.items()}
    return replace(
        policy,
        models=models,
        dosing=policy.dosing | {"noradrenaline": Dosing(step=0.05, start=0.04, maximum=0.22)},
    )


def bed(policy, pressure, rate, *, minute=101, unit="mcg/kg/min", drug="noradrenaline", **options):
    reading = USUAL | {
        "map": pressure,
        "sap": 116 + 1.4 * (pressure - 78),
        "dap": 59 + 0.85 * (pressure - 78),
    }
    tables = {
        "stays": pd.DataFrame({"stay": ["a"], "age": [66], "weight_kg": [80], "height_cm": [175]}),
        "vitals": pd.DataFrame([{"stay": "a", "time": 100} | reading]),
        "doses": pd.DataFrame(
            [{"stay": "a", "time": 0, "drug": "noradrenaline", "rate": rate, "unit": unit}]
        ),
    }
    [found] = recommend(policy, load_feed(tables, policy.feed_settings), {0: minute}, **options)
    json.dumps(found, allow_nan=False)
    return next(entry for entry in found["drugs"] if entry["drug"] == drug) | {"stale": found["stale"]}


@pytest.mark.parametrize(
    ("pressure", "rate", "answer", "cause", "after"),
    [
        (50, 0.1, "up", "up", 0.15),
        (50, 0.2, "up", "up", 0.22),
        (50, 0.22, "none", "at_maximum", None),
        (50, 0, "start", "start", 0.04),
        (110, 0.1, "down", "down", 0.05),
        (110, 0.03, "down", "down", 0),
        (110, 0, "none", "neither", None),
        (88, 0, "keep", "neither", 0),
    ],
)
def test_answers_stay_between_zero_and_the_maximum(eager, pressure, rate, answer, cause, after):
    found = bed(eager, pressure, rate)
    assert (found["answer"], found["cause"], found["after"]) == (answer, cause, after)


def test_stale_readings_and_unlearned_drugs_give_no_recommendation(eager):
    for minute in (100, 221):
        found = bed(eager, 50, 0.1, minute=minute)
        assert (found["answer"], found["cause"], found["reasons"]) == ("none", "stale", [])
        assert "map" in found["stale"]
    assert bed(eager, 50, 0.1, drug="vasopressin")["cause"] == "not_learned"


def test_a_recommendation_comes_with_reasons_effects_and_proofs(eager):
    found = bed(eager, 50, 0.1, approved=True, proofs=True)
    assert (found["check"], found["is_advice"]) == ("checked", True)
    assert "Mean arterial pressure is 50 mmHg: speaks for up." in [one["words"] for one in found["reasons"]]
    assert {(one["vital"], one["direction"]) for one in found["effects"]} == {
        (v, "up") for v in ("map", "sap", "dap")
    }
    assert all(one["proof"]["premises"] for one in found["effects"])


def test_pushing_a_vital_sign_further_outside_a_beds_target_is_a_conflict(eager):
    found = bed(eager, 50, 0.1, targets={0: {"sap": {"high": 70}}})
    assert (found["check"], found["is_advice"]) == ("conflict", False)
    assert "systolic arterial pressure" in found["check_words"]
    assert bed(eager, 50, 0.1, targets={1: {"sap": {"high": 70}}}, approved=True)["check"] == "checked"


def test_what_cannot_be_checked_says_so(eager, study):
    ignorant = replace(eager, definition=parsed(study | {"knowledge": {"effects": []}}))
    for found, words in (
        (bed(eager, 50, 0.1), "approved"),
        (bed(ignorant, 50, 0.1, approved=True), "no effect"),
        (bed(eager, 50, 8, unit="ml/h", approved=True), "cannot be converted"),
        (bed(eager, 50, 0.1, approved=True, targets={0: {"map": {}}}), "has a target"),
    ):
        assert found["check"] == "not_checked"
        assert words in found["check_words"]


def test_a_feed_keeps_an_unrenewed_rate_running_and_knows_a_vital_sign_by_its_own_name(eager, study):
    mapped = replace(eager, definition=parsed(study | {"vitals": {"map": {"from": ["abp"]}}}))
    assert bed(mapped, 50, 0.1)["answer"] == "up"
    assert bed(mapped, 50, 0.1, minute=900)["before"] == 0.1


def test_a_mistyped_target_is_refused(eager):
    with pytest.raises(Refusal, match='Did you mean "map"'):
        bed(eager, 50, 0.1, targets={0: {"mapp": {"low": 70}}})


def test_many_beds_at_once_match_one_by_one_and_a_stored_policy(policy, ward):
    moments = dict.fromkeys(ward.stays.index[::-1].tolist(), 1500)
    together = recommend(policy, ward, moments)
    stored = Policy.from_data(json.loads(json.dumps(policy.to_data(), allow_nan=False)))
    assert recommend(stored, ward, moments) == together
    busy = next(one for one in together if any(entry["is_advice"] for entry in one["drugs"]))
    [alone] = recommend(policy, ward, {busy["stay"]: 1500})
    for key in ("answer", "after", "check", "effects"):
        assert [entry[key] for entry in alone["drugs"]] == [entry[key] for entry in busy["drugs"]]
    assert recommend(policy, ward, {}) == []


def test_a_damaged_policy_is_refused(policy):
    with pytest.raises(Refusal, match="damaged"):
        Policy.from_data(policy.to_data() | {"dosing": None})


def test_held_out_advice_is_about_as_frequent_as_the_doctors_and_beats_chance(evaluation):
    bedside = evaluation.summary["bedside"]
    assert 0.6 < bedside["times_doctors"] < 1.5
    assert bedside["foreseen"]["low"] > bedside["chance"]


def with_doses(policy, *doses, minute=101, age=66):
    tables = {
        "stays": pd.DataFrame({"stay": ["a"], "age": [age], "weight_kg": [80], "height_cm": [175]}),
        "vitals": pd.DataFrame([{"stay": "a", "time": 100, "map": 50, "sap": 77, "dap": 35} | USUAL]),
        "doses": pd.DataFrame(doses, columns=["time", "drug", "rate"]).assign(stay="a", unit="mcg/kg/min"),
    }
    [found] = recommend(policy, load_feed(tables, policy.feed_settings), {0: minute}, approved=True)
    return next(entry for entry in found["drugs"] if entry["drug"] == "noradrenaline")


def test_a_change_is_not_answered_from_the_reading_before_it(eager):
    doses = (0, "noradrenaline", 0.05), (102, "noradrenaline", 0.1)
    assert with_doses(eager, *doses, minute=105)["cause"] == "awaited"
    later = with_doses(eager, *doses, minute=130)
    assert (later["answer"], later["check"]) == ("up", "not_checked")
    assert with_doses(eager, doses[0], (99, "noradrenaline", 0.1))["cause"] == "awaited"
    assert with_doses(eager, doses[0], (95, "noradrenaline", 0.1))["check"] == "checked"


def test_a_model_of_adults_says_nothing_of_a_child(eager):
    assert with_doses(eager, (0, "noradrenaline", 0.1), age=1)["cause"] == "child"
    assert with_doses(replace(eager, youngest=0.5), (0, "noradrenaline", 0.1), age=1)["answer"] != "none"


def test_a_start_is_not_checked_beside_an_infusion_that_may_be_the_same_drug(eager):
    found = with_doses(eager, (0, "Noradr.", 0.1))
    assert (found["answer"], found["check"]) == ("start", "not_checked")
    assert with_doses(eager, (0, "Noradr.", 0.1), (50, "Noradr.", 0))["check"] == "checked"


def test_no_drug_is_started_at_an_unknown_dose(eager):
    found = bed(replace(eager, dosing=eager.dosing | {"noradrenaline": Dosing()}), 50, 0)
    assert (found["answer"], found["cause"]) == ("none", "no_dose")


def test_an_impossible_rate_gets_no_advice(eager):
    assert bed(eager, 50, 8, approved=True)["answer"] == "none"
