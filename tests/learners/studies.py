"""Simulated prediction studies, and the public ones beside the checkout."""

import numpy as np
import pandas as pd

from learners.definition import load_study_file, to_mapping

RULES = [
    {"name": "Large", "when": "size > 0.5", "risk": "raises"},
    {"name": "Round", "when": "shape is round", "risk": "lowers"},
]
LEARNERS = {
    "additive": {"learner": "additive"},
    "additive reweighted": {"learner": "additive", "cost_method": "reweight"},
    "bayes": {"learner": "naive_bayes"},
    "weka": {"learner": "naive_bayes", "cost_method": "reweight"},
    "svm": {"learner": "svm", "C": 1},
    "svm reweighted": {"learner": "svm", "C": 1, "cost_method": "reweight"},
    "rbf": {"learner": "svm", "C": 1, "kernel": "rbf"},
    "logistic": {"learner": "logistic", "C": 1},
    "logistic reweighted": {"learner": "logistic", "C": 1, "cost_method": "reweight"},
}


def simulated(cases=200, seed=0):
    rng = np.random.default_rng(seed)
    size, shape = rng.normal(size=cases).round(2), rng.choice(["round", "oval", "irregular"], cases)
    sick = 1.5 * size - 1.5 * (shape == "round") + rng.logistic(size=cases) > 0.5
    return pd.DataFrame(
        {
            "id": [f"C{number:05}" for number in range(cases)],
            "patient": [f"P{number // 2:05}" for number in range(cases)],
            "site": np.resize(["north", "north", "south", "south", "east", "east"], cases),
            "size": np.where(rng.random(cases) < 0.05, np.nan, size),
            "age": rng.integers(30, 90, cases),
            "shape": np.where(rng.random(cases) < 0.05, "", shape),
            "result": np.where(sick, "malignant", "benign"),
        }
    )


def study(task=(), parameters=(), **sections):
    words = {"event": "malignant", "non_event": "benign", "action": "biopsy"}
    basics = {"case_id": "id", "outcome": "result is malignant", "variables": ["size", "age", "shape"]}
    apart = {"patient": {"not_an_id": True}}  # unless the task names it as the patient's id
    return {
        "task": basics | words | dict(task),
        "advice": RULES,
        "parameters": {"cost_ratio": 3, "folds": 3} | dict(parameters),
        **sections,
        "variables": apart | sections.get("variables", {}),
    }


def cells(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def public(shared, name):
    path = shared / "studies" / f"{name}.toml"
    found = load_study_file(path)
    return cells(path.parent / found.data["cases"]), to_mapping(found.definition)
