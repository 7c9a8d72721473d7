"""A blind comparison's sample, and its results."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ableapp.access.models import User
from ableapp.meetings.models import BlindComparison
from ableapp.studies.kinds import kind_of
from ableapp.studies.parts.blind import BlindQuestion
from ableapp.studies.results import HeldOutCases, open_results
from kb.errors import Refusal
from learners.definition import Definition
from learners.evaluation import Summary
from learners.metrics.multiclass import ExpertReport, expert_report
from learners.metrics.patients import Patients
from learners.metrics.rates import Rate, RateDifference, rate_difference
from learners.words.numbers import p_value

SIGNIFICANT = 0.05


class Counts(NamedTuple):
    model: int
    expert: int


@dataclass(frozen=True)
class MatrixRow:
    """How often each gave one answer, for each thing that happened."""

    answer: str
    cells: list[Counts]


@dataclass(frozen=True)
class OutcomeRates:
    """How often each was right, among the cases with one outcome."""

    outcome: str
    model: Rate
    expert: Rate
    difference: RateDifference


@dataclass(frozen=True)
class Disagreement:
    name: str
    url: str
    model: str
    expert: str
    actual: str
    who_was_right: str


@dataclass(frozen=True)
class BlindResults:
    report: ExpertReport
    verdict: str
    matrix: list[MatrixRow]
    by_outcome: list[OutcomeRates]
    disagreements: list[Disagreement]


def sample(held_out: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """At random, and one row to a patient: a later one would give away how an earlier one turned out."""
    shuffled = held_out.sort_index().iloc[np.random.default_rng(seed).permutation(len(held_out))]
    return shuffled.drop_duplicates("patient").head(size)


def question(comparison: BlindComparison, by: User) -> BlindQuestion:
    questions = kind_of(comparison.study).blind.questions(open_results(comparison.iteration, by=by))
    return questions[comparison.question]


def held_out(comparison: BlindComparison, by: User) -> HeldOutCases[Definition, Summary]:
    # An owner can read the audit trail, so it names no case either.
    return open_results(comparison.iteration, by=by).require_held_out(str(comparison).lower())


def results(comparison: BlindComparison, by: User) -> BlindResults:
    if not comparison.closed_at:
        raise Refusal("The results stay hidden until the expert has finished.")
    asked = question(comparison, by)
    labels = _labels(comparison, by)
    report = expert_report(labels["model"], labels["expert"], labels["actual"], list(asked.labels))
    return BlindResults(
        report=report,
        verdict=_verdict(report.difference),
        matrix=_matrix(asked, report),
        by_outcome=_by_outcome(asked, report, labels),
        disagreements=_disagreements(comparison, asked, labels),
    )


def _labels(comparison: BlindComparison, by: User) -> pd.DataFrame:
    """By the key of each answered case: what the `model` and the `expert` said, and the `actual` outcome."""
    given = {answer.key: answer.label for answer in comparison.answers.exclude(label="")}
    rows = kind_of(comparison.study).blind.answers(held_out(comparison, by), comparison.question)
    return rows.loc[list(given), ["model", "actual"]].astype("str").assign(expert=list(given.values()))


def _verdict(difference: RateDifference) -> str:
    p = 1.0 if difference.p_value is None else difference.p_value
    test = f"paired test, p {p_value(p)}" if p < 0.001 else f"paired test, p = {p_value(p)}"
    if p >= SIGNIFICANT or not difference.value:
        return f"Neither is shown to be right more often ({test}); more cases might tell them apart."
    better = "model" if difference.value > 0 else "expert"
    return f"The {better} is right more often ({test})."


def _matrix(asked: BlindQuestion, report: ExpertReport) -> list[MatrixRow]:
    rows = zip(asked.labels.values(), report.model.matrix, report.expert.matrix, strict=True)
    return [MatrixRow(words.as_answer, list(map(Counts, model, expert))) for words, model, expert in rows]


def _by_outcome(asked: BlindQuestion, report: ExpertReport, labels: pd.DataFrame) -> list[OutcomeRates]:
    model_is_right = (labels["model"] == labels["actual"]).to_numpy()
    expert_is_right = (labels["expert"] == labels["actual"]).to_numpy()
    patients = Patients(None, len(labels))
    found = []
    for position, (label, words) in enumerate(asked.labels.items()):
        happened = (labels["actual"] == label).to_numpy()
        rates = OutcomeRates(
            outcome=words.as_outcome,
            model=report.model.recall[position],
            expert=report.expert.recall[position],
            difference=rate_difference(expert_is_right, model_is_right, happened, patients),
        )
        found.append(rates)
    return found


def _disagreements(
    comparison: BlindComparison, asked: BlindQuestion, labels: pd.DataFrame
) -> list[Disagreement]:
    links = kind_of(comparison.study).links
    differing = labels.loc[labels["model"] != labels["expert"], ["model", "expert", "actual"]]
    return [
        Disagreement(
            name=links.case_label(key),
            url=links.case_url(comparison.study, key, comparison.iteration),
            model=asked.labels[model].as_answer,
            expert=asked.labels[expert].as_answer,
            actual=asked.labels[actual].as_outcome,
            who_was_right={model: "The model", expert: "The expert"}.get(actual, "Neither"),
        )
        for key, model, expert, actual in differing.itertuples()
    ]
