import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.definition.monitoring import HISTORIES
from learners.monitoring import StateSpec, state_at
from learners.monitoring.state.values import minutes_needed
from learners.monitoring.study.check import parsed
from tests.kb.records.answers import confirmed

DEFINITION = parsed(
    {
        "task": {"drugs": ["noradrenaline"], "history_minutes": 90},
        "derived": {"per_beat": {"formula": "map / hr"}},
    }
)
STAYS = pd.DataFrame({"stay": ["a", "b"], "age": [70, 50], "weight_kg": [80, 60], "height_cm": [180, None]})


def state(readings, doses, minutes, names=None, stay=0):
    vitals = pd.DataFrame(readings, columns=["stay", "time", "variable", "value"])
    rates = pd.DataFrame(doses, columns=["stay", "start", "end", "drug", "rate", "unit"])
    records = confirmed({"stays": STAYS, "vitals": vitals, "doses": rates})
    spec = StateSpec.of(DEFINITION, records)
    names = names or spec.features(["map", "hr", "noradrenaline", "bsa", "per_beat"], HISTORIES)
    return state_at(records, spec, [stay] * len(minutes), minutes, names), minutes_needed(spec, names)


def dose(start, end, rate, unit="mcg/kg/min", stay="a"):
    return stay, start, end, "noradrenaline", rate, unit


READINGS = [("a", 10, "map", 60), ("a", 40, "map", 70), ("a", 70, "map", 86), ("a", 70, "hr", 43)]
DOSES = [dose(20, 50, 0.1), dose(50, 100, 0.2), dose(200, 300, 5, "ml/h")]


@pytest.mark.parametrize(
    ("name", "minutes", "expected"),
    [
        ("map", [10, 11, 70, 71, 190, 191], [None, 60, 70, 86, 86, None]),
        ("map_previous", [11, 71], [None, 70]),
        ("map_earlier", [71, 100, 101], [60, 60, None]),
        ("map_average", [101, 71, 10], [78, 72, None]),
        ("map_trend", [11, 41, 71], [None, 20, 26]),
        ("map_at_last_change", [20, 21, 51], [None, 60, 70]),
        ("noradrenaline", [20, 21, 50, 51, 100, 101, 201], [0, 0.1, 0.1, 0.2, 0.2, 0, None]),
        ("noradrenaline_running", [20, 21, 101, 201], [0, 1, 0, 1]),
        ("noradrenaline_last_change", [20, 51, 102, 103, 700], [0, 1, 1, -1, 0]),
        ("minutes_since_change", [20, 60, 103], [360, 10, 3]),
        ("per_beat", [70, 71], [None, 2]),
        ("bsa", [0], [1.996]),
        ("broca", [0], [1]),
    ],
)
def test_each_variable_by_hand(name, minutes, expected):
    found = state(READINGS, DOSES, minutes, [name])[0][name]
    np.testing.assert_allclose(found, np.array(expected, float), atol=1e-3)


def test_a_stay_never_sees_the_one_before_it():
    found = state(READINGS, DOSES, [75], stay=1)[0].iloc[0]
    assert found.filter(regex="^(map|hr|bsa)").isna().all()
    assert found[["noradrenaline", "noradrenaline_running", "noradrenaline_last_change"]].eq(0).all()


def simulated(seed, first=0, last=1200):
    rng = np.random.default_rng(seed)
    readings = [
        (stay, int(minute), vital, rng.uniform(40, 120))
        for stay in "ab"
        for vital in ("map", "hr")
        for minute in rng.integers(first, last, 40)
    ]
    starts = np.sort(rng.integers(first, last, 25)).tolist()
    ends = np.array([*starts[1:], last + 9]) + rng.choice([0, 0, -1, -2, -3, 20], 25)
    rates = rng.choice([0.1, 0.2, 0.3], 25)
    return readings, [
        dose(start, max(end, start + 1), rate) for start, end, rate in zip(starts, ends, rates, strict=True)
    ]


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(0, 24), st.integers(0, 3))
def test_changing_anything_at_or_after_a_minute_leaves_its_state_as_it_was(seed, which, later):
    readings, doses = simulated(seed)
    minute = min(int(doses[which][2]) + later, 1199)  # at a dose's end, where a pause may yet become a stop
    new_readings, new_doses = simulated(seed + 1, first=minute)
    past = [row for row in readings if row[1] < minute] + [row for row in new_readings if row[1] >= minute]
    past.append(("a", minute, "map", 150))
    begun = [dose(start, min(end, minute), rate) for _, start, end, _, rate, _ in doses if start < minute]
    before, after = state(readings, doses, [minute])[0], state(past, begun + new_doses, [minute])[0]
    pd.testing.assert_frame_equal(before, after, check_exact=True)


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(700, 1200))
def test_the_stated_minutes_of_the_past_are_enough(seed, minute):
    readings, doses = simulated(seed)
    whole, needed = state(readings, doses, [minute])
    recent = [row for row in readings if row[1] >= minute - needed]
    part, _ = state(recent, [row for row in doses if row[2] >= minute - needed], [minute])
    pd.testing.assert_frame_equal(whole, part, check_exact=True)
    assert len(recent) < len(readings)
