import pytest

import learners
from ableapp.demo.ward import simulate_ward
from kb.records import load_records
from learners.definition.monitoring import PAPER_VARIABLES
from learners.monitoring import fit_final


@pytest.fixture(scope="session")
def study():
    return {
        "kind": "monitoring",
        "task": {"drugs": ["noradrenaline", "dobutamine", "vasopressin"], "variables": PAPER_VARIABLES},
        "advice": [
            {"name": "Low pressure", "when": "map < 70", "drug": "noradrenaline", "dose": "up"},
            {"name": "Backwards", "when": "map > 85", "drug": "noradrenaline", "dose": "up"},
        ],
        "parameters": {"learner": "svm", "folds": 3, "C": 0.1},
    }


@pytest.fixture(scope="session")
def ward():
    return load_records(simulate_ward(30, minutes=3000))


@pytest.fixture(scope="session")
def evaluation(ward, study):
    return learners.evaluate(ward, study)


@pytest.fixture(scope="session")
def policy(ward, study):
    return fit_final(ward, study)
