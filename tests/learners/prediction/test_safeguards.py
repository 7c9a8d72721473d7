from functools import cache

import numpy as np
import pytest

import learners
from kb.errors import Refusal
from learners.definition import parse_definition
from learners.definition.changes import differences
from learners.prediction.check import check
from learners.prediction.scores import arm_acts
from learners.prediction.text import describe
from learners.prediction.validation import validate
from tests.learners.studies import simulated, study

SAFEGUARDS = [
    {"name": "Irregular", "when": "shape is irregular", "then": "act"},
    {"name": "Frail", "when": "age >= 80", "then": "do_not_act"},
    {"name": "Off", "when": "age < 80", "then": "act", "enabled": False},
]
TABLE = simulated()
Y = (TABLE["result"] == "malignant").to_numpy()
IRREGULAR = (TABLE["shape"] == "irregular").to_numpy()
FRAIL = (TABLE["age"] >= 80).to_numpy()


@cache
def evaluation(guarded):
    return learners.evaluate(TABLE, study(safeguards=SAFEGUARDS if guarded else []))


def by_hand(acts):
    return np.where(IRREGULAR, True, np.where(FRAIL, False, acts))


@pytest.mark.parametrize("arm", ["data", "rules", "data_rules"])
def test_they_change_every_arms_decisions_and_no_risk(arm):
    plain, guarded = evaluation(False), evaluation(True)
    assert (IRREGULAR & FRAIL).any()
    assert guarded.scores[arm].equals(plain.scores[arm])
    acts = by_hand(plain.scores[f"act_{arm}"])
    assert guarded.scores[f"act_{arm}"].tolist() == acts.tolist()
    result = guarded.result.evaluated[arm]
    assert (result.tp, result.fp) == ((acts & Y).sum(), (acts & ~Y).sum())
    assert (result.auc, result.calibration) == (
        plain.result.arms[arm].auc,
        plain.result.arms[arm].calibration,
    )
    assert guarded.result.baseline == plain.result.baseline


def test_they_hold_at_every_threshold():
    scores = evaluation(True).scores
    curves = evaluation(True).result.curves
    curve = curves.threshold["data_rules"]
    for threshold, tp, fp in zip(curve.threshold, curve.tp, curve.fp, strict=True):
        acts = by_hand(scores["data_rules"] >= threshold)
        assert (tp, fp) == ((acts & Y).sum(), (acts & ~Y).sum())
        assert arm_acts(scores, "data_rules", threshold).tolist() == acts.tolist()
    acts = by_hand(scores["data_rules"] >= 0.5)
    benefit = curves.decision.arms["data_rules"][curves.decision.threshold.index(0.5)]
    assert benefit == pytest.approx(((acts & Y).sum() - (acts & ~Y).sum()) / len(Y))


def test_results_count_what_each_caught_and_cost():
    model = evaluation(False).scores["act_data_rules"].to_numpy()
    irregular, frail = evaluation(True).result.safeguards
    forced = IRREGULAR & ~model
    stopped = FRAIL & ~IRREGULAR & model
    blank = (TABLE["shape"] == "").to_numpy()
    assert (irregular.holds, irregular.caught, irregular.cost) == (
        IRREGULAR.sum(),
        sum(forced & Y),
        sum(forced & ~Y),
    )
    assert (frail.holds, frail.caught, frail.cost) == (FRAIL.sum(), sum(stopped & ~Y), sum(stopped & Y))
    assert (irregular.unknown, irregular.in_doubt) == (blank.sum(), sum(blank & ~by_hand(model)))
    printed = describe(evaluation(True).result, evaluation(True).definition)
    assert (
        f'Safeguard "Frail": It holds for {FRAIL.sum()} cases. It prevented {frail.caught} needless'
        in printed
    )


def test_a_validation_obeys_them():
    new = simulated(seed=1).assign(id=lambda table: "N" + table["id"])
    everyone = [{"name": "All", "when": "age > 0", "then": "act"}]
    summary = validate(TABLE, new, study(safeguards=everyone))
    assert summary["arms"]["data"]["tn"] == summary["at_sensitivity"]["arms"]["data"]["tn"] == 0
    assert summary["safeguards"][0]["holds"] == len(new)


@pytest.mark.parametrize(
    ("when", "says"),
    [
        ("result is malignant", "defines the outcome"),
        ("site is north", "not among the variables"),
        ("id is C00001", "is an id"),
        ("shape is square", "no level"),
    ],
)
def test_they_read_only_what_is_known_before_the_decision(when, says):
    (problem,) = check(
        TABLE, parse_definition(study(safeguards=[{"name": "S", "when": when, "then": "act"}]))
    )
    assert problem.where == "safeguards.0.when" and says in problem.what


def test_each_has_a_name_of_its_own():
    with pytest.raises(Refusal, match="Two safeguards are named"):
        parse_definition(study(safeguards=SAFEGUARDS[:1] * 2))


def test_changes_to_safeguards_trends_and_strengths_in_words():
    size = {"name": "Size", "trend": "size", "risk": "raises"}
    old = study(advice=[size], safeguards=SAFEGUARDS[:2])
    new = study(
        advice=[size | {"strength": "strong", "blind": False}, size | {"name": "Age", "trend": "age"}],
        safeguards=[SAFEGUARDS[1] | {"then": "act"}],
    )
    assert [change.words for change in differences(parse_definition(old), parse_definition(new))] == [
        'Trend "Size": strength moderate → strong',
        'Trend "Age" added: age',
        'Safeguard "Frail": decision do not act → act',
        'Safeguard "Irregular" removed',
    ]
