import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.records import interventions
from tests.kb.records.answers import asked, confirmed

STAYS = pd.DataFrame({"stay": ["a"], "weight_kg": [80], "los_min": [1000]})
WEAK, STRONG = "Noradrenalin 5mg/50ml", "Noradrenalin 10mg/50ml"


def load(rows, stays=STAYS, **fixed):
    doses = pd.DataFrame(rows, columns=["start", "end", "rate"], dtype=float)
    doses = doses.assign(**{"stay": "a", "drug": "dopamine", "unit": "mcg/kg/min"} | fixed)
    return confirmed({"stays": stays, "doses": doses}, hold_minutes=240, drugs={"dopamine": {"highest": 500}})


def changes(rows, **fixed):
    return [tuple(row) for row in interventions(load(rows, **fixed))[["minute", "change"]].values]


def rate_at(records, minute):
    return records.doses.query("start <= @minute < end")["rate"].tolist()


@pytest.mark.parametrize(
    ("drug", "rate", "unit", "expected"),
    [
        ("Norepinephrine", 8, "mcg/min", ["noradrenaline", 0.1, "mcg/kg/min", True]),
        ("EPINEPHrine(Adrenalin) 4 mg", 0.48, "mg / hr", ["adrenaline", 0.1, "mcg/kg/min", True]),
        ("dopamine", 120, "µg/h/kg", ["dopamine", 2, "mcg/kg/min", True]),
        ("nicardipine", 1, "mcg/kg/min", ["nicardipine", 4.8, "mg/h", True]),
        ("vasopressin", 2.4, "U/hour", ["vasopressin", 0.04, "units/min", True]),
        ("vasopressin", 2, "mg/h", ["vasopressin", 2, "mg/h", False]),
        ("Dopamine (mL/hr)", 12, "", ["dopamine", 12, "ml/h", False]),
        ("Lidocaine with adrenaline", 3, "", ["lidocaine_with_adrenaline", 3, "unknown", False]),
    ],
)
def test_names_and_units(drug, rate, unit, expected):
    doses = load([(0, 10, rate)], drug=drug, unit=unit).doses
    assert doses[["drug", "rate", "unit", "comparable"]].values[0].tolist() == pytest.approx(expected)


def test_without_a_weight_a_rate_stays_as_charted_and_still_tells_up_from_down():
    found = interventions(
        load([(0, 10, 8), (10, 1000, 6)], stays=STAYS.assign(weight_kg=None), unit="mcg/min")
    )
    assert found[["change", "after", "comparable"]].values.tolist() == [
        ["start", 8, False],
        ["down", 6, False],
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], []),
        ([(0, 10, 2), (10, 20, 3), (20, 30, 1)], [(0, "start"), (10, "up"), (20, "down"), (30, "stop")]),
        ([(0, 10, 2), (10, 20, 2.00016), (20, 30, 2.04)], [(0, "start"), (30, "stop")]),
        ([(0, 10, 100), (10, 20, 101.5), (20, 30, 103)], [(0, "start"), (20, "up"), (30, "stop")]),
        ([(0, 10, 2), (12, 20, 2), (21, 30, 3)], [(0, "start"), (21, "up"), (30, "stop")]),
        ([(0, 10, 2), (13, 1000, 2)], [(0, "start"), (10, "stop"), (13, "start")]),
        ([(0, 50, 2), (10, 20, 3)], [(0, "start"), (10, "up"), (20, "down"), (50, "stop")]),
        ([(0, None, 2), (60, None, 2), (120, None, 3)], [(0, "start"), (120, "up")]),
        ([(0, None, 2), (60, None, 0), (60, None, 3)], [(0, "start"), (60, "stop")]),
        ([(0, None, 2), (500, None, 2)], [(0, "start")]),
        ([(0, None, 0)], []),
        ([(10, 5, 2), (0, 5, -1), (0, 5, None)], []),
    ],
    ids=[
        "none",
        "steps",
        "hair",
        "creep",
        "pause",
        "break",
        "overlap",
        "charted",
        "stop-wins",
        "lapsed",
        "never-on",
        "faulty",
    ],
)
def test_interventions(rows, expected):
    assert changes(rows) == expected


def test_neither_an_assumed_end_nor_a_change_of_unit_is_an_intervention():
    assert changes([(0, 60, 2)], end_known=0) == [(0, "start")]
    assert changes([(0, 60, 2), (60, 1000, 15)], unit=["mcg/kg/min", "ml/h"]) == [(0, "start")]


def test_an_intervention_knows_the_intervals_on_both_sides():
    found = interventions(load([(5, 10, 2), (10, 20, 3), (50, 1000, 1)]))
    assert found[["previous_start", "minute", "end", "before", "after"]].values.tolist() == [
        [0, 5, 10, 0, 2],
        [5, 10, 20, 2, 3],
        [10, 20, 50, 3, 0],
        [20, 50, 1000, 0, 1],
    ]


def entries(rates, lengths):
    rows = st.lists(st.tuples(st.integers(0, 30), lengths, st.sampled_from(rates)), max_size=8)
    return rows.map(lambda rows: [(start, length and start + length, rate) for start, length, rate in rows])


@given(entries([1, 2, 3], st.integers(1, 15)))
def test_each_minute_has_the_rate_of_the_latest_entry_that_covers_it(rows):
    records = load(rows)
    for minute in range(0, 46, 3):
        covering = sorted((row for row in rows if row[0] <= minute < row[1]), key=lambda row: row[0])
        assert rate_at(records, minute) == [row[2] for row in covering[-1:]]


