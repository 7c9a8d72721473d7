import numpy as np
import pandas as pd
import pytest

from learners.overlap.evidence import IdsInDoubt
from learners.prediction import validate
from tests.learners.studies import cells, simulated, study

BY_PATIENT = study({"patient_id": "patient"})


def evidence_on(new, definition=BY_PATIENT, old=None):
    with pytest.raises(IdsInDoubt) as asked:
        validate(simulated() if old is None else old, new, definition)
    return asked.value.evidence


def test_another_hospitals_ids_are_a_question_and_the_answer_decides():
    strangers = simulated(300, seed=1)
    evidence = evidence_on(strangers)
    assert (evidence.shared, evidence.identical, evidence.are_alike) == (100, 0, False)
    assert validate(simulated(), strangers, BY_PATIENT, same_ids=False)["cases"] == 300
    assert validate(simulated(), strangers, BY_PATIENT, same_ids=True)["cases"] == 100


@pytest.mark.parametrize("definition", [BY_PATIENT, study()])
def test_later_visits_look_like_the_same_people(definition):
    later = simulated(seed=1).assign(age=simulated().age + 1)
    evidence = evidence_on(later, definition)
    assert evidence.are_alike
    assert (evidence.agreements[0].finding, evidence.agreements[0].by_id) == ("age", 1)


def test_copies_of_training_cases_are_left_out_whatever_the_answer():
    new = pd.concat([simulated().head(30), simulated(seed=1).tail(170)])
    assert validate(simulated(), new, BY_PATIENT, same_ids=False)["cases"] == 170


def test_findings_so_coarse_that_they_repeat_by_chance_are_no_copies():
    coarse = study({"variables": ["shape"]}, advice=[])
    assert validate(simulated(), simulated(seed=1), coarse)["cases"] == 200


def test_all_german_women_validate_a_rotterdam_model(shared):
    rotterdam, gbsg = (cells(shared / "data/follow-up" / f"{name}.csv") for name in ("rotterdam", "gbsg"))
    rotterdam["status"] = np.maximum(rotterdam.recur, rotterdam.death)
    task = {"patient_id": "pid", "outcome": "status = 1", "variables": ["age", "grade", "nodes", "pgr"]}
    definition = {"task": task, "parameters": {"cost_ratio": 2}}
    assert not evidence_on(gbsg, definition, rotterdam).are_alike
    found = validate(rotterdam, gbsg, definition, same_ids=False)
    assert found["cases"] == 686
    assert {
        "words": "“grade” is beyond the training cases, in which it lay between 2 and 3.",
        "cases": 81,
    } in (found["as_released"]["cautions"])
