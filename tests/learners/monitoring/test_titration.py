"""The default state, what a drug borrows from the others, and the rivals beside its models."""

import json
from dataclasses import replace
from math import exp, log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import learners
from kb.records import load_records
from learners.definition.monitoring import PAPER_VARIABLES
from learners.evaluation import Evaluation
from learners.monitoring import Policy, StateSpec, fit_final, recommend, state_at
from learners.monitoring.evaluation.results import rows_of
from learners.monitoring.reasons import reasons_at
from learners.monitoring.study.check import check, parsed
from learners.monitoring.study.sealing import only
from learners.monitoring.summary.shortcomings import shortcomings

PRESSORS = ["noradrenaline", "phenylephrine"]


def study(drugs, task=None, **more):
    return {
        "kind": "monitoring",
        "task": {"drugs": drugs, **(task or {})},
        "parameters": {"folds": 3},
        **more,
    }


def tables_of(readings, doses):
    vitals = pd.DataFrame(readings, columns=["time", "variable", "value"])
    rates = pd.DataFrame(doses, columns=["start", "end", "rate"]).assign(
        drug="noradrenaline", unit="mcg/kg/min"
    )
    stays = pd.DataFrame({"stay": [1], "weight_kg": [80]})
    return {"stays": stays, "vitals": vitals.assign(stay=1), "doses": rates.assign(stay=1)}


def inputs_at(readings, doses, minute, **task):
    definition = parsed(study(["noradrenaline"], task, targets={"lactate": {"low": 1, "high": 3}}))
    records = load_records(tables_of(readings, doses))
    spec = StateSpec.of(definition, records)
    names = spec.inputs(definition.task, "noradrenaline")
    return state_at(records, spec, [0], [minute], names)[list(names)].iloc[0]


READINGS = [(40, "map", 44), (40, "sap", 170), (40, "hr", 99), (40, "lactate", 9), (70, "map", 80)]
DOSES = [(10, 50, 0.1), (50, 200, 0.2)]


@pytest.mark.parametrize(
    ("minute", "expected"),
    [
        (60, [50, 160, 99, -22 * exp(-20 / 30), -22, 1, exp(-10 / 30), log(11), log(0.2)]),
        (80, [80, 160, 99, 8 * exp(-10 / 30), 0, 1, exp(-30 / 30), log(31), log(0.2)]),
        (5, [np.nan, np.nan, np.nan, np.nan, np.nan, 0, 0, log(361), np.nan]),
    ],
)
def test_the_nine_variables_by_hand(minute, expected):
    np.testing.assert_allclose(inputs_at(READINGS, DOSES, minute), expected, rtol=1e-6)


def test_a_drug_can_be_titrated_to_a_sign_of_the_studys_own():
    found = inputs_at(READINGS, DOSES, 60, titrated_to={"noradrenaline": "lactate"})
    assert (found["lactate_held"], found["noradrenaline_answered_gap"], found["map_held"]) == (4, 2, 50)


def test_other_variables_and_history_join_the_titration_state():
    found = inputs_at(READINGS, DOSES, 80, variables=["titration_state", "lactate"], history=["trends"])
    assert list(found.index[9:]) == ["map_trend", "sap_trend", "hr_trend", "lactate", "lactate_trend"]


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 400))
def test_nothing_at_or_after_a_minute_reaches_its_state(seed, minute):
    rng = np.random.default_rng(seed)
    readings = [
        (time, vital, rng.uniform(45, 120)) for time in range(0, 400, 7) for vital in ("map", "sap", "hr")
    ]
    doses = [(start, start + 20, rng.choice([0.1, 0.2, 0.3])) for start in range(0, 400, 20)]
    past_readings = [row for row in readings if row[0] < minute]
    begun = [(start, min(end, minute), rate) for start, end, rate in doses if start < minute]
    other_future = inputs_at([*past_readings, (minute, "map", 150)], [*begun, (minute, 500, 0.9)], minute)
    pd.testing.assert_series_equal(inputs_at(readings, doses, minute), other_future, check_exact=True)


