"""Answers from a short list, such as up, keep and down, against what was actually done."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kb.frozen import Result
from learners.metrics.estimates import Codes, Estimate, estimate, symmetric
from learners.metrics.patients import Patients
from learners.metrics.rates import Rate, RateDifference, rate, rate_difference

Label = str | bool
Matrix = tuple[tuple[int, ...], ...]


class CommonestAnswer(Rate):
    """How often one would be right by always giving the commonest answer."""

    label: Label


class MatrixReport(Result):
    n: int
    matrix: Matrix  # recommended rows and actual columns, in the order of the labels
    accuracy: float | None
    standard_error: float | None
    interval: Rate  # of the accuracy
    recall: tuple[Rate, ...]  # for each label
    commonest: CommonestAnswer
    over_commonest: RateDifference
    opposite: Rate | None
    kappa: Estimate


class ExpertReport(Result):
    """A model and an expert on the same cases: each against the truth, and the two against each other."""

    model: MatrixReport
    expert: MatrixReport
    matrix: Matrix  # the model's rows and the expert's columns
    agreement: Rate
    kappa: Estimate
    difference: RateDifference  # the model's accuracy minus the expert's
    differ: tuple[int, ...]  # the positions at which they disagree


def matrix_report(
    recommended: ArrayLike,
    actual: ArrayLike,
    labels: Sequence[Label],
    patient: Codes | None = None,
    *,
    opposites: Sequence[Label] | None = None,
) -> MatrixReport:
    """The matrix and its accuracy, beside that of always giving the commonest answer.

    `opposites` names two labels, such as up and down.
    """
    said = _codes(recommended, labels)
    done = _codes(actual, labels)
    patients = Patients(patient, len(done))
    everyone = np.ones(len(done), dtype=bool)
    matrix = _matrix(said, done, len(labels))
    right = said == done
    accuracy = rate(right, everyone, patients)
    commonest = int(matrix.sum(axis=0).argmax())
    commonest_is_right = done == commonest
    opposite = None
    if opposites:
        one, other = _codes(opposites, labels)
        reversed_answers = (said == one) & (done == other) | (said == other) & (done == one)
        opposite = rate(reversed_answers, everyone, patients)
    return MatrixReport(
        n=len(done),
        matrix=matrix.tolist(),
        accuracy=accuracy.value,
        standard_error=_standard_error(accuracy.value, patients.effective_size(right, everyone)),
        interval=accuracy,
        recall=tuple(rate(right, done == code, patients) for code in range(len(labels))),
        commonest=CommonestAnswer(
            **dict(rate(commonest_is_right, everyone, patients)), label=labels[commonest]
        ),
        over_commonest=rate_difference(commonest_is_right, right, everyone, patients),
        opposite=opposite,
        kappa=_kappa(said, done, matrix, patients),
    )


def expert_report(
    model: ArrayLike,
    expert: ArrayLike,
    actual: ArrayLike,
    labels: Sequence[Label],
    patient: Codes | None = None,
) -> ExpertReport:
    """The `difference` has McNemar's exact test; its `gained` counts the cases only the model got right."""
    by_model = _codes(model, labels)
    by_expert = _codes(expert, labels)
    done = _codes(actual, labels)
    patients = Patients(patient, len(done))
    everyone = np.ones(len(done), dtype=bool)
    matrix = _matrix(by_model, by_expert, len(labels))
    return ExpertReport(
        model=matrix_report(model, actual, labels, patient),
        expert=matrix_report(expert, actual, labels, patient),
        matrix=matrix.tolist(),
        agreement=rate(by_model == by_expert, everyone, patients),
        kappa=_kappa(by_model, by_expert, matrix, patients),
        difference=rate_difference(by_expert == done, by_model == done, everyone, patients),
        differ=tuple(np.flatnonzero(by_model != by_expert).tolist()),
    )


def _codes(answers: ArrayLike, labels: Sequence[Label]) -> Codes:
    codes = pd.Index(labels).get_indexer(pd.Index(answers))
    if (codes < 0).any():
        raise ValueError(f"Every answer must be one of {list(labels)}.")
    return codes


def _matrix(rows: Codes, columns: Codes, size: int) -> Codes:
    return np.bincount(rows * size + columns, minlength=size**2).reshape(size, size)


def _standard_error(share: float | None, size: float) -> float | None:
    return None if share is None else float(np.sqrt(share * (1 - share) / size))


def _kappa(rows: Codes, columns: Codes, matrix: Codes, patients: Patients) -> Estimate:
    """Cohen's kappa with Fleiss's large-sample variance. Where that is zero, as in perfect agreement, the
    exact interval of the agreement stands in."""
    cases = len(rows)
    if matrix.diagonal().max() == cases:
        return estimate()
    by_row = matrix.sum(axis=1) / cases
    by_column = matrix.sum(axis=0) / cases
    chance = by_row @ by_column

    def beyond_chance(agreement: float | None) -> float | None:
        return None if agreement is None else max(-1, (agreement - chance) / (1 - chance))

    agree = rows == columns
    kappa = (agree.mean() - chance) / (1 - chance)
    parts = agree - (1 - kappa) * (by_column[rows] + by_row[columns])
    if np.ptp(parts) < 1e-12:
        agreement = rate(agree, np.ones(cases, dtype=bool), patients)
        return estimate(kappa, beyond_chance(agreement.low), beyond_chance(agreement.high))
    variance = patients.variance((parts - parts.mean()) / (cases * (1 - chance)))
    return symmetric(kappa, variance, patients.count, (-1, 1))
