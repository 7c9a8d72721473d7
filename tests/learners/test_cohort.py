import numpy as np
import pandas as pd
import pytest

from learners.cohort import prepare
from learners.definition import parse_definition
from tests.learners.studies import simulated, study


def cohort_of(table, **changes):
    return prepare(table, parse_definition(study(**changes)))


def test_the_flow_counts_everyone_who_is_left_out_once():
    table = pd.DataFrame(
        {
            "id": list("abcdefg"),
            "age": ["70", "20", "", "70", "70", "70", "20"],
            "site": list("xxxxxxy"),
            "result": ["malignant", "", "benign", "", "pending", "benign", "benign"],
        }
    )
    task = {"variables": ["age"], "population": "age > 50", "sealed": "site is y"}
    cohort = cohort_of(table, task=task | {"non_event_when": "result is benign"}, advice=[])
    assert dict(zip(cohort.case_id, cohort.y, strict=True)) == {"a": True, "f": False}
    assert {step.reason: step.cases for step in cohort.flow.left_out} == {
        "sealed": 1,
        "outside_population": 1,
        "population_unknown": 1,
        "outcome_unknown": 2,
    }


def test_weights_multiply_and_doubt_keeps_current_practice_acting():
    table = simulated()
    weights = [{"when": "age > 60", "times": 3}, {"when": "size > 0", "times": 2}]
    cohort = cohort_of(table, task={"baseline": "size > 0"}, weights=weights)
    assert (
        cohort.weight.tolist()
        == (np.where(table.age > 60, 3, 1) * np.where(table["size"] > 0, 2, 1)).tolist()
    )
    assert cohort.baseline.tolist() == (~(table["size"] <= 0)).tolist()


def test_a_seal_spreads_to_the_patients_other_cases():
    table = simulated()
    cohort = cohort_of(table, task={"patient_id": "patient", "sealed": "age > 80"})
    assert cohort.aside.tolist() == (table.groupby("patient").age.transform("max") > 80).tolist()


@pytest.mark.parametrize("seal", [{"sealed_share": 0.25}, {"sealed": "site is east"}])
def test_a_seal_ignores_the_seed_and_seals_nobody_twice(seal):
    table, task = simulated(1000), {"patient_id": "patient"} | seal
    sealed = cohort_of(table, task=task).aside
    assert 0.2 < sealed.mean() < 0.35
    assert cohort_of(table[::-1], task=task, parameters={"seed": 5}).aside.tolist() == sealed[::-1].tolist()
    assert not cohort_of(table[~sealed], task=task).aside.any()
