"""A small study of real patients, whose only advice is the interview.

The answers follow the textbook account of type 2 diabetes, and were fixed before any model was fitted. The
study is so small because on this table the data alone nearly catch up by 60 patients. Its 30 are a random
draw, chosen for being typical: `benchmarks/interview.py` shows where its gain lies among other draws. The
other patients are sealed, so that a validation can check the gain.
"""

import numpy as np
import pandas as pd

from ableapp.demo import NOT_APPROVED
from kb.dictionary import Variable
from learners.definition.prediction import Parameters, PredictionDraft, TaskDraft
from learners.interview import Answer, Topic

SMALL = 30
TYPICAL_DRAW = 17
# In the order of the source's columns.
VARIABLES = {
    "age": Variable(label="Age", unit="years"),
    "sex": Variable(label="Sex"),
    "bmi": Variable(label="Body mass index"),
    "blood_pressure": Variable(label="Blood pressure"),
    "cholesterol": Variable(label="Total cholesterol"),
    "ldl": Variable(label="LDL"),
    "hdl": Variable(label="HDL"),
    "cholesterol_ratio": Variable(label="Cholesterol over HDL"),
    "triglycerides": Variable(label="Triglycerides (logarithm)"),
    "glucose": Variable(label="Blood sugar"),
}
ANSWERS = {
    "age": Answer(risk="raises", strength="slight"),
    "bmi": Answer(risk="raises", strength="strong"),
    "blood_pressure": Answer(risk="raises"),
    "hdl": Answer(risk="lowers"),
    "cholesterol_ratio": Answer(risk="raises", strength="slight"),
    "triglycerides": Answer(risk="raises"),
    "glucose": Answer(risk="raises", strength="strong"),
}


def progression_table() -> pd.DataFrame:
    """Text cells. A patient is `progressing` if the source's measure of it lies above its median."""
    from sklearn.datasets import load_diabetes

    source = load_diabetes(as_frame=True, scaled=False)
    table = source.data.set_axis(list(VARIABLES), axis="columns").map("{:g}".format)
    table["sex"] = table["sex"].map({"1": "A", "2": "B"})  # the source does not say which is which
    table["course"] = np.where(source.target > source.target.median(), "progressing", "stable")
    table["group"] = "rest"
    table.loc[np.random.RandomState(TYPICAL_DRAW).permutation(len(table))[:SMALL], "group"] = "study"
    table.insert(0, "patient", range(1, len(table) + 1))
    return table.astype("str")


def progression_draft() -> PredictionDraft:
    task = TaskDraft(
        case_id="patient",
        outcome="course is progressing",
        variables=tuple(VARIABLES),
        event="progressing",
        non_event="stable",
        action="early review",
        sealed="group is rest",
    )
    record = {"author": NOT_APPROVED, "blind": True}
    advice = tuple(
        Topic(name, VARIABLES[name]).advice_for(answer).model_copy(update=record)
        for name, answer in ANSWERS.items()
    )
    return PredictionDraft(
        variables=VARIABLES, task=task, advice=advice, parameters=Parameters(learner="additive", cost_ratio=2)
    )
