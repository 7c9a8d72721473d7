"""Folds that keep each patient's cases together."""

from dataclasses import dataclass

import numpy as np

CASES_OF_EACH_CLASS = 1_000


def patient_folds(y: np.ndarray, patient: np.ndarray | None, k: int, seed: int) -> np.ndarray:
    """Each case's fold, from 1 to k. Patients are shuffled, sorted by their events and cases, and dealt out.

    >>> patient_folds(np.array([1, 1, 0, 0, 0], bool), np.array([0, 1, 2, 2, 3]), 2, seed=0)[2:].tolist()
    [1, 1, 2]
    """
    codes = np.arange(len(y)) if patient is None else np.unique(patient, return_inverse=True)[1]
    return _deal(y, codes, k, np.random.default_rng(seed).permutation(codes.max() + 1)) + 1


def _deal(y: np.ndarray, codes: np.ndarray, k: int, shuffled: np.ndarray) -> np.ndarray:
    events, cases = np.bincount(codes[y], minlength=len(shuffled)), np.bincount(codes)
    order = shuffled[np.lexsort((-cases[shuffled], -events[shuffled]))]
    fold = np.empty(len(order), np.intp)
    fold[order] = np.arange(len(order)) % k
    return fold[codes]


@dataclass(frozen=True)
class InnerSplit:
    """Training cases that are held out in turn, part by part, to tune, calibrate and pick a threshold."""

    rows: np.ndarray
    part: np.ndarray  # of each of `rows`, from 0
    parts: int


def shuffled_rows(patient: np.ndarray, seed: int) -> np.ndarray:
    """All rows, patient by patient, the patients in random order."""
    turn = np.random.default_rng([seed, 1]).permutation(patient.max() + 1)
    return np.argsort(turn[patient], kind="stable")


def inner_split(train: np.ndarray, y: np.ndarray, patient: np.ndarray, parts: int, enough: int) -> InnerSplit:
    """Split the first patients of `train`, which is in the order of `shuffled_rows`.

    They bring `enough` cases, and more where that leaves few of either class.
    """
    if len(train) > max(enough, 2 * CASES_OF_EACH_CLASS):
        outcomes = y[train]
        needed = [np.flatnonzero(outcomes == side)[:CASES_OF_EACH_CLASS].max() for side in (False, True)]
        last = max(enough - 1, *needed)
        train = train[: last + np.count_nonzero(patient[train[last:]] == patient[train[last]])]
    codes = np.cumsum(np.diff(patient[train], prepend=-1) != 0) - 1
    patients = codes[-1] + 1
    return InnerSplit(train, _deal(y[train], codes, parts, np.arange(patients)), min(parts, patients))
