import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from kb.patients import is_among, patient_codes
from learners import evaluate
from tests.learners.studies import simulated, study

SPELLINGS = ["{}", "{:03}", "{}.0", " {} "]


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from(SPELLINGS)), min_size=1))
def test_a_patient_has_one_code_however_a_spreadsheet_spelt_the_id(rows):
    numbers = [number for number, _ in rows]
    codes = patient_codes(pd.Series([spelling.format(number) for number, spelling in rows]))
    assert len(set(zip(numbers, codes, strict=True))) == len(set(numbers))
    assert set(codes) == set(range(len(set(numbers))))


def test_a_patient_spelt_in_two_ways_falls_in_one_fold():
    table = simulated(80)
    number = np.arange(80) // 2
    table["patient"] = [f"{one:03}" if row % 2 else str(one) for row, one in enumerate(number)]
    evaluation = evaluate(table, study({"patient_id": "patient"}))
    assert evaluation.summary["patients"] == 40
    assert (evaluation.scores.groupby(number)["fold"].nunique() == 1).all()


IDS = st.lists(st.sampled_from(["7", "007", "A", "", None]), max_size=6)


@given(IDS, IDS)
def test_is_among_agrees_with_pandas(ids, others):
    ids = pd.Series(ids, range(10, 10 + len(ids)), dtype="str")
    others = pd.Series(others, dtype="str")
    pd.testing.assert_series_equal(is_among(ids, others), ids.isin(others))
