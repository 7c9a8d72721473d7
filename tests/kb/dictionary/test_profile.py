import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from kb.dictionary import Variable
from kb.dictionary.personal import personal_columns
from kb.dictionary.profile import profile_column

AGES = [str(age) for age in range(30, 90)]


def profile(cells, is_case_id=False, **settings):
    column = pd.Series(cells, index=range(100, 100 + len(cells)))
    return profile_column(column, Variable(**settings), "x", is_case_id=is_case_id)


@pytest.mark.parametrize(
    ("cells", "settings", "suspect"),
    [
        (["455", *AGES], {}, ("455", "far_out", (100,))),
        (["-99", *AGES], {}, ("-99", "far_out", (100,))),
        (["0", "0", *AGES], {}, ("0", "zero", (100, 101))),
        (["130", *AGES], {"plausible": (0, 120)}, ("130", "implausible", (100,))),
        (["ERROR", *AGES], {}, ("ERROR", "unreadable", (100,))),
        (["malignent"] + ["malignant"] * 30, {}, ("malignent", "misspelt", (100,))),
        (["dermatology", "hematolgy"] + ["hematology"] * 30, {}, ("hematolgy", "misspelt", (101,))),
        (["7", "1"], {"codes": {"1": "round"}}, ("7", "uncoded", (100,))),
        (["A", "B", "A"], {"is_case_id": True}, ("A", "duplicate", (100, 102))),
        (
            ["1900-01-01"] + [f"2020-01-{day:02}" for day in range(1, 30)],
            {},
            ("1900-01-01", "far_out", (100,)),
        ),
    ],
)
def test_suspects_are_listed_by_key(cells, settings, suspect):
    found = profile(cells, **settings)
    assert [(s.text, s.reason, s.keys) for s in found.suspects] == [suspect]
    assert json.loads(json.dumps(asdict(found)))["cases"] == len(cells)


def test_a_long_tail_and_true_zeros_are_not_suspect():
    rng = np.random.default_rng(0)
    assert profile(rng.lognormal(0, 0.7, 2000)).suspects == profile(rng.poisson(2, 2000)).suspects == ()


def test_distribution_and_share_missing():
    found = profile([*AGES, *[""] * 20])
    assert (found.share_missing, found.quartiles[::2]) == (0.25, (30, 59.5, 89))
    assert found.bars == tuple((f"{age} to under {age + 5}", 5) for age in range(30, 90, 5))
    assert profile(["b", "a", "b"]).bars == (("a", 1), ("b", 2))
    assert profile(["No", "no", ""]).constant and not found.constant


def test_columns_that_identify_people():
    cells = pd.DataFrame(
        {
            "PatientName": "x",
            "drug_name": "aspirin",
            "diagnosis": "Heart Failure",
            "a": [f"Test Person{letter}" for letter in "abcdef"],
            "b": "someone@example.org",
            "c": "(555) 010-0000",
            "d": "1 Example Street",
            "seen": "2020-01-01",
        }
    )
    assert personal_columns(cells) == {
        "PatientName": "name",
        "a": "name",
        "b": "email",
        "c": "phone",
        "d": "address",
    }


@pytest.mark.parametrize(
    ("levels", "doubted"),
    [
        (["Hypo", "hypoechoic", "Iso"], ["Hypo"]),
        (["yes", "no", "1", "0"], ["0", "1"]),
        (["A", "AB", "B", "O"], []),
        (["I", "II", "III", "IV"], []),
        (["No", "Normal"], []),
    ],
)
def test_a_level_that_may_be_short_for_another_is_pointed_out(levels, doubted):
    found = profile_column(pd.Series(levels * 20), Variable(type="category"), "x")
    assert sorted(one.text for one in found.suspects) == doubted


def test_a_placeholder_is_no_patients_id():
    ids = pd.Series(["17", "17", "18", "Unknown", "Unknown"])
    [found] = profile_column(ids, Variable(type="text"), "mrn", is_patient_id=True).suspects
    assert (found.text, found.cases) == ("Unknown", 2)
