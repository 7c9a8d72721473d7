"""Which rows of a new table are patients of an earlier one.

Two hospitals may each number their patients from 1, so an id alone proves nothing. The evidence is how alike
the findings under one id are, beside how alike they are when the ids are shuffled.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from kb.patients import recognisable
from learners.estimators.columns import as_numbers
from learners.metrics.groups import is_measured
from learners.overlap.evidence import TELLING, Agreement, IdEvidence, IdsInDoubt

SHUFFLES = 10
NEARLY_ALL = 0.9
CLOSE = 0.2  # numbers within this many standard deviations are alike, as an age is a year later
BEYOND_CHANCE = 3.5  # standard errors
SHOWN_FINDINGS = 8


@dataclass(frozen=True)
class Overlap:
    """Both masks follow the rows of the new table."""

    by_id: np.ndarray
    copies: np.ndarray  # with the findings too; none if chance explains those
    evidence: IdEvidence
    same_ids: bool | None  # where the findings leave no doubt

    def known_patients(self, same_ids: bool | None = None) -> np.ndarray:
        """`same_ids` answers whether both tables have one hospital's ids. A copy counts whatever it says."""
        answer = self.same_ids if same_ids is None else same_ids
        if answer is None and self.by_id.any():
            raise IdsInDoubt(self.evidence)
        return self.by_id if answer else self.copies

    @classmethod
    def of(
        cls,
        *,
        old_ids: pd.Series,
        new_ids: pd.Series,
        findings: pd.DataFrame,
        labels: Mapping[str, str],
        column: str,
        of_cases: bool,
    ) -> Self:
        """`findings` has the old table's rows and then the new one's, and `labels` names its columns.

        `column` is the ids' own name. With `of_cases`, an id names one case, and not a patient.
        """
        ids = recognisable(pd.concat([old_ids, new_ids]))
        pairing = _Pairing.of(pd.factorize(ids.mask(ids == ""))[0], len(old_ids))
        identical, by_chance = pairing.identical(fingerprints(findings))
        agreements, are_alike = _agreements(findings, pairing, labels)
        evidence = IdEvidence(
            column=column,
            shared=len(pairing.new_rows),
            identical=len(np.unique(pairing.codes[len(old_ids) :][identical])),
            agreements=agreements,
            are_alike=are_alike,
        )
        copies = identical & (identical.sum() > 4 * by_chance)
        return cls(pairing.is_shared, copies, evidence, _certain(evidence, copies, of_cases=of_cases))


def fingerprints(findings: pd.DataFrame) -> np.ndarray:
    """A number for each row, shared by rows with the very same findings. Without any, all rows differ."""
    if findings.columns.empty:
        return np.arange(len(findings))
    return pd.util.hash_pandas_object(findings, index=False).to_numpy()


def _certain(evidence: IdEvidence, copies: np.ndarray, *, of_cases: bool) -> bool | None:
    """A case's findings never change, while a patient's may be quite different at a later visit."""
    if not evidence.shared:
        return None
    if copies.any() and evidence.identical >= NEARLY_ALL * evidence.shared:
        return True
    if of_cases and evidence.shared >= TELLING and evidence.agreements and not evidence.are_alike:
        return False
    return None


@dataclass(frozen=True)
class _Pairing:
    """Rows count through the old table and on through the new one."""

    codes: np.ndarray  # each row's patient, or -1
    old_size: int
    is_shared: np.ndarray  # of the new table's rows
    new_rows: np.ndarray  # each shared patient's first row in the new table
    old_rows: np.ndarray  # and in the old one
    strangers: np.ndarray  # shuffles × patients: rows of the old table, drawn at random

    @classmethod
    def of(cls, codes: np.ndarray, old_size: int) -> Self:
        patients, old_rows, new_rows = np.intersect1d(codes[:old_size], codes[old_size:], return_indices=True)
        has_id = patients >= 0
        is_shared = np.isin(codes[old_size:], patients[has_id])
        strangers = np.random.default_rng(0).integers(max(old_size, 1), size=(SHUFFLES, has_id.sum()))
        return cls(codes, old_size, is_shared, new_rows[has_id] + old_size, old_rows[has_id], strangers)

    def identical(self, prints: np.ndarray) -> tuple[np.ndarray, float]:
        """The new rows that repeat a case of their patient, and how many patients would by chance."""
        cases = pd.MultiIndex.from_arrays([self.codes, prints])
        identical = self.is_shared & cases[self.old_size :].isin(cases[: self.old_size])
        return identical, float((prints[self.strangers] == prints[self.new_rows]).sum() / SHUFFLES)

    def alike(self, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Of the pairs with a value on both sides, which are alike: by id, and among strangers."""
        if is_measured(column):
            values = as_numbers(column)
            tolerance = CLOSE * pd.Series(values[: self.old_size]).std()
        else:
            codes = pd.factorize(column)[0]
            values = np.where(codes < 0, np.nan, codes)
            tolerance = 0
        by_id, by_chance = (
            abs(values[rows] - values[self.new_rows]) for rows in (self.old_rows, self.strangers)
        )
        return by_id[~np.isnan(by_id)] <= tolerance, by_chance[~np.isnan(by_chance)] <= tolerance


def _agreements(
    findings: pd.DataFrame, pairing: _Pairing, labels: Mapping[str, str]
) -> tuple[tuple[Agreement, ...], bool]:
    """The most telling findings, and whether any agrees beyond chance."""
    found = []
    for name in findings:
        by_id, by_chance = pairing.alike(findings[name])
        if len(by_id) and len(by_chance):
            agreement = Agreement(finding=labels[name], by_id=by_id.mean(), by_chance=by_chance.mean())
            variance = (agreement.by_chance * (1 - agreement.by_chance) + 1 / len(by_id)) / len(by_id)
            found.append(((agreement.by_id - agreement.by_chance) / np.sqrt(variance), agreement))
    found.sort(key=lambda pair: -pair[0])
    are_alike = any(surprise > BEYOND_CHANCE for surprise, _ in found)
    return tuple(agreement for _, agreement in found[:SHOWN_FINDINGS]), are_alike
