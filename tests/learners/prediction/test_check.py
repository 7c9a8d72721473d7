import numpy as np
import pytest

from learners.definition import parse_draft
from learners.prediction.check import check
from tests.learners.studies import simulated, study

TABLE = simulated(60)
ROW = np.arange(60)
SICK = TABLE.result == "malignant"
BY_PATIENT = {"patient_id": "patient"}
GIVEN = study(parameters={"fold_column": "f"})


def rule(when, **more):
    return [{"name": "Rule", "when": when, "risk": "raises"} | more]


def variables(*names, **sections):
    return study(task={"variables": names}, advice=[], **sections)


@pytest.mark.parametrize(
    ("table", "definition", "where", "says"),
    [
        (TABLE.head(0), study(), "data", "no cases"),
        (TABLE, study(task={"population": "result is benign"}), "task.outcome", "one class"),
        (TABLE, study(task={"population": "age > 200"}), "task.population", "outside the population: 60"),
        (TABLE, study(parameters={"folds": 30}), "parameters.folds", f"at most {SICK.sum()} folds"),
        (TABLE, variables("size", "result"), "task.variables", "defines the outcome"),
        (TABLE, variables("size", "id"), "task.variables", "is an id"),
        (TABLE, variables("sise"), "task.variables", 'Did you mean "size"?'),
        (
            TABLE,
            variables("patient") | {"variables": {"patient": {"type": "text"}}},
            "task.variables",
            "free text",
        ),
        (
            TABLE,
            variables("bad", variables={"bad": {"formula": "result is benign"}}),
            "task.variables",
            "derived from",
        ),
        (TABLE, variables("a", variables={"a": {"formula": "a + 1"}}), "variables.a.formula", "itself"),
        (TABLE, study(variables={"sise": {"missing": ["0"]}}), "variables.sise", 'Did you mean "size"?'),
        (TABLE, study(advice=rule("RESULT is benign")), "advice.0.when", "defines the outcome"),
        (TABLE, study(advice=rule("site is east")), "advice.0.when", "known before the decision"),
        (TABLE, study(advice=rule("shape is ovel")), "advice.0.when", "oval"),
        (TABLE, study(advice=rule("sise > 1")), "advice.0.when", "size"),
        (TABLE, study(advice=rule("size >")), "advice.0.when", ""),
        (TABLE, study(task={"baseline": "result is malignant"}), "task.baseline", "defines the outcome"),
        (TABLE, study(task={"sealed": "result is malignant"}), "task.sealed", "defines the outcome"),
        (TABLE, study(task={"sealed": "sight is east"}), "task.sealed", "site"),
        (TABLE, study(task={"case_id": None, "sealed_share": 0.2}), "task.sealed_share", "the id"),
        (TABLE, study(task={"case_id": "patient"}), "task.case_id", "entered twice"),
        (
            TABLE.assign(patient=TABLE.patient.mask(ROW == 4, " ")),
            study(BY_PATIENT),
            "task.patient_id",
            "row 5",
        ),
        (
            TABLE.assign(f=ROW % 3),
            study(BY_PATIENT, {"fold_column": "f"}),
            "parameters.fold_column",
            "more than one",
        ),
        (TABLE.assign(f=SICK * 1), GIVEN, "parameters.fold_column", "fall in one fold"),
        (TABLE.assign(age=np.where(ROW == 2, 9e307, 50)), study(), "variables.age", "row 3"),
        (TABLE.assign(f=1), GIVEN, "parameters.fold_column", "between 2 and"),
        (TABLE.assign(f=np.where(ROW, ROW % 3, np.nan)), GIVEN, "parameters.fold_column", "row 1"),
        (
            TABLE.assign(age=TABLE.age.astype(str).mask(ROW == 6, "old")),
            study(task={"sealed": "site is east"}),
            "variables.age",
            "data row 7",
        ),
    ],
)
def test_a_run_that_cannot_work_is_refused_with_its_remedy(table, definition, where, says):
    [problem] = check(table, parse_draft(definition | {"kind": "prediction"}))
    assert problem.where == where
    assert says in problem.message
    assert problem.fix


@pytest.mark.parametrize(
    "definition",
    [
        study(BY_PATIENT),
        study(advice=rule("result is (", enabled=False)),
        study(advice=rule("old is yes"), variables={"old": {"formula": "age > 70"}}),
        study(task={"population": "result is not missing"}),
    ],
)
def test_a_sound_study_has_no_problems(definition):
    assert check(TABLE, parse_draft(definition | {"kind": "prediction"})) == []
