import numpy as np
import pandas as pd
import pytest

from kb.records import load_records
from learners.monitoring import StateSpec
from learners.monitoring.evaluation.alerts import bedside_figures
from learners.monitoring.evaluation.equivalence import SAME, equivalence
from learners.monitoring.evaluation.figures import intervention_figures
from learners.monitoring.learning.examples import Examples
from learners.monitoring.study.check import parsed

MOVES = np.array(["up", "keep", "down"])


@pytest.mark.parametrize(
    ("matrix", "accuracy", "commonest"),
    [
        ([[46, 32, 3], [50, 197, 54], [5, 30, 56]], 0.63, 0.55),
        ([[23, 22, 3], [21, 310, 15], [4, 34, 41]], 0.79, 0.77),
    ],
)
def test_figure_5_from_its_counts(matrix, accuracy, commonest):
    said, done = np.divmod(np.repeat(np.arange(9), np.ravel(matrix)), 3)
    rows = pd.DataFrame({"recommended": MOVES[said], "actual": MOVES[done], "patient": np.arange(473)})
    found = intervention_figures(rows.assign(recommended_pressure="keep", **dict.fromkeys(SAME, -1)))
    assert np.array_equal(found.matrix, matrix)
    assert (round(found.accuracy, 2), round(found.commonest.value, 2)) == (accuracy, commonest)
    assert found.opposite.value == pytest.approx(0.015, abs=0.003)
    assert found.same_effects is None


@pytest.mark.parametrize(
    ("changed", "drug", "recommended", "expected"),
    [
        ("noradrenaline", "noradrenaline", "up", [1, 1, 1]),
        ("noradrenaline", "noradrenaline", "down", [0, 1, 0]),
        ("noradrenaline", "noradrenaline", "keep", [0, 1, 0]),
        ("phenylephrine", "vasopressin", "up", [1, 1, 1]),  # another drug, and the same effects
        ("noradrenaline", "adrenaline", "up", [1, 0, 0]),
        ("noradrenaline", "adrenaline", "keep", [1, 1, 1]),
        ("noradrenaline", "propofol", "up", [-1, -1, -1]),  # the knowledge base does not know it
        ("noradrenaline", "propofol", "keep", [-1, -1, -1]),
        ("propofol", "propofol", "up", [-1, -1, -1]),
        ("propofol", "noradrenaline", "keep", [-1, -1, -1]),
    ],
)
def test_equivalence_on_pressure_heart_rate_and_all(changed, drug, recommended, expected):
    doses = pd.DataFrame({"stay": 1, "start": [0, 60], "end": [60, 200], "drug": changed, "rate": [0.1, 0.2]})
    doses.loc[2] = [1, 300, 400, "propofol", 0.3]
    tables = {
        "stays": pd.DataFrame({"stay": [1], "weight_kg": [80]}),
        "vitals": pd.DataFrame({"stay": [1], "time": [50], "map": [60]}),
        "doses": doses.assign(unit="mcg/kg/min"),
    }
    definition, records = parsed({"task": {"drugs": [drug]}}), load_records(tables)
    examples = Examples.of(records, definition, StateSpec.of(definition, records))
    row = examples.moments.query("minute == 60").assign(
        drug=drug,
        task="intervention",
        recommended=recommended,
        actual="up" if drug == changed else "keep",
        after=0.05 if recommended == "down" else 0.15,
    )
    assert equivalence(examples, row).to_numpy().tolist() == [expected]


def test_bedside_figures_by_hand():
    looks = pd.DataFrame(
        {
            "sign": [1, 1, -1, 0, 0, 0, 0, 0],
            "conflict": [False, False, True, False, False, False, False, False],
            "running": [True] * 4 + [False] * 4,
            "answer": ["up", "up", "down", "keep", "keep", "keep", "keep", "none"],
            "coming_up": [2, 0, 0, 1, 0, 0, 0, 0],
            "coming_down": [0, 0, 1, 0, 0, 0, 0, 0],
            "drug": "noradrenaline",
            "patient": 0,
        }
    )
    found = bedside_figures(looks.rename_axis("moment"))
    assert (found.per_bed_hour, found.doctors_per_bed_hour) == (2 / 8, 3 / 8)
    assert (found.foreseen.value, found.followed.value) == (2 / 4, 1 / 2)
    assert (found.chance, found.plain_chance) == (3 * (2 / 4) / 4, 3 * (2 / 8) / 4)
    assert (found.conflicts, found.no_recommendation, found.beats_chance) == (1, 1, False)
