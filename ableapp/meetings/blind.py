"""A blind comparison's sample, and its results."""

import numpy as np
import pandas as pd

from ableapp.access.models import User
from ableapp.meetings.models import Reading
from ableapp.studies.kinds import Mapping, kind_of
from ableapp.studies.parts.blind import BlindQuestion
from ableapp.studies.results import HeldOutCases, open_results
from kb.errors import Refusal
from learners.definition import Definition
from learners.evaluation import Summary
from learners.metrics.multiclass import expert_report
from learners.metrics.patients import Patients
from learners.metrics.rates import rate_difference
from learners.words.numbers import p_value

SIGNIFICANT = 0.05


def sample(held_out: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """At random, and one row to a patient: a later one would give away how an earlier one turned out."""
    shuffled = held_out.sort_index().iloc[np.random.default_rng(seed).permutation(len(held_out))]
    return shuffled.drop_duplicates("patient").head(size)


def question(reading: Reading, by: User) -> BlindQuestion:
    return kind_of(reading.study).blind.questions(open_results(reading.iteration, by=by))[reading.question]


def held_out(reading: Reading, by: User) -> HeldOutCases[Definition, Summary]:
    # An owner can read the audit trail, so it names no case either.
    return open_results(reading.iteration, by=by).require_held_out(str(reading).lower())


def _verdict(difference: Mapping) -> str:
    test = f"paired test, p {'' if difference['p_value'] < 0.001 else '= '}{p_value(difference['p_value'])}"
    if difference["p_value"] >= SIGNIFICANT:
        return f"Neither is shown to be right more often ({test}); more cases might tell them apart."
    return f"The {'model' if difference['value'] > 0 else 'expert'} is right more often ({test})."


def results(reading: Reading, by: User) -> Mapping:
    """`learners.metrics.multiclass.expert_report` on the answered cases, arranged for its page."""
    if not reading.closed_at:
        raise Refusal("The results stay hidden until the expert has finished.")
    study, labels = reading.study, question(reading, by).labels
    given = {one.key: one.label for one in reading.answers.exclude(label="")}
    rows = kind_of(study).blind.answers(held_out(reading, by), reading.question).loc[list(given)]
    model, actual = rows["model"].to_numpy(str), rows["actual"].to_numpy(str)
    expert = np.array([*given.values()])
    report: Mapping = expert_report(model, expert, actual, list(labels)).to_data()
    matrices = zip(labels.values(), report["model"]["matrix"], report["expert"]["matrix"], strict=True)
    patients = Patients(None, len(rows))
    return {
        "report": report,
        "verdict": _verdict(report["difference"]),
        "together": [(words[0], list(zip(own, theirs, strict=True))) for words, own, theirs in matrices],
        "by_outcome": [
            {
                "outcome": words[1],
                "model": report["model"]["recall"][at],
                "expert": report["expert"]["recall"][at],
                "difference": rate_difference(expert == actual, model == actual, actual == label, patients),
            }
            for at, (label, words) in enumerate(labels.items())
        ],
        "differ": [
            {
                "name": kind_of(study).links.case_label(key := int(rows.index[at])),
                "url": kind_of(study).links.case_url(study, key, reading.iteration),
                "model": labels[model[at]][0],
                "expert": labels[expert[at]][0],
                "actual": labels[actual[at]][1],
                "right": {model[at]: "The model", expert[at]: "The expert"}.get(actual[at], "Neither"),
            }
            for at in report["differ"]
        ],
    }