@pytest.mark.parametrize(
    ("task", "more", "where", "words"),
    [
        ({"titrated_to": {"noradrenaline": "mop"}}, {}, "task.titrated_to.noradrenaline", "no vital sign"),
        ({"titrated_to": {"noradrenaline": "lactate"}}, {}, "task.titrated_to.noradrenaline", "no target"),
        ({"titrated_to": {"noradrenalin": "map"}}, {}, "task.titrated_to.noradrenalin", "no drug"),
        ({}, {"protocol": {"noradrenaline": {"up": "mop < 60"}}}, "protocol.noradrenaline.up", "mop"),
        ({}, {"derived": {"map_held": {"formula": "map * 2"}}}, "derived.map_held", "already has"),
    ],
)
def test_faults_are_named(task, more, where, words):
    [problem] = check(tables_of(READINGS, DOSES), study(["noradrenaline"], task, **more))
    assert problem.where == where
    assert words in problem.message


@pytest.fixture(scope="module")
def by_default(ward):
    return learners.evaluate(ward, study(["noradrenaline", "nifedipine", "dobutamine"]))


def test_a_drug_that_follows_another_sign_is_still_learned(by_default):
    summary = by_default.result
    assert summary.direction["dobutamine"].auc > 0.9
    [note] = summary.notes
    assert note.startswith("The changes of dobutamine follow central venous pressure")


def test_a_saved_policy_computes_the_state_that_was_evaluated(ward, by_default):
    policy = Policy.from_data(fit_final(ward, by_default.definition).to_data())
    assert set(policy.required) == {"map", "sap", "hr", "cvp"}
    assert "mpap" not in policy.names
    rows = rows_of(by_default.scores, "noradrenaline", "direction")
    state = state_at(ward, policy.spec, rows["stay"], rows["minute"], policy.names)
    pd.testing.assert_frame_equal(state, by_default.tables["state"].loc[rows.index, list(state)])


def test_the_bedside_gives_measured_findings_as_its_reasons(ward):
    policy = fit_final(ward, study(["noradrenaline"]))
    readings = [(40, "map", 58), (40, "sap", 90), (40, "hr", 80)]
    feed = load_records(tables_of(readings, DOSES), policy.feed_settings)
    [bed] = recommend(policy, feed, {0: 42})
    first, *others = bed["drugs"][0]["reasons"]
    assert first["words"] == "Mean arterial pressure is 58 mmHg: speaks for up."
    assert {reason["name"] for reason in others}.isdisjoint(policy.spec.computed)


def test_a_drug_that_is_off_is_answered_and_explained_by_its_model_for_starting(by_default):
    rows = rows_of(by_default.scores, "noradrenaline", "intervention")
    state = by_default.tables["state"]
    row = rows[state.loc[rows.index, "noradrenaline_running"] == 0].iloc[0]
    models = by_default.models[row["fold"]]
    start = models["noradrenaline/start/data"]
    assert row["score_up"] == pytest.approx(start.score(state.loc[[row.name]])[0])
    pulls = {one.name: one.pull for one in reasons_at(models, row, state, by_default.result.state)}
    parts = start.explain(state.loc[[row.name]]).variables.iloc[0]
    assert pulls["map"] == pytest.approx(
        parts[["map_held", "map_fresh_gap", "noradrenaline_answered_gap"]].sum()
    )


def test_a_trend_is_judged_by_its_quarters_and_its_strength_is_heard(ward):
    def advised(**strength):
        trend = {"name": "Wean", "trend": "map", "drug": "noradrenaline", "dose": "down", **strength}
        return learners.evaluate(ward, study(["noradrenaline"], {"variables": ["age"]}, advice=[trend]))

    slight = advised(strength="slight")
    [verdict] = slight.result.advice
    changes = rows_of(slight.scores, "noradrenaline", "direction")
    pressure = slight.tables["state"].loc[changes.index, "map"]
    highest = changes[pressure >= pressure.quantile(0.75, interpolation="higher")]
    assert verdict.verdict == "supported"
    assert verdict.rate_with.value == pytest.approx((highest["actual"] == "up").mean(), abs=0.05)
    assert advised(odds_ratio=2, per=5).result.advice[0].weight < verdict.weight < 0


@pytest.mark.parametrize(("drug", "places"), [("noradrenaline", ["advice.0.per"]), ("vasopressin", [])])
def test_an_odds_ratio_that_cannot_be_for_each_unit_is_refused(ward, drug, places):
    trend = {"name": "Wean", "trend": "map", "drug": drug, "dose": "down", "odds_ratio": 20}
    assert [problem.where for problem in check(ward, study([drug], advice=[trend]))] == places


