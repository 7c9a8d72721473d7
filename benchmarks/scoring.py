"""Scoring simulated patients with a released model, beside a scikit-learn pipeline that checks nothing."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ableapp.files import read_table, write_csv
from benchmarks.harness import Row, best_of
from learners.released import ReleasedModel, freeze, score_patient, score_table, write_model_file

NUMBERS = [f"lab_{number}" for number in range(6)]
CATEGORIES = [f"finding_{number}" for number in range(6)]
PEER = "scikit-learn pipeline"
NOTE = "the peer checks no values, and gives no interval or reasons"
DEFINITION = {
    "task": {"outcome": "result is ill", "variables": NUMBERS + CATEGORIES},
    "advice": [{"name": "High", "when": "lab_0 > 60 or finding_0 is a", "risk": "raises"}],
    "parameters": {"learner": "logistic", "C": 1, "cost_ratio": 9},
}


def _patients(count: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    numbers = {name: random.normal(50, 10, count).round(1) for name in NUMBERS}
    categories = {name: random.choice(list("abcde"), count) for name in CATEGORIES}
    ill = random.random(count) < numbers["lab_0"] / 200
    return pd.DataFrame(numbers | categories | {"result": np.where(ill, "ill", "well")})


def _score_file(model: ReleasedModel, source: Path) -> bytes:
    return write_csv(score_table(model, read_table(source).cells).table)


def _peer_file(peer: Pipeline, source: Path) -> str:
    table = pd.read_csv(source)
    return table.assign(risk=peer.predict_proba(table)[:, 0]).to_csv(index=False)


def _peer_patient(peer: Pipeline, patient: dict) -> np.ndarray:
    return peer.predict_proba(pd.DataFrame([patient]))


def measure() -> Iterator[Row]:
    training = _patients(5_000, 0)
    model = freeze(training, DEFINITION)
    encoder = make_column_transformer((StandardScaler(), NUMBERS), (OneHotEncoder(), CATEGORIES))
    peer = make_pipeline(encoder, LogisticRegression()).fit(training, training["result"])
    patients = _patients(200, 1).drop(columns="result").to_dict("records")
    yield Row(
        "One patient with 12 variables, score_patient, median of 200 different ones",
        median(best_of(partial(score_patient, model, one), runs=1) for one in patients),
        target="a few ms",
        peer=PEER,
        peer_seconds=median(best_of(partial(_peer_patient, peer, one), runs=1) for one in patients),
        note=NOTE,
    )
    with TemporaryDirectory() as folder:
        source, exported = Path(folder, "patients.csv"), Path(folder, "model.json")
        for count in (1_000, 100_000):
            _patients(count, 2).to_csv(source, index=False)
            yield Row(
                f"A CSV file read, scored and written, score_table, {count:,} patients",
                best_of(partial(_score_file, model, source)),
                target="under 5 s",
                peer=PEER,
                peer_seconds=best_of(partial(_peer_file, peer, source)),
                note=NOTE,
            )
        about = {"study": "Simulated", "release": 1, "intended_use": "Timing.", "validation": ""}
        exported.write_bytes(write_model_file(model.to_data(), about))
        command = [sys.executable, "-m", "ableapp.cli", "score", exported, source]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        yield Row("able score, from start to end, 100,000 patients", best_of(run), target="under 5 s")