@given(entries([0, 100, 101.5, 103, 200], st.none() | st.integers(1, 15)), st.integers(0, 30))
def test_later_entries_change_nothing_earlier(rows, now):
    whole, so_far = load(rows), load([row for row in rows if row[0] <= now])
    assert all(
        rate_at(whole, minute) == rate_at(so_far, minute) for minute in range(max(now - 3, 0), now + 1)
    )
    known = [
        interventions(records)
        .query(f"known <= {now}")[["minute", "change", "before", "after"]]
        .values.tolist()
        for records in (whole, so_far)
    ]
    assert known[0] == known[1]


def chart(*rows):
    doses = pd.DataFrame(rows, columns=["minute", "drug", "rate", "unit"]).astype("str").assign(stay="a")
    return {"stays": STAYS.assign(los_min=20_000), "doses": doses}


def charted(*rows, **keys):
    return confirmed(chart(*rows), **keys)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("Arterenol", 0.6, "mg/h"), ("Arterenol", 0.9, ""), ("Arterenol", 1.2, "mg/Std")], "start up up"),
        ([("Arterenol", 0.6, "mg/h"), ("Arterenol", "Stopp", "")], "start stop"),
        ([("Arterenol 5 mg/50 ml", 10, "ml/h"), ("Arterenol 10mg in 50ml", 6, "ml/h")], "start up"),
        ([("Arterenol 0,1 mg/ml", 6, "ml/h"), ("Arterenol", 0.6, "mg/h")], "start"),
        ([("Arterenol weak", 10, "ml/h"), ("Arterenol strong", 6, "ml/h")], "start"),
        ([("Arterenol", 0.6, "mg/h"), ("Levophed", 0.6, "mg/h"), ("Arterenol", 0, "mg/h")], "start"),
        ([("Arterenol", 0.6, "mg/h"), ("Noradrenaline", 0, "mg/h")], "start stop"),
        ([("Arterenol", 6, "mg/h"), ("Levophed", 6, "mg/h"), ("Levophed", 0, "mg/h")], "start stop"),
        ([("Arterenol", 6, "mg/h"), ("Levophed", 6, "mg/h"), ("Arterenol", 3, "mg/h")], "start"),
        ([("Arterenol", 1, "mg/h"), *[("Levophed", 1, "mg/h")] * 9, ("Arterenol", 0, "")], "start stop"),
        ([(WEAK, 6, "ml/h"), *[(STRONG, 3, "ml/h")] * 9, (WEAK, 0, "")], "start"),
        ([(WEAK, 6, "ml/h"), (STRONG, 3, "ml/h"), *[(WEAK, 2, "ml/h")] * 9, (WEAK, 0, "")], "start"),
        ([("Dopamine", 5, "mg/h"), ("Dopamine", 100, "mcg"), ("Dopamine", 6, "mg/h")], "start up"),
    ],
)
def test_rates_as_wards_chart_them(rows, expected):
    records = charted(*((10 * place, *row) for place, row in enumerate(rows)))
    assert " ".join(interventions(records)["change"]) == expected


def test_a_rate_lapses_only_where_rates_are_charted_again():
    falling = [(300 * step, "dopamine", 30 - step, "mcg/kg/min") for step in range(25)]
    assert asked(chart(*falling)) == asked(chart(*falling[:3])) == {"charting.doses.rates": "changes"}
    listed = charted(*falling)
    assert interventions(listed)["change"].tolist() == ["start"] + ["down"] * 24
    assert rate_at(listed, 19_999) == [6]
    renewed = [(minute + 10, *rest) for minute, *rest in falling]
    for records in (charted(*falling, *renewed), charted(*falling, hold_minutes=240)):
        assert set(interventions(records)["change"]) == {"start"}
        assert records.dropped.set_index("reason")["count"].filter(like="have ended").tolist() == [24]


@pytest.mark.parametrize(
    ("name", "milligrams"),
    [
        ("Noradrenalin 5 mg/50 ml", 1),
        ("Norepinephrine 8 mg in NS 250 mL", 0.32),
        ("Norepinephrine 4 mg in dextrose 5% 250 mL (ml/hr)", 0.16),
        ("Noradrenalin 1 mg/ml 5 ml ad 50 ml", None),
        ("Arterenol 1mg/ml Amp. 5mg/50ml", None),
        ("Dopamine 1,600 mcg/mL", None),
        ("Dopamin 1'250 mg/250 ml", None),
        ("Heparin 12 500 units/50 ml", None),
        ("Dobutamine 5 mg/kg in 50 ml", None),
    ],
)
def test_only_an_unmistakable_strength_converts_a_volume(name, milligrams):
    [dose] = charted((0, name, 10, "ml/h")).doses.itertuples()
    assert dose.comparable == bool(milligrams)
    assert dose.rate == pytest.approx(milligrams * 1000 / 60 / 80 if milligrams else 10)


def test_a_medication_records_action_stops_a_rate():
    rows = [("a", 0, "dopamine", "5", "New Bag"), ("a", 60, "dopamine", "", "Stopped")]
    doses = pd.DataFrame(rows, columns=["stay", "time", "drug", "dose", "MAR Action"])
    found = interventions(confirmed({"stays": STAYS, "doses": doses}))
    assert found[["minute", "change"]].values.tolist() == [[0, "start"], [60, "stop"]]
