import json
from functools import cache

import pandas as pd
import pytest

from learners.released import (
    ReleasedModel,
    answer_for,
    freeze,
    read_model_file,
    score_table,
    write_model_file,
)
from tests.learners.studies import simulated, study

SAFEGUARDS = [
    {"name": "Irregular", "when": "shape is irregular", "then": "act"},
    {"name": "Frail", "when": "age >= 80", "then": "do_not_act"},
]
LOW, HIGH = "-2", "2"  # sizes at which the model alone does not act, and acts

# size, age, shape: the answer, the safeguard that decided, whether there is a risk, and part of the reason.
PATIENTS = [
    (LOW, "50", "oval", "do_not_act", "", True, ""),
    (HIGH, "50", "oval", "act", "", True, ""),
    (LOW, "50", "irregular", "act", "Irregular", True, ""),
    (HIGH, "85", "oval", "do_not_act", "Frail", True, ""),
    (LOW, "85", "irregular", "act", "Irregular", True, ""),
    # Without a score.
    ("", "50", "irregular", "act", "Irregular", False, "is required"),
    ("90", "85", "oval", "do_not_act", "Frail", False, "far outside"),
    ("", "50", "oval", "current_practice", "", False, "is required"),
    # An unknown safeguard matters only where it could overturn the answer.
    (LOW, "50", "", "current_practice", "", True, "whether shape is irregular"),
    (HIGH, "50", "", "act", "", True, ""),
    (HIGH, "", "oval", "current_practice", "", True, "“Frail”"),
    (LOW, "", "oval", "do_not_act", "", True, ""),
    (HIGH, "", "irregular", "act", "Irregular", True, ""),
    (HIGH, "85", "", "current_practice", "", True, "“Irregular”"),
    # An implausible value makes no safeguard hold.
    (HIGH, "850", "oval", "current_practice", "", False, "implausible"),
]


@cache
def released(arm=None):
    definition = study(
        {"population": "site is not east"}, safeguards=SAFEGUARDS, variables={"age": {"plausible": [0, 110]}}
    )
    model = freeze(simulated(400), definition, arm, required=["size"])
    return read_model_file(write_model_file(model.to_data(), {}))[0]


@pytest.mark.parametrize(("size", "age", "shape", "answer", "decided_by", "has_risk", "reason"), PATIENTS)
def test_one_patient_and_a_table_get_the_same_answer(size, age, shape, answer, decided_by, has_risk, reason):
    values = {"size": size, "age": age, "shape": shape, "site": "north"}
    alone = answer_for(released(), values)
    assert (alone.answer, ", ".join(alone.decided_by), alone.risk is not None) == (
        answer,
        decided_by,
        has_risk,
    )
    assert bool(alone.reasons) == bool(reason) and reason in " ".join(alone.reasons)
    scores = score_table(released(), pd.DataFrame([values]))
    row = scores.table.iloc[0]
    assert (row["recommendation"], row["decided_by_safeguard"]) == (alone.recommendation, decided_by)
    assert row["reason"] == " ".join(alone.reasons)
    assert (f"The safeguard “{decided_by}” decided for 1 of 1." in scores.notes) == bool(decided_by)


@pytest.mark.parametrize("site", ["east", None])
def test_no_safeguard_decides_outside_the_population(site):
    answer = answer_for(released(), {"size": LOW, "age": "50", "shape": "irregular", "site": site})
    assert (answer.answer, answer.decided_by, len(answer.reasons)) == ("current_practice", [], 1)


def test_a_safeguard_may_read_what_the_released_arm_does_not():
    assert "age" not in released("rules").model.inputs
    values = {"size": HIGH, "age": "85", "shape": "oval", "site": "north"}
    assert answer_for(released("rules"), values).decided_by == ["Frail"]


def test_the_format_rose_and_the_first_still_opens():
    data = json.loads(json.dumps(released().to_data()))
    assert data["format"] == 2
    del data["safeguards"]
    first = ReleasedModel.from_data(data | {"format": 1})
    assert answer_for(first, {"size": HIGH, "age": "85", "shape": "oval", "site": "north"}).answer == "act"
