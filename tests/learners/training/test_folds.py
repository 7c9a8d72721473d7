import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from learners.training.folds import inner_split, patient_folds, shuffled_rows


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 40)), min_size=1), st.integers(2, 6), st.integers(0, 9)
)
def test_patients_stay_whole_and_are_dealt_evenly_whatever_the_rows_order(cases, k, seed):
    y, patient = map(np.array, zip(*cases, strict=True))
    fold = patient_folds(y, patient, k, seed)
    assert len(set(zip(patient, fold, strict=True))) == len(set(patient))
    for among in (y, np.ones_like(y)):
        assert np.ptp([len(set(patient[among & (fold == one)])) for one in range(1, k + 1)]) <= 1
    assert patient_folds(y[::-1], patient[::-1], k, seed).tolist() == fold[::-1].tolist()


def test_an_inner_sample_keeps_patients_whole_and_every_rare_event():
    patient = np.arange(30_000) // 7
    for y, least, most in ((patient % 2 == 0, 5_000, 5_006), (patient % 500 == 0, 15_000, 30_000)):
        inner = inner_split(shuffled_rows(patient, 0), y, patient, 5, 5_000)
        assert least <= len(inner.rows) <= most
        assert y[inner.rows].sum() >= min(y.sum(), 1_000)
        assert np.isin(patient, patient[inner.rows]).sum() == len(inner.rows)
        assert len(set(zip(patient[inner.rows], inner.part, strict=True))) == len(set(patient[inner.rows]))