def test_results_that_were_stored_without_their_variables_had_the_papers(evaluation, by_default):
    files = evaluation.to_files()
    index = json.loads(files["evaluation.json"])
    del index["definition"]["task"]["variables"]
    older = Evaluation.from_files(files | {"evaluation.json": json.dumps(index).encode()})
    assert older.definition.task.variables == PAPER_VARIABLES
    assert Evaluation.from_files(by_default.to_files()).definition.task.variables == ("titration_state",)


def test_a_fold_borrows_nothing_from_its_own_patients(ward, by_default):
    own = by_default.tables["stays"].query("fold == 1").index
    vitals = ward.vitals.assign(value=ward.vitals["value"] + 9 * ward.vitals["stay"].isin(own))
    shifted = learners.evaluate(replace(ward, vitals=vitals), by_default.definition)
    assert shifted.to_files()["models-1.json"] == by_default.to_files()["models-1.json"]
    assert shifted.to_files()["models-2.json"] != by_default.to_files()["models-2.json"]


def test_a_vasodilator_learns_from_a_vasopressor_with_the_sign_flipped(by_default):
    rows = rows_of(by_default.scores, "nifedipine", "direction")
    pressure = by_default.tables["state"].loc[rows.index, "map"]
    assert rows["score"].corr(pressure) > 0.5


def test_the_usual_protocol_follows_the_target_and_the_drugs_effect():
    definition = parsed(study(["noradrenaline", "nitroglycerin", "unheard of"], targets={"map": {"low": 60}}))
    assert {drug: dict(protocol) for drug, protocol in definition.protocols.items()} == {
        "noradrenaline": {"up": "map < 60", "down": ""},
        "nitroglycerin": {"up": "", "down": "map < 60"},
    }


def test_a_drugs_effect_on_its_sign_may_come_through_a_related_one():
    task = {"titrated_to": {"nitroglycerin": "sap"}}
    definition = parsed(study(["nitroglycerin"], task, targets={"sap": {"high": 140}}))
    assert definition.protocols["nitroglycerin"].up == "sap > 140"


def test_an_edited_protocol_is_evaluated_as_it_stands(ward):
    protocol = {"noradrenaline": {"up": "map < 70", "down": "map > 80 and hr > 60"}}
    found = learners.evaluate(ward, study(["noradrenaline"], protocol=protocol))
    rows = rows_of(found.scores, "noradrenaline", "intervention")
    state = found.tables["state"].loc[rows.index]
    cases = [state["noradrenaline"] == 0, state["map"] < 70, (state["map"] > 80) & (state["hr"] > 60)]
    said = np.select(cases, ["keep", "up", "down"], "keep")
    assert found.result.intervention["noradrenaline"].protocol.accuracy == (said == rows["actual"]).mean()
    rows = rows_of(found.scores, "noradrenaline", "direction")
    rival = found.result.direction["noradrenaline"].protocol
    assert rival.auc == pytest.approx(roc_auc_score(rows["actual"] == "up", rows["score_protocol"]))


def test_a_model_that_never_raises_or_loses_is_said_to(ward):
    mute = study(["noradrenaline"], {"variables": ["age"]})
    mute["parameters"]["costs"] = {"noradrenaline": {"up": 0.001}}
    summary = learners.evaluate(ward, mute).result
    never, one_way, direction, _ = summary.shortcomings
    assert "never answers “down”" in one_way
    assert never.startswith("The model never recommends raising noradrenaline, though the doctors did so")
    assert direction.startswith("On which way a dose goes, the model loses to mean pressure alone for nor")
    assert "chance" not in direction
    assert shortcomings(summary) == summary.shortcomings


@pytest.fixture(scope="module")
def mimic(shared):
    folder = shared / "data/icu/mimic-iv-demo/tidy"
    files = {"stays": "patients.csv", "vitals": "vitals.csv.gz", "doses": "doses.csv.gz"}
    return load_records({name: pd.read_csv(folder / file) for name, file in files.items()})


@pytest.mark.parametrize("share", [1, 0.4], ids=["all stays", "two in five"])
def test_the_default_beats_pressure_alone_on_the_mimic_demo_and_raises_both_drugs(mimic, share):
    records = only(mimic, np.random.default_rng(101).random(len(mimic.stays)) < share)
    summary = learners.evaluate(records, {"kind": "monitoring", "task": {"drugs": PRESSORS}}).result
    assert np.mean([summary.direction[drug].pressure.auc_gain.value for drug in PRESSORS]) >= 0.03
    for drug in PRESSORS:
        assert summary.direction[drug].recall[0].value > 0.25
        assert summary.intervention[drug].recall[0].value > 0.25
