import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from ableapp.demo.ward import simulate_ward
from kb.conflicts import detect_conflicts
from kb.effects import Knowledge
from kb.levels import abstract
from kb.records import load_records

ONE_EFFECT = Knowledge(
    effects=[{"substance": "noradrenaline", "vital": "MAP", "direction": "up"}], relations=[]
)


def conflicts(pressures, starts, knowledge=ONE_EFFECT, patient=None):
    """A row of minute readings for each stay, and the stays and minutes at which noradrenaline is raised."""
    stay, minute = np.indices(np.shape(pressures)).reshape(2, -1)
    doses = pd.DataFrame(starts, columns=["stay", "start"]).assign(drug="noradrenaline", unit="mcg/kg/min")
    doses["rate"] = 0.01 * 1.1 ** doses.groupby("stay").cumcount()
    doses["end"] = doses.groupby("stay")["start"].shift(-1, fill_value=minute.max())
    stays = pd.DataFrame({"stay": np.unique(stay), "los_min": minute.max()})
    vitals = pd.DataFrame({"stay": stay, "time": minute, "map": np.ravel(pressures)}).dropna()
    stays["patient"] = stays["stay"] if patient is None else patient
    records = load_records({"stays": stays, "vitals": vitals, "doses": doses})
    found = detect_conflicts(knowledge, records, abstract(records))
    json.dumps(found.report.to_data(), allow_nan=False)
    return found


def step(at, to):
    return np.where(np.arange(300) < at, 70, to)


def test_the_four_verdicts_and_the_response_window():
    pressures = [step(105, 90), step(105, 70), step(105, 50), step(100, np.nan), step(150, 90)]
    starts = [(stay, 100) for stay in range(5)]
    found = conflicts(pressures, starts)
    assert found.effects["verdict"].tolist() == ["strong", "weak", "contradictory", "not_assessable", "weak"]
    assert found.conformity.to_data() == {"strong": 1, "weak": 2, "contradictory": 1, "not_assessable": 1}
    total, exact = found.report.total, binomtest(1, 4).proportion_ci()
    assert total.verdict == "too_few"
    assert (total.rates.strong.low, total.rates.strong.high) == pytest.approx(exact)
    longer = conflicts(pressures, starts, ONE_EFFECT.model_copy(update={"response_minutes": 60}))
    assert longer.effects["verdict"].iloc[-1] == "strong"


def test_without_effects_there_is_an_empty_report():
    found = conflicts([step(105, 90)], [(0, 100)], Knowledge(effects=[]))
    assert found.report.total.effects == 0
    assert found.report.by_rule == ()


def useless_drug(seed):
    """Pressure jumps about at random, and the drug, which does nothing, is raised when it is low."""
    rng = np.random.default_rng(seed)
    jumps = np.cumsum(rng.random((30, 3000)) < 1 / 90, axis=1)
    pressures = np.take_along_axis(rng.normal(78, 14, (30, 200)).clip(40), jumps, axis=1)
    return pressures, np.argwhere((pressures < 65) & (rng.random(pressures.shape) < 0.01))


def test_regression_to_the_mean_does_not_beat_chance():
    pressures, starts = useless_drug(0)
    total = conflicts(pressures, starts).report.total
    assert total.strong > total.contradictory
    assert total.chance.strong > total.chance.contradictory
    assert total.verdict == "no_evidence"


def test_a_drug_that_does_nothing_gains_nothing_on_average():
    gains = [conflicts(*useless_drug(seed)).report.total.gain for seed in range(1, 5)]
    assert abs(np.mean(gains)) < 0.05


def test_many_stays_of_one_patient_are_one_patient():
    assert conflicts(*useless_drug(0), patient="same").report.total.verdict == "too_few"


def test_working_drugs_beat_chance_and_reversed_rules_do_worse():
    records = load_records(simulate_ward(20, 2000, planted=False))
    levels = abstract(records)
    report = detect_conflicts(Knowledge(), records, levels).report
    assert {row.verdict for row in report.by_rule} == {"beats_chance"}
    for grouping in ("rule", "drug", "vital"):
        assert sum(row.strong for row in report.rows(grouping)) == report.total.strong
    wrong = Knowledge(effects=[{"substance": "noradrenaline", "vital": "map", "direction": "down"}])
    assert detect_conflicts(wrong, records, levels).report.total.verdict == "worse_than_chance"
