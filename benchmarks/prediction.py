"""Whole iterations of prediction studies, beside the same cross-validation as a scikit-learn script."""

import json
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ableapp.files import read_table
from benchmarks.harness import Row, best_of, peak_gib
from learners import evaluate

ROOT = Path(__file__).resolve().parents[1]
STUDIES = ROOT.parent / "shared" / "studies"
NUMBERS = [f"number_{at}" for at in range(15)]
CATEGORIES = [f"category_{at}" for at in range(10)]
RULES = [f"number_{at} > 1 and category_{at} is a" for at in range(8)]


def simulated(cases: int) -> pd.DataFrame:
    """25 variables with 3% missing: ten laboratory values, five that never repeat, and ten categories."""
    rng = np.random.default_rng(0)
    table, log_odds = {"id": np.arange(cases)}, np.full(cases, -2.0)
    for at, name in enumerate(NUMBERS):
        values = rng.normal(size=cases)
        log_odds += 0.25 * values
        table[name] = np.where(rng.random(cases) < 0.03, np.nan, values.round(2) if at < 10 else values)
    for name in CATEGORIES:
        codes = rng.integers(0, 4, cases)
        log_odds += 0.3 * (codes == 0)
        table[name] = pd.Categorical.from_codes(np.where(rng.random(cases) < 0.03, -1, codes), list("abcd"))
    return pd.DataFrame(table).assign(event=(log_odds + rng.logistic(size=cases) > 0).astype(int))


def study(**parameters: Any) -> dict[str, Any]:
    return {
        "task": {"case_id": "id", "outcome": "event = 1", "variables": NUMBERS + CATEGORIES},
        "advice": [{"name": when, "when": when, "risk": "raises"} for when in RULES],
        "parameters": {"cost_ratio": 9} | parameters,
    }


def plain_script(table: pd.DataFrame) -> list[tuple]:
    """Three arms and eight models without one rule, each imputed, encoded and weighted inside ten folds."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.metrics import confusion_matrix, roc_auc_score
    from sklearn.model_selection import cross_val_predict
    from sklearn.naive_bayes import GaussianNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    held = {when: (table[NUMBERS[at]] > 1) & (table[CATEGORIES[at]] == "a") for at, when in enumerate(RULES)}
    codes = {name: table[name].cat.codes for name in CATEGORIES}  # spares the encoder the sorting of text
    X, y, data = table.assign(**held, **codes), table["event"], NUMBERS + CATEGORIES
    weights = {"gaussiannb__sample_weight": np.where(y, 9, 1)}
    results = []
    for names in [data, RULES, data + RULES, *(data + RULES[:at] + RULES[at + 1 :] for at in range(8))]:
        encoder = make_column_transformer(
            (SimpleImputer(), [name for name in names if name in NUMBERS]),
            (OneHotEncoder(sparse_output=False), [name for name in names if name in CATEGORIES]),
            remainder="passthrough",
        )
        model = make_pipeline(encoder, GaussianNB())
        score = cross_val_predict(model, X[names], y, cv=10, method="predict_proba", params=weights)[:, 1]
        results.append((roc_auc_score(y, score), confusion_matrix(y, score >= 0.5)))
    return results


def _python(*arguments: str) -> bytes:
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True, capture_output=True).stdout


def measure() -> Iterator[Row]:
    for cases, runs in ((1_000, 3), (100_000, 1)):
        table = simulated(cases)
        yield Row(
            f"`learners.evaluate`, reweighted Naive Bayes, 11 models, 25 columns, {cases:,} simulated cases",
            best_of(partial(evaluate, table, study(cost_method="reweight"))),
            target="10 times the peer's speed",
            peer="scikit-learn script",
            peer_seconds=best_of(partial(plain_script, table), runs),
        )
    seconds, peak = json.loads(_python("-m", "benchmarks.prediction"))
    what = "`learners.evaluate`, default settings, 11 models, 25 variables, 1,000,000 simulated cases"
    yield Row(what, seconds, target="60 s, 3 GiB", note=f"peak {peak:.2f} GiB")
    for name, target in (("mammography", "2 s"), ("heart", ""), ("readmission", "10 s")):
        if (path := STUDIES / f"{name}.toml").exists():
            seconds = best_of(
                partial(_python, "manage.py", "evaluate", str(path), "--no-learning-curve"), runs=2
            )
            yield Row(f"`able evaluate {path.name}`, from a cold start", seconds, target=target)
    if path.exists():
        readmission = tomllib.loads(path.read_text())
        cells = read_table(path.parent / readmission["data"]["cases"]).cells
        for learner in ("logistic", "svm"):
            other = readmission | {"parameters": readmission["parameters"] | {"learner": learner}}
            what = f'`learners.evaluate`, {path.name} with `learner = "{learner}"`: 500 fits, with tuning'
            yield Row(what, best_of(partial(evaluate, cells, other), runs=1))


if __name__ == "__main__":  # in a process of its own, so that the peak of memory is this run's alone
    elapsed = best_of(partial(evaluate, simulated(1_000_000), study()), runs=1)
    print(json.dumps([elapsed, peak_gib()]))
